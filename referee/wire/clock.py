"""A bot's time, as arithmetic. Times are in seconds."""

from msgspec import Struct

_LONGEST = 2e6
"""What stands for no limit on the wire: 23 days, whose milliseconds fit in 32 bits."""


class TimeControl(Struct, frozen=True):
    action: float = 1.0
    bank: float = 30.0
    startup: float = 30.0


class Clock:
    """Each decision has `action` free, and what it overruns comes out of the bank."""

    __slots__ = ("action", "bank", "bank_ms")

    def __init__(self, action: float, bank: float) -> None:
        self.action = action
        self.bank = bank
        self.bank_ms = milliseconds(bank)

    @property
    def limit(self) -> float:
        """The longest that the next decision may take."""
        return self.action + self.bank

    def charge(self, spent: float) -> None:
        if spent > self.action:
            self.bank = max(self.limit - spent, 0.0)
            self.bank_ms = milliseconds(self.bank)


def milliseconds(seconds: float) -> int:
    return round(min(seconds, _LONGEST) * 1000)
