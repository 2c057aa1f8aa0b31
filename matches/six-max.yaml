# yaml-language-server: $schema=../protocol/match.schema.json
# Six bots at one table with 100 big blinds. The C starter needs a compiler: see its bot.yaml.
game:
  blinds: [50, 100]
  stack: 10000
hands: 6000  # 1,000 deals, each played in all six rotations of the seats
bots:
  - ../sample_bots/python
  - ../sample_bots/c
  - builtin: rater
  - builtin: caller
  - builtin: random
  - builtin: maniac
