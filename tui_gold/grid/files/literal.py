"""Finding and parsing the literals (lists, dicts, strings) in pasted code, which is never run."""

import ast
import json
import re
import textwrap
import warnings
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from tui_gold.grid.grid import LONGEST_SIDE, TOO_LARGE
from tui_gold.messages import InputError

_MOST_TOKENS = 100_000
_MOST_COMMAS = (LONGEST_SIDE + 2) ** 2
_DEEPEST = 50
# A syntax tree takes hundreds of bytes for each character. Longer text must be plain lists.
_LONGEST_CODE = 300_000

# An escaped quote opens nothing, or each one in an unclosed string would start a new search.
_STRING = r"""(?<!\\)(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
# Skips to the next bracket, comment or triple quote. In [S, #, G] the # is a wall.
_TOKEN = re.compile(
    rf"""(?:[^][(){{}}#/"']++|/(?![/*])|(?!"{{3}}|'{{3}})(?:{_STRING}|["']))*+
    (?:(?P<bare>\[[^][(){{}}"'\n]*+\])
      |(?P<comment>(?:\#|//)[^\n]*|/\*(?s:.*?)(?:\*/|\Z))
      |(?P<block>(?P<quotes>"{{3}}|'{{3}})(?s:.*?)(?:(?P=quotes)|\Z))
      |(?P<open>[\[({{])|(?P<close>[\])}}])|\Z)""",
    re.VERBOSE,
)
_PRINTED_PART = re.compile(rf"""[][(){{}}]|(?:[^][(){{}}"']++|{_STRING})++|["']""")
_PRINTED_CELL = re.compile(rf"""[bu]?(?:{_STRING})|[^\s,;|"']+""")
_TO_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_CONVERSIONS = ("list", "tuple", "array", "asarray", "str_", "bytes_", "int64", "float64")


class Bare(str):
    """A name or a number that was written without quotes."""


class Computed:
    """Stands for an expression whose value is unknown without running the code."""


class Span(NamedTuple):
    start: int
    end: int


class Outline(NamedTuple):
    # The outermost literals, including those that are the arguments of a call.
    literals: list[Span]
    calls: list[Span]
    comments: list[Span]


def outline(text: str) -> Outline:
    """Find the literals, calls and comments. A bracket that is never closed is taken for prose."""
    found = Outline([], [], [])
    opened: list[int] = []
    for number, token in enumerate(_TOKEN.finditer(text)):
        if number > _MOST_TOKENS:
            raise InputError(TOO_LARGE)
        if len(opened) > _DEEPEST:
            raise InputError("The brackets are nested too deeply. A map is a list of rows.")
        kind = token.lastgroup
        if kind == "open":
            opened.append(token.start(kind))
        elif kind == "comment":
            found.comments.append(Span(*token.span(kind)))
        elif kind in ("bare", "block") or (kind == "close" and opened):
            start = opened.pop() if kind == "close" else token.start(kind)
            follows_name = kind != "block" and text[start - 1 : start].isalnum()
            if follows_name and text[start] == "(":
                found.calls.append(Span(start, token.end()))
                continue
            while found.literals and found.literals[-1].start > start:
                found.literals.pop()
            if not (follows_name and text[start] == "["):  # An index, or a type's argument.
                found.literals.append(Span(start, token.end()))
    return found


def blanked(text: str, spans: list[Span]) -> str:
    """The text with spaces over the spans, so that everything else keeps its line and place."""
    parts, position = [], 0
    for start, end in sorted(spans):
        start, end = max(start, position), max(end, position)
        spaces = text[start:end].encode("ascii", "replace").translate(_TO_SPACES).decode()
        parts += [text[position:start], spaces]
        position = end
    return "".join(parts) + text[position:]


def parse_literals(text: str, spans: list[Span]) -> list[Any]:
    """Each literal as lists, dicts, strings and numbers. `text` is without its comments."""
    if sum(text.count(",", *span) for span in spans) > _MOST_COMMAS:
        raise InputError(TOO_LARGE)
    is_short = sum(end - start for start, end in spans) <= _LONGEST_CODE
    return [_parse(text[start:end], is_short) for start, end in spans]


def _parse(source: str, is_short: bool) -> Any:
    if source.startswith(('"""', "'''")):
        return textwrap.dedent(source[3:-3].removeprefix("\\"))
    with suppress(ValueError, RecursionError):
        return json.loads(source)
    if is_short and not _lacks_commas(source):
        unparsable = (SyntaxError, ValueError, RecursionError, MemoryError)
        with suppress(*unparsable), warnings.catch_warnings(action="ignore"):
            return _node_value(ast.parse(source, mode="eval").body)
    return _parse_printed(source)


def _lacks_commas(source: str) -> bool:
    """Whether a list has no commas, as in NumPy's ['SF' 'FG'] or [0 -1]. Python misreads those."""
    skeleton = re.sub(rf"b?(?:{_STRING})", '"', source)
    gap = r"""["\]]\s*["\[]|\d +[-+]\d|\|"""
    return source.startswith("[") and re.search(gap, skeleton) is not None


def _node_value(node: ast.expr | None) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):  # C writes its arrays in braces.
            return [_node_value(item) for item in items]
        case ast.Dict(keys, values):
            return {str(_node_value(k)): _node_value(v) for k, v in zip(keys, values, strict=True)}
        case ast.Constant(bytes(data)):
            return data.decode(errors="replace")
        case ast.Constant(value):
            return Bare("...") if value is Ellipsis else value
        case (
            ast.Name()
            | ast.Attribute()
            | ast.UnaryOp(operand=ast.Constant())
            | ast.BinOp(ast.Constant(), ast.Div(), ast.Constant())
        ):
            return Bare(ast.unparse(node).replace(" ", ""))  # As typed, since +5 is not 5.
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [item]) if name in _CONVERSIONS:
            inner = _node_value(item)
            return list(inner) if name in ("list", "tuple") and type(inner) is str else inner
    return Computed()


def _parse_printed(source: str) -> Any:
    """Parse nested lists that are not valid code: NumPy's print-outs, or unquoted symbols."""

    @cache
    def cell(text: str) -> str:
        return text.lstrip("bu")[1:-1] if text[-1] in "\"'" else Bare(text)

    is_drawn = "##" in source and not re.search("[\"']", source)  # As in [#S G#].
    stack: list[list[Any]] = [[]]
    for match in _PRINTED_PART.finditer(source):
        part = match[0]
        if part in "[({":
            stack.append([])
            stack[-2].append(stack[-1])
        elif part in "])}" and len(stack) > 1:
            stack.pop()
        elif is_drawn and len(stack) > 2:
            stack[-1].append(part)
        else:
            stack[-1] += map(cell, _PRINTED_CELL.findall(part))
    return stack[0][0]
