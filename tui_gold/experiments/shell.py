"""Quoting a command for this platform's shell, so that a report can say how to repeat a sweep."""

import os
import re
import shlex
from collections.abc import Iterable

from tui_gold.words import printable


def command_line(words: Iterable[str], windows: bool = os.name == "nt") -> str:
    return " ".join(map(_for_windows if windows else _for_posix, words))


def _for_posix(word: str) -> str:
    if printable(word) == word:
        return shlex.quote(word)
    # A control character, or a byte that is not UTF-8, cannot be written in a report as it is.
    return "$'" + re.sub(r"[^\w./-]", _as_escapes, word) + "'"


def _as_escapes(match: re.Match[str]) -> str:
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(match[0]))


def _for_windows(word: str) -> str:
    """Quote a word for PowerShell and cmd. Only PowerShell expands $name within double quotes."""
    if re.fullmatch(r"--[\w-]+|-\d+|[\w.][\w.:/\\-]*", word):
        return word
    if re.search(r'["`]|\$[\w{(?^$:]', word):
        return "'" + word.replace("'", "''") + "'"
    return f'"{word}"'
