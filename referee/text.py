"""Users' and bots' text, made safe to show."""


def printable(text: str) -> str:
    """`text` with every control character but the newline spelt out, so it can move no cursor."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
