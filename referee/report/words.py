"""Numbers and names as the page spells them."""

from collections.abc import Sequence

from referee.text import printable

MINUS = "−"
LONGEST_NAME = 64
GAMES = {"holdem": "hold'em", "omaha": "Omaha", "short-deck": "short deck", "stud": "stud"}


def clipped(text: str, most: int = LONGEST_NAME) -> str:
    """Someone's own words, on one line and with nothing in them that is hidden or reorders text."""
    line = printable(text[: most + 1]).replace("\n", " ")
    return line if len(text) <= most else f"{line[: most - 1]}…"


def signed(number: float, digits: int = 1) -> str:
    text = f"{abs(number):,.{digits}f}"
    return text if not number else f"+{text}" if number > 0 else MINUS + text


def money(chips: int, places: int = 0, currency: str = "", *, sign: bool = False) -> str:
    """Exact. Whole amounts have no decimals, and others at least two."""
    whole, part = divmod(abs(chips), 10**places)
    decimals = f".{part:0{places}}".rstrip("0").ljust(3, "0") if part else ""
    lead = MINUS if chips < 0 else "+" if sign and chips else ""
    return f"{lead}{currency and clipped(currency, 4)}{whole:,}{decimals}"


def interval(ends: tuple[float, float]) -> str:
    return f"{signed(ends[0])} to {signed(ends[1])}"


def listed(names: Sequence[str], most: int = 3) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} others"]
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def wait(ms: float) -> str:
    if ms >= 999.5:
        return f"{ms / 1000:,.1f} s"
    return f"{ms:.{0 if ms >= 10 else 1 if ms >= 1 else 3}f} ms"


def game(variant: str, betting: str) -> str:
    return f"{betting} {GAMES[variant]}".capitalize().replace("omaha", "Omaha")
