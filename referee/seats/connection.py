"""The two pipes behind which a bot, a bridge or a person answers requests."""

from typing import Protocol


class CannotStart(Exception):
    """The program could not be built or started. The text says why, and what to try."""


class Connection(Protocol):
    @property
    def requests(self) -> int:
        """A non-blocking descriptor for the referee to write to."""

    @property
    def replies(self) -> int:
        """A non-blocking descriptor for the referee to read. It ends when the bot does."""

    @property
    def pid(self) -> int | None:
        """The process that does the thinking, if it is one."""

    def stderr_tail(self) -> str:
        """The last few lines that it wrote to stderr."""

    async def close(self, grace: float) -> str:
        """End its input, give it `grace` seconds, then end it and all that it started.

        Returns how it ended, such as "exited with status 1". It finishes even when cancelled.
        """
