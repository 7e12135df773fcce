"""Reading a map file's header: its title, description and legend, and settings like `slip: 0.2`."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from tui_gold import settings
from tui_gold.grid.files.layout import Line, Remark
from tui_gold.grid.files.literal import Computed
from tui_gold.grid.layers import Guard
from tui_gold.messages import InputError, quoted

_TEXT_KEYS = ("title", "about", "legend")
# Pasted programs often have these for something else.
_COMMON_VARIABLES = ("moves", "policy", "features")
_GUARD_KEYS = ("guard", "guards")
_GUARD = re.compile(r'[-*" ]{0,3}(guards?) {0,40}([:：=,;\t]|(?<= )(?=[(\d].*\d\W*$))(.*)', re.I)
_KEY_AND_VALUE = re.compile(r'[-*" ]{0,3}([A-Za-zαγελ][\w -]{0,40}?) {0,40}([:：=,;\t])(.*)')
_KEY_THEN_WORD = re.compile(r"-{0,2}([A-Za-z][A-Za-z_ -]{0,40}?)( ) *(\S+)")
_NUMBER = re.compile(r"[-+\d.,/%]+")
_BLOCK = re.compile(r"(def|class|for|while|if|elif|else|with|try|except)\b.*:$")
_WORDS_OF_SETTINGS = re.compile("slip|reward|penalty|discount|gamma|alpha|epsilon")


@dataclass
class Header:
    texts: dict[str, str] = field(default_factory=dict)
    choices: settings.Choices = field(default_factory=dict)
    guards: list[Guard] = field(default_factory=list)
    # The comments at the ends of settings' lines.
    comments: list[Remark] = field(default_factory=list)

    def add_text(self, key: str, text: str) -> None:
        extends_legend = key == "legend" and key in self.texts
        self.texts[key] = f"{self.texts[key]},{text}" if extends_legend else text

    def add_setting(self, key: str, value: object) -> None:
        choice = settings.parse({key: value})
        if any(self.choices.get(name, new) != new for name, new in choice.items()):
            raise InputError(f"{key} is set twice. Keep one of the two.")
        self.choices |= choice

    def add_guards(self, text: str) -> None:
        """Each is four numbers, however they are separated and bracketed."""
        numbers = [int(number) for number in re.findall(r"-?\d{1,9}", text)]
        if not numbers or len(numbers) % 4 or re.search(r"\d\.\d", text):
            raise InputError(
                f"A guard needs two cells, as in guard: 2,1 2,7, not {quoted(text.strip())}."
            )
        cells = list(zip(numbers[::2], numbers[1::2], strict=True))
        self.guards += map(Guard, cells[::2], cells[1::2], strict=True)

    def add_object(self, keys: dict[str, Any]) -> None:
        """Add the keys that stand beside the map in its JSON object or dict."""
        for key, value in keys.items():
            if isinstance(value, Computed):
                raise InputError(f"{quoted(key)} is worked out by code. Write its value.")
            if key.lower() in _GUARD_KEYS:
                self.add_guards(str(value))
            elif key.lower() not in _TEXT_KEYS:
                self.add_setting(key, value)
            elif isinstance(value, dict):
                self.add_text(key.lower(), ",".join(f"{k}={v}" for k, v in value.items()))
            elif value is not None:
                self.add_text(key.lower(), str(value))


def take_header(lines: list[Line], *, in_code: bool = False) -> tuple[Header, list[Line]]:
    """Split lines into the header and the rest. `in_code` allows for a program's own variables."""
    header, rest = Header(), []
    margin = min((_indent(line) for line in lines if line.text.strip()), default=0)
    in_block = False
    for line in lines:
        text = line.text.strip()
        if in_code and text:
            if in_block and _indent(line) > margin:
                continue
            in_block = _BLOCK.match(text) is not None
        match = (
            _GUARD.fullmatch(text)
            or _KEY_AND_VALUE.fullmatch(text)
            or _KEY_THEN_WORD.fullmatch(text)
        )
        key, sign, value = match.groups() if match else ("", "", "")
        bare, _, comment = value.partition("#")
        key, bare = key.lower(), bare.strip(" ,;\t\"'")
        if key == "sep" and sign == "=":  # Excel's hint about the separator.
            continue
        if key in _TEXT_KEYS and sign != " ":
            header.add_text(key, bare if in_code and sign == "=" else value)
        elif key in _GUARD_KEYS or _is_setting(key, sign, bare, in_code):
            try:
                if key in _GUARD_KEYS:
                    header.add_guards(bare)
                else:
                    header.add_setting(key, bare)
            except InputError as error:
                raise InputError(f"Line {line.number}: {error}") from error
            if comment.strip():
                header.comments.append(Remark(line.number, f"{key}: {comment.strip()}", False))
        else:
            rest.append(line)
    return header, rest


def _indent(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())


def _is_setting(key: str, sign: str, value: str, in_code: bool) -> bool:
    """Whether a line is meant as a setting. A misspelt one counts, so that it gets an error."""
    name, is_number = settings.find_field(key), _NUMBER.fullmatch(value) is not None
    if name in _COMMON_VARIABLES and in_code and sign == "=":
        return value in settings.FIELDS[name].accepts.words
    if name:
        return sign != " " or is_number or value.lower() in settings.FIELDS[name].accepts.words
    if not key or value.startswith(("[", "{")):  # A named row, as in top = ["S", "F"].
        return False
    is_value = re.match(r"[-+.]*\d|true$|false$", value.lower()) is not None
    if is_value and settings.our_name_for(key):
        return True
    if sign in (":", "：") or (sign == "=" and not in_code):
        return is_number or (bool(value) and " " not in key)
    is_similar = get_close_matches(key, settings.FIELDS, cutoff=0.8) or (
        sign == "=" and _WORDS_OF_SETTINGS.search(key)
    )
    return is_number and bool(is_similar)
