"""The board's colours, for each colour depth. No view needs red to be told from green.

With no colour at all, each "colour" is the character that shades an area in its place.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from rich.color import Color, blend_rgb
from rich.color_triplet import ColorTriplet

from tui_gold.render.palette import xterm

Ramp = tuple[str, ...]
# What xterm shows for the sixteen colours. Rich assumes the darker ones of old Windows.
_SIXTEEN = (
    "000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5 "
    "7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff"
)


@dataclass(frozen=True, eq=False)
class Colours:
    # Two floors, which alternate like a chessboard, and the glints on them if they are ice.
    floors: Ramp
    glint: str
    # By the name of a kind of cell: its ground, and a second colour, as for mortar or ripples.
    grounds: dict[str, Ramp]
    # From low to high. `dim` is `heat` again, for the actions that are not the best.
    trail: Ramp
    visits: Ramp
    heat: Ramp
    dim: Ramp
    # A value that is still the first guess, and the gaps between values.
    first_guess: str
    gap: str
    route: str
    right: str
    wrong: str
    own_reward: str
    cursor: str
    # The cell just updated; those that traces or planning reached; those that a backup draws on.
    flash: str
    touched: str
    lit: str
    black: str
    white: str
    # By the letters of the sprites. See `sprites.py`.
    inks: dict[str, str]

    @cache  # noqa: B019 (there are only a few sets, and they live for ever)
    def ink_on(self, paper: str) -> str:
        """Black or white, whichever reads better."""
        return max(self.black, self.white, key=lambda ink: contrast(ink, paper))


@cache
def rgb(colour: str) -> tuple[int, ...]:
    parsed = Color.parse(colour)
    if parsed.number is not None and parsed.number < 16:
        return tuple(bytes.fromhex(_SIXTEEN.split()[parsed.number]))
    return tuple(parsed.get_truecolor())


def as_hex(colour: tuple[int, ...]) -> str:
    return "#" + bytes(colour).hex()


@cache
def contrast(one: str, other: str) -> float:
    """The ratio of the Web Content Accessibility Guidelines, from 1 to 21."""

    def luminance(colour: str) -> float:
        parts = (part / 255 for part in rgb(colour))
        r, g, b = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b

    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _blend(one: str, other: str, share: float) -> str:
    return blend_rgb(ColorTriplet(*rgb(one)), ColorTriplet(*rgb(other)), share).hex


def _ramp(*stops: str, between: int = 4) -> Ramp:
    blends = (_blend(a, b, k / between) for a, b in pairwise(stops) for k in range(between))
    return (*blends, stops[-1])


# By letter: in 256 colours, in sixteen, and in none.
_INKS = {
    "k": (16, "black", "█"),  # A bomb, and the shine on it.
    "w": (231, "bright_white", " "),
    "W": (231, "bright_white", "█"),  # Sparks, spray and the start's flag.
    "o": (208, "bright_red", "█"),  # Fire.
    "r": (196, "bright_red", "█"),
    "y": (220, "bright_yellow", "█"),  # Gold, its shine and its shadow.
    "Y": (230, "bright_white", " "),
    "d": (172, "yellow", "█"),
    "m": (254, "bright_white", "█"),  # The robot's body and limbs, on dark ground.
    "M": (248, "white", "█"),
    "n": (19, "blue", "█"),  # The same on light ground.
    "N": (17, "blue", "█"),
    "x": (219, "bright_magenta", "█"),  # An exploring robot, on dark ground and on light.
    "X": (90, "magenta", "█"),
    "v": (16, "black", " "),  # Its visor and eyes.
    "c": (51, "bright_cyan", "█"),
    "b": (33, "bright_blue", "█"),  # Water.
    "g": (84, "bright_green", "█"),  # A door's frame, and its key.
    "p": (171, "bright_magenta", "█"),  # A portal, and where it leads.
}
DARK_256 = Colours(
    floors=xterm(236, 237),
    glint="",
    grounds={
        "start": xterm(160),
        "wall": xterm(137, 95),
        "cliff": xterm(16, 173),
        "bomb": xterm(138, 181),
        "pond": xterm(19, 33),
        "hole": xterm(17, 231),
        "gold": xterm(58, 220),
        "coin": xterm(234),
        "key": xterm(234),
        "door": xterm(234),
        "ice": xterm(153),
        "trodden ice": xterm(75),
        "portal": xterm(54),
        "reverse": xterm(166),
        "mud": xterm(94, 58),
        "guard": xterm(52, 124),
    },
    trail=xterm(239, 23, 24, 25, 26),
    visits=xterm(53, 89, 125, 162, 168, 204, 209, 215, 222, 230),
    heat=xterm(54, 55, 25, 26, 32, 31, 37, 36, 42, 77, 113, 149, 190, 226),
    dim=xterm(53, 53, 17, 17, 18, 24, 23, 23, 22, 22, 22, 58, 58, 100),
    first_guess="color(239)",
    gap="color(233)",
    route="color(159)",
    right="color(25)",
    wrong="color(208)",
    own_reward="color(168)",
    cursor="color(201)",
    flash="color(229)",
    touched="color(97)",
    lit="color(231)",
    black="color(16)",
    white="color(231)",
    inks={letter: f"color({inks[0]})" for letter, inks in _INKS.items()},
)
LIGHT_256 = replace(
    DARK_256,
    floors=xterm(255, 254),
    grounds=DARK_256.grounds | {"bomb": xterm(217)},
    trail=xterm(189, 153, 117, 111, 75),
    dim=xterm(182, 182, 146, 147, 153, 153, 152, 152, 158, 157, 194, 193, 230, 229),
    first_guess="color(250)",
    gap="color(231)",
    route="color(18)",
    right="color(117)",
    flash="color(214)",
    touched="color(183)",
    lit="color(16)",
)
ICE_256 = replace(LIGHT_256, floors=xterm(195, 153), glint="color(231)", trail=xterm(117, 75, 39))

_HEAT = _ramp("#5a1a7a", "#4350b0", "#2580a0", "#22ab88", "#7ad151", "#f4e63a")
DARK_TRUE = replace(
    DARK_256,
    floors=("#2a3040", "#303749"),
    grounds=DARK_256.grounds
    | {"start": ("#d92b2b",), "bomb": ("#a5838f", "#d4b0b4"), "gold": ("#4d3d0c", "color(220)")}
    | {
        "wall": ("#a8794f", "#5e4028"),
        "pond": ("#0b2f94", "#3d8bf5"),
        "mud": ("#63451f", "#452e12"),
    },
    trail=_ramp("#2c405f", "#1c62c0"),
    visits=_ramp("#38185c", "#8c2981", "#de4968", "#fe9f6d", "#fcf6b8"),
    heat=_HEAT,
    dim=tuple(_blend(colour, "#121212", 0.5) for colour in _HEAT),
    first_guess="#434857",
    right="#2563a8",
    touched="#6c4fae",
)
LIGHT_TRUE = replace(
    LIGHT_256,
    floors=("#f3efe4", "#e8e2d2"),
    grounds=DARK_TRUE.grounds | {"bomb": ("#eab0a8",)},
    trail=_ramp("#d5e2ee", "#62a8f0"),
    visits=DARK_TRUE.visits,
    heat=_HEAT,
    dim=tuple(_blend(colour, "#ffffff", 0.55) for colour in _HEAT),
)
ICE_TRUE = replace(LIGHT_TRUE, floors=("#d4eefb", "#c2e4f7"), glint="#ffffff", trail=ICE_256.trail)

DARK_ANSI = Colours(
    floors=("black", "black"),
    glint="",
    grounds={
        "start": ("red",),
        "wall": ("yellow", "black"),
        "cliff": ("bright_black", "black"),
        "bomb": ("white",),
        "pond": ("blue", "bright_cyan"),
        "hole": ("black", "cyan"),
        "gold": ("black", "bright_yellow"),
        "coin": ("black",),
        "key": ("black",),
        "door": ("black",),
        "ice": ("bright_cyan",),
        "trodden ice": ("cyan",),
        "portal": ("black",),
        "reverse": ("bright_magenta",),
        "mud": ("bright_black", "yellow"),
        "guard": ("black", "red"),
    },
    trail=("blue", "bright_blue"),
    visits=("blue", "magenta", "bright_magenta", "yellow", "bright_yellow"),
    heat=("bright_magenta", "bright_blue", "bright_cyan", "bright_green", "bright_yellow"),
    dim=("magenta", "blue", "cyan", "green", "yellow"),
    first_guess="bright_black",
    gap="black",
    route="bright_white",
    right="blue",
    wrong="yellow",
    own_reward="bright_red",
    cursor="magenta",
    flash="bright_yellow",
    touched="magenta",
    lit="bright_red",
    black="black",
    white="bright_white",
    inks={letter: inks[1] for letter, inks in _INKS.items()},
)
LIGHT_ANSI = replace(
    DARK_ANSI,
    floors=("bright_white", "white"),
    grounds=DARK_ANSI.grounds | {"bomb": ("bright_black", "bright_magenta")},
    trail=("bright_cyan", "cyan"),
    route="blue",
    touched="bright_magenta",
)
ICE_ANSI = replace(LIGHT_ANSI, floors=("bright_cyan", "bright_white"), trail=("cyan",))

PLAIN = replace(
    DARK_ANSI,
    floors=(" ", " "),
    grounds={"wall": ("█", " "), "cliff": (" ", "█"), "pond": (" ", "█"), "hole": (" ", "█")}
    | dict.fromkeys(("mud", "guard", "trodden ice"), (" ", "█")),
    trail=(".", ":"),
    visits=(".", ":", "░", "▒", "▓"),
    heat=(".", ":", "░", "▒", "▓"),
    dim=(" ",) * 5,
    first_guess=" ",
    gap="·",
    route="█",
    right=" ",
    wrong="▒",
    own_reward="/",
    flash="▓",
    touched="'",
    black=" ",
    white="█",
    inks={letter: inks[2] for letter, inks in _INKS.items()},
)

# For figures, and the Gymnasium environment.
OWN_REWARD_RGB = (215, 95, 135)
ROBOT_RGB = (21, 88, 200)
