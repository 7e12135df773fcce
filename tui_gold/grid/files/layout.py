"""Telling the rows of a map file from the prose around them.

Two promises hold throughout: no symbol's meaning is guessed, and no line that could be a row is
dropped. When in doubt a line counts as a row, so that the reader complains about it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from tui_gold.errors import InputError
from tui_gold.grid.files.cells import (
    SEPARATOR,
    Row,
    plain_text,
    splitter,
    with_spaces_shown,
    without_labels,
)
from tui_gold.grid.files.legend import SIGNED_NUMBER, SPACE, Legend
from tui_gold.grid.grid import LONGEST_SIDE, TOO_LARGE, check_size

MOST_LINES = 10_000
_QUOTED = re.compile(r"""(?:\bb)?(["'])([^"']*)\1""")
# One row on a line of its own, as in `[0, 1],` or `{0, 1},` or `top = ['S', 'F']`.
_OPENING = re.compile(r"\s*(- |\w[\w .\[\]]*[=:]\s*)?([\w.]*\()?[\[{]+|\s*\((?=.*,)")
_BOXED_CELLS = re.compile(r"\s*(\[.\] ?){2,}\s*")
_RULE = re.compile(r"([-=~*])\1\1+|\+--[-+]*\+")
_LONGEST_LINE = 32 * LONGEST_SIDE


class Line(NamedTuple):
    number: int
    text: str


class Remark(NamedTuple):
    number: int
    text: str
    # Only a remark on a line of its own can be the title.
    is_alone: bool = True


def find_rows(lines: list[Line], legend: Legend) -> tuple[list[Row], list[Remark]]:
    """The rows, and the prose and comments around them."""
    if too_long := [line for line in lines if len(line.text) > _LONGEST_LINE]:
        raise InputError(
            f"Line {too_long[0].number} is too long: the limit is {LONGEST_SIDE} cells in a row."
        )
    blanks = [line for line in lines if not line.text.strip()]
    parted = {line.number: _part_comment(line.text, legend) for line in lines}
    prose = {n: Remark(n, comment, not row) for n, (row, comment) in parted.items() if comment}
    unwrapped = (
        Line(number, text)
        for number, (row, _) in parted.items()
        for text in _unwrapped(row, legend)
    )
    if len(lines := list(islice(unwrapped, MOST_LINES + 1))) > MOST_LINES:
        raise InputError(TOO_LARGE)
    rows = _rows_among(_without_bars(lines, legend), blanks, legend)
    for number in {line.number for line in lines} - {row.number for row in rows}:
        prose[number] = Remark(number, "".join(parted[number]))
    return _without_margin(without_labels(rows)), list(prose.values())


def _rows_among(lines: list[Line], blanks: list[Line], legend: Legend) -> list[Row]:
    wordy = [reads_as_words(line.text, legend) for line in lines]
    # A run of * is a border, and not a rule, if rows begin with * too.
    openings = {
        line.text.lstrip()[:1] for line, words in zip(lines, wordy, strict=True) if not words
    }
    borders = [{symbol} for symbol in "=~*" if symbol in openings]
    wordy = [
        words and set(line.text.strip()) not in borders
        for line, words in zip(lines, wordy, strict=True)
    ]
    plain = [line for line, words in zip(lines, wordy, strict=True) if not words]
    # With no plain row to compare with, every unbroken line may be a row of strange symbols.
    plain = plain or [line for line in lines if " " not in line.text.strip()]
    if not plain:
        return []
    split, walled = splitter([line.text for line in plain], legend)
    width = Counter(len(split(line.text)) for line in plain[:50]).most_common(1)[0][0]

    for blank in blanks if walled else []:
        if plain[0].number < blank.number < plain[-1].number and len(blank.text) >= len(
            plain[0].text
        ):
            raise InputError(
                f"Line {blank.number} is all spaces. If it is a row, write . for its floor; "
                "if not, empty it."
            )

    rows = []
    for line, words in zip(lines, wordy, strict=True):
        cells = split(line.text)
        among_rows = plain[0].number <= line.number <= plain[-1].number
        if words and not _could_be_row(line.text, cells, width, among_rows, legend):
            continue
        if walled and len(cells) < width:  # An opening in the right-hand wall.
            cells = split(line.text + "|")[:-1][:width]
        rows.append(Row(line.number, cells))
        if len(rows) > LONGEST_SIDE + 1 or len(cells) > 2 * LONGEST_SIDE:
            check_size(len(plain), len(cells))
    return rows


def _part_comment(text: str, legend: Legend) -> tuple[str, str]:
    """A line's row and its comment. After a row, that is # or // and some words."""
    opening = text.lstrip()
    is_dead_code = re.match(r"""#[^,;\t|]*?(\[.*\]|\{.*\}|".*"|'.*')""", opening[:200])
    if (opening.startswith("//") and "/" not in legend) or is_dead_code:
        return "", text
    cut = max(text.rfind(" #"), text.rfind(" //"), text.rfind("\t#"), 0)
    row, comment = text[:cut], text[cut:]
    is_comment = row.strip() and reads_as_words(comment.replace("#", ""), legend)
    return (
        (row, comment)
        if is_comment and not reads_as_words(_bare(row, legend), legend)
        else (text, "")
    )


def _bare(text: str, legend: Legend) -> str:
    """A line without the brackets round it, unless the legend makes cells of them."""
    if any(bracket in text and bracket in legend for bracket in "{}()") and "[" not in text:
        return text
    if _BOXED_CELLS.fullmatch(text):
        return ",".join(re.findall(r"\[(.)\]", text.replace("[ ]", f"[{SPACE}]")))
    opening = _OPENING.match(text[:200])
    if opening or text.rstrip(" ,;)").endswith(("]", "}")):
        return text[opening.end() if opening else 0 :].strip(" ,;)]}")
    return text


def _unwrapped(text: str, legend: Legend) -> Iterator[str]:
    """The rows on one line, without their brackets or a spreadsheet's quotes."""
    if text.startswith("```"):  # Copied from Markdown, with its fence.
        return
    for part in re.split(r"[\]}][ ,;]*[\[{]", _bare(plain_text(text), legend)):
        strings = [match[2] for match in _QUOTED.finditer(part)]
        only_strings = strings and not _QUOTED.sub("", part).strip(" ,;\t")
        if only_strings and not any(_is_one_cell(string, legend) for string in strings):
            yield from (string for string in strings if string.strip(" ,;\t"))
        elif (part := _QUOTED.sub(_unquoted, part)).strip(" ,;\t"):
            yield part


def _is_one_cell(text: str, legend: Legend) -> bool:
    return len(text) < 2 or text in legend or SIGNED_NUMBER.fullmatch(text) is not None


def _unquoted(match: re.Match[str]) -> str:
    return SPACE if match[2] == " " else match[2]


def _without_bars(lines: list[Line], legend: Legend) -> list[Line]:
    """Rows drawn between two bars, as in |S  #|, may have spaces for floor."""
    found = {line: re.fullmatch(r"\s*\|([^|]+)\|\s*", line.text) for line in lines}
    inside = {line: match[1] for line, match in found.items() if match}
    shown = dict(zip(inside, with_spaces_shown(list(inside.values()), legend), strict=True))
    return [Line(line.number, f"|{shown[line]}|") if line in shown else line for line in lines]


def reads_as_words(text: str, legend: Legend) -> bool:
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


def _without_margin(rows: list[Row]) -> list[Row]:
    """Drop the empty columns to the left of a spreadsheet's grid."""
    margins = (next((i for i, cell in enumerate(row.cells) if cell), 0) for row in rows)
    margin = min(margins, default=0)
    return [Row(row.number, row.cells[margin:]) for row in rows] if margin else rows
