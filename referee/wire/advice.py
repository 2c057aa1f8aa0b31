"""What came, what was expected and the likely fix, for each way that a bot can go wrong."""

import re
from collections.abc import Iterable

from msgspec import Struct

from referee.rules.betting import State
from referee.wire.faults import FaultKind
from referee.wire.framing import MAX_LINE, is_overlong

_QUOTED = 300
_REPLY = 'one line such as {{"id":{},"action":"call"}}'

# A pattern for the command line or a file's name, and what flushes stdout in that language.
_FLUSHES = (
    (r"\.py$|(^|/)(python|pypy)[\d.]*$", "print(line, flush=True)"),
    (r"\.[mc]?[jt]s$|(^|/)node$", "console.log(line), which flushes by itself"),
    (r"\.(cc|cpp|cxx)$|\+\+$", "std::cout << line << std::endl;"),
    (r"\.c$", "fflush(stdout);"),
    (r"\.(java|jar|class|kt)$|(^|/)java$", "System.out.flush();"),
    (r"\.go$|(^|/)go$", "writer.Flush()"),
    (r"\.rs$|(^|/)cargo$", "std::io::stdout().flush()?;"),
    (r"\.(jq|sh)$|(^|/)jq$", "jq --unbuffered"),
    (r"\.pl$|(^|/)perl$", "$| = 1;"),
    (r"\.rb$|(^|/)ruby$", "$stdout.sync = true"),
)


class Problem(Struct, frozen=True, eq=False):
    kind: FaultKind
    came: str
    expected: str
    fix: str

    @property
    def message(self) -> str:
        return f"Got {self.came}; expected {self.expected}. {self.fix}"


def flush_advice(clues: Iterable[str]) -> str:
    """`clues` are words of the bot's command and names of its files, the surest first."""
    lines = (line for clue in clues for pattern, line in _FLUSHES if re.search(pattern, clue))
    line = next(lines, None)
    return "Flush stdout after each line" + (f": {line}" if line else ".")


def quote(line: str) -> str:
    text = line.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace").strip()
    return text if len(text) <= _QUOTED else text[:_QUOTED] + "…"


def stray_output(line: str) -> Problem:
    marked = line.startswith("\ufeff")
    fix = "Write UTF-8 with no byte order mark." if marked else "Print debug output to stderr."
    return Problem("stray_output", quote(line), "only JSON objects on stdout", fix)


def bad_reply(line: str, error: Exception, id: int) -> Problem:
    if is_overlong(line):
        fix = f"End each reply with a newline, and keep it under {MAX_LINE:,} bytes."
    elif isinstance(error, UnicodeError):
        fix = "Write UTF-8."
    elif isinstance(error, RecursionError):
        fix = "The JSON is nested too deeply; leave out the extra fields."
    elif "field `id`" in str(error):
        fix = "Copy the request's `id` into the reply."
    elif "field `to`" in str(error):
        fix = "A raise needs `to`, your total on this street."
    elif "$.to" in str(error):
        fix = "`to` is a whole number of chips, from `min_raise_to` to `max_raise_to`."
    elif "action`" in str(error):
        fix = "`action` is fold, check, call or raise. An opening bet is a raise."
    else:
        fix = f"Write one JSON object a line, and debug output to stderr ({quote(str(error))})."
    return Problem("bad_reply", quote(line), _REPLY.format(id), fix)


def unasked_reply(line: str, id: int, *, answered: bool) -> Problem:
    fix = "Answer each `act` once, and nothing else." if answered else "Copy the request's `id`."
    return Problem("bad_reply", quote(line), f"a reply with id {id}", fix)


def illegal_action(state: State, choice: str | float, reason: str) -> Problem:
    offers = [
        f"raise to {state.min_to}..{state.max_to}" if move == "raise" else move
        for move in state.legal
    ]
    if isinstance(choice, str):
        came, fix = choice, "Choose from `legal`; `call` is always safe."
    else:
        came = f"raise to {choice:.0f}"
        if state.min_to is None:
            fix = "Raise only when `legal` has it; `call` is always safe."
        elif choice < state.min_to:
            fix = "`to` is your total on this street, not the increase: use `min_raise_to` or more."
        else:
            fix = "Keep `to` at or below `max_raise_to`."
    return Problem("illegal_action", f"{came} ({reason})", " or ".join(offers), fix)


def silence(awaited: str, seconds: float, partial: bytes, cause: str | None) -> Problem:
    """`cause` is the advice for a bot that has yet to get a line through."""
    came = "nothing"
    if partial:
        came = quote(partial.decode("utf-8", "surrogateescape")) + " with no newline"
        fix = "End each line with a newline."
    elif cause:
        fix = f"{cause}\nRead a line at a time, and answer each line as it comes."
    else:
        fix = "Answer sooner and watch `bank_ms`, or give more time under `clock:`."
    return Problem("timeout", came, f"{awaited} within {seconds:.3g} s", fix)


def not_reading() -> Problem:
    fix = "Read every line from stdin."
    return Problem("timeout", "replies to requests that were never read", "stdin to be read", fix)


def crash(ending: str, awaited: str, hint: str | None) -> Problem:
    fix = hint or "See its stderr. A bot must go on reading until stdin closes."
    return Problem("crash", f"the end of its output (it {ending})", awaited, fix)


def bad_ready(line: str, error: Exception) -> Problem:
    fix = f"Answer `hello` with `ready` before anything else ({quote(str(error))})."
    return Problem("bad_reply", quote(line), '{"type":"ready"}', fix)
