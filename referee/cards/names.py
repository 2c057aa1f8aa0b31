"""A card is `4 * rank + suit`, from 0 (`2c`) to 51 (`As`)."""

RANKS = "23456789TJQKA"
SUITS = "cdhs"
NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)
NUMBERS = {name: card for card, name in enumerate(NAMES)}
UNKNOWN = "??"
