"""The player's commands, waiting for the training thread.

A key that is held down can ask for work faster than it is done. So a command that has waited behind
too much work, which included a command like itself, is dropped. Cheap commands never wait that
long, however fast they come. Waiting is measured in work, not by the clock, so that a busy machine
loses no keys.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

PATIENCE_SECONDS = 0.5


class Sort(Enum):
    # Only changes what is shown.
    LIGHT = auto()
    # Always carried out.
    CERTAIN = auto()
    # Dropped, if it is an overdue repeat.
    REPEATING = auto()


@dataclass(eq=False)
class Command:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    sort: Sort
    result: Future[Any] = field(default_factory=Future)
    sent_at: float = 0.0


class Commands:
    """One thread sends, and another takes."""

    def __init__(self) -> None:
        self.sent = self.done = 0
        # The seconds that the training thread has worked, or rested to keep to its share.
        self.clock = 0.0
        self._waiting: deque[Command] = deque()
        self._last_done_at: dict[Callable[..., Any], float] = {}

    def send(self, command: Command) -> None:
        command.sent_at = self.clock
        self.sent += 1
        self._waiting.append(command)

    def first(self) -> Command | None:
        """The next to carry out. It stays first until it is finished."""
        while self._waiting and self._is_overdue_repeat(self._waiting[0]):
            self._discard(self._waiting[0])
        return self._waiting[0] if self._waiting else None

    def finish(self) -> None:
        self._last_done_at[self._waiting.popleft().function] = self.clock
        self.done += 1

    def absorb(self, matches: Callable[[Command], bool]) -> list[Command]:
        """If the first is overdue, take the like ones after it, to be carried out as one."""
        first, *later = self._waiting.copy()
        taken: list[Command] = []
        if self._is_overdue(first):
            for command in later:
                if command.function is first.function and matches(command):
                    taken.append(command)
                    self._discard(command)
                elif command.sort is not Sort.LIGHT:
                    break
        return taken

    def _discard(self, command: Command) -> None:
        self._waiting.remove(command)
        self.done += 1
        command.result.cancel()

    def _is_overdue(self, command: Command) -> bool:
        return self.clock - command.sent_at > PATIENCE_SECONDS

    def _is_overdue_repeat(self, command: Command) -> bool:
        is_repeat = self._last_done_at.get(command.function, -1.0) > command.sent_at
        return command.sort is Sort.REPEATING and is_repeat and self._is_overdue(command)
