"""The application: which screen is up, which session it watches, and how a game is put away."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.binding import Binding, BindingType

from tui_gold.errors import InputError
from tui_gold.learning.trainer import Trainer
from tui_gold.render.look import Look
from tui_gold.runs.run import Run
from tui_gold.tui import autosave
from tui_gold.tui.launch import Options
from tui_gold.tui.live.lane import Lane
from tui_gold.tui.live.session import Session
from tui_gold.tui.screens.game import GameScreen
from tui_gold.tui.screens.too_small import TooSmallScreen, is_too_small
from tui_gold.tui.terminal.paced_app import PacedApp
from tui_gold.tui.theme import theme_for
from tui_gold.world.grid import Grid

if TYPE_CHECKING:
    from tui_gold.tui.screens.watch import WatchScreen
    from tui_gold.tui.tour import Tour

# How much of a core a kiosk's learner may use, so that a class can share one machine.
KIOSK_CPU_SHARE = 0.05


class GoldApp(PacedApp):
    CSS_PATH = "style.tcss"
    # The palette can take screenshots, which writes files.
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c,ctrl+q", "leave_now", priority=True),
        Binding("q", "leave"),
        Binding("T", "switch_theme"),
    ]

    def __init__(self, look: Look, options: Options, begin: Callable[["GoldApp"], object]) -> None:
        super().__init__(look)
        self.options, self._begin = options, begin
        self.watching: WatchScreen | None = None
        self.tour: Tour | None = None
        # Lines to print once the terminal is back to normal.
        self.farewell: list[str] = []
        self.has_failed = False
        self._save_to = options.save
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

    def play(
        self, trainer: Trainer, earlier: Run | None = None, edited: Grid | None = None
    ) -> None:
        """`edited` is a map with edits that an earlier game left unsaved."""
        self._watch(GameScreen(self._session([Lane(trainer, earlier=earlier, edited=edited)])))

    def race(self, racers: dict[str, Trainer]) -> None:
        from tui_gold.tui.screens.race import RaceScreen

        self._watch(
            RaceScreen(self._session([Lane(trainer, name) for name, trainer in racers.items()]))
        )

    def pick_map(self) -> None:
        from tui_gold.tui.screens.picker import PickerScreen

        self.push_screen(PickerScreen())

    def start_tour(self) -> None:
        from tui_gold.tui.tour import Tour

        self.tour = Tour(self)
        self.tour.next_scene()

    def after_asking(self, go_on: Callable[[], object]) -> None:
        """Do something that ends this game, having first asked about unsaved edits."""
        if self.watching is None or self.options.kiosk:
            go_on()
            return
        session = self.watching.session

        async def ask() -> None:
            await asyncio.wrap_future(session.tell(""))  # An edit may still be on its way.
            if session.unsaved_edits is None:
                go_on()
            elif not any(screen.id == "unsaved" for screen in self.screen_stack):
                from tui_gold.tui.screens.dialogs import UnsavedEdits

                self.push_screen(UnsavedEdits(session, go_on))

        self.call_later(ask)

    def put_away(self) -> None:
        """End the current game, and keep it."""
        watching, self.watching = self.watching, None
        if watching is None:
            return
        session = watching.session
        session.runner.close()
        if self.options.kiosk or self.tour or len(session.lanes) > 1:
            return
        run, edits = session.lanes[0].as_run(), session.unsaved_edits
        self.farewell = [line for line in self.farewell if not line.startswith("To carry on")]
        try:
            if self._save_to:
                run.save(self._save_to)
                self.farewell.append(f"Saved {self._save_to}.")
        except InputError as error:
            self.farewell.append(f"Error: {error}")
            self.has_failed = True
        self._save_to = None  # It was meant for this game, not for the next from the picker.
        try:
            kept = autosave.keep(run, session.map_text(edits) if edits else None)
            self.farewell += [f"The edited map is kept as {kept.with_suffix('.txt')}"] * bool(edits)
            self.farewell.append("To carry on: tui-gold play --resume")
        except InputError as error:
            self.farewell.append(f"The game could not be kept for --resume. {error}")

    def action_leave(self) -> None:
        self.after_asking(self.exit)

    def action_leave_now(self) -> None:
        """Ctrl+C asks about edits too, but a second one does not wait for the answer."""
        if self.screen.id == "unsaved" or is_too_small(self.size):
            self.exit()
        else:
            self.action_leave()

    def action_switch_theme(self) -> None:
        self.look = replace(self.look, light=not self.look.light)
        self.register_theme(theme := theme_for(self.look))
        self.theme = theme.name
        for screen in self.screen_stack:
            getattr(screen, "redraw_soon", screen.refresh)()

    async def on_event(self, event: events.Event) -> None:
        is_leaving = isinstance(event, events.Key) and event.key in ("q", "ctrl+c", "ctrl+q")
        if self.tour and isinstance(event, events.Key | events.MouseDown) and not is_leaving:
            self.tour.hand_over()
            self.tour = None
        await super().on_event(event)

    def on_resize(self) -> None:
        self.call_later(self._check_size)

    def _check_size(self) -> None:
        is_covered = isinstance(self.screen, TooSmallScreen)
        if is_too_small(self.size) and not is_covered:
            self.push_screen(TooSmallScreen())
        elif is_covered and not is_too_small(self.size):
            self.pop_screen()

    def _session(self, lanes: list[Lane]) -> Session:
        share = KIOSK_CPU_SHARE if self.options.kiosk else 1.0
        return Session(lanes, paused=self.options.paused, cpu_share=share)

    def _watch(self, screen: "WatchScreen") -> None:
        self.put_away()
        self.watching = screen
        with self.batch_update():
            while len(self.screen_stack) > 1:
                self.pop_screen()
            self.push_screen(screen)
        self.call_later(self._check_size)

    def _end_if_idle(self) -> None:
        if time.monotonic() - self.last_input > self.options.idle_seconds:
            self.farewell.append("The visit ended because no key was pressed for a while.")
            self.exit()
