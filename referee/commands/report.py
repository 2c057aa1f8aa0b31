"""`referee report`: one HTML file about a run or some hand histories."""

import sys
import time
from pathlib import Path

import click

from referee.text import printable


@click.command("report")
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Where to write [report.html in a folder, or NAME.html beside a history].",
)
@click.option(
    "--hand",
    "hands",
    multiple=True,
    metavar="N",
    help="A hand that the replayer must hold; in a challenge, MATCH/N. May be repeated.",
)
def command(path: Path, out: Path | None, hands: tuple[str, ...]) -> None:
    """Write an HTML report, which works offline, and print its path.

    PATH is a run folder, a hand history or a folder of them.
    """
    from referee.report import write_report

    progress = _Progress()
    try:
        written = write_report(path, out, hands, watch=progress.add)
    finally:
        progress.clear()
    click.echo(printable(str(written)))


class _Progress:
    """One line that counts up on a terminal, and elsewhere a line now and then."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._due = time.monotonic() + (1 if self._terminal else 10)
        self._hands = 0
        self._line = ""

    def add(self, hands: int) -> None:
        self._hands += hands
        if time.monotonic() > self._due:
            self._due = time.monotonic() + (0.2 if self._terminal else 10)
            self._line = f"Read {self._hands:,} hands"
            click.echo("\r" * self._terminal + self._line, nl=not self._terminal, err=True)

    def clear(self) -> None:
        if self._terminal and self._line:
            click.echo(f"\r{' ' * len(self._line)}\r", nl=False, err=True)
