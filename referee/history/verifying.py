"""Every hand of a file replayed, on all cores if the file is a large PHH one."""

import gc
import itertools
import os
import signal
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from msgspec import Struct, field

from referee.history.formats import closing_entries, read_hands, readable_format
from referee.history.phh import reader as phh
from referee.history.record import BadHand, Entry, Hand, Unsupported
from referee.history.replay import complaint, replay
from referee.history.source import Source

Check = Callable[[Hand], str | None]
"""A further test of a hand that replays. It says what is wrong."""

_BATCH = 1000
_BLOCKS_WORTH_A_POOL = 8


class Failure(Struct):
    line: int
    hand: int | str | None
    action: int | None
    """From 1."""
    reason: str


class Tally(Struct):
    """Of some hands in a row."""

    ok: int = 0
    unfinished: int = 0
    """Of those that are ok, how many stop before the end."""
    undecided: int = 0
    """And how many end in a showdown that unknown cards leave open."""
    unsupported: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = []
    numbers: list[int | str | None] = []
    last_line: int | None = None


def verify_file(
    path: Path, format: str | None = None, check: Check | None = None, jobs: int | None = None
) -> Iterator[Tally]:
    """In the order of the file."""
    if readable_format(path, format) not in ("phh", "phhs"):
        entries = read_hands(path, format)
        while (tally := verify_entries(itertools.islice(entries, _BATCH), check)).numbers:
            yield tally
        return
    source, last_line = Source(path), None
    for tally in _verify_blocks(phh.blocks(source), check, jobs or _cores()):
        last_line = tally.last_line or last_line
        yield tally
    yield verify_entries(closing_entries(source, last_line), check)


def verify_entries(entries: Iterable[Entry], check: Check | None = None) -> Tally:
    tally = Tally()
    for entry in entries:
        tally.numbers.append(entry.number)
        tally.last_line = entry.line
        if (hand := entry.hand) is None:
            tally.failures.append(Failure(entry.line, entry.number, None, entry.problem))
            continue
        try:
            played = replay(hand)
            if check and (reason := check(hand)):
                raise BadHand(reason)
        except Unsupported as error:
            tally.unsupported[str(error)] += 1
        except BadHand as error:
            action = None if error.action is None else error.action + 1
            tally.failures.append(Failure(entry.line, entry.number, action, complaint(hand, error)))
        else:
            tally.ok += 1
            if not played.outcome.awards:
                tally.unfinished += not played.finished
                tally.undecided += played.finished
    return tally


def _verify_block(block: phh.Block, check: Check | None) -> Tally:
    # Replaying makes no cycles, and the collector would keep walking the shared states.
    gc.disable()
    try:
        return verify_entries(phh.read_block(block), check)
    finally:
        gc.enable()


def _verify_blocks(blocks: Iterator[phh.Block], check: Check | None, jobs: int) -> Iterator[Tally]:
    first = list(itertools.islice(blocks, _BLOCKS_WORTH_A_POOL))
    blocks = itertools.chain(first, blocks)
    if jobs == 1 or len(first) < _BLOCKS_WORTH_A_POOL:
        yield from (_verify_block(block, check) for block in blocks)
        return
    from concurrent.futures import Future, ProcessPoolExecutor

    with ProcessPoolExecutor(jobs, initializer=_begin_worker) as pool:
        # Only a few blocks are out at once, so that memory stays flat.
        pending: deque[Future[Tally]] = deque()
        for block in blocks:
            pending.append(pool.submit(_verify_block, block, check))
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _begin_worker() -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a parent that is killed."""
    import multiprocessing
    import threading

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
