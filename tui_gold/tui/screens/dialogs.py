"""Questions: where to save, and what to do about unsaved edits."""

import asyncio
import os
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from tui_gold.errors import InputError
from tui_gold.tui.live.session import Session
from tui_gold.words import printable


class Dialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]


class Overwrite(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "agree"), Binding("n", "dismiss")]

    def __init__(self, path: Path, agreed: Callable[[], object]) -> None:
        super().__init__()
        self._path, self._agreed = path, agreed

    def compose(self) -> ComposeResult:
        question = f"{printable(str(self._path))} already exists. Overwrite it?\n\ny yes   n no"
        yield Static(question, id="dialog", markup=False)

    def action_agree(self) -> None:
        self.dismiss()
        self._agreed()


class SaveAs(Dialog):
    def __init__(
        self, session: Session, *, as_map: bool, saved: Callable[[], object] = lambda: None
    ) -> None:
        super().__init__()
        self._session, self._as_map, self._saved = session, as_map, saved

    def compose(self) -> ComposeResult:
        name = self._session.lanes[0].trainer.problem.grid.name
        stem, suffix = (f"{name}-edited", ".txt") if self._as_map else (f"{name}-run", ".npz")
        names = (f"{stem}{f'-{n}' * (n > 1)}{suffix}" for n in count(1))
        with Vertical(id="dialog"):
            yield Static("Save as: .npz for the whole run, .npy its table, .txt its map")
            field = Input(next(name for name in names if not os.path.exists(name)))
            field.cursor_blink = False
            yield field
            yield Static(id="problem", markup=False)
            yield Static("enter save   esc cancel")

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        if not (text := event.value.strip()):
            return
        text += "" if Path(text).suffix else ".txt" if self._as_map else ".npz"
        path = Path(os.path.expanduser(text))
        if os.path.isfile(path):
            self.app.push_screen(Overwrite(path, lambda: self.call_later(self._save, path)))
        else:
            await self._save(path)

    async def _save(self, path: Path) -> None:
        try:
            await asyncio.wrap_future(self._session.save(path))
        except InputError as error:
            self.query_one("#problem", Static).update(printable(str(error)))
        else:
            self.dismiss()
            self._saved()


class UnsavedEdits(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("s,y", "save"), Binding("n,d,q", "go_on")]

    def __init__(self, session: Session, go_on: Callable[[], object]) -> None:
        super().__init__(id="unsaved")
        self._session, self._go_on = session, go_on

    def compose(self) -> ComposeResult:
        yield Static(
            "The map has unsaved edits. Save it as a map file?\n\n"
            "y save it   n go without saving   esc stay",
            id="dialog",
        )

    def action_save(self) -> None:
        self.app.switch_screen(SaveAs(self._session, as_map=True, saved=self._go_on))

    def action_go_on(self) -> None:
        self.dismiss()
        self._go_on()
