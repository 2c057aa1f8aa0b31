"""A run from start to end: its folder, its builds, and its match."""

import contextlib
import errno
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import TypeVar

import trio

from referee.errors import UserError, sole_error
from referee.play import folder as run_folder
from referee.play.folder import FORMAT, LOGS, RUN, RUNS, Run
from referee.play.match import Watch, play_match
from referee.play.openings import starting_stacks
from referee.play.plan import Plan
from referee.play.results import MatchResults
from referee.play.room import BotCannotStart
from referee.seats import launch
from referee.seats.connection import CannotStart
from referee.seats.cores import usable_cores
from referee.wire import acpc

T = TypeVar("T")


def prepare(plan: Plan, out: Path | None = None) -> Path:
    """Make the run's folder, after which `play` can start it or go on with it."""
    _require_bridgeable(plan)
    if plan.isolation:
        launch.require_isolation(plan.bots)
    with _explained(out or Path(RUNS)):
        folder = run_folder.new_folder(out)
        with run_folder.locked(folder):
            run_folder.require_unused(folder)
            (folder / LOGS).mkdir(exist_ok=True)
            run_folder.save(folder / RUN, Run(FORMAT, plan), private=True)
    return folder


def play(
    folder: Path, *, jobs: int | None = None, watch: Watch | None = None, changed_ok: bool = False
) -> MatchResults:
    """Play what is left of the run. After KeyboardInterrupt or an error, it can be called again.

    `jobs` is at most the number of cores, since a bot without one would lose on time.
    """
    folder = folder.resolve()
    run = run_folder.load(folder / RUN, Run)
    cores = len(usable_cores())
    if run.plan.isolation:
        launch.require_isolation(run.plan.bots)
    with _explained(folder), run_folder.locked(folder):
        try:
            return run_async(
                lambda: _play(run, folder, min(jobs or cores, cores), watch, changed_ok)
            )
        except BotCannotStart:
            # Nothing was played, so the folder is free for another try. The logs say why.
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


def surroundings_of(plan: Plan, folder: Path) -> launch.Surroundings:
    # Earlier runs have revealed their seeds, and this one may use one of them again.
    earlier = {path for path in (folder.parent, Path(RUNS).resolve()) if path.name == RUNS}
    hidden = (*plan.hidden, folder, *[path for path in sorted(earlier) if path.is_dir()])
    return launch.Surroundings(plan.isolation, hidden, tuple(b.dir for b in plan.bots if b.dir))


async def _play(
    run: Run, folder: Path, jobs: int, watch: Watch | None, changed_ok: bool
) -> MatchResults:
    plan = run.plan
    surroundings = surroundings_of(plan, folder)
    if run.programs is None:
        for bot in plan.bots:
            try:
                await launch.build(bot, surroundings, run_folder.log_path(folder, bot.name))
            except CannotStart as error:
                raise BotCannotStart(bot.name, str(error)) from None
    programs = {bot.name: launch.identify(bot) for bot in plan.bots}
    if run.programs is None:
        run_folder.save(folder / RUN, Run(FORMAT, plan, programs), private=True)
    elif not changed_ok:
        for name, was in run.programs.items():
            if programs[name].sha256 != was.sha256:
                raise UserError(
                    f"{was.file} has changed since the run began, so the results would mix two "
                    f"versions of {name}. Put it back, or add --allow-changed."
                )
    return await play_match(plan, folder, surroundings, programs, jobs=jobs, watch=watch)


def _require_bridgeable(plan: Plan) -> None:
    bridged = [bot.name for bot in plan.bots if bot.protocol == "acpc"]
    if bridged and (reason := acpc.refusal(plan.game, plan.format, starting_stacks(plan))):
        raise UserError(f"{bridged[0]} speaks ACPC, but {reason}.")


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
