"""Write a bot in Python as one function. It needs `referee` installed where the bot runs.

    from referee.bot import Action, Request, play

    def decide(request: Request) -> Action:
        return request.raise_to(request.pot) if request.equity() > 0.7 else "call"

    play(decide)

Importing this must stay quick, so cards are ranked by modules that load on first use.
"""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from operator import index
from typing import TYPE_CHECKING, Any, BinaryIO, Literal

import msgspec

from referee.wire.messages import MAX_TABLES, Act, Fault, HandEnd, Hello, MatchEnd

if TYPE_CHECKING:
    from random import Random

__all__ = [
    "MAX_TABLES",
    "Action",
    "Fault",
    "HandEnd",
    "Hello",
    "MatchEnd",
    "News",
    "Request",
    "play",
    "play_batches",
]

Action = Literal["fold", "check", "call"] | int
"""A number is a raise to that total."""
News = Hello | HandEnd | Fault | MatchEnd


class Request(Act, tag="act"):
    """An `act` message, with what a bot usually wants to work out from it."""

    _hello: Any = None

    @property
    def hello(self) -> Hello:
        hello: Hello = self._hello
        return hello

    @property
    def opponents(self) -> int:
        """How many others are still in the hand."""
        return self.folded.count(False) - 1

    def raise_to(self, total: float) -> Action:
        """The legal raise nearest to `total`, or a call where no raise is allowed."""
        if self.min_raise_to is None or self.max_raise_to is None:
            return "call"
        return int(min(max(total, self.min_raise_to), self.max_raise_to))

    def dice(self) -> "Random":
        """Dice that fall the same way whenever this point of this hand is played."""
        from random import Random

        return Random(self.hello.rng_seed << 96 | self.hand << 32 | len(self.history))


def play(
    decide: Callable[[Request], Action],
    *,
    tables: int = 1,
    observe: Callable[[News], None] | None = None,
) -> None:
    """Answer each request with `decide` until the match ends.

    `tables` is how many hands may be in play at once: raise it if `decide` keeps no state.
    `observe` gets every other message. It sees the `hello` while the start-up clock still runs.
    From here on, whatever the process prints goes to stderr.
    """
    play_batches(lambda requests: map(decide, requests), tables=tables, observe=observe)


def play_batches(
    decide: Callable[[list[Request]], Iterable[Action]],
    *,
    tables: int = MAX_TABLES,
    observe: Callable[[News], None] | None = None,
) -> None:
    """As `play`, but `decide` gets all the waiting requests and gives an action for each."""
    replies = _take_stdout()
    hello, patience = None, 0.0
    for messages in _waiting_messages(skip_hand_ends=observe is None):
        requests = []
        for message in messages:
            if isinstance(message, Request):
                message._hello = hello
                requests.append(message)
                continue
            if observe:
                observe(message)
            if isinstance(message, Hello):
                hello, patience = message, message.clock.action_ms / 1000 / 10
                replies.write(b'{"type":"ready","tables":%d}\n' % tables)
        if requests:
            flushed = time.monotonic()
            for request, action in zip(requests, decide(requests), strict=True):
                replies.write(_reply(request, action))
                # Only a reply renews the allowance, so slow ones must not wait for the rest.
                if time.monotonic() - flushed > patience:
                    replies.flush()
                    flushed = time.monotonic()
        replies.flush()


def _take_stdout() -> BinaryIO:
    """Keep stdout for replies, and point what `print` and C libraries write at stderr."""
    replies = os.fdopen(os.dup(1), "wb", buffering=1 << 16)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return replies


class _AnyMessage(msgspec.Struct):
    type: str


def _waiting_messages(*, skip_hand_ends: bool) -> Iterator[list[Request | News]]:
    decode = msgspec.json.Decoder(Request | News).decode
    known = {kind.__struct_config__.tag for kind in (Request, Hello, HandEnd, Fault, MatchEnd)}
    unfinished = b""
    while data := os.read(0, 1 << 16):
        *lines, unfinished = (unfinished + data).split(b"\n")
        messages = []
        for line in lines:
            if skip_hand_ends and line.startswith(b'{"type":"hand_end"'):
                continue
            try:
                messages.append(decode(line))
            except msgspec.ValidationError:
                if msgspec.json.decode(line, type=_AnyMessage).type in known:
                    raise
        yield messages


def _reply(request: Request, action: Action) -> bytes:
    if action in ("fold", "check", "call"):
        return f'{{"id":{request.id},"action":"{action}"}}\n'.encode()
    try:
        return b'{"id":%d,"action":"raise","to":%d}\n' % (request.id, index(action))  # type: ignore[arg-type]
    except TypeError:
        raise TypeError(
            f"{action!r} is no action: return 'fold', 'check', 'call' or request.raise_to(total)"
        ) from None
