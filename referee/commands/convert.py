"""`referee convert`: hand histories from one format into another."""

import itertools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from referee.errors import UserError
from referee.history.formats import (
    EXTENSIONS,
    READABLE,
    format_of,
    place_of,
    read_hands,
    readable_format,
)
from referee.history.record import Entry
from referee.text import printable

if TYPE_CHECKING:
    from referee.history.converting import Account

_NAMED_AT_MOST = 20


@click.command()
@click.argument("source", metavar="IN", type=click.Path(path_type=Path, dir_okay=False))
@click.argument("out", type=click.Path(path_type=Path, dir_okay=False, allow_dash=True))
@click.option("--from", "given", type=click.Choice(READABLE), help="The format of IN.")
@click.option("--to", type=click.Choice(list(EXTENSIONS.values())), help="The format of OUT.")
def command(source: Path, out: Path, given: str | None, to: str | None) -> None:
    """Convert hand histories between formats, and say what the new one cannot hold.

    Formats go by extension: .phh and .phhs, .xml, .json and .jsonl (Poker.Hand), .log (ACPC) and
    .txt (PokerStars, written only), each also with .gz. An OUT of - is stdout. The exit status
    is 1 if any hand was left out.

    \b
    referee convert runs/first/hands.phhs tracker.txt
    referee convert match.log hands.phhs.gz
    """
    named = itertools.count()

    def left_out(entry: Entry, reason: str) -> None:
        if next(named) < _NAMED_AT_MOST:
            _say(f"{place_of(source, entry.line, entry.number)}: {reason}")

    account, target = convert_file(source, out, given, to, left_out), to or format_of(out)
    by_count: dict[int, list[str]] = {}
    for what, count in account.lost.most_common(_NAMED_AT_MOST):
        by_count.setdefault(count, []).append(what)
    for count, lost in by_count.items():
        _say(f"Not held by {target}, from {_hands(count)}: {', '.join(lost)}")
    if len(account.lost) > _NAMED_AT_MOST:
        _say(f"Nor are {len(account.lost) - _NAMED_AT_MOST:,} rarer fields.")
    rest = f"; left out {account.left_out:,}" if account.left_out else ""
    _say(f"Wrote {_hands(account.written)} to {'stdout' if str(out) == '-' else out}{rest}.")
    sys.exit(1 if account.left_out else 0)


def convert_file(
    source: Path,
    out: Path,
    given: str | None,
    to: str | None,
    left_out: Callable[[Entry, str], None],
) -> "Account":
    from referee.history.converting import Account, converted, replacing

    given, target = readable_format(source, given), to or format_of(out)
    if target is None:
        raise UserError(f"give --to, or end {out} in one of {', '.join(EXTENSIONS)}")
    existed = str(out) != "-" and out.is_file()
    if existed and out.samefile(source):
        raise UserError(f"{out} is the input; choose another name for the output")
    account = Account()

    try:
        with replacing(out) as file:
            for text in converted(read_hands(source, given), target, account, left_out):
                file.write(text.encode())
            if account.left_out and existed:
                raise UserError(
                    f"{_hands(account.left_out)} would be left out, so {out} is kept as it was;"
                    f" to get the other {account.written:,}, remove it or choose another name"
                )
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(f"cannot write {out}: {error.strerror}") from None
    return account


def _hands(count: int) -> str:
    return f"{count:,} hand{'s' * (count != 1)}"


def _say(text: str) -> None:
    click.echo(printable(text).replace("\n", "\\n"), err=True)
