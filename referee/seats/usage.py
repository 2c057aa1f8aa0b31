"""What the scheduler has given a process and its descendants, and what it has kept from them."""

import contextlib
import os
from pathlib import Path
from time import perf_counter

from msgspec import Struct

_TICK = 1 / os.sysconf("SC_CLK_TCK")


class Usage(Struct):
    threads: int = 0
    """0 if the system does not say."""
    running: float = 0.0
    """Seconds on a core."""
    queued: float = 0.0
    """Seconds ready to run, with no core free."""


def usage(pid: int) -> Usage:
    total = Usage()
    pids = [pid]
    while pids:
        process = f"/proc/{pids.pop()}"
        with contextlib.suppress(OSError):  # It has just ended, or there is no /proc.
            for thread in os.listdir(f"{process}/task"):
                running, queued, _ = _words(f"{process}/task/{thread}/schedstat")
                pids += map(int, _words(f"{process}/task/{thread}/children"))
                total.threads += 1
                total.running += int(running) / 1e9
                total.queued += int(queued) / 1e9
    return total


class Starvation:
    """Time in which a bot wanted a core and others had them all.

    It is never more than the time that the bot did not run, so a bot that crowds itself with
    its own threads gains nothing.
    """

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._then = self._look()

    def since_last_look(self) -> float:
        then, self._then = self._then, self._look()
        passed, running, queued = (now - old for now, old in zip(self._then, then, strict=True))
        return max(min(queued, passed - running), 0.0) if running >= 0 else 0.0

    def _look(self) -> tuple[float, float, float]:
        living = usage(self._pid)
        running = living.running
        with contextlib.suppress(OSError):
            # These also count the threads and children that have ended.
            times = Path(f"/proc/{self._pid}/stat").read_bytes().rpartition(b")")[2].split()[11:15]
            running = max(running, sum(map(int, times)) * _TICK)
        return perf_counter(), running, living.queued


def _words(path: str) -> list[bytes]:
    with open(path, "rb", buffering=0) as file:
        return file.read(4096).split()
