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

# The escape codes for a cell's attributes, ink and paper.
Pen = tuple[str, str, str]
# A wide character is followed by a cell with no text.
ScreenCell = tuple[str, Pen]

DEFAULT_PEN = ("", "39", "49")
BLANK = (" ", ("", "", "49"))
_ATTRIBUTES = {"bold": "1", "underline": "4", "reverse": "7"}
_SYSTEMS = {"truecolor": ColorSystem.TRUECOLOR, "256": ColorSystem.EIGHT_BIT}


class Painter:
    def __init__(self) -> None:
        self._wanted: list[list[ScreenCell]] = []
        self._shown: list[list[ScreenCell]] | None = None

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
        output, pen = [], DEFAULT_PEN
        if self._shown is None:
            output.append("\x1b[0m\x1b[2J")
            self._shown = [[BLANK] * len(row) for row in self._wanted]
        for y, (wanted, shown) in enumerate(zip(self._wanted, self._shown, strict=True)):
            if wanted == shown:
                continue
            cursor = -99
            for x in [x for x, cell in enumerate(wanted) if cell != shown[x] and cell[0]]:
                text, new = wanted[x]
                if x != cursor:
                    output.append(
                        f"\x1b[{x - cursor}C" if cursor >= 0 else f"\x1b[{y + 1};{x + 1}H"
                    )
                if new != pen:
                    output.append(_change_pen(pen, new))
                    pen = (new[0], new[1] or (pen[1] if new[0] == pen[0] else "39"), new[2])
                output.append(text)
                # Terminals disagree on wide characters, so never count on where one leaves off.
                cursor = x + 1 if x + 1 == len(wanted) or wanted[x + 1][0] else -99
            self._shown[y] = wanted.copy()
        return "".join(output) + "\x1b[0m" * (pen != DEFAULT_PEN)


@lru_cache(maxsize=4096)
def _change_pen(old: Pen, new: Pen) -> str:
    codes = []
    if new[0] != old[0]:
        codes, old = ["0", new[0]], DEFAULT_PEN
    codes += [code for code, was in zip(new[1:], old[1:], strict=True) if code != was]
    return f"\x1b[{joined}m" if (joined := ";".join(filter(None, codes))) else ""


@lru_cache(maxsize=4096)
def _cells(text: str, style: Style | None, depth: str | None, only_ascii: bool) -> list[ScreenCell]:
    attributes, _, paper = pen = _pen(style, depth) if style else DEFAULT_PEN
    # A plain space shows no ink, so any will do.
    space = (" ", pen if attributes not in ("", "1") else ("", "", paper))
    cells: list[ScreenCell] = []
    for character in to_ascii(text) if only_ascii else text:
        width = 1 if " " <= character <= "~" else cell_len(character)
        if width:
            cells += [space if character == " " else (character, pen), ("", pen)][:width]
    return cells


@lru_cache(maxsize=1024)
def _pen(style: Style, depth: str | None) -> Pen:
    attributes = ";".join(code for name, code in _ATTRIBUTES.items() if getattr(style, name))
    return attributes, _code(style.color, depth, ink=True), _code(style.bgcolor, depth, ink=False)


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
