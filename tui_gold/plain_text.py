"""Users' text in CSV and Markdown, where it must stay text."""

import csv
import io
import re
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
