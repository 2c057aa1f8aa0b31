# yaml-language-server: $schema=../protocol/match.schema.json
# The Annual Computer Poker Competition's heads-up limit game: bets of 10 and 20, four to a street.
game:
  betting: fixed-limit
  blinds: [5, 10]
  stack: 1000  # A hand costs at most 240, so nobody is ever all-in.
hands: 6000  # 3,000 deals, each played from both seats
clock: {action: 0, bank: 350m, startup: 10m}  # 7 s a hand, to spend at will
bots:
  - ../sample_bots/python
  - builtin: rater
