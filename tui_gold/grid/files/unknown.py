"""The message for a symbol that has no meaning."""

import shlex

from tui_gold.grid.files.cells import Row, counts_up
from tui_gold.grid.files.legend import (
    LETTERS,
    NUMBER,
    SIGNED_NUMBER,
    STANDARD,
    Legend,
    meaning_of,
    parse_legend,
    shortest,
)
from tui_gold.grid.kinds import Kind
from tui_gold.messages import printable, quoted

_MOST_NAMED = 30


def explain_unknown(rows: list[Row], used: list[str], legend: Legend, given: str, unit: str) -> str:
    """Say where the first unknown symbol is, and offer a --legend that extends the `given` one."""
    first = next(symbol for symbol in used if not meaning_of(symbol, legend))
    row = next(row for row in rows if first in list(row.cells))
    place = f"{unit} {row.number}, column {list(row.cells).index(first) + 1}"
    if not first:
        return f"The cell at {place} is empty. Write F or . for floor."
    if first == "\ufffd":
        return f"The text at {place} is not UTF-8. Save the map as UTF-8 plain text."

    sample = [first, *used[:1000]]
    unknown = sorted({shortest(s) for s in sample if s and not meaning_of(s, legend)})[:_MOST_NAMED]
    # Other courses use G for a ghost, C for a coin and -1 for a wall, so say how we read them.
    named = parse_legend(given)
    letters = [s for s in "GgCc" if s in sample and s not in named and legend[s] == STANDARD.get(s)]
    signed = {shortest(s): s for s in sample if SIGNED_NUMBER.fullmatch(s)}
    exits = [s for s in signed if s not in legend and s not in unknown][:_MOST_NAMED]
    numbers = [symbol for symbol in unknown if NUMBER.fullmatch(symbol)]

    sentences = [f"Unknown symbol {quoted(shortest(first))} at {place}."]
    if (other := first.swapcase()) in legend:
        sentences.append(f"The legend has {quoted(other)}, and there case matters.")
    if len(unknown) > 1:
        sentences.append(f"The unknown symbols are {', '.join(map(quoted, unknown))}.")
    sentences += _explain_labels(rows, unit, unknown)
    reward = max(numbers, key=float, default="0")
    if reward != "0" and ("0" not in numbers or float(reward) > 9):  # 0, 1, 2 are likely codes.
        sentences.append(f"If {reward} is a reward, write +{reward} (in Python, '+{reward}').")
    to_define = unknown + [symbol for symbol in exits if numbers and symbol.startswith("-")]
    entries = filter(None, [given.strip(", "), *(f"{symbol[:40]}=KIND" for symbol in to_define)])
    option = f"--legend {shlex.quote(printable(','.join(entries)))}"
    symbols, kinds = ", ".join(LETTERS), ", ".join(kind.name.lower() for kind in Kind)
    sentences.append(f"Use {symbols}, or say what each means: {option} (KIND is one of {kinds}).")
    if assumed := [_reading_of(symbol, legend) for symbol in letters + exits[:4]]:
        sentences.append(f"Unless the legend says otherwise, {'; '.join(assumed)}.")
    return " ".join(sentences)


def _reading_of(symbol: str, legend: Legend) -> str:
    if symbol in legend:
        return f"{symbol} is read as {legend[symbol].kind.name.lower()}"
    return f"{symbol} is read as {'gold' if float(symbol) > 0 else 'a hazard'} that pays {symbol}"


def _explain_labels(rows: list[Row], unit: str, unknown: list[str]) -> list[str]:
    top, side = rows[0].cells, [row.cells[0] for row in rows]
    # In a map of numbers, two may be in order by chance, so it takes three to suggest labels.
    fewest = 3 if NUMBER.fullmatch(rows[-1].cells[-1]) else 2
    if len(top) >= fewest and counts_up(top) and top[-1] in unknown:
        return [f"If {unit} {rows[0].number} only numbers the columns, remove that header row."]
    if len(side) >= fewest and counts_up(side) and side[-1] in unknown:
        return ["If the first column only numbers the rows, remove that index column."]
    return []
