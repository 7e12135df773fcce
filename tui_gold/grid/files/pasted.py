"""Finding the map in pasted code or JSON: which literal it is, and what else the file holds."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tui_gold.grid.files.cells import plain_text
from tui_gold.grid.files.layout import MOST_LINES, Remark, reads_as_words
from tui_gold.grid.files.legend import SIGNED_NUMBER, STANDARD, Legend
from tui_gold.grid.files.literal import Bare, Computed, Span, blanked, outline, parse_literals
from tui_gold.messages import InputError, printable
from tui_gold.settings import without

# The name in `lake = np.array(`, `"4x4": `, `int maze[2][3] = ` or `grid: list[str] = `.
_NAME = re.compile(
    r"""([\w.-]+)["']?(?:\[\w*\])*\s*(?:(?::[^=:]*)?=|:)[\s\\]*(?:[\w.]+\(\s*)*(?:new \S+ ?|r)?$"""
)
_HEADER_LINE = re.compile(
    r"""[-*" ]*((title|about|legend|wind)\s*[:=,;\t]|guards?\b)""", re.IGNORECASE
)
_OPERATION_AFTER = re.compile(r"(,[^()\n]*\))?[ )]*([*+\[]|\.(T\b|transpose|reshape|swapaxes))")
_OPERATION_BEFORE = re.compile(r"(=.*[*+]|\b(flip\w*|rot90|transpose|reversed|pad|zip)\(.*)\s*$")
_ROW = re.compile(rf"(?=.*[\w.#])[{re.escape(''.join(STANDARD))}\d\s,;|+-]+")
_TWO_NUMBERS = re.compile(r"[\s,;]*\d+[\s,;]+\d+[\s,;]*")
_COMPUTED_MESSAGE = (
    "The map is worked out by code, and a map file is never run. Print the finished map, "
    "and paste that."
)


class Pasted(NamedTuple):
    # Each row is text, or a list of cells.
    rows: list[Any]
    # The other keys of the object that holds the map.
    header: dict[str, Any]
    # The file without its literals, calls and comments.
    rest: str
    comments: list[Remark]


class _Candidate(NamedTuple):
    name: str
    rows: list[Any]
    span: Span
    # Each dict that the map lies within, and the key that leads to it.
    holders: tuple[tuple[dict[str, Any], str], ...] = ()


def find_pasted(text: str, legend: Legend) -> Pasted | None:
    """The one map that is written as a literal in `text`, or None if it is written as lines."""
    has_literal = any(opening in text for opening in ("[", "(", "{", '"""', "'''"))
    if not has_literal or _has_brackets_as_cells(text, legend):
        return None
    literals, calls, comments = outline(text)
    code = blanked(text, comments)
    literals = [span for span in literals if not _HEADER_LINE.match(_line_before(code, span))]
    values = parse_literals(plain_text(code, same_length=True), literals)
    found = [
        candidate
        for span, value in zip(literals, values, strict=True)
        for candidate in _candidates(_name_of(code, span), value, span, legend)
    ]
    likely = [candidate for candidate in found if not _is_other_data(candidate.rows, legend)]
    statements = [_statement(code, candidate.span) for candidate in found]
    rest = blanked(code, statements + calls)
    stray_line = _line_of_first_row(blanked(rest, literals))
    if not likely and not stray_line and any(map(_is_computed, values)):
        raise InputError(_COMPUTED_MESSAGE)
    # Several lists of words are the rows of one map, a line each.
    is_by_line = len(found) > 1 and all(isinstance(each.rows[0], str) for each in found)
    if not likely and (stray_line or is_by_line or not found):
        return None
    chosen, *others = likely or found
    if others:
        raise InputError(_explain_several(code, [chosen, *others]))
    if stray_line:
        raise InputError(
            f"Line {stray_line} looks like a row, but is outside the list on line "
            f"{_line_of(code, chosen.span)}. Keep one map in a file."
        )
    top = chosen.rows[0] if isinstance(chosen.rows[0], list) else []
    if any(isinstance(item, Bare) and item == "..." for item in chosen.rows + top):
        raise InputError("NumPy left out cells where it printed dots. Use np.save for the array.")
    if _is_computed(chosen.rows) or _is_changed(code, rest, chosen):
        raise InputError(_COMPUTED_MESSAGE)
    rest = "\n".join(map(str.rstrip, rest.split("\n")))
    header: dict[str, Any] = {}
    for holder, key_of_map in chosen.holders:
        header |= without(holder, key_of_map)
    return Pasted(chosen.rows, header, rest, list(_remarks(text, comments)))


def _candidates(name: str, value: Any, span: Span, legend: Legend) -> Iterator[_Candidate]:
    if isinstance(value, dict):
        for key, inner in value.items():
            if isinstance(inner, dict | list | str) and not _HEADER_LINE.match(f"{key}:"):
                for found in _candidates(key, inner, span, legend):
                    yield found._replace(holders=((value, key), *found.holders))
    elif type(value) is str:
        if name and "\n" in value.strip():
            yield _Candidate(name, [row for row in value.split("\n") if row.strip()], span)
    elif isinstance(value, list) and value:
        inside = [
            found
            for item in value
            if isinstance(item, dict) or _is_whole_map(item, legend)
            for found in _candidates(name, item, span, legend)
        ]
        if inside:
            yield from inside
        elif _holds_rows(value, legend) or (name and len(value) == 1 and _is_row(value[0], legend)):
            yield _Candidate(name, value, span)


def _is_whole_map(item: Any, legend: Legend) -> bool:
    """Whether a list's item is a map of its own, and not a row whose cells are words."""
    if not isinstance(item, list) or not _holds_rows(item, legend):
        return False
    return any(
        isinstance(row, list) or (isinstance(row, str) and set(row) <= legend.keys())
        for row in item
    )


def _holds_rows(items: list[Any], legend: Legend) -> bool:
    """Whether the items are the rows of a map, and not the cells of one row."""
    if any(isinstance(item, list) for item in items[:2]):
        return True
    return len(items) > 1 and all(_is_row(item, legend) for item in items)


def _is_row(item: Any, legend: Legend) -> bool:
    if isinstance(item, Computed):
        return True
    is_text = type(item) is str and len(item) > 1
    return is_text and item not in legend and not SIGNED_NUMBER.fullmatch(item)


def _is_other_data(rows: list[Any], legend: Legend) -> bool:
    """Whether these are words, coordinates or computed values, which often stand beside a map."""
    if all(isinstance(row, str) for row in rows):
        words = [row for row in rows if reads_as_words(row, legend) and row.isalpha()]
        return 2 * len(words) > len(rows)
    cells = [cell for row in rows[:9] for cell in (row if isinstance(row, list) else [row])]
    is_pairs = all(isinstance(row, list) and len(row) == 2 for row in rows)
    if is_pairs and all(re.fullmatch(r"-?\d+", str(cell)) for cell in cells):
        return not all(str(cell) in legend for cell in cells)
    return all(isinstance(cell, Computed) for cell in cells)


def _is_computed(value: Any) -> bool:
    if not isinstance(value, list):
        return isinstance(value, Computed)
    kinds = set(map(type, value))
    return Computed in kinds or (list in kinds and any(map(_is_computed, value)))


def _is_changed(code: str, rest: str, chosen: _Candidate) -> bool:
    """Whether the code alters the literal (flips or edits it, say), so that it is not the map."""
    name = re.escape(chosen.name)
    edit = rf"\b{name}(\[[^=\n]{{1,80}}\] *[-+*]?=[^=]| *[-+*]=|\.(append|insert|reverse))"
    return bool(
        _OPERATION_AFTER.match(code[chosen.span.end :][:200])
        or _OPERATION_BEFORE.search(_line_before(code, chosen.span))
        or any(isinstance(row, Bare) for row in chosen.rows)
        or (name and re.search(edit, rest))
    )


def _line_before(code: str, span: Span) -> str:
    return code[max(span.start - 300, 0) : span.start].rpartition("\n")[2]


def _name_of(code: str, span: Span) -> str:
    if not (before := code[max(span.start - 80, 0) : span.start].rstrip()):
        return ""
    match = _NAME.search(before.rpartition("\n")[2]) or _NAME.search(before)
    return match[1] if match else ""


def _statement(code: str, span: Span) -> Span:
    """The span of the statement around a literal: up to a semicolon or line break on each side."""
    after = re.split("[;\n]", code[span.end : span.end + 300])[0]
    before = _line_before(code, span).rpartition(";")[2]
    return Span(span.start - len(before), span.end + len(after))


def _line_of(code: str, span: Span) -> int:
    return code.count("\n", 0, span.start) + 1


def _has_brackets_as_cells(text: str, legend: Legend) -> bool:
    """Whether a legend makes cells of braces or parentheses, in a map that has no quoted rows."""
    in_header = re.search(r"(?im)^[ \t]*legend\b.{0,300}[{}()] *=", text)
    is_named = bool(in_header) or any(bracket in legend for bracket in "{}()")
    return is_named and not re.search(r"\[\s*[\"']", text)


def _remarks(text: str, comments: list[Span]) -> Iterator[Remark]:
    number, position = 1, 0
    for span in comments:
        number += text.count("\n", position, span.start)
        position = span.start
        is_alone = not _line_before(text, span).strip()
        for offset, line in enumerate(text[span.start : span.end].split("\n", MOST_LINES)):
            if not line.startswith(("#include", "#!")):
                yield Remark(number + offset, line, is_alone)


def _line_of_first_row(text: str) -> int | None:
    for line in re.finditer(r"\S[^\n]*", text):
        start = line[0][:200]
        if _ROW.fullmatch(start) and not _TWO_NUMBERS.fullmatch(start):
            return _line_of(text, Span(*line.span()))
    return None


def _explain_several(code: str, maps: list[_Candidate]) -> str:
    names = [printable(found.name[:40]) for found in maps[:8]]
    if "" in names or len(set(names)) < len(names):
        names = [f"the one on line {_line_of(code, found.span)}" for found in maps[:8]]
    last = names.pop() if len(maps) == len(names) else "more"
    amount = "two" if len(maps) == 2 else f"{len(maps):,}"
    return f"The file holds {amount} maps, {', '.join(names)} and {last}. Keep one in each file."
