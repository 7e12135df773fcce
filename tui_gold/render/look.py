"""What this terminal can show, and the characters that things are drawn with on it."""

import os
import sys
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

from rich.cells import cell_len

from tui_gold.grid.kinds import Kind
from tui_gold.grid.moves import directions_of
from tui_gold.render import colours
from tui_gold.render import palette as palettes
from tui_gold.render.colours import Colours
from tui_gold.render.palette import Palette

# Every terminal for Windows sets one of these, except the classic console.
_MODERN_TERMINALS = ("WT_SESSION", "TERM_PROGRAM", "TERMINAL_EMULATOR", "ALACRITTY_WINDOW_ID")


@dataclass(frozen=True)
class Glyphs:
    robot: str
    win: str
    blast: str
    splash: str
    # Left behind by an exploring move and by a slip, and shown on what the robot bumped into.
    explore: str
    slip: str
    bump: str
    guard: str
    # By direction.
    arrows: str = "←↓→↑↙↘↗↖•"


# Only emoji that are two cells wide everywhere: none that needs a variation selector.
EMOJI = Glyphs("🤖", "🎉", "💥", "💦", "🎲", "💨", "💫", "👮")
UNICODE = Glyphs("☻", "★", "✖", "✖", "?", "~~", "!", "♜")
# The diagonals are the letters whose corners point that way.
ASCII = Glyphs("@", "$!", "X!", "X!", "?", "~~", "!", "G", "<v>^LJ7Fo")
# In the order of the glyphs in the table of kinds.
GLYPH_SETS = {"emoji": EMOJI, "unicode": UNICODE, "ascii": ASCII}

_STAND_INS = str.maketrans(
    "αγελπκδΣ′×−–—·…←↓→↑‖▶◀∞≈±▀▄█░▒▓●▊▎▔▁▏▕≤≥↙↘↗↖•╱╲╳",
    "agelpkdE'x---..<v>^=><%~~\"_#=%&*||--||<>LJ7Fo/\\X",
)


def to_ascii(text: str) -> str:
    """The same width of text, in ASCII alone."""
    return text if text.isascii() else "".join(map(_stand_in, text))


@lru_cache(maxsize=2048)
def _stand_in(character: str) -> str:
    if (known := character.translate(_STAND_INS)).isascii():
        return known
    name = unicodedata.name(character, "")
    if name.startswith("BOX DRAWINGS"):
        if " AND " in name or "DIAGONAL" in name:
            return "+"
        return "|" if "VERTICAL" in name else "-"
    if name.endswith("BLOCK"):
        return "#"
    letter = unicodedata.normalize("NFKD", character)[0]
    return (letter if letter.isascii() else "?") * cell_len(character)


@dataclass(frozen=True)
class Look:
    # Rich's name for the colour system: "truecolor", "256" or "standard"; None for no colour.
    depth: str | None = "256"
    glyph_set: str = "emoji"
    light: bool = False
    # East Asian terminals may draw arrows two cells wide.
    narrow_arrows: bool = False

    @cached_property
    def palette(self) -> Palette:
        if self.depth in ("truecolor", "256"):
            return palettes.LIGHT_256 if self.light else palettes.DARK_256
        if self.depth:
            return palettes.LIGHT_ANSI if self.light else palettes.DARK_ANSI
        return palettes.PLAIN

    @cache  # noqa: B019 (there are only a few looks)
    def colours(self, hazard: str) -> Colours:
        """The board's. `hazard` is the setting of that name: where there are holes, it is ice."""
        if self.depth == "truecolor":
            dark, light, ice = colours.DARK_TRUE, colours.LIGHT_TRUE, colours.ICE_TRUE
        elif self.depth == "256":
            dark, light, ice = colours.DARK_256, colours.LIGHT_256, colours.ICE_256
        elif self.depth:
            dark, light, ice = colours.DARK_ANSI, colours.LIGHT_ANSI, colours.ICE_ANSI
        else:
            return colours.PLAIN
        usual = light if self.light else dark
        if hazard != "hole":
            return usual
        return replace(ice, dim=usual.dim, gap=usual.gap, first_guess=usual.first_guess)

    @cached_property
    def glyphs(self) -> Glyphs:
        glyphs = GLYPH_SETS[self.glyph_set]
        return replace(glyphs, arrows=ASCII.arrows) if self.narrow_arrows else glyphs

    @property
    def is_ascii(self) -> bool:
        return self.glyph_set == "ascii"

    @property
    def has_half_blocks(self) -> bool:
        """Whether a character can show two colours, one above the other."""
        return self.depth is not None and not self.is_ascii

    def arrows(self, moves: int) -> str:
        """One for each action, given the `moves` setting."""
        return "".join(self.glyphs.arrows[direction] for direction in directions_of(moves))

    def glyph_of(self, kind: Kind, hazard: str) -> str:
        """Empty for a kind that has none. `hazard` is the setting of that name."""
        return dict(zip(GLYPH_SETS, kind.glyphs(hazard), strict=False)).get(self.glyph_set, "")


def detect(depth: str | None, glyph_set: str | None = None, theme: str | None = None) -> Look:
    """Fill in what the user did not ask for, from the locale and the terminal's variables."""
    locale, term = _locale().lower(), os.environ.get("TERM", "")
    if glyph_set is None:
        is_plain = term.startswith(("linux", "vt", "dumb", "ansi")) or _is_classic_console()
        if is_plain or "utf" not in locale:
            glyph_set = "ascii"
        else:
            glyph_set = "unicode" if term == "screen" or term.startswith("rxvt") else "emoji"
    if os.environ.get("NO_COLOR") == "":
        del os.environ["NO_COLOR"]  # Empty means unset, but Textual would strip every colour.
    if "NO_COLOR" in os.environ or term.startswith("vt"):
        depth = None
    says_light = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
    light = theme == "light" if theme else says_light
    return Look(depth, glyph_set, light, locale.startswith(("ja", "ko", "zh")))


def _is_classic_console() -> bool:
    """Windows' old console has no emoji, and its fonts have no braille for the curves."""
    return sys.platform == "win32" and not any(map(os.environ.get, _MODERN_TERMINALS))


def _locale() -> str:
    if sys.platform == "win32":
        return sys.stdout.encoding
    character_type = os.environ.get("LC_CTYPE", "")
    if character_type == "C.UTF-8":
        character_type = _character_type_at_start()
    return os.environ.get("LC_ALL") or character_type or os.environ.get("LANG", "")


def _character_type_at_start() -> str:
    """The user's LC_CTYPE. In the C locale, Python overwrites it with C.UTF-8 as it starts."""
    with suppress(OSError):
        for variable in Path("/proc/self/environ").read_bytes().split(b"\0"):
            if variable.startswith(b"LC_CTYPE="):
                return os.fsdecode(variable).removeprefix("LC_CTYPE=")
    return ""
