"""From the bytes of a map file to a `Grid`, or to a message that says what is wrong."""

import json
import math
import re
from collections import Counter
from itertools import chain, islice

import numpy as np

from tui_gold.errors import InputError
from tui_gold.jit import Array
from tui_gold.words import count, printable, quoted
from tui_gold.world.grid import Grid, Kind, check_size
from tui_gold.world.header import take_header
from tui_gold.world.layout import MOST_LINES, TOO_MANY_LINES, Line, Row, find_rows
from tui_gold.world.legend import MOVING_AI, STANDARD, Legend, meaning_of, parse_legend

_SIZE = re.compile(r"(\d{1,9})[\s,;x×]+(\d{1,9})")
_MOVING_AI_HEADER = re.compile(r"\s*type \w+\s+height (\d{1,9})\s+width (\d{1,9})\s+map\b")

# A line number, and the rows and columns which that line promises.
Promise = tuple[int, int, int]


def read_map(data: bytes | str, legend: str = "") -> Grid:
    """The map in `data`. It may still lack a start or gold, which options can supply."""
    text = data if isinstance(data, str) else data.decode(json.detect_encoding(data), "replace")
    if "\0" in text:
        raise InputError("This is a binary file, not a map. Save the map as plain text or CSV.")
    symbols, promise = STANDARD, None
    if match := _MOVING_AI_HEADER.match(text):
        symbols, promise = MOVING_AI, (2, int(match[1]), int(match[2]))
        text = "\n" * match[0].count("\n") + text[match.end() :]

    texts, header, lines = take_header(_filled_lines(text))
    symbols = symbols | parse_legend(texts.get("legend", "")) | parse_legend(legend)
    promise = promise or _take_size_line(lines, symbols)
    rows, prose, spaces_are_floor = find_rows(lines, symbols)
    if not any(row.cells for row in rows):
        raise InputError("The file holds no map. A map is rows of S, F, H and G, such as SFFG.")
    if spaces_are_floor:
        symbols = {" ": (Kind.FLOOR, math.nan)} | symbols
    _check_shape(rows, promise)
    kinds, payouts = _decode(rows, symbols)
    title = texts.get("title", next((line for line in prose if re.search(r"\w", line)), ""))
    title = title if "title" in texts else title.lstrip("#/ ")
    return Grid(kinds, payouts, tidy(title), tidy(texts.get("about", "")), header)


def tidy(text: str) -> str:
    """A title that is safe to print, without a spreadsheet's padding."""
    return " ".join(printable(text[:300]).split()).strip(" ,;")


def _filled_lines(text: str) -> list[Line]:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\x1a")
    lines, number, position = [], 1, 0
    for match in islice(re.finditer(r"[^\n]+", text), 10 * MOST_LINES):
        number, position = number + text.count("\n", position, match.start()), match.end()
        if match[0].strip().strip(" ,;\t") or not match[0].strip(" "):  # Spaces may be a row.
            lines.append(Line(number, match[0]))
    if len(lines) > MOST_LINES or text[position:].strip():
        raise InputError(TOO_MANY_LINES)
    return lines


def _take_size_line(lines: list[Line], legend: Legend) -> Promise | None:
    """Remove a line such as `3 4` from above the grid, unless it could be a row of digits."""
    sizes = [_SIZE.fullmatch(line.text.strip().strip(",;")) for line in lines[:20]]
    found = [(index, match) for index, match in enumerate(sizes) if match]
    if len(found) != 1:
        return None
    index, match = found[0]
    widths = [len(row.cells) for row in find_rows(lines[index + 1 : index + 4], legend)[0]]
    if not widths or (widths[0] == 2 and match[1] in legend and match[2] in legend):
        return None
    return lines.pop(index).number, int(match[1]), int(match[2])


def _check_shape(rows: list[Row], promise: Promise | None) -> None:
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    check_size(len(rows), width)
    model = next(row for row in rows if len(row.cells) == width)
    for row in rows:
        if len(row.cells) != width:
            raise InputError(
                f"Line {row.number} has {count(len(row.cells), 'cell')}, but line {model.number} "
                f"has {width}. Make every row as wide; if it is a remark, put # before it."
            )
    if promise and sorted(promise[1:]) != sorted((len(rows), width)):
        raise InputError(
            f"Line {promise[0]} promises {count(promise[1], 'row')} of {promise[2]}, but "
            f"{count(len(rows), 'row')} of {width} follow. Correct that line, or remove it."
        )


def _decode(rows: list[Row], legend: Legend) -> tuple[Array, Array | None]:
    used = dict.fromkeys(chain.from_iterable(row.cells for row in rows))
    meanings = {symbol: found for symbol in used if (found := meaning_of(symbol, legend))}
    if unknown := [symbol for symbol in used if symbol not in meanings]:
        raise InputError(_explain_unknown(rows, unknown))
    codes = {symbol: code for code, symbol in enumerate(meanings)}
    coded = np.array([np.fromiter(map(codes.__getitem__, row.cells), np.int32) for row in rows])
    kinds = np.array([kind for kind, _ in meanings.values()], np.uint8)
    payouts = np.array([payout for _, payout in meanings.values()])
    return kinds[coded], None if np.isnan(payouts).all() else payouts[coded]


def _explain_unknown(rows: list[Row], unknown: list[str]) -> str:
    first = unknown[0]
    row = next(row for row in rows if first in list(row.cells))
    place = f"line {row.number}, column {list(row.cells).index(first) + 1}"
    if not first:
        return f"The cell at {place} is empty. Write F or . for floor."
    if first == "\ufffd":
        return f"The text at {place} is not UTF-8. Save the map as UTF-8 plain text."
    shown = sorted(filter(None, unknown))[:12]
    blanks = ",".join(f"{printable(symbol[:12])}=KIND" for symbol in shown)
    others = f" The unknown symbols are {', '.join(map(quoted, shown))}." * (len(shown) > 1)
    return (
        f"Unknown symbol {quoted(first)} at {place}.{others} Use S, F, H, G, # and C, or say what "
        f"each means: --legend {blanks} (a KIND is start, floor, hazard, gold, wall or cliff)."
    )
