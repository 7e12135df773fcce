"""Reading a map file into a `Grid`. A file that cannot be read gets a message that says why."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from tui_gold.grid.files.cells import Row, rows_from_lists
from tui_gold.grid.files.header import Header, take_header
from tui_gold.grid.files.layout import MOST_LINES, Line, Remark, find_rows
from tui_gold.grid.files.legend import (
    MOVING_AI,
    STANDARD,
    Legend,
    Meaning,
    meaning_of,
    parse_legend,
    shortest,
)
from tui_gold.grid.files.pasted import Pasted, find_pasted
from tui_gold.grid.files.puzzle_lines import take_puzzle_lines
from tui_gold.grid.files.unknown import explain_unknown
from tui_gold.grid.grid import TOO_LARGE, Grid, check_size
from tui_gold.grid.kinds import Kind
from tui_gold.jit import Array
from tui_gold.messages import InputError, count, printable, quoted

_SIZE = re.compile(r"(?!0+\D)(\d{1,9})[\s,;x×]+(?!0+$)(\d{1,9})")
_MOVING_AI_HEADER = re.compile(r"\s*type \w+\s+height (\d{1,9})\s+width (\d{1,9})\s+map\b")
_CODE = re.compile(r"[=\[\]{}]|^\s*(import|from|def|class|for|if|print|return|```)(\b|$)|\w\.\w")
_LITERAL = re.compile(r"""=\s*\S*[\[{]|^[\[{"'].*[\]},]$""")
_LONGEST_COMMENT = 10_000

# The number of a line that states the map's size, and the rows and columns that it states.
StatedSize = tuple[int, int, int]


def read_map(data: bytes | str, legend: str = "") -> Grid:
    """The map in `data`. It may still lack a start or gold, which options can supply."""
    text = data if isinstance(data, str) else data.decode(json.detect_encoding(data), "replace")
    if "\0" in text:
        raise InputError("This is a binary file, not a map. Save the map as plain text or CSV.")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\x1a")
    puzzle, text = take_puzzle_lines(text)
    grid = replace(_read_text(text, legend), puzzle=puzzle)
    redefines = STANDARD.keys() & parse_legend(legend).keys()
    return grid.with_outdated_about() if redefines else grid


def _read_text(text: str, legend: str) -> Grid:
    symbols, stated = STANDARD, None
    if match := _MOVING_AI_HEADER.match(text):
        symbols, stated = MOVING_AI, (2, int(match[1]), int(match[2]))
        text = "\n" * match[0].count("\n") + text[match.end() :]
    elif pasted := find_pasted(text, symbols | parse_legend(legend)):
        return _read_pasted(pasted, legend)

    header, lines = take_header(_numbered_lines(text))
    symbols = _with_legends(symbols, header, legend)
    stated = stated or _take_size_line(lines, symbols)
    rows, prose = find_rows(lines, symbols)
    grid = _build_grid(rows, symbols, legend, "line")
    return _with_header(grid, header, prose, stated)


def read_rows(rows: Iterable[Any], legend: str = "") -> Grid:
    """The map in a list or an array of rows, each of which is text or a list of cells."""
    symbols = STANDARD | parse_legend(legend)
    return _build_grid(rows_from_lists(rows, symbols), symbols, legend, "row")


def _read_pasted(pasted: Pasted, legend: str) -> Grid:
    header, lines = take_header(_numbered_lines(pasted.rest), in_code=True)
    header.add_object(pasted.header)
    symbols = _with_legends(STANDARD, header, legend)
    grid = _build_grid(rows_from_lists(pasted.rows, symbols), symbols, legend, "row")
    sizes = [(line.number, size) for line in lines if (size := _size_in(line))]
    stated = (sizes[0][0], *sizes[0][1]) if sizes else None
    prose = [Remark(*line) for line in lines if not _size_in(line) and not _CODE.search(line.text)]
    return _with_header(grid, header, prose + pasted.comments, stated)


def _with_legends(symbols: Legend, header: Header, legend: str) -> Legend:
    return symbols | parse_legend(header.texts.get("legend", "")) | parse_legend(legend)


def _with_header(
    grid: Grid, header: Header, prose: list[Remark], stated: StatedSize | None
) -> Grid:
    """The grid with its title, settings and comments. A size that the file states must match."""
    if stated and sorted(stated[1:]) != sorted(grid.kinds.shape):
        raise InputError(
            f"Line {stated[0]} promises {count(stated[1], 'row')} of {stated[2]}, but "
            f"{count(grid.rows, 'row')} of {grid.columns} follow. Correct that line, or remove it."
        )
    remarks = [(_as_comment(each.text), each.is_alone) for each in sorted(prose + header.comments)]
    titles = [text for text, is_alone in remarks if is_alone]
    return replace(
        grid,
        title=tidy(header.texts.get("title", title_among(titles))),
        about=tidy(header.texts.get("about", "")),
        header=header.choices,
        guards=tuple(header.guards),
        comments=tuple(text for text, _ in remarks if text),
    )


def _as_comment(text: str) -> str:
    """A comment's text without its # or // and a spreadsheet's padding; empty for a mere rule."""
    text = printable(text[:_LONGEST_COMMENT]).strip()
    if not text.startswith("//") and not re.search(r"\w", text):
        return ""
    if text.startswith("/*") or text.endswith("*/"):
        text = text.strip("/* ")
    text = text.lstrip("#/ ")
    return text.rstrip(",; ") if text.endswith((",,", ";;")) else text


def title_among(comments: Sequence[str]) -> str:
    """The title for a file that has none: its first comment in words that is not code."""
    titles = (line for line in comments if re.search(r"\w", line) and not _LITERAL.search(line))
    return tidy(next(titles, ""))


def tidy(text: str) -> str:
    """A title that is safe to print, without a spreadsheet's padding."""
    return " ".join(printable(text[:300]).split()).strip(" ,;")


def _numbered_lines(text: str) -> list[Line]:
    lines, number, position = [], 1, 0
    for match in islice(re.finditer(r"[^\n]+", text), 10 * MOST_LINES):
        number += text.count("\n", position, match.start())
        position = match.end()
        if match[0].strip().strip(" ,;\t") or not match[0].strip(" "):  # Spaces may be a row.
            lines.append(Line(number, match[0]))
    if len(lines) > MOST_LINES or text[position:].strip():
        raise InputError(TOO_LARGE)
    return lines


def _size_in(line: Line) -> tuple[int, int] | None:
    match = _SIZE.fullmatch(line.text.strip().strip(",;"))
    return (int(match[1]), int(match[2])) if match else None


def _take_size_line(lines: list[Line], legend: Legend) -> StatedSize | None:
    """Remove a line such as `3 4` from above the grid, unless it could be a row of digits."""
    found = [(index, size) for index, line in enumerate(lines[:20]) if (size := _size_in(line))]
    if len(found) != 1:
        return None
    index, size = found[0]
    below = find_rows(lines[index + 1 : index + 4], legend)[0]
    if not below:
        return None
    is_known = all(str(side) in legend for side in size)
    is_among_numbers = any(cell.isdecimal() for row in below for cell in row.cells)
    if len(below[0].cells) == 2 and (is_known or (is_among_numbers and 2 not in size)):
        return None
    return lines.pop(index).number, *size


def _check_shape(rows: list[Row], unit: str) -> None:
    if not any(row.cells for row in rows):
        raise InputError("The file holds no map. A map is rows of S, F, H and G, such as SFFG.")
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    check_size(len(rows), width)
    typical = next(row for row in rows if len(row.cells) == width)
    for row in rows:
        if len(row.cells) != width:
            remark = "; if it is a remark, put // before it" if unit == "line" else ""
            raise InputError(
                f"{unit.title()} {row.number} has {count(len(row.cells), 'cell')}, but {unit} "
                f"{typical.number} has {width}. Make every row as wide{remark}."
            )


def _build_grid(rows: list[Row], symbols: Legend, given: str, unit: str) -> Grid:
    """Build the grid. For messages, `given` is the legend as typed and `unit` is line or row."""
    _check_shape(rows, unit)
    symbols = {" ": Meaning(Kind.FLOOR)} | symbols  # Only a drawn maze has such cells.
    used = dict.fromkeys(chain.from_iterable(row.cells for row in rows))
    meanings = []
    for symbol in used:
        if not (meaning := meaning_of(symbol, symbols)):
            raise InputError(explain_unknown(rows, list(used), symbols, given, unit))
        capital = symbols.get(symbol.upper(), meaning)
        if meaning is STANDARD.get(symbol) and capital.kind.appearance.needs_legend:
            raise InputError(
                f"The legend makes {symbol.upper()} a {capital.kind.name.lower()}, but {symbol} "
                f"would still be read as {meaning.kind.name.lower()}. Name both in the legend."
            )
        meanings.append(meaning)
    codes = {symbol: code for code, symbol in enumerate(used)}
    if len(codes) < 128 and all(isinstance(row.cells, str) for row in rows):  # Far quicker.
        text = "".join(str(row.cells) for row in rows).translate(str.maketrans(codes))
        coded = np.frombuffer(text.encode(), np.uint8).reshape(len(rows), -1)
    else:
        coded = np.array([np.fromiter(map(codes.__getitem__, r.cells), np.int32) for r in rows])
    grid = _laid_out(coded, meanings, list(used))
    if not any(meaning.later for meaning in meanings):
        return grid
    return grid.becoming(_laid_out(coded, [each.later or each for each in meanings], list(used)))


def _laid_out(coded: Array, meanings: list[Meaning], symbols: list[str]) -> Grid:
    """`coded` has each cell's place in the lists of symbols and their meanings."""

    def by_cell(numbers: list[float]) -> Any:
        return None if np.isnan(numbers).all() else np.array(numbers)[coded]

    targets = [math.nan] * len(meanings)
    if any(meaning.target for meaning in meanings):
        _, firsts, counts = np.unique(coded, return_index=True, return_counts=True)
        places = {s: (first, n) for s, first, n in zip(symbols, firsts, counts, strict=True)}
        places = {shortest(symbol): place for symbol, place in places.items()} | places
        for code, (symbol, meaning) in enumerate(zip(symbols, meanings, strict=True)):
            if meaning.target:
                targets[code], found = places.get(meaning.target, (0, 0))
                _check_target(symbol, meaning.target, found)
    return Grid(
        np.array([meaning.kind for meaning in meanings], np.uint8)[coded],
        by_cell([meaning.payout for meaning in meanings]),
        slips=by_cell([meaning.slip for meaning in meanings]),
        targets=by_cell([float(target) for target in targets]),
    )


def _check_target(portal: str, target: str, found: int) -> None:
    if not found:
        raise InputError(
            f"The portal {quoted(portal)} has no target: no cell is marked {quoted(target)}. Mark "
            "one, and give that symbol a kind too, as in A=portal:a:10,a=floor."
        )
    if found > 1:
        raise InputError(
            f"The portal {quoted(portal)} needs one target, but {found:,} cells are marked "
            f"{quoted(target)}."
        )
