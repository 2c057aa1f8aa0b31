"""The referee's side of a keeper: a `Connection` to one running program.

Once started, the program needs nothing from the referee or from trio's loop.
"""

import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import trio

from referee.seats.connection import CannotStart
from referee.seats.identity import why_not_run
from referee.seats.keeper import family
from referee.seats.keeper.orders import ASK_FOR_TAIL, Orders, decode, encode

_KEEPER = (
    "import sys; sys.path.append(sys.argv[1]); from referee.seats.keeper.main import main; main()"
)
_TAIL_LINES = 20
_TAIL_WAIT = 0.5
_KEEPER_WAIT = 30
"""Seconds for a keeper to end a bot and remove its files."""


class Process:
    """Made by `open`."""

    def __init__(
        self, keeper: trio.Process, stream: socket.socket, pipes: tuple[int, int], orders: Orders
    ) -> None:
        self._keeper, self._stream, self._orders = keeper, stream, orders
        self.requests, self.replies = pipes
        self.pid: int | None = None
        self.succeeded = False
        self.killed = False
        """Whether it was still running when its grace ran out."""
        self._unread = self._tail = b""
        self._tails_owed = 0
        self._keeper_done = self._input_ended = self._closed = False
        self._ending: str | None = None

    @classmethod
    async def open(cls, orders: Orders, log: Path) -> Self:
        """Fills in the orders' descriptors, but for the ruleset, which stays the caller's."""
        with ExitStack() as theirs, ExitStack() as ours:
            log.parent.mkdir(parents=True, exist_ok=True)
            orders.log = theirs.enter_context(log.open("a+b", buffering=0)).fileno()
            orders.stdin, requests = _pipe(theirs, ours)
            replies, orders.stdout = _pipe(ours, theirs)
            os.set_blocking(requests, False)
            os.set_blocking(replies, False)
            stream, keepers_stream = socket.socketpair()
            ours.enter_context(stream).setblocking(False)
            passed = (orders.log, orders.stdin, orders.stdout, orders.ruleset)
            keeper = await trio.lowlevel.open_process(
                [sys.executable, "-I", "-S", "-c", _KEEPER, str(Path(__file__).parents[2])],
                stdin=theirs.enter_context(keepers_stream),
                stdout=subprocess.DEVNULL,
                stderr=orders.log,
                pass_fds=[each for each in passed if each is not None],
                start_new_session=True,
            )
            ours.pop_all()
        process = cls(keeper, stream, (requests, replies), orders)
        try:
            await process._begin(log)
        except BaseException:
            await process.close(0)
            raise
        return process

    def stderr_tail(self) -> str:
        self._hear()
        if not self._keeper_done:
            # The keeper reads stderr only now and then, so have it catch up.
            with suppress(OSError):
                self._tails_owed += self._stream.send(ASK_FOR_TAIL)
            answer, deadline = select.poll(), time.monotonic() + _TAIL_WAIT
            answer.register(self._stream, select.POLLIN)
            while self._tails_owed and not self._keeper_done:
                if not answer.poll(max(deadline - time.monotonic(), 0) * 1000):
                    break
                self._hear()
        lines = self._tail.decode(errors="replace").splitlines()
        own = [line for line in lines if not line.startswith("Picked up JAVA_TOOL_OPTIONS")]
        return "\n".join(own[-_TAIL_LINES:])

    def end_input(self) -> None:
        if not self._input_ended:
            self._input_ended = True
            trio.lowlevel.notify_closing(self.requests)
            os.close(self.requests)

    async def close(self, grace: float) -> str:
        if not self._closed:
            self._closed = True
            self.end_input()
            with trio.CancelScope(shield=True):
                with trio.move_on_after(grace):
                    await self.wait()
                await self._end()
        return self._ending or "was ended with its keeper"

    async def wait(self) -> None:
        """Until the program, and all that it started, has ended."""
        while not self._keeper_done:
            await trio.lowlevel.wait_readable(self._stream)
            self._hear()

    async def _begin(self, log: Path) -> None:
        unsent = encode(vars(self._orders))
        with suppress(ConnectionError):
            while unsent:
                await trio.lowlevel.wait_writable(self._stream)
                unsent = unsent[self._stream.send(unsent) :]
        while self.pid is None:
            if self._keeper_done:
                raise CannotStart(self._ending or f"its keeper process failed. See {log}")
            await trio.lowlevel.wait_readable(self._stream)
            self._hear()

    async def _end(self) -> None:
        self._hear()
        self.killed = not self._keeper_done
        with suppress(OSError):
            self._stream.shutdown(socket.SHUT_WR)
        with trio.move_on_after(_KEEPER_WAIT):
            await self.wait()
        if self._ending is None:
            # The keeper itself was killed or stopped, so do what can be done from here.
            self._keeper.kill()
            if self.pid:
                family.kill(-self.pid)
            family.remove(self._orders.scratch)
        await self._keeper.wait()
        self._keeper_done = True
        self._stream.close()
        trio.lowlevel.notify_closing(self.replies)
        os.close(self.replies)

    def _hear(self) -> None:
        while not self._keeper_done:
            try:
                received = self._stream.recv(2**16)
            except BlockingIOError:
                return
            except ConnectionError:
                received = b""
            self._keeper_done = not received
            *lines, self._unread = (self._unread + received).split(b"\n")
            for line in lines:
                self._note(decode(line))

    def _note(self, report: Any) -> None:
        match report:
            case ("started", pid):
                self.pid = pid
            case ("tail", tail):
                self._tail = tail
                self._tails_owed -= 1
            case ("refused", stage, number):
                self._ending = self._refusal(stage, OSError(number, os.strerror(number)))
            case ("ended", code, limit, tail):
                self._tail, self._ending = tail, self._outcome(code, limit)
                self.succeeded = code == 0 and not limit

    def _refusal(self, stage: str, error: OSError) -> str:
        if stage == "exec":
            return why_not_run(self._orders.command[0], error)
        if stage == "isolate":
            return (
                f"this system would not isolate it ({error.strerror})."
                " If you trust the bots, add --no-isolation"
            )
        return (
            f"no process could be started ({error.strerror}) in {self._orders.folder},"
            f" with scratch space at {self._orders.scratch}"
        )

    def _outcome(self, code: int, limit: str | None) -> str:
        if limit:
            scratch = f"{family.MAX_SCRATCH >> 20} MiB or {family.MAX_SCRATCH_FILES} files"
            limits = {
                "memory": f"{(self._orders.memory or 0) >> 20} MiB of memory (see `memory:`)",
                "processes": f"{family.MAX_PROCESSES} processes",
                "threads": f"{family.MAX_THREADS} threads",
                "scratch": f"{scratch} of scratch space",
            }
            return f"was killed for using more than {limits[limit]}"
        if code >= 0:
            return f"exited with status {code}"
        if code == -signal.SIGKILL and self.killed:
            return "was still running, and was killed"
        name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
        return f"was killed by {name}"


def _pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
    reading, writing = os.pipe()
    reader.callback(os.close, reading)
    writer.callback(os.close, writing)
    return reading, writing
