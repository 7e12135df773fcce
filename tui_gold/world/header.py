"""The lines of a map file that are settings, and not rows."""

import re
from difflib import get_close_matches

from tui_gold import settings
from tui_gold.errors import InputError
from tui_gold.world.layout import Line

_TEXT_KEYS = ("title", "about", "legend")
_KEY_AND_VALUE = re.compile(r'[-*" ]{0,3}([A-Za-z][\w -]{0,40}?) {0,40}([:：=,;\t])(.*)')
_KEY_THEN_WORD = re.compile(r"([A-Za-z][A-Za-z_ -]{0,40}?)( ) *(\S+)")
_NUMBER = re.compile(r"[-+\d.,/%]+")


def take_header(lines: list[Line]) -> tuple[dict[str, str], settings.Choices, list[Line]]:
    """The header's texts and settings, and the lines that are neither."""
    texts: dict[str, str] = {}
    header: settings.Choices = {}
    rest = []
    for line in lines:
        text = line.text.strip()
        match = _KEY_AND_VALUE.fullmatch(text) or _KEY_THEN_WORD.fullmatch(text)
        key, sign, value = match.groups() if match else ("", "", "")
        key, bare = key.lower(), value.partition("#")[0].strip(" ,;\t\"'")
        if key == "sep" and sign == "=":  # Excel's hint about the separator.
            continue
        if key in _TEXT_KEYS and sign != " ":
            texts[key] = f"{texts[key]},{value}" if key == "legend" and key in texts else value
        elif sign in (":", "=") and value.strip().startswith("[") and not settings.find_field(key):
            rest.append(Line(line.number, value))  # desc = ["SF", "HG"]
        elif _is_setting(key, sign, bare):
            _add(header, line.number, key, bare)
        else:
            rest.append(line)
    return texts, header, rest


def _is_setting(key: str, sign: str, value: str) -> bool:
    """Or an attempt at one, which must not pass for a title."""
    field, is_number = settings.find_field(key), _NUMBER.fullmatch(value) is not None
    if field:
        return sign != " " or is_number or value.lower() in settings.FIELDS[field].accepts.words
    if sign in (":", "：", "="):
        return is_number or (bool(value) and " " not in key)
    return is_number and bool(get_close_matches(key, settings.FIELDS, cutoff=0.8))


def _add(header: settings.Choices, number: int, key: str, value: str) -> None:
    try:
        choice = settings.parse({key: value})
    except InputError as error:
        raise InputError(f"Line {number}: {error}") from error
    if any(header.get(field, new) != new for field, new in choice.items()):
        raise InputError(f"Line {number}: {key} is set twice. Keep one of the two.")
    header |= choice
