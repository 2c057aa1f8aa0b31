# yaml-language-server: $schema=../protocol/match.schema.json
# Twelve entrants, each of whom meets every other heads-up: 66 matches.
# With a folder for each entrant, the whole list is `bots: entries/*`.
schedule: round-robin
seats: 2
hands: 1000  # For each match
bots:
  - {name: python, dir: ../sample_bots/python, memory: 512MB}
  - {name: python-twin, dir: ../sample_bots/python, memory: 512MB}
  - {name: c, dir: ../sample_bots/c, memory: 512MB}  # It forfeits if it cannot be built.
  - {name: rater-1, builtin: rater}
  - {name: rater-2, builtin: rater}
  - {name: rater-3, builtin: rater}
  - {name: caller-1, builtin: caller}
  - {name: caller-2, builtin: caller}
  - {name: random-1, builtin: random}
  - {name: random-2, builtin: random}
  - {name: maniac-1, builtin: maniac}
  - {name: maniac-2, builtin: maniac}
