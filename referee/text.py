"""Text for people: users' and bots' own made safe to show, and counts."""


def printable(text: str) -> str:
    """`text` with every control character but the newline spelt out, so it can move no cursor."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
