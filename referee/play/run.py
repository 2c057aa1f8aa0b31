"""A run from start to end: its folder, its builds, and its match or challenge."""

import contextlib
import errno
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import TypeVar

import trio
from msgspec.structs import replace

from referee.errors import UserError, sole_error
from referee.machine import usable_cores
from referee.play import folder as run_folder
from referee.play.challenge import schedule
from referee.play.challenge.director import ChallengeProgress, Director
from referee.play.challenge.job import Job, unbridgeable
from referee.play.challenge.parcels import fingerprints, parcels_of
from referee.play.challenge.pool import open_pool
from referee.play.challenge.results import Forfeit, Results, load_results
from referee.play.folder import FORMAT, LOGS, RUN, RUNS, Run
from referee.play.match import play_match
from referee.play.plan import Plan
from referee.play.records.progress import load_progress
from referee.play.tables.room import BotCannotStart
from referee.seats import launch
from referee.seats.connection import CannotStart
from referee.seats.launch import Surroundings

T = TypeVar("T")

Watch = Callable[[Results], None]
"""Told the results so far, a few times a second."""


def prepare(plan: Plan, out: Path | None = None, *, cluster: str | None = None) -> Path:
    """Make the run's folder, after which `play` can start it or go on with it."""
    if plan.schedule:
        schedule.require_playable(plan)
    elif refusal := unbridgeable(plan):
        raise UserError(f"{refusal.name} {refusal.reason}.")
    _require_fit(plan, cluster)
    if cluster is not None:
        from referee.play.challenge.cluster import connected

        with connected(cluster):
            pass  # A wrong address should leave no folder behind.
    with _explained(out or Path(RUNS)):
        folder = run_folder.new_folder(out)
        with run_folder.locked(folder):
            run_folder.require_unused(folder)
            (folder / LOGS).mkdir(exist_ok=True)
            run_folder.save(folder / RUN, Run(FORMAT, plan), private=True)
    return folder


def play(
    folder: Path,
    *,
    jobs: int | None = None,
    watch: Watch | None = None,
    changed_ok: bool = False,
    cluster: str | None = None,
    note: Callable[[str], None] = lambda _: None,
) -> Results:
    """Play what is left of the run. After KeyboardInterrupt or an error, it can be called again.

    `jobs` is at most the number of cores, since a bot without one would lose on time. `cluster` is
    a Dask scheduler's address, and `note` is told when the run waits for its workers.
    """
    folder = folder.resolve()
    run = run_folder.load(folder / RUN, Run)
    _require_fit(run.plan, cluster)
    with _explained(folder), run_folder.locked(folder):
        try:
            if cluster is not None:
                return _play_on(cluster, run, folder, jobs, watch, changed_ok, note)
            cores = len(usable_cores())
            return run_async(
                lambda: _play_here(run, folder, min(jobs or cores, cores), watch, changed_ok)
            )
        except BotCannotStart:
            # If nothing was played, the folder is free for another try. The logs say why.
            if not load_progress(folder, run.plan).deals:
                for path in folder.iterdir():
                    if path.name != LOGS:
                        path.unlink()
            raise


def run_async(job: Callable[[], Awaitable[T]]) -> T:
    """`trio.run`, with Ctrl-C held back until files are whole, and errors out of their groups."""
    try:
        return trio.run(job, restrict_keyboard_interrupt_to_checkpoints=True)
    except BaseExceptionGroup as group:
        error = sole_error(group)
        if isinstance(error, UserError | OSError | KeyboardInterrupt):
            raise error from None
        raise


def surroundings_of(plan: Plan, folder: Path) -> Surroundings:
    # Earlier runs have revealed their seeds, and this one may use one of them again.
    earlier = {path for path in (folder.parent, Path(RUNS).resolve()) if path.name == RUNS}
    hidden = (*plan.hidden, folder, *[path for path in sorted(earlier) if path.is_dir()])
    return Surroundings(plan.isolation, hidden, tuple(b.dir for b in plan.bots if b.dir))


async def _play_here(
    run: Run, folder: Path, jobs: int, watch: Watch | None, changed_ok: bool
) -> Results:
    plan = run.plan
    surroundings = surroundings_of(plan, folder)
    if not changed_ok:
        _require_unchanged(run, folder, surroundings)
    if run.programs is None:
        await _build(plan, folder, surroundings, jobs)
    programs = {bot.name: launch.identify(bot) for bot in plan.bots}
    if run.programs is None:
        run_folder.save(folder / RUN, replace(run, programs=programs), private=True)
    if not plan.schedule:
        return await play_match(plan, folder, surroundings, programs, jobs=jobs, watch=watch)
    async with open_pool(jobs) as pool:
        return await Director(plan, folder, surroundings, programs).play(pool, watch)


def _play_on(
    address: str,
    run: Run,
    folder: Path,
    jobs: int | None,
    watch: Watch | None,
    changed_ok: bool,
    note: Callable[[str], None],
) -> Results:
    from referee.play.challenge import cluster

    plan = run.plan
    surroundings = surroundings_of(plan, folder)
    if run.programs is None and run.sources is None:
        sources = fingerprints(plan, surroundings)
        run_folder.save(folder / RUN, replace(run, sources=sources), private=True)
    elif not changed_ok:
        _require_unchanged(run, folder, surroundings)
    parcels = parcels_of(plan, surroundings)

    async def play_all() -> Results:
        async with cluster.open_cluster(client, parcels, jobs, note) as venue:
            if plan.schedule:
                return await Director(plan, folder, surroundings, {}).play(venue, watch)
            if refusal := await venue.play(Job(plan, folder, surroundings, {}), lambda _: None):
                raise BotCannotStart(refusal.name, refusal.reason)
            return load_results(folder)

    with cluster.connected(address) as client:
        return run_async(play_all)


async def _build(plan: Plan, folder: Path, surroundings: Surroundings, jobs: int) -> None:
    """In a challenge, whoever cannot be built forfeits."""
    progress = ChallengeProgress.load(plan, folder) if plan.schedule else None
    cores = trio.CapacityLimiter(jobs if progress else 1)
    bots = [bot for bot in plan.bots if not (progress and bot.name in progress.forfeits)]

    async def build_in(place: Path | None) -> None:
        for bot in [bot for bot in bots if bot.dir == place]:
            try:
                await launch.build(bot, surroundings, run_folder.log_path(folder, bot.name))
            except CannotStart as error:
                if not progress:
                    raise BotCannotStart(bot.name, str(error)) from None
                progress.forfeits[bot.name] = Forfeit("build", str(error))
        cores.release_on_behalf_of(place)

    async with trio.open_nursery() as nursery:
        for place in dict.fromkeys([bot.dir for bot in bots if bot.build]):
            await cores.acquire_on_behalf_of(place)
            nursery.start_soon(build_in, place)
    if progress:
        progress.save(folder)


def _require_fit(plan: Plan, cluster: str | None) -> None:
    if cluster is not None:
        from referee.play.challenge.cluster import require_fit

        require_fit(plan)
    elif plan.isolation and plan.schedule:
        # An entrant chooses its own protocol, and must not be able to stop the rest by it.
        launch.require_isolation([replace(bot, protocol="referee") for bot in plan.bots])
    elif plan.isolation:
        launch.require_isolation(plan.bots)


def _require_unchanged(run: Run, folder: Path, surroundings: Surroundings) -> None:
    plan = run.plan
    out = ChallengeProgress.load(plan, folder).forfeits if plan.schedule else {}
    bots = [bot for bot in plan.bots if bot.name not in out]
    changed: list[tuple[object, str]] = []
    if run.programs is not None:
        was = run.programs
        changed = [
            (was[bot.name].file or bot.dir, bot.name)
            for bot in bots
            if launch.identify(bot).sha256 != was[bot.name].sha256
        ]
    elif run.sources is not None:
        now = fingerprints(plan, surroundings)
        changed = [(b.dir, b.name) for b in bots if now.get(b.name) != run.sources.get(b.name)]
    for what, name in changed:
        raise UserError(
            f"{what} has changed since the run began, so the results would mix two versions of "
            f"{name}. Put it back, or add --allow-changed."
        )


@contextlib.contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            message = f"there is no room to write in {folder} ({error.strerror})."
            if (folder / RUN).exists():
                message += " The hands so far are kept: make room, then use `referee resume`."
            raise UserError(message) from None
        raise UserError(f"{error.filename or folder}: {error.strerror}") from None
