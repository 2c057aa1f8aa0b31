"""Who is ahead and how sure that is, from finished hands alone. No I/O."""

from referee.play.scores.figures import BotScore, Estimate, PositionResult, Style, Verdict
from referee.play.scores.scorer import Chips, Scorer
from referee.play.scores.state import ScoreState
from referee.play.scores.summary import Entry, Total, combine, summarise

__all__ = [
    "BotScore",
    "Chips",
    "Entry",
    "Estimate",
    "PositionResult",
    "ScoreState",
    "Scorer",
    "Style",
    "Total",
    "Verdict",
    "combine",
    "summarise",
]
