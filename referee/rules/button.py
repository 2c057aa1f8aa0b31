"""The button and blinds between hands, by the dead button rule.

The big blind always moves on to the next player. The small blind and the button follow where it
was, whether or not anyone still sits there.
"""

from collections.abc import Sequence

from msgspec import Struct


class Positions(Struct, frozen=True):
    """Seats. The button's and the small blind's may be empty."""

    button: int
    small_blind: int
    big_blind: int


def clockwise_after(seat: int, stacks: Sequence[int]) -> list[int]:
    """The seats that have chips, ending with `seat` itself if it has any."""
    return [each for each in (*range(seat + 1, len(stacks)), *range(seat + 1)) if stacks[each]]


def first_positions(button: int, stacks: Sequence[int]) -> Positions:
    order = clockwise_after(button, stacks)
    if len(order) == 2:
        return Positions(button, button, order[0])
    return Positions(button, order[0], order[1])


def next_positions(last: Positions, stacks: Sequence[int]) -> Positions:
    order = clockwise_after(last.big_blind, stacks)
    if len(order) == 2:
        return Positions(order[1], order[1], order[0])
    return Positions(last.small_blind, last.big_blind, order[0])
