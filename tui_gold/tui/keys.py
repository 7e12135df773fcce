"""A key is declared once, as a row: what it does, its label, and where it works and is shown.

Textual's bindings, the line of keys and the help page are all made from those rows.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from inspect import iscoroutine
from typing import Any, ClassVar

from textual.binding import Binding, BindingType


class Activity(Flag):
    WATCHING = auto()
    DRIVING = auto()
    EDITING = auto()
    RACING = auto()
    EDITING_RACE = auto()


ANYWHERE = ~Activity(0)


@dataclass(frozen=True)
class Key[S]:
    """`S` is the screen, or the app, that it acts on."""

    # As it is printed.
    shown: str
    # For the line of keys. An empty one is left out.
    label: str | Callable[[S], str]
    # What pressing it does: a function, or a dict of them by Textual's names for the keys if those
    # differ from `shown`. None if a widget handles the key itself.
    press: Callable[[S], object] | Mapping[str, Callable[[S], object]] | None = None
    # For the help page. An empty one is left out.
    help: str = ""
    works: Activity = ANYWHERE
    # It is in the line of keys during these activities, whenever `matters` says so.
    hinted: Activity = ANYWHERE
    matters: Callable[[S], bool] = lambda screen: True
    # Whether it comes before the keys of the focused widget, and those of a dialog.
    priority: bool = False
    # Whether it has the whole screen made again, which is too slow for a held key.
    is_slow: bool = False

    @property
    def handlers(self) -> dict[str, Callable[[S], object]]:
        """By Textual's name for each key."""
        by_names = {self.shown: self.press} if callable(self.press) else self.press or {}
        return {name: press for names, press in by_names.items() for name in names.split(",")}

    def hint(self, screen: S) -> tuple[str, str]:
        return self.shown, self.label(screen) if callable(self.label) else self.label


class HasKeys:
    """For a screen or an app. Textual's bindings are made from the rows in `KEYS`."""

    KEYS: ClassVar[Sequence[Key[Any]]] = ()
    BINDINGS: ClassVar[list[BindingType]]
    activity = ANYWHERE

    def __init_subclass__(cls) -> None:
        keys = {name: key for key in cls.KEYS for name in key.handlers}
        cls.BINDINGS = [
            Binding(name, f"press({name!r})", priority=key.priority) for name, key in keys.items()
        ]
        super().__init_subclass__()

    async def action_press(self, name: str) -> None:
        """Do what the first row for this key says, of those that work in this activity."""
        for key in self.KEYS:
            if self.activity & key.works and (handler := key.handlers.get(name)):
                if iscoroutine(result := handler(self)):
                    await result
                return

    def hints(self) -> list[tuple[str, str]]:
        """The keys and labels for the line of keys."""
        keys = (key for key in self.KEYS if self.activity & key.works & key.hinted)
        found = (key.hint(self) for key in keys if key.matters(self))
        return [(shown, label) for shown, label in found if label]
