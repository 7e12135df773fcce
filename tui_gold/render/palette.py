"""Colours, with a set of its own for each colour depth. No view needs red to be told from green."""

from dataclasses import dataclass, fields, replace
from functools import cache
from itertools import pairwise
from typing import Any

from rich.color import Color, blend_rgb
from rich.style import Style


@dataclass(frozen=True, eq=False)
class Palette:
    # Backgrounds of cells. The two floors alternate like a chessboard.
    floors: tuple[str, ...]
    start: str
    gold: str
    hazard: str
    wall: str
    # Behind a robot that is not an emoji, and in the overview.
    robot: str
    cursor: str
    touched: str
    blast: str
    wrong: str
    right: str
    # In the overview, which has no room for hatching.
    own_reward: str
    # From faint to strong, and from low to high.
    trail: tuple[str, ...]
    heat: tuple[str, ...]
    # Text, on the screen's own background.
    paper: str
    text: str
    faint: str
    border: str
    accent: str
    good: str
    bad: str
    # One for each learner in a race.
    series: tuple[str, ...]
    # Text on cells.
    dark_ink: str = "color(16)"
    light_ink: str = "color(231)"

    @cache  # noqa: B019 (there are only a few palettes, and they live for ever)
    def on(self, paper: str, ink: str = "", bold: bool = False) -> Style:
        """A cell's style, in black or white if no `ink` is given: whichever reads better."""
        if paper == "default":
            return Style(bold=bold)
        red, green, blue = Color.parse(paper).get_truecolor()
        is_light = 0.3 * red + 0.59 * green + 0.11 * blue > 135 or paper in ("yellow", "cyan")
        ink = ink or (self.dark_ink if is_light else self.light_ink)
        return Style(color=ink, bgcolor=paper, bold=bold)


def _xterm(*numbers: int) -> tuple[str, ...]:
    return tuple(f"color({number})" for number in numbers)


def _ramp(*stops: str) -> tuple[str, ...]:
    colours = [Color.parse(stop).get_truecolor() for stop in stops]
    blends = (blend_rgb(a, b, k / 4).hex for a, b in pairwise(colours) for k in range(4))
    return (*blends, stops[-1])


DARK_256 = Palette(
    floors=("color(238)", "color(239)"),
    start="color(160)",
    gold="color(220)",
    hazard="color(16)",
    wall="color(137)",
    robot="color(231)",
    cursor="color(201)",
    touched="color(141)",
    blast="color(202)",
    wrong="color(208)",
    right="color(25)",
    own_reward="color(168)",
    trail=_xterm(24, 25, 32, 39, 45),
    heat=_xterm(17, 18, 19, 25, 31, 37, 43, 79, 115, 158),
    paper="color(234)",
    text="color(253)",
    faint="color(246)",
    border="color(241)",
    accent="color(220)",
    good="color(81)",
    bad="color(209)",
    series=_xterm(81, 214, 213, 231),
)
LIGHT_256 = replace(
    DARK_256,
    floors=("color(254)", "color(253)"),
    wall="color(95)",
    robot="color(22)",
    right="color(117)",
    trail=_xterm(189, 153, 117, 75, 33, 26),
    heat=_xterm(18, 25, 31, 37, 73, 79, 115, 158),
    paper="color(231)",
    text="color(235)",
    faint="color(242)",
    border="color(247)",
    accent="color(130)",
    good="color(25)",
    bad="color(160)",
    series=_xterm(25, 166, 127, 235),
)
_TRUE: Any = {"start": "#d92b2b", "gold": "#ffd21f", "hazard": "#000000"}
DARK_TRUE = replace(
    DARK_256,
    **_TRUE,
    floors=("#3a4252", "#414a5c"),
    wall="#a07d58",
    paper="#171a21",
    border="#566075",
    faint="#939db1",
    right="#2563a8",
    trail=_ramp("#3d526e", "#2472b8", "#38d5ff"),
    heat=_ramp("#1b1b52", "#2a5ca8", "#2fb0b4", "#c4f5d8"),
)
LIGHT_TRUE = replace(
    LIGHT_256,
    floors=("#ece7db", "#e2dccd"),
    **_TRUE,
    wall="#8a6a4a",
    trail=_ramp("#d3deea", "#6fb0ec", "#1558c8"),
    heat=DARK_TRUE.heat,
)
# Sixteen colours sit on the terminal's own background, so one palette serves dark and light.
ANSI = Palette(
    floors=("white", "white"),
    start="red",
    gold="bright_yellow",
    hazard="black",
    wall="bright_black",
    robot="green",
    cursor="magenta",
    touched="bright_magenta",
    blast="bright_red",
    wrong="yellow",
    right="blue",
    own_reward="bright_red",
    trail=("bright_cyan", "cyan", "blue"),
    heat=("blue", "bright_blue", "cyan", "bright_cyan"),
    paper="default",
    text="default",
    faint="default",
    border="default",
    accent="yellow",
    good="cyan",
    bad="red",
    series=("cyan", "yellow", "magenta", "default"),
    dark_ink="black",
    light_ink="bright_white",
)
# With no colour at all.
_NONE: Any = {f.name: "default" if f.type is str else ("default",) * 4 for f in fields(Palette)}
PLAIN = Palette(**_NONE)

# For figures.
OWN_REWARD_RGB = (215, 95, 135)
ROBOT_RGB = (21, 88, 200)
