"""A board as pixels, two to a character, with text on top; and turning that into lines to print."""

import re
from functools import lru_cache
from itertools import pairwise

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from tui_gold.jit import Array
from tui_gold.render.colours import Colours, rgb
from tui_gold.render.look import Look

Drawing = list[list[Segment]]
# Pixels hold colours by number. In a picture, 0 leaves a pixel as it is; as an ink, it stands for
# black or white, whichever reads better.
CLEAR = 0
_COLOURS = [""]
_NUMBERS = {"": CLEAR}
# Follows a character that is two columns wide.
_SECOND_HALF = "\1"
# An ink is a colour's number in the low twelve bits, and these flags above them.
_BOLD, _UNDERLINE = 1 << 12, 1 << 13
# Characters from here on are taken to be two columns wide.
_FIRST_WIDE = "\u2e80"


def number_of(colour: str) -> int:
    if colour not in _NUMBERS:
        _NUMBERS[colour] = len(_COLOURS)
        _COLOURS.append(colour)
    return _NUMBERS[colour]


def numbers_of(colours: tuple[str, ...]) -> Array:
    return np.array([number_of(colour) for colour in colours], np.uint16)


def colour_of(number: int) -> str:
    return _COLOURS[number]


class Canvas:
    """Rows and columns of cells. A cell is `width` pixels by `height`, which is twice its lines."""

    def __init__(
        self,
        shape: tuple[int, ...],
        size: tuple[int, int],
        look: Look,
        hazard: str,
        shift: int = 0,
        gap: int = 0,
    ) -> None:
        """With a `shift` of 1 the cells start half a line down, to centre text in an even cell.

        With a `gap` of 1, each gives up its last row and column of pixels.
        """
        self.look, self.hazard, self.shift, self.gap = look, hazard, shift, gap
        self.colours: Colours = look.colours(hazard)
        rows, columns = shape
        self.width, self.lines = size
        self.height = 2 * self.lines
        # The lines of a cell that it shares with no other, and so can hold text.
        self.text_lines = self.lines - shift
        self.middle = (self.text_lines - 1) // 2

        whole = (rows * self.lines + shift, columns * self.width)
        paper = number_of(look.palette.paper if look.depth else " ")
        self._all_pixels = np.full((2 * whole[0], whole[1]), paper, np.uint16)
        self.pixels = self._all_pixels[shift : shift + rows * self.height]
        self._letters, self._inks = np.zeros(whole, np.uint32), np.zeros(whole, np.uint16)

        def by_cell(array: Array) -> Array:
            return array.reshape(rows, -1, columns, self.width).swapaxes(1, 2)

        # Views of the same memory, by row and column of the board and then by place in the cell.
        self.cells = by_cell(self.pixels)
        self._cell_letters = by_cell(self._letters[shift:])
        self._cell_inks = by_cell(self._inks[shift:])

    @property
    def side(self) -> int:
        """The pixels across the largest square in a cell."""
        return min(self.width, self.height)

    @property
    def can_draw_lines(self) -> bool:
        """Whether a cell has enough pixels for a frame or a line. If not, text stands in."""
        return self.look.has_half_blocks and self.side >= 4

    @property
    def glyphs_reach_the_top(self) -> bool:
        return self.middle == self.shift == 0

    def from_edges(self) -> tuple[Array, Array]:
        """For each pixel inside a cell's gap: how far it is from the top or bottom, and a side."""
        y, x = np.indices((self.height - self.gap, self.width - self.gap))
        return np.minimum(y, y[::-1]), np.minimum(x, x[:, ::-1])

    def draw_gaps(self) -> None:
        if self.gap:
            self.cells[:, :, -1] = self.cells[:, :, :, -1] = number_of(self.colours.gap)

    def fill(self, where: Array, colour: str) -> None:
        self.cells[where] = number_of(colour)

    def paint(self, where: Array, picture: Array) -> None:
        """Lay a picture, centred, on each of the cells that `where` selects."""
        spare_y, spare_x = self.height - picture.shape[-2], self.width - picture.shape[-1]
        top, left = spare_y // 2, spare_x // 2
        inner = self.cells[:, :, top : top + picture.shape[-2], left : left + picture.shape[-1]]
        inner[where] = np.where(picture, picture, inner[where])

    def blit(self, row: float, column: float, picture: Array) -> None:
        """Lay a picture centred on a place, which may be between cells or off the board."""
        top = round(row * self.height) + (self.height - len(picture)) // 2
        left = round(column * self.width) + (self.width - picture.shape[1]) // 2
        picture, top, left = picture[max(-top, 0) :, max(-left, 0) :], max(top, 0), max(left, 0)
        under = self.pixels[top : top + len(picture), left : left + picture.shape[1]]
        picture = picture[: len(under), : under.shape[1]]
        under[:] = np.where(picture, picture, under)

    def blit_sprite(self, row: float, column: float, picture: Array) -> None:
        """Without colour, its square is cleared first, or it would merge with the shading."""
        if self.look.depth is None:
            self.blit(row, column, np.full(picture.shape, number_of(" ")))
        self.blit(row, column, picture)

    def ground_at(self, row: float, column: float) -> str:
        """The commonest colour in the cell that is nearest to a place."""
        rows, columns = self.cells.shape[:2]
        cell = self.cells[
            min(max(round(row), 0), rows - 1), min(max(round(column), 0), columns - 1)
        ]
        return colour_of(int(np.bincount(cell.ravel()).argmax()))

    def behind(self, row: float, column: float) -> list[str]:
        """The colours that a glyph at this place would have behind it."""
        y = 2 * (round(row * self.lines) + self.shift + self.middle)
        x = max(round(column * self.width) + (self.width - 2) // 2, 0)
        return list(map(colour_of, self._all_pixels[max(y, 0) : y + 1, x : x + 2].ravel().tolist()))

    def label(
        self,
        where: Array,
        texts: str | list[str],
        line: int | None = None,
        align: str = "^",
        *,
        ink: str = "",
        paper: Array | None = None,
        bold: bool = False,
        gap: int = 0,
    ) -> None:
        """Write on a line of each of the cells that `where` selects: one text, or one for each.

        `paper` is a colour's number for each, and `gap` the columns to leave free on the right.
        """
        if not np.any(where):
            return
        room = self.width - gap
        line = self.middle if line is None else line
        is_padded = self.look.depth is None
        texts = [texts] if isinstance(texts, str) else texts
        spread = np.array([_spread(text, room, align, is_padded) for text in texts], f"U{room}")
        letters = spread.view(np.uint32).reshape(-1, room)
        layers: list[tuple[Array, Array | int]] = [
            (self._cell_letters[:, :, line, :room], letters),
            (self._cell_inks[:, :, line, :room], number_of(ink) | (_BOLD if bold else 0)),
        ]
        if paper is not None:
            top = 2 * line + self.shift
            layers += [(self.cells[:, :, y, :room], paper[:, None]) for y in (top, top + 1)]
        for layer, new in layers:
            layer[where] = np.where(letters, new, layer[where])

    def write(self, row: float, column: float, text: str, ink: str = "", paper: str = "") -> None:
        """Write in bold, centred on a place that may be between cells. Lines are kept apart."""
        parts = text.split("\n")
        top = round(row * self.lines) + self.shift + (self.text_lines - len(parts)) // 2
        for y, part in enumerate(parts, top):
            letters = np.array([ord(letter) for letter in _halves(part)], np.uint32)
            x = round(column * self.width) + (self.width - len(letters)) // 2
            if 0 <= y < len(self._letters) and 0 <= x <= self._letters.shape[1] - len(letters):
                span = slice(x, x + len(letters))
                self._letters[y, span], self._inks[y, span] = letters, number_of(ink) | _BOLD
                if paper:
                    self._all_pixels[2 * y : 2 * y + 2, span] = number_of(paper)

    def bracket(self, where: Array, pair: str) -> None:
        """Put brackets round some cells, on the lines whose text leaves room, or else on all."""
        ends = slice(None, None, self.width - 1)
        letters = self._cell_letters[:, :, : self.text_lines, ends]
        inks = self._cell_inks[:, :, : self.text_lines, ends]
        is_free = np.isin(letters, (0, ord(" "))).all(axis=-1)
        lines = where[..., None] & (is_free | ~is_free.any(axis=-1, keepdims=True))
        letters[lines], inks[lines] = [ord(letter) for letter in pair], _BOLD

    def erase_text(self, where: Array | tuple[int, int]) -> None:
        self._cell_letters[where] = 0

    def erase_middle(self, cell: tuple[int, int], width: int) -> None:
        """Erase the words that lie wholly in a cell's middle. Half a number would mislead."""
        letters, left = self._cell_letters[cell][self.middle], (self.width - width) // 2
        for word in re.finditer(r"[^\0 ]+", letters.tobytes().decode("utf-32-le")):
            if left <= word.start() and word.end() <= left + width:
                letters[word.start() : word.end()] = 0

    def fill_with_letter(self, where: Array, letter: str) -> None:
        """Fill what text leaves free of some cells. Where that is nothing, underline the text."""
        letters = self._cell_letters[:, :, : self.text_lines][where]
        is_full = letters.all(axis=(1, 2), keepdims=True)
        underline = np.where(is_full, _UNDERLINE, 0).astype(np.uint16)
        self._cell_inks[:, :, : self.text_lines][where] |= underline
        self._cell_letters[:, :, : self.text_lines][where] = np.where(letters, letters, ord(letter))

    def drawing(self) -> Drawing:
        upper, lower = (self._all_pixels[half::2].astype(np.int64) for half in (0, 1))
        has_text = self._letters != 0
        if self.look.is_ascii:
            lower = upper
        # One number for all of a character's style, so that runs of the same are quick to find.
        keys = upper << 32 | np.where(has_text, upper, lower) << 16 | self._inks * has_text
        return [
            _line(row.tobytes(), letters.tobytes(), self.colours, self.look.depth is None)
            for row, letters in zip(keys, self._letters, strict=True)
        ]

    def image(self) -> Array:
        """The pixels as red, green and blue, without the text."""
        used = np.flatnonzero(np.bincount(self.pixels.ravel())).tolist()
        table = np.zeros((len(_COLOURS), 3), np.uint8)
        table[used] = [rgb(colour_of(number)) for number in used]
        return table.take(self.pixels, axis=0)


def _halves(text: str) -> str:
    """The text with one character to a column: each wide one is followed by `_SECOND_HALF`."""
    if text.isascii():
        return text
    return "".join(letter + _SECOND_HALF * (cell_len(letter) - 1) for letter in text)


@lru_cache(maxsize=16384)
def _spread(text: str, room: int, align: str, is_padded: bool) -> str:
    """The text in its place in a line. The padding is NUL, which leaves what is there."""
    text = _halves(text)
    if is_padded and text and len(text) + 2 <= room and align == "^":
        text = f" {text} "  # Keep the shading off it.
    spare = max(room - len(text), 0)
    return "\0" * {"<": 0, "^": spare // 2, ">": spare}[align] + text[:room]


@lru_cache(maxsize=1024)
def _line(key_bytes: bytes, letter_bytes: bytes, colours: Colours, is_plain: bool) -> list[Segment]:
    keys, text = np.frombuffer(key_bytes, np.int64), letter_bytes.decode("utf-32-le")
    if _SECOND_HALF in text or not text.isascii():
        text = _without_broken_halves(text)
    edges = [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1).tolist(), len(keys)]
    runs = zip(keys[edges[:-1]].tolist(), pairwise(edges), strict=True)
    return [_segment(key, text[start:end], colours, is_plain) for key, (start, end) in runs]


def _without_broken_halves(text: str) -> str:
    """Blank what is left of any wide character that other text has half covered."""
    letters = list(text)
    for x, letter in enumerate(text):
        lost_first_half = letter == _SECOND_HALF and (x == 0 or text[x - 1] < _FIRST_WIDE)
        if lost_first_half or (letter >= _FIRST_WIDE and text[x + 1 : x + 2] != _SECOND_HALF):
            letters[x] = " "
    return "".join(letters)


@lru_cache(maxsize=16384)
def _segment(key: int, text: str, colours: Colours, is_plain: bool) -> Segment:
    upper, lower, ink = (colour_of(key >> bits & 0xFFF) for bits in (32, 16, 0))
    text = text.replace(_SECOND_HALF, "")
    weight = Style(bold=bool(key & _BOLD) or None, underline=bool(key & _UNDERLINE) or None)
    if is_plain:
        halves = {("█", " "): "▀", (" ", "█"): "▄"}
        shade = halves.get((upper, lower), lower if upper == " " else upper)
        if shade == "█" and "\0" not in text:
            weight += Style(reverse=True)
        return Segment(text.replace("\0", shade), weight or None)
    if upper != lower:
        if upper == "default":  # The terminal's own background is no colour to write in.
            return Segment("▄" * len(text), Style(color=lower, bgcolor=upper))
        return Segment("▀" * len(text), Style(color=upper, bgcolor=lower))
    ink = ink or colours.ink_on(upper)
    return Segment(text.replace("\0", " "), Style(color=ink, bgcolor=upper) + weight)
