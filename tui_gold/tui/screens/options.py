"""A form with a field for each setting. Changes apply to the live run."""

import asyncio
from itertools import groupby
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.screen import Screen
from textual.widgets import Input, Static

from tui_gold.agents import method_named
from tui_gold.agents.agent import Learns
from tui_gold.messages import InputError
from tui_gold.problem import Problem
from tui_gold.settings import FIELDS, as_text, parse, public_name
from tui_gold.tui.keys import Key
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.session import Session
from tui_gold.tui.screens.base import GoldScreen
from tui_gold.tui.widgets.page import Page

_OF_EXPLORING = ("epsilon", "exploration", "temperature", "confidence")
_UP_AND_DOWN = {"up": Screen.focus_previous, "down": Screen.focus_next}


def applies(name: str, problem: Problem) -> bool:
    """Whether the setting makes any difference to this run, as its other settings are."""
    settings, grid, group = problem.settings, problem.map, FIELDS[name].group
    method = method_named(settings.algo)
    by_epsilon = settings.exploration == "epsilon-greedy"
    if name in ("features", "tile_size", "tilings"):
        needs = {"tile_size": ("blocks", "tiles"), "tilings": ("tiles",)}
        return method.takes_features and (name == "features" or settings.features in needs[name])
    if method.is_a_class and name in ("exploration", "alpha_visits"):
        return False
    if group == "Methods":
        return name in method.parameters
    if not method.acts and (name in ("alpha", "epsilon") or group == "Exploration"):
        return name == "initial_q"
    if method.learns is not Learns.Q and name.startswith(_OF_EXPLORING):
        return False
    if method.learns is Learns.POLICY and name in ("alpha_visits", "initial_q"):
        return name == "initial_q" and method.has_values
    conditions = {
        "epsilon": by_epsilon,
        "epsilon_decay": by_epsilon,
        "epsilon_min": by_epsilon and settings.epsilon_decay < 1,
        "temperature": settings.exploration == "softmax",
        "confidence": settings.exploration == "ucb",
        "alpha_min": settings.alpha_decay < 1,
        "stable_episodes": settings.until == "stable",
        "settled_change": settings.until == "settled",
        "slip_to": settings.slip > 0 or grid.slips is not None,
        "gust": any(settings.wind),
        "change_at": grid.later is not None or settings.change_at is not None,
    }
    return conditions.get(name, True)


class Field(Horizontal):
    def __init__(self, setting: str, value: str, words: tuple[str, ...]) -> None:
        super().__init__(id=setting, classes="field")
        self.setting, self.applied, self.words = setting, value, words
        self.input = Input(value, placeholder="none")
        self.input.cursor_blink = False
        self._meaning = FIELDS[setting].meaning
        self._hint = Static(self._meaning, classes="hint", markup=False)

    def compose(self) -> ComposeResult:
        yield Static(public_name(self.setting), classes="name")
        yield self.input
        yield self._hint

    def show_error(self, error: str) -> None:
        self.set_class(bool(error), "wrong")
        self._hint.update(error or self._meaning)


class OptionsScreen(GoldScreen):
    AUTO_FOCUS = "Input"
    KEYS: ClassVar[list[Key[OptionsScreen]]] = [
        Key("up/down", "field", _UP_AND_DOWN, priority=True),
        Key("enter", "apply"),
        Key("space", "next word"),
        Key("blank", "default"),
        Key("esc", "close", {"escape": lambda screen: screen.close()}),
    ]

    def __init__(self, session: Session, problem: Problem) -> None:
        super().__init__()
        self._session, self._problem = session, problem

    def compose(self) -> ComposeResult:
        algorithms = self._session.game.algorithms
        with VerticalScroll(classes="panel", can_focus=False) as form:
            form.border_title = "Options, applied to the live run"
            for group, settings in groupby(FIELDS, key=lambda name: FIELDS[name].group):
                yield Static(group, classes="group", name=group)
                for name in settings:
                    words = algorithms if name == "algo" else FIELDS[name].accepts.words
                    yield Field(name, as_text(getattr(self._problem.settings, name)), words)
        yield Page("keys")

    def on_mount(self) -> None:
        self._show_what_applies(self._problem)

    def redraw(self) -> None:
        self.show_line("keys", self.keys_line(with_quit=False))  # Here q is typed into a field.

    async def on_input_changed(self, event: Input.Changed) -> None:
        field = event.input.query_ancestor(Field)
        if field.words and " " in event.value and field.applied in field.words:
            following = (field.words.index(field.applied) + 1) % len(field.words)
            field.input.value = field.words[following]
            await self._apply(field)
            field.input.select_all()

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        await self._apply(event.input.query_ancestor(Field))

    async def on_input_blurred(self, event: Input.Blurred) -> None:
        await self._apply(event.input.query_ancestor(Field))

    async def close(self) -> None:
        """A mistake holds the form open once, so that it is seen."""
        for field in self.query(Field):
            was_shown = field.has_class("wrong")
            if not await self._apply(field) and not was_shown:
                return
        self.dismiss()

    async def _apply(self, field: Field) -> bool:
        text = field.input.value.strip()
        try:
            if text != field.applied:
                # Naming a file does not load it: the session accepts only the rule it began with.
                choice = parse({field.setting: text or None}, may_name_code=True)
                sent = self._session.send(Game.choose, choice, forget=(field.setting,))
                self._show_values(await asyncio.wrap_future(sent), field)
        except InputError as error:
            self._session.send(Game.tell, "")
            field.show_error(str(error))
            return False
        field.show_error("")
        return True

    def _show_values(self, problem: Problem, changed: Field) -> None:
        """One change can move other defaults: those of a method, or those that scale."""
        for field in self.query(Field):
            value = as_text(getattr(problem.settings, field.setting))
            if field is changed or field.applied != value:
                field.applied = field.input.value = value
        self._show_what_applies(problem)

    def _show_what_applies(self, problem: Problem) -> None:
        for field in self.query(Field):
            field.display = applies(field.setting, problem)
        groups = {FIELDS[field.setting].group for field in self.query(Field) if field.display}
        for title in self.query(".group"):
            title.display = title.name in groups
