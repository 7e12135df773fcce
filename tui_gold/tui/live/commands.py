"""The player's commands, waiting for the session's thread.

A key that is held down can ask for work faster than it is done. So a repeating command that has
waited behind too much work, which included a command like itself, is dropped. Cheap commands never
wait that long, however fast they come. Waiting is measured in work, not by the clock, so that a
busy machine loses no keys. A command with none of the three marks below is always carried out.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

PATIENCE_SECONDS = 0.5
_marks: dict[Callable[..., Any], Queueing] = {}


class Queueing:
    """A decorator that says how a command is to be queued."""

    def __call__[F: Callable[..., Any]](self, function: F) -> F:
        _marks[function] = self
        return function


# A light command only changes what is shown. A repeating one is dropped if it is an overdue repeat.
# A merging one takes a list first, and those that are overdue are done as one, with one list.
light, repeating, merging = Queueing(), Queueing(), Queueing()


@dataclass(eq=False)
class Command:
    function: Callable[..., Any]
    # Whose method that is.
    owner: object
    arguments: tuple[Any, ...]
    keywords: dict[str, Any] = field(default_factory=dict)
    result: Future[Any] = field(default_factory=Future)
    sent_at: float = 0.0

    def is_marked(self, mark: Queueing) -> bool:
        return _marks.get(self.function) is mark


class Commands:
    """One thread sends, and another takes."""

    def __init__(self) -> None:
        self.sent = self.done = 0
        # The seconds that the taking thread has worked, or rested to keep to its share.
        self.clock = 0.0
        self._waiting: deque[Command] = deque()
        self._last_done_at: dict[Callable[..., Any], float] = {}

    def send(self, command: Command) -> Future[Any]:
        command.sent_at = self.clock
        self.sent += 1
        self._waiting.append(command)
        return command.result

    def add_time(self, seconds: float) -> None:
        self.clock += seconds

    def first(self) -> Command | None:
        """The next to carry out. It stays first until it is finished."""
        while self._waiting and self._is_overdue_repeat(self._waiting[0]):
            self._discard(self._waiting[0])
        return self._waiting[0] if self._waiting else None

    def run_first(self) -> Any:
        first, *later = self._waiting.copy()
        if first.is_marked(merging) and self._is_overdue(first):
            items, *rest = first.arguments
            for command in later:
                if command.function is first.function and list(command.arguments[1:]) == rest:
                    items = items + command.arguments[0]
                    self._discard(command)
                elif not command.is_marked(light):
                    break
            first.arguments = (items, *rest)
        return first.function(first.owner, *first.arguments, **first.keywords)

    def finish(self) -> None:
        self._last_done_at[self._waiting.popleft().function] = self.clock
        self.done += 1

    def _discard(self, command: Command) -> None:
        self._waiting.remove(command)
        self.done += 1
        command.result.cancel()

    def _is_overdue(self, command: Command) -> bool:
        return self.clock - command.sent_at > PATIENCE_SECONDS

    def _is_overdue_repeat(self, command: Command) -> bool:
        is_repeat = self._last_done_at.get(command.function, -1.0) > command.sent_at
        return command.is_marked(repeating) and is_repeat and self._is_overdue(command)
