# yaml-language-server: $schema=../protocol/match.schema.json
# The Annual Computer Poker Competition's heads-up no-limit game: 200 big blinds, reset each hand.
game:
  betting: no-limit
  blinds: [50, 100]
  stack: 20000
hands: 6000  # 3,000 deals, each played from both seats
clock: {action: 0, bank: 350m, startup: 10m}  # 7 s a hand, to spend at will
bots:
  - ../sample_bots/python
  - builtin: rater
