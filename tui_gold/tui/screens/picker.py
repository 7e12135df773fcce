"""Choosing a map: the bundled ones, those in the current directory, or a random one."""

import os
import secrets
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from tui_gold.grid.generate import generate
from tui_gold.grid.grid import Grid
from tui_gold.grid.library import TOPICS, bundled, load_map
from tui_gold.messages import InputError, count, printable
from tui_gold.runs.start import begin, make_problem, open_map
from tui_gold.tui import autosave
from tui_gold.tui.keys import Key
from tui_gold.tui.screens.listing import CHOOSING_KEYS, ListScreen, map_preview
from tui_gold.tui.widgets.page import Line, heading, wrapped

MOST_FILES = 200
RANDOM_FIELD, RANDOM_MAZE = "random field", "random maze"
PUZZLES, LAST_GAME = "puzzles", "your last game"
# For each: a title, what it is, and a map to show beside that.
GUIDES = {
    PUZZLES: (
        "Twelve puzzles",
        "A first course in reinforcement learning. Drive the robot, work out an update, and then "
        "change one thing at a time until it does what you want.",
        "vault",
    ),
    "the tour": (
        "The tour",
        "Sit back while the game plays itself, with captions. Any key takes over.",
        "gold-hunt",
    ),
}


class PickerScreen(ListScreen):
    KEYS: ClassVar[list[Key[PickerScreen]]] = [
        *CHOOSING_KEYS,
        Key("enter", "play"),
        Key("r", "new random map", lambda screen: screen.reroll()),
        Key("esc", lambda s: "back" if s.host.is_playing else "", {"escape": lambda s: s.back()}),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._seed = secrets.randbelow(10_000)
        self._why_not_resumed = ""
        self._loaders: dict[str, Callable[[], Grid]] = {}

    def entries(self) -> list[Option]:
        groups: dict[str, dict[str, Callable[[], Grid]]] = {}
        for topic, names in TOPICS.items():
            groups[topic] = {name: partial(bundled, name) for name in names}
            if len(groups) == 1:  # These come straight after the first topic.
                groups["New to you"] = {
                    RANDOM_FIELD: partial(self._random, maze=False),
                    RANDOM_MAZE: partial(self._random, maze=True),
                }
                files = [] if self.host.options.kiosk else _files_here()
                groups["Your own"] = {f"./{path}": partial(load_map, path) for path in files}
        options = [Option(Text("Learn", "bold"), disabled=True)]
        options += [Option(Text(f" {name}"), id=name) for name in GUIDES]
        if not (self.host.options.kiosk or self.host.is_playing) and autosave.has_game():
            options.insert(0, Option(Text(LAST_GAME), id=LAST_GAME))
        for topic, loaders in groups.items():
            self._loaders |= loaders
            options += [Option(Text(topic, "bold"), disabled=True)] if loaders else []
            for name in loaders:
                text = Text(f" {printable(name)}", no_wrap=True, overflow="ellipsis")
                options.append(Option(text, id=name))
        return options

    def on_mount(self) -> None:
        maps = self.query_one(OptionList)
        maps.highlighted = maps.get_option_index(next(iter(self._loaders)))

    def top_line(self) -> Text:
        words = " · choose a map to play, the puzzles, or the tour"
        return Text.assemble((" tui-gold", "bold"), words)

    def preview(self, width: int, height: int) -> list[Line]:
        look = self.look
        if self._highlighted == LAST_GAME:
            words = self._why_not_resumed or "Carry on from the step where you left it."
            return [heading("Your last game", look, width), *wrapped(words, width)]
        if guide := GUIDES.get(self._highlighted):
            named, words, name = guide
            problem = make_problem(bundled(name), {})
            return map_preview(heading(named, look, width), words, problem, look, width, height)
        try:
            problem = make_problem(self._chosen(), self.host.options.choices)
        except InputError as error:
            message = Text(printable(str(error)), look.palette.bad)
            return [heading("Cannot be played", look, width), *wrapped(message, width)]
        grid, steps = problem.grid, problem.shortest_path
        way = f"{count(steps, 'step') if steps else 'no way'} to the gold"
        way = way if problem.has_gold else "no gold"
        title = heading(grid.title or grid.name, look, width, f"{grid.rows}x{grid.columns}, {way}")
        if any(problem.settings.wind):  # It takes a line under the board.
            height -= 1
        about = grid.about_under(problem.choices) or "A map of your own."
        return map_preview(title, about, problem, look, width, height)

    def on_option_list_option_selected(self) -> None:
        if self._highlighted == LAST_GAME:
            self._resume()
            return
        if self._highlighted in GUIDES:
            if self._highlighted == PUZZLES:
                self.host.after_asking(lambda: self.app.call_later(self.host.open_puzzle, None))
            else:
                self.host.after_asking(lambda: self.app.call_later(self.host.start_tour))
            return
        try:
            trainer = begin(self._chosen(), self.host.options.choices)
        except InputError:
            return  # The preview says what is wrong.
        self.host.play_after_asking(trainer)

    def _resume(self) -> None:
        try:
            path = autosave.latest()
            grid, run = open_map(path)
            trainer = begin(grid, {}, run)
            edited = autosave.unsaved_edits(path)
        except InputError as error:
            self._why_not_resumed = printable(str(error))
            self.redraw()
        else:
            self.app.call_later(self.host.play, trainer, run, edited, path)

    def back(self) -> None:
        if self.host.is_playing:
            self.dismiss()

    def reroll(self) -> None:
        self._seed = secrets.randbelow(10_000)
        maps = self.query_one(OptionList)
        if self._highlighted != RANDOM_MAZE:
            maps.highlighted = maps.get_option_index(RANDOM_FIELD)
        self.redraw_soon()

    @property
    def _highlighted(self) -> str:
        option = self.query_one(OptionList).highlighted_option
        return (option.id if option else None) or next(iter(self._loaders))

    def _chosen(self) -> Grid:
        return self._loaders[self._highlighted]()

    def _random(self, *, maze: bool) -> Grid:
        grid = generate(*((13, 25) if maze else (7, 17)), self._seed, maze=maze)
        command = f"tui-gold generate {grid.rows}x{grid.columns} --seed {self._seed}"
        if maze:
            command += " --maze"
        return replace(grid, about=f"A map that no one has seen before. To keep it: {command}")


def _files_here() -> Iterator[Path]:
    """Files that are maps. Large ones are taken on trust, since reading them all would be slow."""
    names = sorted(os.listdir()) if os.access(".", os.R_OK) else []
    paths = (Path(name) for name in names if name.lower().endswith((".txt", ".csv", ".map")))
    for path in islice(filter(os.path.isfile, paths), MOST_FILES):
        try:
            if path.stat().st_size < 50_000 and path.suffix != ".map":
                load_map(path)
        except InputError:
            continue
        yield path
