# yaml-language-server: $schema=../protocol/match.schema.json
# The Python starter against a built-in bot. Only `bots` is required: the rest are the defaults.
game:
  variant: holdem
  betting: no-limit
  blinds: [50, 100]
  stack: 20000
hands: 1000
duplicate: true
clock: {action: 1s, bank: 30s, startup: 30s}
bots:
  - name: starter
    run: python3 bot.py
    dir: ../sample_bots/python
  - builtin: rater
