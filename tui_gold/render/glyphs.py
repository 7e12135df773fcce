"""The characters that things are drawn with, and an ASCII stand-in for every other character."""

import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

from rich.cells import cell_len


@dataclass(frozen=True)
class Glyphs:
    robot: str
    win: str
    blast: str
    splash: str
    # Left, down, right, up.
    arrows: str
    # Fills, for when there is no colour. The shades run from faint to strong.
    wall: str
    shades: str


UNICODE = Glyphs("☻", win="★", blast="✖", splash="✖", arrows="←↓→↑", wall="█", shades=":░▒▓")
# Only emoji that are two cells wide everywhere: none that needs a variation selector.
EMOJI = replace(UNICODE, robot="🤖", win="🎉", blast="💥", splash="💦")
ASCII = Glyphs("@", win="$!", blast="X!", splash="X!", arrows="<v>^", wall="#", shades=":=%&")
# In the order of the glyphs in the table of kinds.
GLYPH_SETS = {"emoji": EMOJI, "unicode": UNICODE, "ascii": ASCII}

_STAND_INS = str.maketrans(
    "αγελπκδΣ′×−–—·…←↓→↑‖▶◀∞≈±▀▄█░▒▓●▊▎▔▁▏▕", "agelpkdE'x---..<v>^=><%~~\"_#=%&*||--||"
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
        is_corner = " AND " in name or "DIAGONAL" in name
        return "+" if is_corner else "|" if "VERTICAL" in name else "-"
    if name.endswith("BLOCK"):
        return "#"
    letter = unicodedata.normalize("NFKD", character)[0]
    return (letter if letter.isascii() else "?") * cell_len(character)
