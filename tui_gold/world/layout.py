"""Finding the rows in the lines of a map file, and the cells in each row.

Two promises hold throughout: no symbol's meaning is guessed, and no line that could be a row is
dropped. When in doubt a line counts as a row, so that the reader complains about it.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from tui_gold.errors import InputError
from tui_gold.world.grid import LONGEST_SIDE, Kind, check_size
from tui_gold.world.legend import SIGNED_NUMBER, Legend

MOST_LINES = 10_000
TOO_MANY_LINES = f"The file has too many rows: the limit is {LONGEST_SIDE} x {LONGEST_SIDE} cells."
SEPARATOR = re.compile(r"[,;\t|]")
_TYPOGRAPHY = str.maketrans("−–“”‘’、", "--\"\"'',")
_QUOTED = re.compile(r"""(["'])([^"']*)\1""")
_LIST_START = re.compile(r"^\s*(\w+\s*=\s*)?[\w.]*\(?\[")
_RULE = re.compile(r"([-=~*])\1\1+")
_LONGEST_LINE = 32 * LONGEST_SIDE


class Line(NamedTuple):
    number: int
    text: str


class Row(NamedTuple):
    number: int
    cells: Sequence[str]


def find_rows(lines: list[Line], legend: Legend) -> tuple[list[Row], list[str], bool]:
    """The rows, the lines of prose around them, and whether spaces are floor."""
    blanks = [line for line in lines if not line.text.strip()]
    if sum(line.text.count("[") + line.text.count("]") for line in lines) > 2 * MOST_LINES:
        raise InputError(TOO_MANY_LINES)
    unwrapped = (
        Line(line.number, text)
        for line in lines
        for text in _unwrapped(_without_comment(line.text, legend))
        if text.strip()
    )
    if len(lines := list(islice(unwrapped, MOST_LINES + 1))) > MOST_LINES:
        raise InputError(TOO_MANY_LINES)
    if too_long := [line for line in lines if len(line.text) > _LONGEST_LINE]:
        raise InputError(
            f"Line {too_long[0].number} is too long: a map is at most {LONGEST_SIDE} cells wide."
        )
    wordy = [_reads_as_words(line.text, legend) for line in lines]
    plain = [line for line, words in zip(lines, wordy, strict=True) if not words]
    # With no plain row to compare with, every unbroken line may be a row of strange symbols.
    plain = plain or [line for line in lines if " " not in line.text.strip()]
    if not plain:
        return [], [line.text for line in lines], False
    split, walled = _splitter([line.text for line in plain], legend)
    width = Counter(len(split(line.text)) for line in plain[:50]).most_common(1)[0][0]

    for blank in blanks if walled else []:
        if plain[0].number < blank.number < plain[-1].number and len(blank.text) >= len(
            plain[0].text
        ):
            raise InputError(
                f"Line {blank.number} is all spaces. If it is a row, write . for its floor; "
                "if not, empty it."
            )

    rows, prose = [], []
    for line, words in zip(lines, wordy, strict=True):
        cells = split(line.text)
        among_rows = plain[0].number <= line.number <= plain[-1].number
        if words and not _could_be_row(line.text, cells, width, among_rows, legend):
            prose.append(line.text)
            continue
        if walled and len(cells) < width:  # An opening in the right-hand wall.
            cells = split(line.text + "|")[:-1][:width]
        rows.append(Row(line.number, cells))
        if len(rows) > LONGEST_SIDE + 1 or len(cells) > 2 * LONGEST_SIDE:
            check_size(len(plain), len(cells))
    return _without_margin(rows), prose, walled


def _without_comment(text: str, legend: Legend) -> str:
    """A row may end with # or // and some words."""
    cut = max(text.rfind(" #"), text.rfind(" //"), text.rfind("\t#"))
    row, comment = text[: max(cut, 0)], text[cut:].replace("#", "")
    is_comment = row.strip() and _reads_as_words(comment, legend)
    return row if is_comment and not _reads_as_words(row, legend) else text


def _unwrapped(text: str) -> Iterator[str]:
    """The rows on one line, without the brackets and quotes of Python, JSON or a spreadsheet."""
    text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    if text.startswith("```"):  # Copied from Markdown, with its fence.
        return
    is_list = _LIST_START.match(text[:200]) or text.rstrip(" ,;)").endswith("]")
    for part in text.partition("[")[2 if "[" in text else 0].split("]") if is_list else [text]:
        part = part.replace("[", "").strip(" ,;)") if is_list else part
        if part.count('"') + part.count("'") > 2 * MOST_LINES:
            raise InputError(TOO_MANY_LINES)
        strings = [match[2] for match in _QUOTED.finditer(part)]
        only_strings = strings and not _QUOTED.sub("", part).strip(" ,;\t")
        if only_strings and all(len(s) > 1 and not SIGNED_NUMBER.fullmatch(s) for s in strings):
            yield from (string for string in strings if string.strip(" ,;\t"))
        elif (part := _QUOTED.sub(r"\2", part)).strip(" ,;\t"):
            yield part


def _reads_as_words(text: str, legend: Legend) -> bool:
    if _RULE.fullmatch(text.strip()) and text.strip()[0] not in legend:
        return True
    strangers = {symbol for symbol in set(text) if symbol.isalpha() and symbol not in legend}
    if len(strangers) < 2:  # One strange letter is a typo.
        return False
    return any(word not in legend for word in re.findall(r"[^\W\d_]{2,}", text))


def _could_be_row(
    text: str, cells: Sequence[str], width: int, among_rows: bool, legend: Legend
) -> bool:
    """Whether a line with strange letters in it might be a row after all."""
    if among_rows and not text.lstrip().startswith(("#", "//")):
        return True
    words = SEPARATOR.sub(" ", text).split()
    symbols, right_width = "".join(words), len(cells) == width
    familiar = sum(symbol in legend for symbol in symbols) / max(len(symbols), 1)
    if _RULE.fullmatch(symbols):
        return right_width
    opening = "".join(takewhile(lambda word: set(word) <= legend.keys(), words))
    if len(opening) >= max(width, 2):  # A whole row, and then a remark.
        return True
    if not re.search(r"[^\s,;|] +[^\s,;|]", text):  # One word, or cells between separators.
        return familiar >= 0.5 or not symbols.istitle() if right_width else familiar >= 0.7
    has_a_cell = any(word in legend for word in words if word != "#")
    return familiar >= 0.5 or has_a_cell if right_width else familiar >= 0.8


def _splitter(texts: list[str], legend: Legend) -> tuple[Callable[[str], Sequence[str]], bool]:
    """How to cut this grid's lines into cells, and whether it is a maze with spaces for floor."""
    walls = [symbol for symbol, (kind, _) in legend.items() if kind == Kind.WALL]
    separated = any(SEPARATOR.search(text.strip(" ,;\t")) for text in texts)
    if not separated and any(wall * 2 in text for text in texts for wall in walls):
        indent = min(len(text) - len(text.lstrip()) for text in texts)
        return lambda text: text[indent:].rstrip(" ,;\t"), True

    def split(text: str) -> Sequence[str]:
        bare = text.strip(" ,;\t|")
        if SEPARATOR.search(bare):
            cells = SEPARATOR.split(text.rstrip(" ,;\t|"))
            return [cell.strip() for cell in cells] if " " in text else cells
        if " " in bare or bare in legend or SIGNED_NUMBER.fullmatch(bare):
            return bare.split()
        return bare

    return split, False


def _without_margin(rows: list[Row]) -> list[Row]:
    """Drop the empty columns to the left of a spreadsheet's grid."""
    margins = (next((i for i, cell in enumerate(row.cells) if cell), 0) for row in rows)
    margin = min(margins, default=0)
    return [Row(row.number, row.cells[margin:]) for row in rows] if margin else rows
