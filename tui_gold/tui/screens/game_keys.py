"""The keys of the game and the race, a row each, in the order in which they are shown."""

import asyncio
import secrets
from collections.abc import Callable
from typing import Any

from tui_gold.grid.moves import NAMES, STAY
from tui_gold.render.views import TRAIL
from tui_gold.tui.brushes import BRUSHES, Brush
from tui_gold.tui.keys import Activity, Key
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.playback import Mode, Pace
from tui_gold.tui.screens.watch import WatchScreen
lazy from tui_gold.tui.screens.dialogs import SaveAs
lazy from tui_gold.tui.screens.help import HelpScreen
lazy from tui_gold.tui.screens.options import OptionsScreen
lazy from tui_gold.tui.screens.table import TableScreen

Press = Callable[[WatchScreen], object]

WATCHING, DRIVING, RACING = Activity.WATCHING, Activity.DRIVING, Activity.RACING
EDITING = Activity.EDITING | Activity.EDITING_RACE
RACE = RACING | Activity.EDITING_RACE
# With one learner.
GAME = ~RACE
# While no one drives or edits.
LOOKING = WATCHING | RACING


def send(command: Callable[..., object], *arguments: Any, **keywords: Any) -> Press:
    return lambda screen: screen.session.send(command, *arguments, **keywords)


def toggle(activity: Activity) -> Press:
    return lambda screen: screen.switch_to(WATCHING if screen.activity is activity else activity)


def toggle_editing(screen: WatchScreen) -> None:
    screen.switch_to(screen.LOOKING if screen.is_editing else screen.EDITING)


def for_each_arrow(press: Callable[[int], Press]) -> dict[str, Press]:
    return {f"{name},{'hjlk'[way]}": press(way) for way, name in enumerate(NAMES[:4])}


def move_cursor(direction: int) -> Press:
    return lambda screen: screen.move_cursor(direction)


def paint(brush: Brush | None) -> Press:
    return lambda screen: screen.paint(brush)


def reseed(screen: WatchScreen) -> None:
    screen.session.send(Game.restart, secrets.randbelow(1_000_000))


def pick_map(screen: WatchScreen) -> None:
    screen.session.send(Game.pause)
    screen.host.pick_map()


# The other screens are imported when first opened, which spares the first frame.
def open_help(screen: WatchScreen) -> None:
    is_game = screen.activity in GAME
    keys = [key for key in GAME_KEYS if key.works & (GAME if is_game else RACING)]
    screen.app.push_screen(HelpScreen(keys, screen.drawn, is_game=is_game))


def open_options(screen: WatchScreen) -> None:
    if frame := screen.session.frame:
        screen.app.push_screen(OptionsScreen(screen.session, frame.lanes[0].problem))


def open_save(screen: WatchScreen) -> None:
    if screen.host.options.kiosk:
        screen.session.send(Game.tell, "This is a shared kiosk, so nothing can be saved.")
    else:
        screen.app.push_screen(SaveAs(screen.session, as_map=screen.is_editing))


async def open_table(screen: WatchScreen) -> None:
    problem, q, marked = await asyncio.wrap_future(screen.session.send(Game.table))
    if screen.cursor:
        layer = screen.drawn.lanes[0].layer if screen.drawn else 0
        marked = problem.grid.state(screen.cursor, layer)
    screen.app.push_screen(TableScreen(problem, q, marked))


_SPEEDS = {
    "plus,equals_sign": send(Game.change_speed, Pace.faster),
    "minus,underscore": send(Game.change_speed, Pace.slower),
}
_BRUSHES = {brush.keys: paint(brush) for brush in BRUSHES}
# By direction, as on a number pad, with its lock on or off.
NUMBER_PAD = ("4", "2", "6", "8", "1,end", "3,pagedown", "9,pageup", "7,home", "5")
_LAYERS: dict[str, Press] = {
    "left_square_bracket": lambda screen: screen.next_layer(-1),
    "right_square_bracket": lambda screen: screen.next_layer(1),
}


def has_diagonals(screen: WatchScreen) -> bool:
    return screen.problem is not None and screen.problem.settings.moves > 4


def has_stay(screen: WatchScreen) -> bool:
    return screen.problem is not None and screen.problem.settings.moves > STAY


def has_layers(screen: WatchScreen) -> bool:
    return screen.problem is not None and screen.problem.grid.layers.total > 1


def has_reference(screen: WatchScreen) -> bool:
    method = screen.drawn.lanes[0].method if screen.drawn else None
    return method is not None and method.is_a_class and method.keeps_table


def is_paused(screen: WatchScreen) -> bool:
    return screen.mode is Mode.PAUSED


def is_learning(screen: WatchScreen) -> bool:
    return screen.mode is Mode.LEARNING


def is_walking(screen: WatchScreen) -> bool:
    return screen.mode is Mode.WALKING


# Where the line of keys is too short, the last of them go first, but never help.
# fmt: off
GAME_KEYS: list[Key[WatchScreen]] = [
    Key("m", "done", toggle_editing, works=EDITING),
    Key("1-9", "paint", _BRUSHES, works=EDITING),
    Key("click", "paint", {"enter": paint(None)}, works=EDITING),
    Key("arrows", "drive", for_each_arrow(lambda way: send(Game.drive, way)), works=DRIVING),
    Key("7 9 1 3", lambda s: "diagonals, 5 stay" if has_stay(s) else "diagonals",
        {keys: send(Game.drive, way) for way, keys in enumerate(NUMBER_PAD)},
        works=DRIVING, matters=has_diagonals),
    Key("d", "done", toggle(DRIVING), works=DRIVING),
    Key("space", lambda screen: "run" if is_paused(screen) else "pause", send(Game.toggle_pause),
        "pause, resume", hinted=~DRIVING, matters=lambda screen: not is_walking(screen)),
    Key("c", "cell", send(Game.next_cell), "a planner: back up one cell", works=GAME,
        hinted=WATCHING, matters=lambda screen: screen.is_planning and not is_walking(screen)),
    Key("n", lambda screen: "sweep" if screen.is_planning else "step", send(Game.step),
        "one step, or one sweep", hinted=LOOKING, matters=is_paused),
    Key("e", "episode", send(Game.finish_episode), "one episode", hinted=LOOKING,
        matters=lambda screen: is_paused(screen) and not screen.is_planning),
    Key("x", "next mistake", send(Game.next_difference), "your agent's next mistake",
        works=WATCHING, matters=has_reference),
    Key("+/-", lambda screen: "learn on" if is_walking(screen) else "speed", _SPEEDS,
        "faster, slower", hinted=LOOKING, matters=lambda screen: not is_paused(screen)),
    Key("t", "turbo", send(Game.change_speed, Pace.toggle_turbo), "turbo", hinted=LOOKING,
        matters=is_learning),
    Key("b", "back", send(Game.back), "back one step", hinted=~EDITING, matters=is_paused),
    Key("B", "", send(Game.back, whole_episode=True), "back one episode"),
    Key("v", "view", WatchScreen.next_view, "next view", hinted=~EDITING),
    Key("z", "zoom", WatchScreen.toggle_zoom, "zoom out, and back in", hinted=LOOKING,
        matters=lambda screen: not screen.map_fits),
    Key("esc", "let go", {"escape": WatchScreen.let_go}, "let go", hinted=LOOKING,
        matters=lambda screen: screen.cursor is not None or screen.chosen_layer is not None),
    Key("[ ]", "layer", _LAYERS, "previous, next layer", hinted=LOOKING,
        matters=lambda screen: has_layers(screen) and screen.view is not TRAIL),
    Key("arrows", lambda screen: "move" if screen.is_editing else "inspect",
        for_each_arrow(move_cursor), "inspect (or hjkl, or click)", hinted=~DRIVING,
        matters=lambda screen: screen.is_editing or is_paused(screen)),
    Key("u", "undo", send(Game.undo), "undo an edit or a restart", hinted=EDITING),
    Key("d", "drive", toggle(DRIVING), "drive with the arrows", works=GAME, hinted=WATCHING,
        matters=lambda screen: not (screen.is_planning or is_walking(screen))),
    Key("m", "edit map", toggle_editing, "edit the map", hinted=LOOKING),
    Key("g", "walk routes", send(Game.toggle_walk), "walk the greedy route", hinted=RACING),
    Key("r", "restart", send(Game.restart), "restart", hinted=~EDITING,
        matters=lambda screen: screen.activity is not WATCHING or is_walking(screen)),
    Key("R", "", reseed, "restart with a new seed"),
    Key("a", "algo", send(Game.next_algorithm), "next algorithm", works=GAME, hinted=WATCHING,
        matters=is_walking),
    Key("p", "maps", pick_map, "pick another map", hinted=LOOKING, matters=is_walking),
    Key("o", "options", open_options, "options", works=GAME, hinted=WATCHING),
    Key("s", lambda screen: "" if screen.host.options.kiosk else "save", open_save,
        "save the run, table or map", works=GAME | EDITING, hinted=EDITING),
    Key("f", "", open_table, "the full Q-table", works=GAME, is_slow=True),
    Key("?", "help", {"question_mark,f1": open_help}, is_slow=True),
]
# fmt: on
