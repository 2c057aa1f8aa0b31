"""Where a showdown falls among the deals.

In a record, as in PHH, all-in hands are turned up before the remaining cards are dealt. Other
formats list the showdown last.
"""

from collections.abc import Sequence

from referee.history.record import Action

_SHOWDOWN = ("show", "muck")


def with_showdown_moved(actions: Sequence[Action], *, last: bool) -> list[Action]:
    """The showdown put after, or else before, the board cards that follow the last bet."""
    end = len(actions)
    while end and actions[end - 1].kind in ("board", "note", *_SHOWDOWN):
        end -= 1
    moved = sorted(actions[end:], key=lambda action: (action.kind in _SHOWDOWN) == last)
    return [*actions[:end], *moved]
