# yaml-language-server: $schema=../protocol/match.schema.json
# Stacks carry over and the blinds double, until one bot has all the chips.
format: freezeout
game:
  blinds: [5, 10]
  stack: 1500
double_every: 25
hands: 1000  # If it comes to this, places go by chips.
bots:
  - ../sample_bots/python
  - builtin: rater
  - builtin: caller
  - builtin: random
  - builtin: maniac
