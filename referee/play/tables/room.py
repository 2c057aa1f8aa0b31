"""The tables of a match that share a process. They take turns, so one bot thinks at a time."""

import contextlib
import math
from collections.abc import Awaitable, Callable
from pathlib import Path

import trio
from msgspec import Struct

from referee.cards.seed import derive_number
from referee.errors import UserError
from referee.play.folder import log_path
from referee.play.plan import Plan
from referee.play.tables.openings import Freezeout, bots_by_seat
from referee.play.tables.shipment import Slice
from referee.play.tables.table import Table
from referee.seats.connection import CannotStart
from referee.seats.cores import Cores
from referee.seats.launch import Surroundings
from referee.seats.seat import Condition, Seat
from referee.wire.clock import TimeControl
from referee.wire.messages import PROTOCOL, ClockSettings, Hello, MatchEnd

_SPELL = 0.05
"""Seconds for which a table plays before the next has its turn."""
_FIRST_SPELL = 0.005
"""Short, since quick bots join the referee's core only after it."""
_SHIPPING = 0.1
"""Seconds between two shipments."""
_NO_CLOCK = TimeControl(math.inf, math.inf, math.inf)

Deliver = Callable[[list[Slice]], Awaitable[None]]
"""Takes the same deals from each table. The room waits for as long as it takes."""


class BotCannotStart(UserError):
    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.name, self.reason = name, reason

    def __str__(self) -> str:
        return f"the bot {self.name} could not start. {self.reason}"


class Booking(Struct, frozen=True):
    plan: Plan
    surroundings: Surroundings
    folder: Path
    conditions: dict[int, tuple[Condition, ...]]
    """The rotations to play, each with its bots' conditions."""
    first_deal: int
    freezeout: Freezeout | None
    must_start: bool
    """Whether a bot that cannot start is an error. If not, it checks and folds."""


async def play_room(booking: Booking, deliver: Deliver) -> None:
    """Play to the end, or until cancelled. No bot is left either way."""
    cores = {rotation: Cores() for rotation in booking.conditions}
    tables: dict[int, Table] = {}
    with contextlib.ExitStack() as files:
        seated = {r: _seat_bots(booking, r, cores[r], files) for r in booking.conditions}
        try:
            await _start_all([seat for seats in seated.values() for seat in seats], booking)
            for rotation, seats in seated.items():
                tables[rotation] = Table(
                    booking.plan,
                    rotation,
                    seats,
                    cores[rotation],
                    booking.first_deal,
                    booking.freezeout,
                )
            await _play_tables(list(tables.values()), deliver)
        finally:
            with trio.CancelScope(shield=True):
                async with trio.open_nursery() as nursery:
                    for rotation, seats in seated.items():
                        cores[rotation].release()
                        table = tables.get(rotation)
                        end = table.farewell() if table else MatchEnd(0, [0] * len(seats))
                        for seat in seats:
                            nursery.start_soon(seat.finish, end)


async def _play_tables(tables: list[Table], deliver: Deliver) -> None:
    shipping = trio.Lock()
    shipped = tables[0].finished

    async def ship() -> None:
        nonlocal shipped
        async with shipping:
            if (until := min([table.finished for table in tables])) > shipped:
                shipped = until
                await deliver([table.take(until) for table in tables])

    async def keep_shipping() -> None:
        # A task of its own, so that a long think does not keep earlier hands off the disk.
        while True:
            await trio.sleep(_SHIPPING)
            await ship()

    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(keep_shipping)
            spells = 0
            while playing := [table for table in tables if not table.over]:
                async with shipping:
                    spells += 1
                behind = min(playing, key=lambda table: table.finished)
                await behind.play(_FIRST_SPELL if spells <= len(tables) else _SPELL)
            await ship()
            nursery.cancel_scope.cancel()
    except* KeyboardInterrupt:
        await ship()
        raise


def hello_for(plan: Plan, rotation: int, seat: int) -> Hello:
    """Its clock is left for the `Seat` to fill in."""
    names = [plan.bots[bot].name for bot in bots_by_seat(plan, rotation)]
    dice = derive_number(plan.seed, f"dice {rotation} {seat}", 2**31)
    unset = ClockSettings(0, 0, 0)
    return Hello(PROTOCOL, seat, names, plan.game, plan.format, plan.deals, unset, dice)


def _seat_bots(
    booking: Booking, rotation: int, cores: Cores, files: contextlib.ExitStack
) -> list[Seat]:
    plan = booking.plan
    bots = bots_by_seat(plan, rotation)
    seats = []
    for number, bot in enumerate(bots):
        program = plan.bots[bot]
        log = log_path(booking.folder, program.name, rotation)
        transcript = log.with_suffix(".wire")
        seat = Seat(
            program,
            booking.surroundings,
            log,
            hello_for(plan, rotation, number),
            _NO_CLOCK if program.builtin == "human" else plan.clock,
            booking.conditions[rotation][bot],
            free_cores=cores.release,
            transcript=files.enter_context(transcript.open("ab")) if plan.transcript else None,
        )
        seats.append(seat)
    return seats


async def _start_all(seats: list[Seat], booking: Booking) -> None:
    failures = []

    async def start(seat: Seat) -> None:
        try:
            await seat.start()
        except CannotStart as error:
            if booking.must_start:
                failures.append(BotCannotStart(seat.program.name, str(error)))
                nursery.cancel_scope.cancel()
            seat.retire(error)

    async with trio.open_nursery() as nursery:
        for seat in seats:
            if not seat.condition.out:
                nursery.start_soon(start, seat)
    if failures:
        raise failures[0]
