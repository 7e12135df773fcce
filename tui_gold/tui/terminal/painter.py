"""Two copies of the screen, as wanted and as shown, and the fewest bytes from one to the other.

Textual re-sends whole lines whether they changed or not: a hundred times the bytes of this.
"""

from collections.abc import Iterable
from functools import cache, lru_cache

from rich.cells import cell_len
from rich.color import Color, ColorSystem, ColorType
from rich.segment import Segment
from rich.style import Style

from tui_gold.render.glyphs import to_ascii
from tui_gold.render.look import Look

# The escape codes for a cell's weight, underline, reversal, ink and paper.
Pen = tuple[str, ...]
# A wide character is followed by a cell with no text.
ScreenCell = tuple[str, Pen]

RESET = "\x1b[0m"
DEFAULT_PEN = ("22", "24", "27", "39", "49")
BLANK = (" ", ("", "24", "27", "", "49"))
_SYSTEMS = {"truecolor": ColorSystem.TRUECOLOR, "256": ColorSystem.EIGHT_BIT}


class Painter:
    def __init__(self) -> None:
        self._wanted: list[list[ScreenCell]] = []
        self._shown: list[list[ScreenCell]] | None = None
        self._pen: Pen = DEFAULT_PEN

    def resize(self, width: int, height: int) -> None:
        if len(self._wanted) != height or (height and len(self._wanted[0]) != width):
            self._wanted = [[BLANK] * width for _ in range(height)]
            self.forget()

    def forget(self) -> None:
        """The terminal may show anything now, so the next frame starts from a cleared screen."""
        self._shown = None

    def put(self, x: int, y: int, segments: Iterable[Segment], look: Look) -> None:
        if y < len(self._wanted):
            row = self._wanted[y]
            depth, only_ascii = look.depth, look.is_ascii
            cells = [
                c for text, style, _ in segments for c in _cells(text, style, depth, only_ascii)
            ]
            cells = cells[: max(len(row) - x, 0)]
            row[x : x + len(cells)] = cells

    def difference(self) -> str:
        """What to send. It then counts as shown."""
        output = []
        if self._shown is None:
            output.append(RESET + "\x1b[2J")
            self._shown, self._pen = [[BLANK] * len(row) for row in self._wanted], DEFAULT_PEN
        for y, (wanted, shown) in enumerate(zip(self._wanted, self._shown, strict=True)):
            if wanted == shown:
                continue
            cursor = None
            for x in [x for x, cell in enumerate(wanted) if cell != shown[x] and cell[0]]:
                text, pen = wanted[x]
                if x != cursor:
                    output.append(f"\x1b[{y + 1};{x + 1}H" if cursor is None else f"\x1b[{x + 1}G")
                codes, self._pen = _change_pen(self._pen, pen)
                output.append(codes + text)
                # After a wide character this is one short. Terminals disagree on those, so the
                # next cell is then placed outright.
                cursor = x + 1
            self._shown[y] = wanted.copy()
        return "".join(output)


@lru_cache(maxsize=4096)
def _change_pen(old: Pen, wanted: Pen) -> tuple[str, Pen]:
    """The escape sequence, and the pen that results. An empty code means "any will do"."""
    new = tuple(code or was for code, was in zip(wanted, old, strict=True))
    codes = [code for code, was in zip(new, old, strict=True) if code != was]
    return f"\x1b[{';'.join(codes)}m" if codes else "", new


@lru_cache(maxsize=4096)
def _cells(text: str, style: Style | None, depth: str | None, only_ascii: bool) -> list[ScreenCell]:
    _, underline, reverse, _, paper = pen = _pen(style, depth) if style else DEFAULT_PEN
    # A plain space shows neither weight nor ink.
    space = (" ", ("", "24", "27", "", paper) if (underline, reverse) == ("24", "27") else pen)
    cells: list[ScreenCell] = []
    for character in to_ascii(text) if only_ascii else text:
        width = 1 if " " <= character <= "~" else cell_len(character)
        if width:
            cells += [space if character == " " else (character, pen), ("", pen)][:width]
    return cells


@lru_cache(maxsize=1024)
def _pen(style: Style, depth: str | None) -> Pen:
    return (
        "1" if style.bold else "22",
        "4" if style.underline else "24",
        "7" if style.reverse else "27",
        _code(style.color, depth, ink=True),
        _code(style.bgcolor, depth, ink=False),
    )


def _code(colour: Color | None, depth: str | None, *, ink: bool) -> str:
    if colour is None or depth is None:
        colour = Color.default()
    elif colour.type == ColorType.TRUECOLOR and depth == "256":
        colour = _xterm_colours().get(colour.triplet, colour)
    return ";".join(
        colour.downgrade(_SYSTEMS.get(depth or "", ColorSystem.STANDARD)).get_ansi_codes(ink)
    )


@cache
def _xterm_colours() -> dict[object, Color]:
    """Stylesheets hold colours as red, green and blue. Rich's way back is only approximate."""
    return {colour.get_truecolor(): colour for colour in map(Color.from_ansi, range(16, 256))}
