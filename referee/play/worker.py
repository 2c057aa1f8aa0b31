"""A room in a process of its own, so that it has a core to itself.

The booking goes down its stdin, and then one byte for each shipment that has been dealt with.
Shipments come up its stdout. It stops when its stdin ends, so it cannot outlive the referee.
"""

import gc
import os
import pickle
import subprocess
import sys

import msgspec
import trio

from referee.errors import UserError, sole_error
from referee.play.room import Booking, Deliver, play_room
from referee.play.shipment import Slice
from referee.seats.channel import widen_pipe

_AHEAD = 3
"""Shipments that a room may send before the first is dealt with."""
_SHIPMENT, _ERROR, _BOOKING = b"S", b"E", b"B"
_PIPE_SIZE = 1 << 20


class _Frames:
    """A kind of one byte, a length of four, and that many bytes."""

    def __init__(self, stream: trio.abc.Stream) -> None:
        self.stream = stream

    async def send(self, kind: bytes, body: bytes) -> None:
        await self.stream.send_all(kind + len(body).to_bytes(4) + body)

    async def receive(self) -> tuple[bytes, bytes]:
        """The kind is empty once the stream has ended."""
        head = await self._exactly(5)
        size = int.from_bytes(head[1:])
        body = await self._exactly(size)
        return (head[:1] if len(head) == 5 and len(body) == size else b""), body

    async def _exactly(self, size: int) -> bytes:
        data = b""
        while len(data) < size and (more := await self.stream.receive_some(size - len(data))):
            data += more
        return data


async def play_room_apart(booking: Booking, deliver: Deliver) -> None:
    """As `play_room`."""
    process = await trio.lowlevel.open_process(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    )
    assert process.stdio and process.stdin and isinstance(process.stdout, trio.lowlevel.FdStream)
    widen_pipe(process.stdout.fileno(), _PIPE_SIZE)
    frames = _Frames(process.stdio)
    decode = msgspec.msgpack.Decoder(list[Slice]).decode
    try:
        await frames.send(_BOOKING, pickle.dumps(booking))
        while (frame := await frames.receive())[0] == _SHIPMENT:
            await deliver(decode(frame[1]))
            await process.stdin.send_all(b".")
        if frame[0] == _ERROR:
            raise pickle.loads(frame[1])
    except trio.BrokenResourceError:
        pass  # Its exit status says more.
    finally:
        with trio.CancelScope(shield=True):
            await process.stdio.aclose()
            await process.wait()
    if process.returncode:
        raise UserError(f"a table's process ended with status {process.returncode}")


async def _serve() -> None:
    stream = trio.StapledStream(
        trio.lowlevel.FdStream(os.dup(1)), trio.lowlevel.FdStream(os.dup(0))
    )
    frames = _Frames(stream)
    kind, booking = await frames.receive()
    if kind != _BOOKING:
        return
    credit = trio.Semaphore(_AHEAD)

    async def deliver(slices: list[Slice]) -> None:
        await credit.acquire()
        await frames.send(_SHIPMENT, msgspec.msgpack.encode(slices))

    async def listen() -> None:
        async for receipts in stream:
            for _ in receipts:
                credit.release()
        nursery.cancel_scope.cancel()

    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(listen)
            await play_room(pickle.loads(booking), deliver)
            await frames.send(b".", b"")
    except* (UserError, OSError) as errors:
        await frames.send(_ERROR, pickle.dumps(sole_error(errors)))


if __name__ == "__main__":
    gc.freeze()
    try:
        trio.run(_serve)
    except* trio.BrokenResourceError:
        pass  # The referee has stopped listening.
