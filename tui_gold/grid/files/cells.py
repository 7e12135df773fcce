"""Splitting the rows of a map into cells, which may be single characters, words or numbers."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from tui_gold.grid.files.legend import NUMBER, SIGNED_NUMBER, SPACE, Legend
from tui_gold.grid.grid import LONGEST_SIDE, TOO_LARGE
from tui_gold.grid.kinds import Kind
from tui_gold.messages import InputError

_SEPARATORS = ",;\t|"
SEPARATOR = re.compile(f"[{_SEPARATORS}]")
_TYPOGRAPHY = str.maketrans("−–“”‘’、，\u00a0", "--\"\"'',, ")
_LONG_NUMBER = re.compile(r"\d\.\d+e[-+]\d+")


class Row(NamedTuple):
    number: int
    cells: Sequence[str]


def plain_text(text: str, *, same_length: bool = False) -> str:
    """The text with typographic quotes, dashes and full-width forms replaced by ASCII ones."""
    if text.isascii():
        return text
    return (text if same_length else unicodedata.normalize("NFKC", text)).translate(_TYPOGRAPHY)


def splitter(texts: list[str], legend: Legend) -> tuple[Callable[[str], Sequence[str]], bool]:
    """A function that splits a line into cells, and whether the map draws floor as spaces."""
    words = [text.strip(" ,;\t|") for text in texts]
    # A map of one column has no separators. If it has a cell like -5, then 25 is one cell too.
    not_digits = [word for word in words if not word.isdecimal()]
    is_column = bool(not_digits) and all(
        len(word) == 1 or SIGNED_NUMBER.fullmatch(word) for word in not_digits
    )

    def split(text: str) -> Sequence[str]:
        bare = text.strip(" ,;\t|")
        if _has_separator(bare):
            cells = SEPARATOR.split(text.rstrip(" ,;\t|"))
            return [cell.strip() for cell in cells] if " " in text else cells
        is_numeral = is_column and bare.isdecimal()
        is_number = SIGNED_NUMBER.fullmatch(bare) or _LONG_NUMBER.fullmatch(bare)
        return bare.split() if " " in bare or bare in legend or is_number or is_numeral else bare

    if not _is_drawn(texts, legend, split):
        return split, False
    indent = min(len(text) - len(text.lstrip()) for text in texts)
    return lambda text: text[indent:].rstrip(" ,;\t"), True


def _has_separator(text: str) -> bool:
    return any(separator in text for separator in _SEPARATORS)  # Far quicker than the pattern.


def _is_drawn(texts: list[str], legend: Legend, split: Callable[[str], Sequence[str]]) -> bool:
    """Whether the map is drawn with one character per cell, spaces too. Runs of wall show this."""
    if any(_has_separator(text.strip(" ,;\t")) for text in texts):
        return False
    walls = [symbol for symbol, meaning in legend.items() if meaning.kind == Kind.WALL]
    if any(wall * 2 in text for text in texts for wall in walls):
        return True
    # The border may be of a symbol that has no meaning yet, or that is no wall.
    border = set(texts[0].strip()) | set(texts[-1].strip())
    solid = [symbol for symbol in border if not symbol.isspace() and not symbol.isdecimal()][:9]
    if len({len(text.rstrip()) for text in texts}) > 1 or len(border) > 1:
        solid = [symbol for symbol in solid if symbol not in legend]
    return (
        any(symbol * 2 in texts[0] + "\n" + texts[-1] for symbol in solid)
        and any(" " in text.strip() for text in texts)
        and len({len(split(text)) for text in texts[:50]}) > 1
    )


def with_spaces_shown(texts: list[str], legend: Legend) -> list[str]:
    """Replace the spaces in quoted or barred rows by SPACE, unless they only separate cells."""
    if len(set(map(len, texts))) > 1 or not any(" " in text for text in texts):
        return texts
    if any(_has_separator(text) for text in texts):
        return texts
    words = {word for text in texts for word in text.split() if len(word) > 1}
    has_long_cells = any(word in legend or SIGNED_NUMBER.fullmatch(word) for word in words)
    is_spaced = len({len(text.split()) for text in texts}) == 1
    is_aligned = len({re.sub(r"\S", "x", text) for text in texts}) == 1
    is_every_other = not any(text[1::2].strip() for text in texts)
    if has_long_cells or is_aligned or (is_spaced and any(map(NUMBER.fullmatch, words))):
        return texts
    if is_every_other and any(len(text.split()) > 2 for text in texts):
        return texts
    return [text.replace(" ", SPACE) for text in texts]


def rows_from_lists(rows: Iterable[Any], legend: Legend) -> list[Row]:
    """Number and split rows that are text, or lists of strings, numbers or bytes (FrozenLake)."""
    symbol = lru_cache(maxsize=1000, typed=True)(_cell_symbol)
    listed: list[Sequence[str]] = []
    for row in rows:
        if isinstance(row, str | bytes) or not isinstance(row, Iterable):
            listed.append(cell_text(row))
        else:
            try:
                cells = list(map(symbol, islice(row, LONGEST_SIDE + 1)))
            except TypeError as error:
                raise InputError("A map is a list of rows, and a cell cannot be a list.") from error
            is_wrapped_text = len(cells) == 1 and not re.fullmatch(r"\d+\.\d*", cells[0])
            listed.append(cells[0] if is_wrapped_text else cells)
        if len(listed) > LONGEST_SIDE or len(listed[-1]) > 32 * LONGEST_SIDE:
            raise InputError(TOO_LARGE)
    texts = with_spaces_shown([plain_text(row) for row in listed if isinstance(row, str)], legend)
    split, _ = splitter(texts or [""], legend)
    cut = map(split, texts)
    found = [Row(n, next(cut) if isinstance(row, str) else row) for n, row in enumerate(listed, 1)]
    if any(len(row.cells) > LONGEST_SIDE for row in found):
        raise InputError(TOO_LARGE)
    return [row for row in found if row.cells]


def cell_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _cell_symbol(cell: object) -> str:
    text = plain_text(cell_text(cell))
    return SPACE if text.isspace() else text.strip()


def without_labels(rows: list[Row]) -> list[Row]:
    """Drop the numbers that pandas writes above the columns and before the rows."""
    if len(rows) < 2 or not all(isinstance(row.cells, list) and row.cells[1:] for row in rows[1:]):
        return rows
    top, body = list(rows[0].cells), rows[1:]
    if top[:1] == [""]:
        del top[0]
    is_header = len(top) == len(body[0].cells) - 1 and counts_up(top)
    if is_header and counts_up([row.cells[0] for row in body]):
        return [Row(row.number, row.cells[1:]) for row in body]
    return rows


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells count up in ones from 0 or from 1, as row and column labels do."""
    return any(list(cells) == list(map(str, range(n, n + len(cells)))) for n in (0, 1))
