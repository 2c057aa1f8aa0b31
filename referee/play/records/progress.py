"""How far a match has got: all that it takes to go on, and to say the results so far."""

from pathlib import Path

from msgspec import Struct, field

from referee.play import folder as run_folder
from referee.play.answer_times import AnswerTimes
from referee.play.plan import Plan
from referee.play.scores import ScoreState
from referee.play.tables.openings import Freezeout
from referee.seats.seat import Condition
from referee.wire.faults import FaultKind, FaultReport


class Tally(Struct):
    """One bot's conduct, over all rotations."""

    faults: dict[FaultKind, int] = {}
    first_faults: list[FaultReport] = []
    logged: int = 0
    times: AnswerTimes = field(default_factory=AnswerTimes)


class Progress(Struct):
    format: int
    conditions: list[tuple[Condition, ...]]
    """By rotation and bot."""
    tallies: list[Tally]
    freezeout: Freezeout | None
    deals: int = 0
    sizes: tuple[int, ...] = (0, 0, 0)
    """The bytes that count of the PHH file, the XML file and the log of faults."""
    seconds: float = 0.0
    scores: ScoreState | None = None


def load_progress(folder: Path, plan: Plan) -> Progress:
    if (folder / run_folder.PROGRESS).exists():
        return run_folder.load(folder / run_folder.PROGRESS, Progress)
    return Progress(
        run_folder.FORMAT,
        [(Condition(),) * len(plan.bots)] * plan.rotations,
        [Tally() for _ in plan.bots],
        Freezeout.begin(plan) if plan.format == "freezeout" else None,
    )
