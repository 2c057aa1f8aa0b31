"""The options by which `duel` and `play` choose a game and clocks."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

import click
from msgspec.structs import replace

from referee.play.matchfile import bot_argument, spec, typed
from referee.play.matchfile.document import from_file, from_python
from referee.play.matchfile.planning import make_plan
from referee.play.plan import Plan
from referee.rules.variants import VARIANTS, Betting
from referee.seats.program import Program

F = TypeVar("F", bound=Callable[..., None])

_OPTIONS = (
    click.option(
        "--match",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Take the game and the clocks from this match file.",
    ),
    click.option("--variant", metavar="NAME", help=f"{', '.join(VARIANTS)} [holdem]."),
    click.option("--betting", metavar="NAME", help=f"{', '.join(get_args(Betting))}."),
    click.option("--blinds", metavar="SMALL/BIG", help="In chips [50/100]."),
    click.option("--ante", metavar="CHIPS", help="Paid by every player [0]."),
    click.option("--stack", metavar="CHIPS", help="Each player's chips [20000]."),
    click.option("--action", metavar="TIME", help="A bot's time for each decision [1s]."),
    click.option("--bank", metavar="TIME", help="A bot's time for overruns, in all [30s]."),
    click.option("--startup", metavar="TIME", help="A bot's time to start [30s]."),
)
_SECTIONS = {
    "game": ("variant", "betting", "blinds", "ante", "stack"),
    "clock": ("action", "bank", "startup"),
}


def add(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def plan(bots: Sequence[str | Program], options: Mapping[str, Any]) -> Plan:
    """`options` holds those above, which win over the file's, and any keys of a match file."""
    keys = dict(options)
    match = keys.pop("match", None)
    for section, names in _SECTIONS.items():
        keys[section] = {name: keys.pop(name, None) for name in names}
    keys["bots"] = [bot_argument(bot) if isinstance(bot, str) else bot for bot in bots]
    document = from_python(keys)
    if match is None:
        return make_plan(document, Path.cwd(), ())
    file = from_file(match)
    if not isinstance(file.value, dict) or file.value.keys().isdisjoint({"bots", *_SECTIONS}):
        raise file.error("this is no match file: it has no `game`, `clock` or `bots`")
    # A misspelt `game` must be refused, not taken for a file that has none.
    typed.read(from_python({"bots": keys["bots"]}).overridden_by(file), spec.MatchFile)
    taken = replace(file, value={key: file.value[key] for key in _SECTIONS if key in file.value})
    hidden = (match.resolve(),) if match.is_file() else ()
    return make_plan(taken.overridden_by(document), Path.cwd(), hidden)
