"""Folders with a bot.yaml, which are strangers' work.

Nothing in such a folder can grant the bot anything, lead the referee outside the folder, make it
wait, or raise an error: what cannot be used gives a `Program` that is `broken`.
"""

import glob
import os
from itertools import islice, takewhile
from pathlib import Path

from referee.errors import UserError
from referee.play.matchfile import spec, typed
from referee.play.matchfile.document import from_file
from referee.play.matchfile.names import as_name
from referee.seats.program import Program
from referee.text import printable

BOT_FILE = "bot.yaml"


def real(path: Path) -> Path:
    """With every link followed. Unlike `Path.resolve`, it raises nothing on a loop."""
    return Path(os.path.realpath(path))


def is_pattern(text: str) -> bool:
    return glob.escape(text) != text


def matching_folders(pattern: str, base: Path) -> list[Path]:
    """In order of name. Links are followed up to the first wildcard, and kept from there on."""
    parts = Path(pattern.removesuffix("/" + BOT_FILE)).parts
    fixed = list(takewhile(lambda part: not is_pattern(part), parts))
    root = real(base.joinpath(*fixed))
    found = glob.iglob(os.path.join(*parts[len(fixed) :], ""), root_dir=root)
    return sorted(root / each for each in islice(found, spec.MAX_BOTS + 1))


def unusable(folder: Path) -> Program | None:
    """The broken bot of a folder that cannot be handed to any bot, or else None."""
    if real(folder) != folder:
        reason = "is a link, which a pattern does not follow. List it by name if you trust it."
    elif not folder.name.isprintable():
        reason = "has a name that cannot be printed. Rename it."
    else:
        return None
    return Program(name=as_name(folder.name), broken=printable(f"{folder} {reason}"))


def read_entrant(folder: Path) -> Program:
    try:
        return unusable(folder) or _read(folder)
    except UserError as error:
        return Program(name=as_name(folder.name), dir=folder, broken=printable(str(error)))


def _read(folder: Path) -> Program:
    path = folder / BOT_FILE
    if not real(path).is_relative_to(folder):
        raise UserError(f"{path} is a link that leads outside its folder")
    # Opening a pipe would wait for ever.
    if not os.path.isfile(path):
        other = "Rename its bot.yml." if os.path.lexists(folder / "bot.yml") else None
        advice = other or "One line is enough, such as `run: python3 bot.py`."
        raise UserError(f"{folder} has no file {BOT_FILE}. {advice}")
    node = from_file(path)
    keys = typed.read(node, spec.BotFile)
    if not keys.run[0]:
        raise node.at("run").error("the program's name is empty")
    working = real(folder / (keys.dir or ""))
    inside = working.is_relative_to(folder) and str(working.relative_to(folder)).isprintable()
    if not inside or not os.path.isdir(working):
        raise node.at("dir").error("must be a folder inside the bot's own")
    return Program(
        name=keys.name or as_name(folder.name),
        run=keys.run,
        dir=working,
        build=keys.build or (),
        protocol=keys.protocol,
    )
