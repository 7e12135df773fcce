"""Users' text in CSV, Markdown and shell commands, where it must stay text."""

import csv
import io
import os
import re
import shlex
from collections.abc import Iterable
from typing import Any

from tui_gold.messages import printable
from tui_gold.settings import as_text


def csv_line(values: Iterable[Any]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(map(_cell, values))
    return text.getvalue()


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return " ".join(value)
    if not isinstance(value, str):
        return as_text(value)
    text = printable(value)
    # A spreadsheet would run a name such as =cmd() as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def escaped_for_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&#$~])", r"\\\1", printable(text))


def command_line(words: Iterable[str], windows: bool = os.name == "nt") -> str:
    """The words, quoted for this platform's shell."""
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
