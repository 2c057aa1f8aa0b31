"""From the tables' finished hands to the run folder.

Only whole deals are recorded, in order. `progress.json` is replaced after the hands that it
counts are written, so a match that dies at any moment can be cut back to it and go on.
"""

import contextlib
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from referee import __version__
from referee.cards.seed import commitment
from referee.history.xml import writer as xml
from referee.play import folder as run_folder
from referee.play.batch import Batch, Line
from referee.play.deals import deal_cards, scoring_key
from referee.play.plan import Plan
from referee.play.records.ledger import Ledger
from referee.play.records.progress import load_progress
from referee.play.records.results import BotResult, MatchResults, Settings
from referee.play.records.stencils import Stencils
from referee.play.scores import Scorer
from referee.play.tables.shipment import Incident, Mark, Slice
from referee.seats.identity import Identity
from referee.text import printable
from referee.wire.faults import WHEN

MAX_LOGGED_FAULTS = 200
"""For each bot. The rest are only counted."""
_RESULTS_EVERY = 1.0


class _Backlog:
    """What one table has shipped that is not recorded yet."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.line_of: NDArray[np.intp] = np.empty(0, np.intp)
        self.marks: deque[Mark] = deque()
        self.uncommitted: list[Mark] = []
        self.incidents: list[Incident] = []

    def add(self, part: Slice) -> None:
        arrived = np.frombuffer(part.line_of, np.uint32).astype(np.intp)
        self.line_of = np.concatenate((self.line_of, arrived + len(self.lines)))
        self.lines += part.lines
        self.marks += part.marks
        self.uncommitted += part.marks
        self.incidents += part.incidents

    def take_lines(self, count: int) -> tuple[list[Line], NDArray[np.intp]]:
        used, line_of = np.unique(self.line_of[:count], return_inverse=True)
        kept, self.line_of = np.unique(self.line_of[count:], return_inverse=True)
        taken = [self.lines[index] for index in used.tolist()]
        self.lines = [self.lines[index] for index in kept.tolist()]
        return taken, line_of

    def take_marks(self, deals: range) -> tuple[list[Mark], NDArray[np.intp]]:
        """The marks, and which is in force at each deal."""
        marks = list(self.marks)
        mark_of = (
            np.searchsorted(
                [mark.deal for mark in marks], np.arange(deals.start, deals.stop), "right"
            )
            - 1
        )
        for _ in range(mark_of[-1]):
            self.marks.popleft()
        return marks, mark_of


class Recorder(contextlib.ExitStack):
    """Leaving it cuts the files back to the last whole deal that counted, and writes results."""

    def __init__(self, plan: Plan, folder: Path, programs: Mapping[str, Identity]) -> None:
        super().__init__()
        self._plan, self._folder, self._programs = plan, folder, programs
        self.progress = progress = load_progress(folder, plan)
        self._scorer = self._scorer_at_checkpoint()
        self._stencils = Stencils(plan)
        self._backlogs = [_Backlog() for _ in range(plan.rotations)]
        self._began = perf_counter() - progress.seconds
        self._results_due = 0.0
        self._torn = False

        phh_path, xml_path = run_folder.history_paths(folder, compress=plan.compress)
        files = (
            (phh_path, "", ""),
            (xml_path, xml.HEAD, xml.TAIL),
            (folder / run_folder.FAULTS, "", ""),
        )
        self._ledgers = [
            self.enter_context(contextlib.closing(Ledger(path, size, head, tail)))
            for (path, head, tail), size in zip(files, progress.sizes, strict=True)
        ]
        self._commit()
        self.callback(self._close)

    @property
    def complete(self) -> bool:
        progress = self.progress
        won = progress.freezeout is not None and progress.freezeout.won
        return won or progress.deals == self._plan.deals or self._decided

    @property
    def _decided(self) -> bool:
        verdict = self._scorer.verdict()
        return verdict is not None and verdict.decided

    def holds(self, rotation: int) -> bool:
        """Whether that table is ahead of another."""
        return len(self._backlogs[rotation].line_of) > 0

    def receive(self, slices: Sequence[Slice]) -> None:
        if self.complete or self._torn:
            return
        self._torn = True
        for part in slices:
            self._backlogs[part.rotation].add(part)
            for tally, times in zip(self.progress.tallies, part.times, strict=True):
                tally.times.add(times)
        recorded = self.progress.deals
        while not self.complete and (count := min(len(b.line_of) for b in self._backlogs)):
            if (room := self._scorer.room()) is not None:
                count = min(count, room // self._plan.rotations)
            self._record(range(self.progress.deals, self.progress.deals + count))
        if self.progress.deals > recorded:
            self._commit()
        self._torn = False

    def results(self) -> MatchResults:
        plan, progress = self._plan, self.progress
        places = progress.freezeout.places if progress.freezeout else [None] * len(plan.bots)
        bots = [
            BotResult(
                **{key: getattr(score, key) for key in score.__struct_fields__},
                name=program.name,
                faults={kind: tally.faults.get(kind, 0) for kind in WHEN},
                first_faults=tally.first_faults.copy(),
                out_of_play=any(conditions[bot].out for conditions in progress.conditions),
                answer_ms=tally.times.summary(),
                program=self._programs[program.name],
                place=places[bot],
            )
            for bot, (program, score, tally) in enumerate(
                zip(plan.bots, self._scorer.summary(), progress.tallies, strict=True)
            )
        ]
        return MatchResults(
            format=run_folder.FORMAT,
            referee=__version__,
            complete=self.complete,
            hands=progress.deals * plan.rotations,
            seconds=progress.seconds,
            seed=plan.seed if self.complete else None,
            seed_sha256=commitment(plan.seed),
            settings=Settings.of(plan),
            bots=bots,
            verdict=self._scorer.verdict(finished=self.complete),
        )

    def _record(self, deals: range) -> None:
        plan, progress, rotations = self._plan, self.progress, self._plan.rotations
        lines: list[Line] = []
        marks: list[Mark] = []
        line_of = np.empty(len(deals) * rotations, np.intp)
        mark_of = np.empty_like(line_of)
        for rotation, backlog in enumerate(self._backlogs):
            some_lines, indexes = backlog.take_lines(len(deals))
            line_of[rotation::rotations] = indexes + len(lines)
            lines += some_lines
            some_marks, indexes = backlog.take_marks(deals)
            mark_of[rotation::rotations] = indexes + len(marks)
            marks += some_marks
        cards = deal_cards(plan.seed, plan.game.variant, len(plan.bots), deals)
        holes, boards = (each.repeat(rotations, 0) for each in cards)
        batch = Batch(deals.start * rotations + 1, lines, line_of, holes, boards)

        texts = (*self._stencils.render(batch, marks, mark_of), self._count_faults(deals.stop))
        for ledger, entries in zip(self._ledgers, texts, strict=True):
            ledger.append(entries)
        self._scorer.add(batch)
        if progress.freezeout:
            for index in line_of.tolist():
                progress.freezeout = progress.freezeout.after(lines[index])
        for rotation, backlog in enumerate(self._backlogs):
            # Each mark includes all before it, though their causes need not be in order.
            due = [n for n, mark in enumerate(backlog.uncommitted) if mark.cause < deals.stop]
            if due:
                progress.conditions[rotation] = backlog.uncommitted[due[-1]].conditions
                del backlog.uncommitted[: due[-1] + 1]
        progress.deals = deals.stop

    def _count_faults(self, until: int) -> list[bytes]:
        """Count those of the deals before `until`. Returns what the log says of them."""
        due = [each for b in self._backlogs for each in b.incidents if each.deal < until]
        for backlog in self._backlogs:
            backlog.incidents = [each for each in backlog.incidents if each.deal >= until]
        entries = []
        for incident in sorted(due, key=lambda each: each.deal):
            tally, report = self.progress.tallies[incident.bot], incident.report
            if report.kind not in tally.faults:
                tally.first_faults.append(report)
            tally.faults[report.kind] = tally.faults.get(report.kind, 0) + incident.count
            if tally.logged < MAX_LOGGED_FAULTS:
                tally.logged += 1
                entries.append(f"{printable(report.text())}\n\n".encode())
        return entries

    def _commit(self) -> None:
        progress = self.progress
        progress.sizes = tuple(ledger.size for ledger in self._ledgers)
        progress.seconds = round(perf_counter() - self._began, 3)
        progress.scores = self._scorer.state
        run_folder.save(self._folder / run_folder.PROGRESS, progress)
        if perf_counter() > self._results_due:
            self._results_due = perf_counter() + _RESULTS_EVERY
            run_folder.save(self._folder / run_folder.RESULTS, self.results())

    def _close(self) -> None:
        if self._torn:
            self.progress = load_progress(self._folder, self._plan)
            self._scorer = self._scorer_at_checkpoint()
            for ledger, size in zip(self._ledgers, self.progress.sizes, strict=True):
                ledger.cut(size)
        run_folder.save(self._folder / run_folder.RESULTS, self.results())

    def _scorer_at_checkpoint(self) -> Scorer:
        plan = self._plan
        big_blind, key = plan.game.blinds[1], scoring_key(plan.seed)
        return Scorer(
            len(plan.bots), plan.rotations, big_blind, key, plan.stop, self.progress.scores
        )
