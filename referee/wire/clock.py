"""A bot's time, as arithmetic. Times are in seconds."""

from msgspec import Struct


class TimeControl(Struct, frozen=True):
    action: float = 1.0
    bank: float = 30.0
    startup: float = 30.0
