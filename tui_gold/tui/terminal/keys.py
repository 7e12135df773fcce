"""Renaming the keys that the kitty keyboard protocol reports under names that no binding has.

On Unix the driver turns the protocol off. Textual's Windows driver always asks for it.
"""

from textual import events

_KEYPAD = {
    "add": ("plus", "+"),
    "subtract": ("minus", "-"),
    "equal": ("equals_sign", "="),
    "decimal": ("full_stop", "."),
}
# The Cyrillic and Greek letters that share a key with C, Q and Z.
_SAME_KEY = {"с": "c", "й": "q", "я": "z", "ψ": "c", "ζ": "z"}
_USUAL = _KEYPAD | {f"ctrl+{other}": (f"ctrl+{latin}", None) for other, latin in _SAME_KEY.items()}


def as_usual(key: events.Key) -> events.Key:
    return events.Key(*_USUAL[key.key]) if key.key in _USUAL else key
