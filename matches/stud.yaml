# yaml-language-server: $schema=../protocol/match.schema.json
# Seven-card stud, with bets of 100 and 200.
game:
  variant: stud
  blinds: [30, 100]  # The bring-in and the small bet
  ante: 20
  stack: 5000
hands: 1200
bots:
  - ../sample_bots/python
  - builtin: rater
  - builtin: caller
  - builtin: random
