# yaml-language-server: $schema=../protocol/match.schema.json
# Pot-limit Omaha with a straddle and a rake.
game:
  variant: omaha
  blinds: [50, 100]
  straddle: 200
  stack: 10000
  rake: {percent: 5, cap: 300}
hands: 1200
bots:
  - ../sample_bots/python
  - builtin: rater
  - builtin: caller
  - builtin: random
