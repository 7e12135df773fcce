"""Telling the rows of a map file from the prose around them.

Two promises hold throughout: no symbol's meaning is guessed, and no line that could be a row is
dropped. When in doubt a line counts as a row, so that the reader complains about it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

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
from tui_gold.messages import InputError

MOST_LINES = 10_000
_QUOTED = re.compile(r"""(?:\bb)?(["'])([^"']*)\1""")
# One row on a line of its own, as in `[0, 1],` or `{0, 1},` or `top = ['S', 'F']`.
_OPENING = re.compile(r"\s*(- |\w[\w .\[\]]*[=:]\s*)?([\w.]*\()?[\[{]+|\s*\((?=.*,)")
_BOXED_CELLS = re.compile(r"\s*(\[.\] ?){2,}\s*")
_HORIZONTAL_RULE = re.compile(r"([-=~*])\1\1+|\+--[-+]*\+")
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
    """Split a file's lines into the map's rows, and the prose and comments around them."""
    if too_long := [line for line in lines if len(line.text) > _LONGEST_LINE]:
        raise InputError(
            f"Line {too_long[0].number} is too long: the limit is {LONGEST_SIDE} cells in a row."
        )
    blanks = [line for line in lines if not line.text.strip()]
    parts = {line.number: _split_comment(line.text, legend) for line in lines}
    prose = {n: Remark(n, comment, not row) for n, (row, comment) in parts.items() if comment}
    unwrapped = (
        Line(number, text)
        for number, (row, _) in parts.items()
        for text in _rows_on_line(row, legend)
    )
    if len(lines := list(islice(unwrapped, MOST_LINES + 1))) > MOST_LINES:
        raise InputError(TOO_LARGE)
    rows = _rows_among(_with_barred_spaces_shown(lines, legend), blanks, legend)
    for number in {line.number for line in lines} - {row.number for row in rows}:
        prose[number] = Remark(number, "".join(parts[number]))
    return _without_margin(without_labels(rows)), list(prose.values())


def _rows_among(lines: list[Line], blanks: list[Line], legend: Legend) -> list[Row]:
    prose = {line for line in lines if reads_as_words(line.text, legend)}
    # A run of * is the map's border, and not a horizontal rule, if rows begin with * too.
    first_symbols = {line.text.lstrip()[:1] for line in lines if line not in prose}
    borders = [{symbol} for symbol in "=~*" if symbol in first_symbols]
    prose = {line for line in prose if set(line.text.strip()) not in borders}
    plain = [line for line in lines if line not in prose]
    # With no plain row to compare with, any line without spaces may be a row of unknown symbols.
    plain = plain or [line for line in lines if " " not in line.text.strip()]
    if not plain:
        return []
    split, is_drawn = splitter([line.text for line in plain], legend)
    width = Counter(len(split(line.text)) for line in plain[:50]).most_common(1)[0][0]
    first, last = plain[0].number, plain[-1].number

    for blank in blanks:
        if is_drawn and first < blank.number < last and len(blank.text) >= len(plain[0].text):
            raise InputError(
                f"Line {blank.number} is all spaces. If it is a row, write . for its floor; "
                "if not, empty it."
            )

    rows = []
    for line in lines:
        cells = split(line.text)
        among_rows = first <= line.number <= last
        if line in prose and not _could_be_row(line.text, cells, width, among_rows, legend):
            continue
        if is_drawn and len(cells) < width:  # An opening in the right-hand wall.
            cells = split(line.text + "|")[:-1][:width]
        rows.append(Row(line.number, cells))
        if len(rows) > LONGEST_SIDE + 1 or len(cells) > 2 * LONGEST_SIDE:
            check_size(len(plain), len(cells))
    return rows


def _split_comment(text: str, legend: Legend) -> tuple[str, str]:
    """Split a line into its row and its comment, which is # or // followed by words."""
    opening = text.lstrip()
    is_dead_code = re.match(r"""#[^,;\t|]*?(\[.*\]|\{.*\}|".*"|'.*')""", opening[:200])
    if (opening.startswith("//") and "/" not in legend) or is_dead_code:
        return "", text
    cut = max(text.rfind(" #"), text.rfind(" //"), text.rfind("\t#"), 0)
    row, comment = text[:cut], text[cut:]
    is_comment = row.strip() and reads_as_words(comment.replace("#", ""), legend)
    if is_comment and not reads_as_words(_without_brackets(row, legend), legend):
        return row, comment
    return text, ""


def _without_brackets(text: str, legend: Legend) -> str:
    """A line without the brackets round it, unless the legend makes cells of them."""
    if any(bracket in text and bracket in legend for bracket in "{}()") and "[" not in text:
        return text
    if _BOXED_CELLS.fullmatch(text):
        return ",".join(re.findall(r"\[(.)\]", text.replace("[ ]", f"[{SPACE}]")))
    opening = _OPENING.match(text[:200])
    if opening or text.rstrip(" ,;)").endswith(("]", "}")):
        return text[opening.end() if opening else 0 :].strip(" ,;)]}")
    return text


def _rows_on_line(text: str, legend: Legend) -> Iterator[str]:
    """The rows on one line, without their brackets or a spreadsheet's quotes."""
    if text.startswith("```"):  # Copied from Markdown, with its fence.
        return
    text = _without_brackets(plain_text(text), legend)
    for part in re.split(r"[\]}][ ,;]*[\[{]", text) if "]" in text or "}" in text else [text]:
        has_quotes = '"' in part or "'" in part  # Far quicker to ask than the pattern is.
        strings = [match[2] for match in _QUOTED.finditer(part)] if has_quotes else []
        only_strings = strings and not _QUOTED.sub("", part).strip(" ,;\t")
        if only_strings and not any(_is_one_cell(string, legend) for string in strings):
            yield from (string for string in strings if string.strip(" ,;\t"))
        elif (part := _QUOTED.sub(_unquoted, part) if strings else part).strip(" ,;\t"):
            yield part


def _is_one_cell(text: str, legend: Legend) -> bool:
    return len(text) < 2 or text in legend or SIGNED_NUMBER.fullmatch(text) is not None


def _unquoted(match: re.Match[str]) -> str:
    return SPACE if match[2] == " " else match[2]


def _with_barred_spaces_shown(lines: list[Line], legend: Legend) -> list[Line]:
    """Mark the spaces that are floor in rows drawn between two bars, as in |S  #|."""
    found = {line: re.fullmatch(r"\s*\|([^|]+)\|\s*", line.text) for line in lines}
    inside = {line: match[1] for line, match in found.items() if match}
    shown = dict(zip(inside, with_spaces_shown(list(inside.values()), legend), strict=True))
    return [Line(line.number, f"|{shown[line]}|") if line in shown else line for line in lines]


def reads_as_words(text: str, legend: Legend) -> bool:
    if _HORIZONTAL_RULE.fullmatch(text.strip()) and text.strip()[0] not in legend:
        return True
    unknown_letters = {symbol for symbol in set(text) if symbol.isalpha() and symbol not in legend}
    if len(unknown_letters) < 2:  # One unknown letter is a typo.
        return False
    return any(word not in legend for word in re.findall(r"[^\W\d_]{2,}", text))


def _could_be_row(
    text: str, cells: Sequence[str], width: int, among_rows: bool, legend: Legend
) -> bool:
    """Whether a line that reads as words might be a row with unknown symbols in it."""
    if among_rows and not text.lstrip().startswith(("#", "//")):
        return True
    words = SEPARATOR.sub(" ", text).split()
    symbols = "".join(words)
    right_width = len(cells) == width
    known_share = sum(symbol in legend for symbol in symbols) / max(len(symbols), 1)
    if _HORIZONTAL_RULE.fullmatch(symbols):
        return right_width
    opening = "".join(takewhile(lambda word: set(word) <= legend.keys(), words))
    if len(opening) >= max(width, 2):  # A whole row, and then a remark.
        return True
    if not re.search(r"[^\s,;|] +[^\s,;|]", text):  # One word, or cells between separators.
        if right_width:
            return known_share >= 0.5 or not symbols.istitle()
        return known_share >= 0.7
    if right_width:
        return known_share >= 0.5 or any(word in legend for word in words if word != "#")
    return known_share >= 0.8


def _without_margin(rows: list[Row]) -> list[Row]:
    """Drop the empty columns to the left of a spreadsheet's grid."""
    margins = (next((i for i, cell in enumerate(row.cells) if cell), 0) for row in rows)
    margin = min(margins, default=0)
    return [Row(row.number, row.cells[margin:]) for row in rows] if margin else rows
