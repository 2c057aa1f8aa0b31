"""The catalogue of faults. A fault is a recorded value, never an exception."""

from typing import Literal

from msgspec import Struct

FaultKind = Literal["timeout", "illegal_action", "bad_reply", "crash", "stray_output"]

WHEN: dict[FaultKind, str] = {
    "timeout": "The allowance and the bank are spent. A late reply is dropped by its `id`.",
    "illegal_action": "A well-formed reply that the rules forbid.",
    "bad_reply": "A line starting with `{` that is no valid reply, or a line over the limit.",
    "crash": "The process ended, or closed its stdout.",
    "stray_output": "Any other line. It is logged and counted, but costs no decision.",
}


class FaultReport(Struct, frozen=True):
    """One fault, told so that its author can mend it."""

    bot: str
    kind: FaultKind
    hand: int | None
    """None if the bot owed no decision, as at start-up."""
    came: str
    expected: str
    fix: str
    stderr: str
    """The end of the bot's stderr."""

    def text(self) -> str:
        """It holds the bot's own words, which may be unsafe to show as they are."""
        when = "at start-up" if self.hand is None else f"in hand {self.hand}"
        parts = {
            "came": self.came,
            "expected": self.expected,
            "fix": self.fix,
            "stderr": self.stderr,
        }
        lines = [f"{self.bot}: {self.kind} {when}"]
        for label, words in parts.items():
            if words:
                lines.append(f"  {label + ':':10}" + words.strip().replace("\n", "\n" + " " * 12))
        return "\n".join(lines)
