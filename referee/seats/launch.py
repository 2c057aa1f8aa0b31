"""Building and starting bots. Each runs behind a keeper process, which leaves nothing behind."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from referee.seats.connection import CannotStart, Connection
from referee.seats.environment import environment, new_scratch
from referee.seats.hints import access_hint
from referee.seats.identity import Identity, command_of, folder_of, identify, resolve
from referee.seats.keeper.orders import Orders
from referee.seats.process import Process
from referee.seats.program import Program

__all__ = [
    "Identity",
    "Surroundings",
    "access_hint",
    "build",
    "identify",
    "require_isolation",
    "start",
]


class Surroundings(Struct, frozen=True):
    isolation: bool
    hidden: tuple[Path, ...] = ()
    bot_dirs: tuple[Path, ...] = ()


def require_isolation(programs: Iterable[Program]) -> None:
    pass


async def start(program: Program, surroundings: Surroundings, log: Path) -> Connection:
    return await _open(program, command_of(program), log, False)


async def build(program: Program, surroundings: Surroundings, log: Path) -> None:
    if program.build:
        process = await _open(program, resolve(program, program.build), log, True)
        ending = await process.close(600)
        if not process.succeeded:
            raise CannotStart(f"its build {ending}:\n{process.stderr_tail()}")


async def _open(program: Program, command: tuple[str, ...], log: Path, building: bool) -> Process:
    scratch = new_scratch()
    orders = Orders(
        command=command,
        folder=str(folder_of(program)),
        scratch=str(scratch),
        env=environment(program, scratch, building=building),
        memory=program.memory,
        reservable=None,
        ruleset=None,
    )
    return await Process.open(orders, log, log_stdout=building)
