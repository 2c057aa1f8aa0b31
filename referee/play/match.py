"""One match: its rooms play, and its recorder takes their hands."""

from collections.abc import Callable, Mapping
from pathlib import Path

import trio

from referee.play.folder import LOGS
from referee.play.plan import Plan
from referee.play.records.recorder import Recorder
from referee.play.records.results import MatchResults
from referee.play.tables.room import Booking, play_room
from referee.play.tables.shipment import Slice
from referee.play.tables.worker import play_room_apart
from referee.seats.launch import Identity, Surroundings

Watch = Callable[[MatchResults], None]
"""Told the results so far, a few times a second."""

_WATCH_EVERY = 0.2


async def play_match(
    plan: Plan,
    folder: Path,
    surroundings: Surroundings,
    programs: Mapping[str, Identity],
    *,
    jobs: int = 1,
    watch: Watch | None = None,
) -> MatchResults:
    """Play all of `plan.bots` at one table, or go on from where `folder` says they stopped.

    The bots have been built. With one job everything stays in this process. If one cannot start
    before any hand is recorded, this raises BotCannotStart, maybe inside an exception group.
    """
    (folder / LOGS).mkdir(parents=True, exist_ok=True)
    with Recorder(plan, folder, programs) as recorder:
        progress = recorder.progress
        in_person = any(bot.builtin == "human" for bot in plan.bots)
        rooms = min(jobs, plan.rotations)
        bookings = [
            Booking(
                plan,
                surroundings,
                folder,
                {r: progress.conditions[r] for r in range(room, plan.rotations, rooms)},
                progress.deals,
                progress.freezeout,
                must_start=progress.deals == 0,
            )
            for room in range(rooms)
        ]
        recorded = trio.Event()
        watch_due = 0.0

        async def deliver(slices: list[Slice]) -> None:
            nonlocal recorded, watch_due
            recorder.receive(slices)
            if recorder.complete:
                nursery.cancel_scope.cancel()
            elif watch and trio.current_time() > watch_due:
                watch_due = trio.current_time() + _WATCH_EVERY
                watch(recorder.results())
            recorded.set()
            recorded = trio.Event()
            while recorder.holds(slices[0].rotation):
                await recorded.wait()

        if not recorder.complete:
            async with trio.open_nursery() as nursery:
                if jobs == 1 or in_person:
                    await play_room(bookings[0], deliver)
                else:
                    for booking in bookings:
                        nursery.start_soon(play_room_apart, booking, deliver)
        return recorder.results()
