"""Setting aside the lines that make a map a puzzle. `puzzles/` says what they mean."""

import re
from difflib import get_close_matches

from tui_gold.grid.grid import PuzzleLine
from tui_gold.messages import InputError, did_you_mean, printable

KEYS = ("task", "may-change", "solved-when", "hint", "lesson")
MOST_LINES = 200
_LABELLED = re.compile(r'^[ \t]*("?)([A-Za-z][A-Za-z_ -]{1,20}?) *[:：](.*)$', re.MULTILINE)


def take_puzzle_lines(text: str) -> tuple[tuple[PuzzleLine, ...], str]:
    """Returns them, and the text with empty lines in their place."""
    found: list[PuzzleLine] = []
    doubtful: list[re.Match[str]] = []

    def take(match: re.Match[str]) -> str:
        if _key_of(match) not in KEYS or len(found) == MOST_LINES:
            doubtful.append(match)
            return match[0]
        quote, _, value = match.groups()
        value = re.sub(r"[,;\s]+$", "", value[:2000])  # A spreadsheet pads and quotes its lines.
        value = value.removesuffix('"').replace('""', '"') if quote else value
        found.append(
            PuzzleLine(_number_of(match), _key_of(match), " ".join(printable(value).split()))
        )
        return ""

    rest = _LABELLED.sub(take, text) if ":" in text or "：" in text else text
    for match in doubtful[:MOST_LINES] if found else ():
        # In a puzzle, a line that nearly has one of these names must not pass for prose.
        if get_close_matches(_key_of(match), KEYS, cutoff=0.75):
            hint = did_you_mean(_key_of(match), KEYS)
            raise InputError(f"Line {_number_of(match)}: A puzzle has no {match[2]!r}.{hint}")
    return tuple(found), rest


def _key_of(match: re.Match[str]) -> str:
    return re.sub("[_ ]", "-", match[2].lower())


def _number_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1
