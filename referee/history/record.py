"""The one hand record that every format is read into and written from.

It says what a history says, legal or not. Players are in order of position (0 sits left of the
button; heads-up, 0 is the big blind), and each amount is listed at the player who pays it.
"""

from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

Amount = int | Decimal
ActionKind = Literal[
    "hole", "board", "fold", "call", "raise", "bring_in", "draw", "show", "muck", "note"
]

OWN_RULES = "referee"
"""The `_rules` field of a hand that was played here, and so gets no other rule book's leeway."""


class Action(Struct, frozen=True, gc=False):
    kind: ActionKind
    """A `call` may be a check. A `note` does nothing, and may carry a comment."""
    player: int = -1
    cards: tuple[str, ...] = ()
    """A `show` without any shows the cards that were dealt."""
    to: Amount = 0
    comment: str | None = None
    added: Amount | None = None
    """What a `call` or `bring_in` cost, where the history says so."""


class Hand(Struct):
    variant: str
    """A key of `VARIANTS`, or else the name of a game that the rules do not cover."""
    betting: str
    starting_stacks: list[Amount]
    antes: list[Amount]
    blinds: list[Amount]
    actions: list[Action]
    min_bet: Amount
    """In fixed-limit, the small bet."""
    big_bet: Amount = 0
    bring_in: Amount = 0
    fields: dict[str, Any] = {}
    """All that is optional, under its PHH key: `players`, `seats`, `hand`, `time`, `_rake`..."""
