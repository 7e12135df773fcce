"""Keeps the screen as wanted and as last shown, and finds the escape codes for the difference.

Textual re-sends whole lines whether they changed or not, which takes a hundred times the bytes.
"""

from collections.abc import Iterable
from functools import cache, lru_cache

from rich.cells import cell_len
from rich.color import Color, ColorSystem, ColorType
from rich.segment import Segment
from rich.style import Style

from tui_gold.render.look import Look, to_ascii

# The escape codes for a cell's weight, underline, reversal, foreground and background.
Pen = tuple[str, ...]
# A wide character is followed by a cell with no text.
ScreenCell = tuple[str, Pen]

RESET = "\x1b[0m"
# The codes for: not bold, not underlined, not reversed, and the terminal's own two colours.
DEFAULT_PEN = ("22", "24", "27", "39", "49")
# An empty code means that any will do.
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
        """Forget what the terminal shows, so that the next frame clears it and draws everything."""
        self._shown = None

    def put(self, x: int, y: int, segments: Iterable[Segment], look: Look) -> None:
        if y < len(self._wanted):
            row = self._wanted[y]
            cells: list[ScreenCell] = []
            for text, style, _ in segments:
                cells += _cells(text, style, look.depth, look.is_ascii)
            cells = cells[: max(len(row) - x, 0)]
            row[x : x + len(cells)] = cells

    def difference(self) -> str:
        """The text to send to bring the terminal up to date. It is then recorded as shown."""
        output = []
        if self._shown is None:
            output.append(RESET + "\x1b[2J")
            self._shown, self._pen = [[BLANK] * len(row) for row in self._wanted], DEFAULT_PEN
        for y, (wanted, shown) in enumerate(zip(self._wanted, self._shown, strict=True)):
            if wanted == shown:
                continue
            cursor, follows_block = None, False
            for x in [x for x, cell in enumerate(wanted) if cell != shown[x] and cell[0]]:
                text, pen = wanted[x]
                if cursor is None:
                    output.append(f"\x1b[{y + 1};{x + 1}H")
                elif x != cursor:
                    output.append(self._skip(wanted, cursor, x))
                if text == "▀" or (text == " " and follows_block):
                    text, pen = _nearest_block(self._pen, text, pen)
                codes, self._pen = _change_pen(self._pen, pen)
                output.append(codes + text)
                follows_block = text in "▀▄█" or (follows_block and text == " ")
                # After a wide character this is one short. Terminals disagree on those, so the
                # next cell is then placed outright.
                cursor = x + 1
            self._shown[y] = wanted.copy()
        return "".join(output)

    def _skip(self, row: list[ScreenCell], start: int, end: int) -> str:
        """Move along a row. Over a few plain characters, writing them again is the shortest way."""
        between = row[start:end]
        if len(between) < 5 and all(
            len(text) == 1 and text.isascii() and not _change_pen(self._pen, pen)[0]
            for text, pen in between
        ):
            return "".join(text for text, _ in between)
        return f"\x1b[{end + 1}G"


@lru_cache(maxsize=4096)
def _nearest_block(now: Pen, text: str, wanted: Pen) -> ScreenCell:
    """Of the ways to draw the same two pixels, the one that needs the fewest bytes."""
    *others, ink, paper = wanted
    ways = [(text, wanted)]
    # An ink's code starts with 3, and that of the same colour as paper with 4.
    if text == "▀" and ink.startswith("38;") and paper.startswith("48;"):
        ways.append(("▄", (*others, "3" + paper[1:], "4" + ink[1:])))
    elif text == " " and now[3] == "3" + paper[1:] and paper.startswith("48;") and not ink:
        ways.append(("█", (*others, now[3], "")))
    return min(ways, key=lambda way: len(_change_pen(now, way[1])[0] + way[0]))


@lru_cache(maxsize=4096)
def _change_pen(old: Pen, wanted: Pen) -> tuple[str, Pen]:
    """The escape sequence that changes pen, and the new pen. An empty code keeps the old one."""
    new = tuple(code or was for code, was in zip(wanted, old, strict=True))
    codes = [code for code, was in zip(new, old, strict=True) if code != was]
    return f"\x1b[{';'.join(codes)}m" if codes else "", new


@lru_cache(maxsize=4096)
def _cells(text: str, style: Style | None, depth: str | None, only_ascii: bool) -> list[ScreenCell]:
    _, underline, reverse, _, background = pen = _pen(style, depth) if style else DEFAULT_PEN
    # A plain space shows neither weight nor foreground.
    space = (" ", ("", "24", "27", "", background) if (underline, reverse) == ("24", "27") else pen)
    cells: list[ScreenCell] = []
    for character in to_ascii(text) if only_ascii else text:
        width = 1 if " " <= character <= "~" else cell_len(character)
        if width:
            cells.append(space if character == " " else (character, pen))
        if width > 1:
            cells.append(("", pen))
    return cells


@lru_cache(maxsize=1024)
def _pen(style: Style, depth: str | None) -> Pen:
    ink = _colour_code(style.color, depth, foreground=True)
    paper = _colour_code(style.bgcolor, depth, foreground=False)
    weight = "1" if style.bold else "22"
    underline = "4" if style.underline else "24"
    reverse = "7" if style.reverse else "27"
    return weight, underline, reverse, ink, paper


def _colour_code(colour: Color | None, depth: str | None, *, foreground: bool) -> str:
    if colour is None or depth is None:
        colour = Color.default()
    elif colour.type == ColorType.TRUECOLOR and depth in _SYSTEMS:
        # The shorter code, if it is exact.
        colour = _xterm_colours().get(colour.triplet, colour)
    system = _SYSTEMS.get(depth or "", ColorSystem.STANDARD)
    return ";".join(colour.downgrade(system).get_ansi_codes(foreground))


@cache
def _xterm_colours() -> dict[object, Color]:
    """The xterm palette's colours by their RGB. Rich's own conversion is only approximate."""
    return {colour.get_truecolor(): colour for colour in map(Color.from_ansi, range(16, 256))}
