# yaml-language-server: $schema=../protocol/match.schema.json
# No-limit hold'em with the 36 cards from six to ace, and an ante from everyone.
game:
  variant: short-deck
  blinds: [50, 100]
  ante: 50
  stack: 10000
hands: 1200
bots:
  - ../sample_bots/python
  - builtin: rater
  - builtin: random
