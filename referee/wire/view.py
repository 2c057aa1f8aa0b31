"""What a player may see of a hand: the `act` and `hand_end` lines.

A view is made from a betting state, which knows no cards, so it is a template with blanks.
Its `pick` cuts the cards for them out of a deal's row, and is the only way that a card reaches
a bot. A row has each seat's worth of hole cards by position, then the board.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any, TypeVar

import msgspec
from msgspec import UNSET, Raw, Struct

from referee.cards.names import NAMES
from referee.rules.betting import State
from referee.rules.pots import Outcome
from referee.rules.setup import FORCED, Step
from referee.rules.variants import VARIANTS, VariantName
from referee.wire.messages import Act, Event, HandEnd, Message

T = TypeVar("T")
Pick = Callable[[bytes], tuple[bytes, ...]]

CARD_TEXT = tuple(f'"{name}",'.encode() for name in NAMES)
_WIDTH = len(CARD_TEXT[0])
_NUMBER: Any = Raw(b"%d")
_CARDS: Any = Raw(b"[%s]")
_encode = msgspec.json.Encoder().encode


class Seating(Struct, frozen=True, cache_hash=True):
    seats: tuple[int, ...]
    """Each position's seat."""
    button: int
    size: int
    """Seats at the table, empty ones included."""

    def by_seat(self, by_position: Sequence[T], empty: T) -> list[T]:
        values = [empty] * self.size
        for seat, value in zip(self.seats, by_position):  # noqa: B905 (the keyword is slow)
            values[seat] = value
        return values


def encode(message: Message) -> bytes:
    return _encode(message) + b"\n"


def card_row(cards: Iterable[int]) -> bytes:
    return b"".join([CARD_TEXT[card] for card in cards])


def extend_history(history: bytes, step: Step, variant: VariantName, seating: Seating) -> bytes:
    """`history` is the inside of the JSON list."""
    if step.kind in FORCED:
        return history
    action: Any = "call" if step.kind == "bring_in" else step.kind
    street = VARIANTS[variant].streets[step.street].name
    event = _encode(
        Event(seating.seats[step.player], street, action, step.to if step.added else UNSET)
    )
    return history + b"," + event if history else event


def request_view(state: State, seating: Seating, history: bytes) -> tuple[bytes, Pick]:
    """To be filled with the request's id, the hand's number, the bank, and the picked cards."""
    setup = state.setup
    stud = state.variant.cards_open_betting
    act = Act(
        _NUMBER,
        _NUMBER,
        _NUMBER,
        seating.seats[state.actor],
        seating.button,
        state.variant.streets[state.street].name,
        _CARDS,
        _CARDS,
        setup.min_bet,
        state.pot,
        seating.by_seat(state.stacks, 0),
        seating.by_seat(state.bets, 0),
        seating.by_seat(state.folded, True),
        state.to_call,
        state.legal,
        state.min_to,
        state.max_to,
        _raw_list(history),
        [_CARDS] * seating.size if stud else UNSET,
    )
    folds = _folds(state.steps) if stud else ()
    return encode(act), _pick(setup.variant, seating, state.actor, state.street, folds, ())


def end_view(outcome: Outcome, seating: Seating, history: bytes) -> tuple[bytes, list[Pick]]:
    """To be filled with the hand's number and the picked cards. There is a pick by position."""
    name = outcome.setup.variant
    variant = VARIANTS[name]
    shown: list[Any] = [None] * seating.size
    for player in outcome.showdown:
        shown[seating.seats[player]] = _CARDS
    end = HandEnd(
        _NUMBER,
        seating.button,
        _CARDS,
        _CARDS,
        shown,
        _raw_list(history),
        seating.by_seat(outcome.net, 0),
        seating.by_seat(outcome.finishing, 0),
        [_CARDS] * seating.size if variant.cards_open_betting else UNSET,
    )
    street = len(variant.streets) - 1 if outcome.showdown else outcome.last_betting_street
    folds = _folds(outcome.steps) if variant.cards_open_betting else ()
    players = range(len(seating.seats))
    return encode(end), [_pick(name, seating, p, street, folds, outcome.showdown) for p in players]


def act_line(state: State, seating: Seating, row: bytes, id: int, hand: int, bank_ms: int) -> bytes:
    """One `act`, for callers that do not keep views."""
    history = _history(state.steps, state.setup.variant, seating)
    template, pick = request_view(state, seating, history)
    return template % (id, hand, bank_ms, *pick(row))


def end_line(outcome: Outcome, seating: Seating, row: bytes, hand: int, player: int) -> bytes:
    """One `hand_end`, for callers that do not keep views."""
    history = _history(outcome.steps, outcome.setup.variant, seating)
    template, picks = end_view(outcome, seating, history)
    return template % (hand, *picks[player](row))


def _history(steps: Iterable[Step], variant: VariantName, seating: Seating) -> bytes:
    history = b""
    for step in steps:
        history = extend_history(history, step, variant, seating)
    return history


def _raw_list(inside: bytes) -> Any:
    return Raw(b"[" + inside + b"]")


def _folds(steps: Iterable[Step]) -> tuple[tuple[int, int], ...]:
    return tuple([(step.player, step.street) for step in steps if step.kind == "fold"])


@lru_cache(maxsize=4096)
def _pick(
    name: VariantName,
    seating: Seating,
    player: int,
    street: int,
    folds: tuple[tuple[int, int], ...],
    shown: tuple[int, ...],
) -> Pick:
    """The player's own cards, the board, the hands shown down and, in stud, the open cards."""
    variant = VARIANTS[name]
    size = variant.hole_size()
    folded_on = dict(folds)

    def cut(position: int, places: range) -> slice:
        first = position * size + places.start
        return slice(first * _WIDTH, (first + len(places)) * _WIDTH - 1) if places else slice(0)

    parts = [
        cut(player, range(variant.hole_size(folded_on.get(player, street)))),
        cut(seating.size, range(variant.board_size(street))),
        *[cut(p, range(size)) for p in sorted(shown, key=seating.seats.__getitem__)],
    ]
    if variant.cards_open_betting:
        players = range(len(seating.seats))
        up = [cut(p, variant.open_places(folded_on.get(p, street))) for p in players]
        parts += seating.by_seat(up, slice(0))
    return itemgetter(*parts)
