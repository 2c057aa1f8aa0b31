"""A history's hands, replayed a piece at a time, on all cores if the file is a large PHH one."""

import itertools
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from referee.history.formats import closing_entries, read_hands, readable_format
from referee.history.phh import reader as phh
from referee.history.source import Source
from referee.history.verifying import _begin_worker, _cores
from referee.report.played import packed

_HANDS_A_PIECE = 500
_BLOCKS_WORTH_A_POOL = 8


def pieces(path: Path) -> Iterator[bytes]:
    """Each is `packed`. They come in the order of the file."""
    if readable_format(path) not in ("phh", "phhs"):
        entries = read_hands(path)
        while some := list(itertools.islice(entries, _HANDS_A_PIECE)):
            yield packed(some)
        return
    source, last_line = Source(path), None
    for piece, line in _spread(phh.blocks(source)):
        last_line = line or last_line
        yield piece
    yield packed(closing_entries(source, last_line))


def _spread(blocks: Iterator[phh.Block]) -> Iterator[tuple[bytes, int | None]]:
    first, jobs = list(itertools.islice(blocks, _BLOCKS_WORTH_A_POOL)), _cores()
    blocks = itertools.chain(first, blocks)
    if jobs == 1 or len(first) < _BLOCKS_WORTH_A_POOL:
        yield from map(_replay_block, blocks)
        return
    from concurrent.futures import Future, ProcessPoolExecutor

    with ProcessPoolExecutor(jobs, initializer=_begin_worker) as pool:
        # Only a few blocks are out at once, so that memory stays flat.
        pending: deque[Future[tuple[bytes, int | None]]] = deque()
        for block in blocks:
            pending.append(pool.submit(_replay_block, block))
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _replay_block(block: phh.Block) -> tuple[bytes, int | None]:
    """With the line of its last hand, if it has any."""
    entries = list(phh.read_block(block))
    return packed(entries), entries[-1].line if entries else None
