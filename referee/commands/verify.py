"""`referee verify`: replay hand histories under the rules."""

import functools
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from referee.errors import UserError
from referee.history.formats import READABLE, format_of, place_of
from referee.history.record import Hand
from referee.history.verifying import Check, Failure, Tally, verify_file
from referee.text import printable

MAX_LISTED = 1000
"""Failures in the JSON. The text lists them all, as they are found."""


@click.command()
@click.argument(
    "paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--from", "given", type=click.Choice(READABLE), help="The format of every FILE.")
@click.option(
    "--jobs", type=click.IntRange(1, 256), help="Processes to use; by default, all cores."
)
def command(paths: tuple[Path, ...], as_json: bool, given: str | None, jobs: int | None) -> None:
    """Replay each hand under the rules, and compare the recorded results.

    A FILE is a history (.phh, .phhs, .xml, .json, .jsonl or an ACPC .log, each also with .gz), a
    folder of them, or a run folder, whose cards are also checked against its seed. The exit status
    is 1 if any hand fails.
    """
    verifier = Verifier(as_json, jobs)
    for path in paths:
        try:
            verifier.path(path, given)
        except UserError as error:
            verifier.refuse(error)
    if verifier.total or not verifier.errors or as_json:
        click.echo(json.dumps(verifier.result(), indent=2) if as_json else verifier.summary())
    sys.exit(2 if verifier.errors else 1 if verifier.counts["failed"] else 0)


class Verifier:
    def __init__(self, as_json: bool, jobs: int | None) -> None:
        self._as_json, self._jobs = as_json, jobs
        self.counts = Counter(dict.fromkeys(("ok", "failed", "unfinished", "undecided"), 0))
        self.errors: list[str] = []
        self._unsupported: Counter[str] = Counter()
        self._failures: list[dict[str, Any]] = []
        self._seeds: Counter[bool] = Counter()

    @property
    def total(self) -> int:
        return self.counts["ok"] + self.counts["failed"] + self._unsupported.total()

    def refuse(self, error: UserError) -> None:
        self.errors.append(str(error))
        click.echo(f"referee: {printable(str(error))}", err=True)

    def path(self, path: Path, given: str | None) -> None:
        if not path.is_dir():
            self.file(path, given)
        elif (path / "results.json").exists() or (path / "run.json").exists():
            self.run(path)
        else:
            self.folder(path)

    def file(self, path: Path, given: str | None = None) -> None:
        for tally in self._tallies(path, given, None):
            self.counts.update(ok=tally.ok, failed=len(tally.failures))
            self.counts.update(unfinished=tally.unfinished, undecided=tally.undecided)
            self._unsupported += tally.unsupported

    def folder(self, folder: Path) -> None:
        found = sorted(p for p in folder.iterdir() if format_of(p) in READABLE and p.is_file())
        if not found:
            raise UserError(f"{folder} is no run folder, and holds no hand histories")
        for path in found:
            try:
                self.file(path)
            except UserError as error:
                self.refuse(error)

    def run(self, folder: Path) -> None:
        """A match has each hand in two files. It counts once, and fails if either copy does."""
        from referee.play import audit

        matches: dict[Path, list[Path]] = {}
        for match, path in audit.history_files(folder):
            matches.setdefault(match, []).append(path)
        if not matches:
            raise UserError(f"{folder} holds no hand histories")
        audit.require_derived_seeds(folder)
        for match, paths in matches.items():
            deals = audit.deal_checker(match)
            self._seeds[deals is not None] += 1
            results = json.loads((match / "results.json").read_bytes())
            failed: set[object] = set()
            hands = [self._copy(path, deals, results, failed) for path in paths]
            self.counts.update(ok=max(max(hands) - len(failed), 0), failed=len(failed))

    def _copy(
        self, path: Path, deals: Check | None, results: dict[str, Any], failed: set[object]
    ) -> int:
        """Verify one of a match's files, and add to `failed`. Returns how many hands it has."""
        count, due, gap = 0, 1, None
        if results["hands"]:
            for tally in self._tallies(path, None, functools.partial(_check_played_here, deals)):
                failed.update(each.hand or (path, each.line) for each in tally.failures)
                if tally.unsupported:
                    gap = gap or f"no match plays {next(iter(tally.unsupported))}"
                count += len(tally.numbers)
                for number in tally.numbers:
                    if number not in (due, None) and gap is None:
                        gap = f"hand {number} stands where hand {due} should"
                    due += 1
        # While a match runs, its files are ahead of its results.
        if count < results["hands"] or (count > results["hands"] and results["complete"]):
            gap = gap or f"it has {count:,} hands, but results.json counts {results['hands']:,}"
        if gap:
            failed.add(path)
            self._report(path, Failure(1, None, None, gap))
        return count

    def _tallies(self, path: Path, given: str | None, check: Check | None) -> Iterator[Tally]:
        for tally in verify_file(path, given, check, self._jobs):
            for failure in tally.failures:
                self._report(path, failure)
            yield tally

    def _report(self, path: Path, failure: Failure) -> None:
        if not self._as_json:
            text = f"{place_of(path, failure.line, failure.hand)}: {failure.reason}"
            click.echo(printable(text).replace("\n", "\\n"))
        elif len(self._failures) < MAX_LISTED:
            fields = {key: getattr(failure, key) for key in failure.__struct_fields__}
            self._failures.append({"file": str(path), **fields})

    def result(self) -> dict[str, Any]:
        return {
            "hands": self.total,
            **self.counts,
            "unsupported": self._unsupported.total(),
            "unsupported_variants": dict(self._unsupported.most_common()),
            "deals_checked": set(self._seeds) == {True},
            "failures": self._failures,
            "errors": self.errors,
        }

    def summary(self) -> str:
        counts = self.counts
        lines = [f"Unsupported: {printable(n)} ({c:,})" for n, c in self._unsupported.most_common()]
        if counts["unfinished"]:
            lines.append(f"Legal so far, but stopping before the end: {counts['unfinished']:,}")
        if counts["undecided"]:
            lines.append(f"Legal, but unknown cards hide the winner: {counts['undecided']:,}")
        if self._seeds[False]:
            lines.append("An unfinished match keeps its seed secret, so its deals are unchecked.")
        elif self._seeds[True]:
            lines.append("The deals were checked against the seed.")
        lines.append(
            f"{self.total:,} hand{'s' * (self.total != 1)}: {counts['ok']:,} ok,"
            f" {counts['failed']:,} failed, {self._unsupported.total():,} unsupported"
        )
        return "\n".join(lines)


def _check_played_here(deals: Check | None, hand: Hand) -> str | None:
    if not hand.own:
        return "it is not marked as played under this referee's rules"
    return deals(hand) if deals else None
