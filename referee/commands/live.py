import contextlib
from collections.abc import Iterator

from referee.play.match import Watch


@contextlib.contextmanager
def watching() -> Iterator[Watch | None]:
    yield None
