"""From a match file, a Python dictionary or a command line to a checked `Plan`.

`document` reads settings into a tree of plain text that knows where each value came from, `typed`
reads that as the types in `spec`, and `bots` and `planning` check what only the whole can show.
Whatever is wrong raises `UserError`.
"""

from collections.abc import Mapping
from pathlib import Path

from referee.play.matchfile.bots import bot_argument
from referee.play.matchfile.document import from_file, from_python
from referee.play.matchfile.planning import make_plan
from referee.play.plan import Plan

__all__ = ["bot_argument", "load_match", "plan_from"]


def load_match(path: Path, **overrides: object) -> Plan:
    """`overrides` are top-level keys that take the place of the file's. None means not given."""
    document = from_file(path).overridden_by(from_python(overrides))
    hidden = (path.resolve(),) if path.is_file() else ()
    return make_plan(document, path.parent.resolve(), hidden)


def plan_from(settings: Mapping[str, object], base: Path) -> Plan:
    """`settings` has a match file's keys, with paths against `base`. A bot may be a `Program`."""
    return make_plan(from_python(settings), base.resolve(), ())
