"""The application: which screen is up, which session it watches, and how a game is put away."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from rich.color import Color
from textual import events
from textual.theme import BUILTIN_THEMES, Theme

from tui_gold.grid.grid import Grid
from tui_gold.render.look import Look
from tui_gold.runs.run import Run
from tui_gold.training.trainer import Trainer
from tui_gold.tui import autosave
from tui_gold.tui.autosave import Autosaver
from tui_gold.tui.keys import HasKeys, Key
from tui_gold.tui.leaving import Leaving
from tui_gold.tui.live.background import Shares, Stopwatch
from tui_gold.tui.live.commands import PATIENCE_SECONDS
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.lane import Lane
from tui_gold.tui.live.precompile import precompiler
from tui_gold.tui.live.session import Session
from tui_gold.tui.options import Options
from tui_gold.tui.screens.base import GoldScreen, TooSmallScreen, is_too_small
from tui_gold.tui.screens.game import GameScreen
from tui_gold.tui.screens.game_keys import GAME_KEYS
from tui_gold.tui.screens.watch import WatchScreen
from tui_gold.tui.terminal.paced_app import IS_UNIX, PacedApp, as_usual
lazy from tui_gold.puzzles.course import Progress
lazy from tui_gold.puzzles.puzzle import Puzzle
lazy from tui_gold.tui.puzzles.menu import PuzzleMenu, screen_for
lazy from tui_gold.tui.screens.dialogs import UnsavedEdits
lazy from tui_gold.tui.screens.picker import PickerScreen
lazy from tui_gold.tui.screens.race import RaceScreen
lazy from tui_gold.tui.tour import Tour

_THEME: Key[GoldApp] = Key("T", "", lambda app: app.switch_theme(), "light or dark", is_slow=True)
_LEAVING_KEYS: list[Key[GoldApp]] = [
    Key("q", "quit", lambda app: app.leave(), "quit"),
    Key("ctrl+c,ctrl+q", "", lambda app: app.leave_now(), priority=True),
    Key("ctrl+z", "", lambda app: app.suspend_or_undo()),
]


class GoldApp(HasKeys, PacedApp):
    CSS_PATH = "style.tcss"
    # The palette can take screenshots, which writes files.
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    KEYS: ClassVar[Sequence[Key[Any]]] = [_THEME, *_LEAVING_KEYS]

    def __init__(self, look: Look, options: Options, begin: Callable[[GoldApp], object]) -> None:
        super().__init__(look, may_suspend=not options.kiosk)
        self.options, self._begin = options, begin
        self.watching: WatchScreen | None = None
        self.tour: Tour | None = None
        self.leaving = Leaving(options.save, options.saves_over_source)
        self.shares = Shares.of_kiosk() if options.kiosk else Shares()
        self._autosaver: Autosaver | None = None
        self._stopwatch: Stopwatch | None = None
        self._last_key = ""
        self._is_about_to_ask = False
        self.animation_level = "none"
        # Assigning to `theme` would have the stylesheet parsed twice before the first frame.
        self.register_theme(theme := theme_for(look))
        self.set_reactive(GoldApp.theme, theme.name)
        self.stylesheet.set_variables(self.get_css_variables())

    def on_mount(self) -> None:
        self._begin(self)
        if self.options.kiosk:
            self.set_interval(min(5.0, self.options.idle_seconds / 4), self._end_if_idle)
        self.call_later(self._check_size)

    @property
    def is_playing(self) -> bool:
        return self.watching is not None

    @property
    def may_animate(self) -> bool:
        """Frames that only show movement are the first to go, on a slow link or in a kiosk."""
        return not (self.is_headless or self.shares.drawing.is_limited) and self.link.is_idle

    def play_after_asking(self, trainer: Trainer) -> None:
        self.after_asking(lambda: self.call_later(self.play, trainer))

    def play(
        self,
        trainer: Trainer,
        earlier: Run | None = None,
        edited: Grid | None = None,
        resumed: Path | None = None,
    ) -> None:
        """`resumed` is the autosave that `earlier` came from, and `edited` its unsaved map."""
        lane = Lane(trainer, earlier=earlier, edited=edited)
        session = self._session([lane])
        self._watch(GameScreen(session))
        if resumed:
            lane.add_effort(1)
            for line in autosave.other_edits(resumed):
                session.send(Game.tell, line)
                self.leaving.farewell.append(line)
        if not self.tour:
            self._keep(resumed)

    def race(self, racers: dict[str, Trainer]) -> None:
        lanes = [Lane(trainer, name) for name, trainer in racers.items()]
        self._watch(RaceScreen(self._session(lanes)))
        if not self.tour:
            self._keep()

    def pick_map(self) -> None:
        self.push_screen(PickerScreen())

    @cached_property
    def progress(self) -> Progress:
        return Progress(is_kept=not self.options.kiosk)

    def open_puzzle(self, puzzle: Puzzle | None) -> None:
        """With None, the list of them."""
        if puzzle:
            self.call_later(self._watch, screen_for(puzzle, self.progress, self.shares))
        else:
            first = getattr(self.watching, "puzzle", None) or self.progress.next_puzzle()
            self.call_later(self._watch, PuzzleMenu(self.progress, first))

    def start_tour(self) -> None:
        self.tour = Tour(self)
        self.tour.next_scene()

    def after_asking(self, go_on: Callable[[], object]) -> None:
        """Do something that ends this game, having first asked about unsaved edits."""
        if self.watching is None or self.options.kiosk:
            go_on()
            return
        session = self.watching.session
        self._is_about_to_ask = True

        async def ask() -> None:
            # Wait for any edit that is still queued. If that times out, the autosave keeps it.
            caught_up = asyncio.wrap_future(session.send(Game.tell, ""))
            with suppress(TimeoutError):
                await asyncio.wait_for(caught_up, PATIENCE_SECONDS)
            self._is_about_to_ask = False
            if session.game.unsaved_edits is None:
                go_on()
            elif not any(screen.id == "unsaved" for screen in self.screen_stack):
                self.push_screen(UnsavedEdits(session, go_on))

        self.call_later(ask)

    def put_away(self) -> None:
        """End the current game, and save it for `--resume` and `--save`."""
        watching, self.watching = self.watching, None
        if watching is None:
            return
        session = watching.session
        session.close()
        autosaver, self._autosaver = self._autosaver, None
        if autosaver:
            self.leaving.put_away(session.game, autosaver)

    def charge_for_drawing(self) -> None:
        """Count this thread's work since the last time. Starting up is free."""
        self._stopwatch = self._stopwatch or Stopwatch()
        self.shares.drawing.charge(self._stopwatch.lap())

    def leave(self) -> None:
        self.after_asking(self.exit)

    def leave_now(self) -> None:
        """Ctrl+C asks about edits too, but a second one does not wait for the answer."""
        if self._is_about_to_ask or self.screen.id == "unsaved" or is_too_small(self.size):
            self.exit()
        else:
            self.leave()

    def suspend_or_undo(self) -> None:
        """Ctrl+Z means undo in an editor and on Windows, and suspend in a Unix shell."""
        screen = self.screen
        is_editing = isinstance(screen, WatchScreen) and screen.is_editing
        if self.can_suspend and not is_editing:
            self.suspend_to_shell()
        elif self.watching is screen and (is_editing or not IS_UNIX):
            self.watching.session.send(Game.undo)
        elif self.watching:
            notice = "There is no shell to go to here. Press u to undo."
            self.watching.session.send(Game.tell, notice)

    def switch_theme(self) -> None:
        self.look = replace(self.look, light=not self.look.light)
        self.register_theme(theme := theme_for(self.look))
        self.theme = theme.name
        for screen in self.screen_stack:
            if isinstance(screen, GoldScreen):
                screen.redraw_soon()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and event.is_forwarded and self._is_overdue_repeat(event):
            return
        is_new_key = isinstance(event, events.Key) and not event.is_forwarded
        if is_new_key and self.watching and self.watching.is_active:
            # By the time that the screen has the key, the notice might be the answer to it.
            self.watching.dismiss_notice()
        is_leaving = isinstance(event, events.Key) and any(
            as_usual(event).key in key.handlers for key in _LEAVING_KEYS
        )
        if self.tour and isinstance(event, events.Key | events.MouseDown) and not is_leaving:
            self.tour.hand_over()
            self.tour = None
            self._keep()
        await super().on_event(event)

    def on_resize(self) -> None:
        self.call_later(self._check_size)

    def _is_overdue_repeat(self, key: events.Key) -> bool:
        """Whether a held key is asking for screens faster than they can or may be drawn."""
        is_repeat = key.key == self._last_key
        self._last_key = key.key
        self.charge_for_drawing()
        now = events.Event().time  # By the clock that Textual stamps keys with.
        delay = now - key.time + self.shares.drawing.seconds_to_wait
        if not is_repeat or delay <= PATIENCE_SECONDS:
            return False
        on_screen = self.screen.KEYS if isinstance(self.screen, HasKeys) else ()
        rows = (*self.KEYS, *GAME_KEYS, *on_screen)
        return any(row.is_slow and key.key in row.handlers for row in rows)

    def _check_size(self) -> None:
        is_covered = isinstance(self.screen, TooSmallScreen)
        if is_too_small(self.size) and not is_covered:
            self.push_screen(TooSmallScreen())
        elif is_covered and not is_too_small(self.size):
            self.pop_screen()

    def _session(self, lanes: list[Lane]) -> Session:
        return Session(lanes, paused=self.options.paused, shares=self.shares)

    def _keep(self, resumed: Path | None = None) -> None:
        """Save the game from now on. A kiosk's games are not kept."""
        if self.watching and not self.options.kiosk:
            self._autosaver = Autosaver(self.watching.session.game, resumed)
            self.watching.session.call_between_turns(self._autosaver.save_if_due)

    def _watch(self, screen: GoldScreen) -> None:
        """Put away any game, and show this screen in place of all others."""
        self.put_away()
        self.watching = screen if isinstance(screen, WatchScreen) else None
        # A kiosk's visitor has no core to spare.
        if self.watching and not (self.options.kiosk or self.is_headless):
            precompiler.start(lane.trainer for lane in self.watching.session.game.lanes)
        with self.batch_update():
            while len(self.screen_stack) > 1:
                self.pop_screen()
            self.push_screen(screen)
        self.call_later(self._check_size)

    def _end_if_idle(self) -> None:
        if time.monotonic() - self.last_input > self.options.idle_seconds:
            self.leaving.farewell.append("The visit ended because no key was pressed for a while.")
            self.exit()


def theme_for(look: Look) -> Theme:
    def css(colour: str) -> str:
        parsed = Color.parse(colour)
        return f"ansi_{colour}" if parsed.is_system_defined else parsed.get_truecolor().hex

    names = ("paper", "text", "faint", "border", "accent", "good", "bad")
    own = {f"gold-{name}": css(getattr(look.palette, name)) for name in names}
    base = BUILTIN_THEMES["ansi-light" if look.light else "ansi-dark"]
    return replace(base, name=f"gold-{base.name}", variables=base.variables | own)
