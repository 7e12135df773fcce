"""Questions: where to save, and what to do about unsaved edits."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from tui_gold.files import check_writable
from tui_gold.grid.library import load_map
from tui_gold.messages import InputError, printable
from tui_gold.runs import storage
from tui_gold.tui.keys import HasKeys, Key
from tui_gold.tui.leaving import unused_name
from tui_gold.tui.live.game import SAVED_AS, Game
from tui_gold.tui.live.session import Session


def overwrite_question(path: Path, actions: int = 4) -> str:
    """It says if the file is not a map. Arrays of another kind are refused, as everywhere."""
    name = printable(str(path))
    if path.suffix.lower() in storage.SUFFIXES:
        storage.check_destination(path, actions=actions)
    else:
        check_writable(path, tuple(SAVED_AS))
        try:
            load_map(path)
        except InputError:
            return f"{name} already exists, and is not a map: its text would be lost. Overwrite it?"
    return f"{name} already exists. Overwrite it?"


class Dialog(HasKeys, ModalScreen[None]):
    @property
    def choices(self) -> str:
        return "   ".join(f"{shown} {label}" for shown, label in self.hints())


class Overwrite(Dialog):
    KEYS: ClassVar[list[Key[Overwrite]]] = [
        Key("y", "yes", lambda dialog: dialog.agree()),
        Key("n", "no", {"n,escape": ModalScreen.action_dismiss}),
    ]

    def __init__(self, question: str, agreed: Callable[[], object]) -> None:
        super().__init__()
        self._question, self._agreed = question, agreed

    def compose(self) -> ComposeResult:
        yield Static(f"{self._question}\n\n{self.choices}", id="dialog", markup=False)

    def agree(self) -> None:
        self.dismiss()
        self._agreed()


class SaveAs(Dialog):
    KEYS: ClassVar[list[Key[SaveAs]]] = [
        Key("enter", "save"),
        Key("esc", "cancel", {"escape": ModalScreen.action_dismiss}),
    ]

    def __init__(
        self, session: Session, *, as_map: bool, saved: Callable[[], object] = lambda: None
    ) -> None:
        super().__init__()
        self._session, self._as_map, self._saved = session, as_map, saved

    def compose(self) -> ComposeResult:
        name = self._session.game.lanes[0].trainer.problem.grid.name
        suggested = Path(f"{name}-edited.txt" if self._as_map else f"{name}-run.npz")
        with Vertical(id="dialog"):
            whose = "racer 1's" if len(self._session.game.lanes) > 1 else "the whole"
            yield Static(f"Save as: .npz for {whose} run, .npy its table, .txt its map")
            field = Input(str(unused_name(suggested)))
            field.cursor_blink = False
            yield field
            yield Static(id="problem", markup=False)
            yield Static(self.choices)

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        # A file manager's "Copy as path" adds the quotes.
        if not (text := event.value.strip().strip('"')):
            return
        if not Path(text).suffix:
            text += ".txt" if self._as_map else ".npz"
        path = Path(os.path.expanduser(text))
        if not os.path.isfile(path):
            await self._save(path)
            return
        try:
            moves = self._session.game.lanes[0].trainer.problem.settings.moves
            question = overwrite_question(path, moves)
        except InputError as error:
            self._show_problem(error)
        else:
            self.app.push_screen(Overwrite(question, lambda: self.call_later(self._save, path)))

    def _show_problem(self, error: InputError) -> None:
        self.query_one("#problem", Static).update(printable(str(error)))

    async def _save(self, path: Path) -> None:
        try:
            await asyncio.wrap_future(self._session.send(Game.save, path))
        except InputError as error:
            self._show_problem(error)
        else:
            self.dismiss()
            self._saved()


class UnsavedEdits(Dialog):
    KEYS: ClassVar[list[Key[UnsavedEdits]]] = [
        Key("y", "save it", {"y,s": lambda dialog: dialog.save()}),
        Key("n", "go without saving", {"n,d,q": lambda dialog: dialog.go_on()}),
        Key("esc", "stay", {"escape": ModalScreen.action_dismiss}),
    ]

    def __init__(self, session: Session, go_on: Callable[[], object]) -> None:
        super().__init__(id="unsaved")
        self._session, self._go_on = session, go_on

    def compose(self) -> ComposeResult:
        question = "The map has unsaved edits. Save it as a map file?"
        yield Static(f"{question}\n\n{self.choices}", id="dialog")

    def save(self) -> None:
        self.app.switch_screen(SaveAs(self._session, as_map=True, saved=self._go_on))

    def go_on(self) -> None:
        self.dismiss()
        self._go_on()
