"""Setting aside the lines that make a map a puzzle. `puzzles/` says what they mean."""

import re
from difflib import get_close_matches

from tui_gold.grid.files.layout import MOST_LINES
from tui_gold.grid.grid import PuzzleLine
from tui_gold.messages import InputError, did_you_mean, printable

TEXTS = ("task", "hint", "lesson")
KEYS = (*TEXTS, "may-change", "solved-when")
_ANY_KEY = re.compile(rf"({'|'.join(KEYS)}) *[:：]".replace("-", "[-_ ]"), re.IGNORECASE)
_LABELLED = re.compile(r'[ \t]*("?)([A-Za-z][A-Za-z_ -]{1,20}?) *[:：](.*)')
_LACKS_COLON = re.compile(r"\s*(may[-_ ]change|solved[-_ ]when|task *=|hint *=|lesson *=)", re.I)
_WORDS = re.compile(r"\s*(?![#/\s]).{0,80}?([a-z]{2} \S*[a-z]{2}|[a-z]{3}[.?!])")


def take_puzzle_lines(text: str) -> tuple[tuple[PuzzleLine, ...], str]:
    """The puzzle's lines, and the text with empty lines in their place."""
    if not ((":" in text or "：" in text) and _ANY_KEY.search(text)):
        return (), text
    lines = text.split("\n", MOST_LINES)
    found: list[PuzzleLine] = []
    mistakes = []
    # The key and the indent of a text that the next line may go on with.
    open_key, indent = "", 0
    for place, line in enumerate(lines[:MOST_LINES]):
        labelled = _LABELLED.match(line)
        own_indent = len(line) - len(line.lstrip())
        key = re.sub("[_ ]", "-", labelled[2].lower()) if labelled else ""
        if labelled and key in KEYS:
            value = _unpadded(labelled[3], is_quoted=bool(labelled[1]))
            indent = own_indent
        elif _LACKS_COLON.match(line) and not labelled:
            mistakes.append(f"Line {place + 1}: A colon must follow the name, as in solved-when: …")
            continue
        elif open_key and _WORDS.match(line) and (own_indent > indent or not labelled):
            key, value = open_key, line
        else:
            if get_close_matches(key, KEYS, cutoff=0.75):
                hint = did_you_mean(key, KEYS)
                mistakes.append(f"Line {place + 1}: A puzzle has no {key!r}.{hint}")
            open_key = ""
            continue
        found.append(PuzzleLine(place + 1, key, " ".join(printable(value[:2000]).split())))
        lines[place] = ""
        open_key = key if key in TEXTS else ""
    if found and mistakes:  # They would otherwise pass for prose, and a goal would be lost.
        raise InputError(mistakes[0])
    return tuple(found), "\n".join(lines)


def _unpadded(value: str, *, is_quoted: bool) -> str:
    """A spreadsheet pads its lines with commas, and may quote them."""
    value = value.rstrip(",;") if value.endswith((",,", ";;", '",')) else value.rstrip()
    return value.removesuffix('"').replace('""', '"') if is_quoted else value
