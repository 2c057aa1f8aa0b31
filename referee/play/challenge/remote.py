"""A job on a Dask worker: unpack the bots, build them, play, and pack the match's folder.

All of it happens in the worker's scratch folder, where a bot may read its own files and no others.
The paths that the referee hides at home are hidden here too, in case the disk is shared after all.
"""

import fcntl
import pickle
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

import distributed
import msgspec
import trio
from msgspec import Struct
from msgspec.structs import replace

from referee import __version__
from referee.errors import UserError, sole_error
from referee.play.challenge import parcels
from referee.play.challenge.job import Job, Refusal
from referee.play.challenge.parcels import Parcel
from referee.play.challenge.pool import open_pool
from referee.play.folder import log_path
from referee.seats import launch
from referee.seats.connection import CannotStart
from referee.seats.keeper.family import remove
from referee.seats.launch import Surroundings
from referee.seats.program import Program

T = TypeVar("T")

_LOOK_EVERY = 0.1


class Sealed(Generic[T]):
    """Dask writes a task's arguments to its logs and its dashboard, and these hold secrets."""

    def __init__(self, value: T) -> None:
        self._pickled = pickle.dumps(value)

    def open(self) -> T:
        value: T = pickle.loads(self._pickled)
        return value


class Order(Struct, frozen=True):
    run: str
    """Tells this sitting of a run from every other on the cluster."""
    job: Job
    parcels: list[Parcel]
    so_far: bytes
    """The match's folder."""
    scratch: list[Path]
    """Every worker's, since several may share a machine."""


class Answer(Struct, frozen=True):
    folder: bytes
    refusal: Refusal | None


def keep(packed: Sealed[bytes]) -> Sealed[bytes]:
    """As a task's result, a parcel is sent to each worker once, and outlives any of them."""
    return packed


def play(version: str, order: Sealed[Order], *packed: Sealed[bytes]) -> Sealed[Answer | str]:
    """A text says why this worker cannot play."""
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    if version != __version__:
        return Sealed(f"{worker.address} has referee {__version__}, and this is {version}")
    site = _Site(Path(worker.local_directory).resolve(), order.open())
    outcome: Answer | str
    try:
        # Dask cannot stop a thread. It only marks the task, also when the referee has died.
        outcome = trio.run(site.play_while, lambda: task.state != "cancelled", packed)
    except* (UserError, OSError, CannotStart) as errors:
        outcome = f"{worker.address}: {sole_error(errors)}"
    return Sealed(outcome)


def tidy(run: str, dask_worker: distributed.Worker) -> None:
    remove(str(_root(Path(dask_worker.local_directory), run)))


def _root(scratch: Path, run: str) -> Path:
    return scratch / f"referee-{run}"


class _Site:
    def __init__(self, scratch: Path, order: Order) -> None:
        self._order, self._root = order, _root(scratch, order.run)
        home = order.job.surroundings
        # Not among the hidden, since nothing in a hidden folder may be granted by `write:`.
        shut = {path.parent for path in (scratch, *order.scratch)} | set(home.bot_dirs)
        self._surroundings = Surroundings(
            home.isolation,
            tuple([path for path in home.hidden if path.exists()]),
            tuple([path for path in shut if path.exists()]),
        )

    async def play_while(
        self, wanted: Callable[[], bool], packed: Sequence[Sealed[bytes]]
    ) -> Answer | str:
        async def look() -> None:
            while wanted():
                await trio.sleep(_LOOK_EVERY)
            nursery.cancel_scope.cancel()

        outcome: Answer | str = "the match was called off"
        self._root.mkdir(mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._root, ignore_cleanup_errors=True) as name:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(look)
                folder = Path(name)
                parcels.unpack(self._order.so_far, folder)
                if refusal := await self._play(folder, packed):
                    reason = refusal.reason.replace(name, str(self._order.job.folder))
                    refusal = replace(refusal, reason=reason)
                outcome = Answer(parcels.pack(folder), refusal)
                nursery.cancel_scope.cancel()
        return outcome

    async def _play(self, folder: Path, packed: Sequence[Sealed[bytes]]) -> Refusal | None:
        plan = self._order.job.plan
        if plan.isolation:
            launch.require_isolation([replace(bot, protocol="referee") for bot in plan.bots])
        failures: dict[str, str] = {}
        moved: dict[str, Program] = {}
        for parcel, content in zip(self._order.parcels, packed, strict=True):
            moved |= {bot.name: self._moved(bot, parcel) for bot in parcel.bots}
            failures |= await self._built(parcel, content, folder)
        for bot in plan.bots:
            if bot.name in failures:
                return Refusal(bot.name, "build", failures[bot.name])
        plan = replace(plan, bots=tuple([moved.get(bot.name, bot) for bot in plan.bots]))
        programs = {bot.name: launch.identify(bot) for bot in plan.bots}
        # In a process of its own, where the worker's other threads cannot slow it.
        async with open_pool(1, apart=True) as pool:
            return await pool.play(Job(plan, folder, self._surroundings, programs), lambda _: None)

    async def _built(self, parcel: Parcel, content: Sealed[bytes], match: Path) -> dict[str, str]:
        """Once on each worker. Returns why any of the parcel's bots could not be built."""
        with (self._root / f"{parcel.number}.built").open("a+b") as note:
            await trio.to_thread.run_sync(fcntl.flock, note, fcntl.LOCK_EX)
            note.seek(0)
            if noted := note.read():
                return msgspec.json.decode(noted, type=dict[str, str])
            failures = {}
            remove(str(self._place(parcel)))
            parcels.unpack(content.open(), self._place(parcel))
            for bot in parcel.bots:
                try:
                    log = log_path(match, bot.name)
                    await launch.build(self._moved(bot, parcel), self._surroundings, log)
                except CannotStart as error:
                    failures[bot.name] = str(error).replace(str(match), str(self._order.job.folder))
            note.write(msgspec.json.encode(failures))
            return failures

    def _place(self, parcel: Parcel) -> Path:
        return self._root / str(parcel.number) / parcel.folder.name

    def _moved(self, bot: Program, parcel: Parcel) -> Program:
        """With each path into its folder leading into the copy."""

        def move(text: str) -> str:
            path = Path(text)
            if path.is_relative_to(parcel.folder) and not any(
                path.is_relative_to(each) for each in parcel.left_out
            ):
                return str(self._place(parcel) / path.relative_to(parcel.folder))
            return text

        return replace(
            bot,
            dir=self._place(parcel),
            run=tuple(map(move, bot.run)),
            build=tuple(map(move, bot.build)),
            wrapper=tuple(map(move, bot.wrapper)),
            env={name: move(value) for name, value in bot.env.items()},
            write=tuple([Path(move(str(path))) for path in bot.write]),
        )
