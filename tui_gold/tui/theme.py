"""The palette, as variables for the stylesheet."""

from dataclasses import replace

from rich.color import Color
from textual.theme import BUILTIN_THEMES, Theme

from tui_gold.render.look import Look


def theme_for(look: Look) -> Theme:
    def css(colour: str) -> str:
        parsed = Color.parse(colour)
        return f"ansi_{colour}" if parsed.is_system_defined else parsed.get_truecolor().hex

    names = ("paper", "text", "faint", "border", "accent", "good", "bad")
    own = {f"gold-{name}": css(getattr(look.palette, name)) for name in names}
    base = BUILTIN_THEMES["ansi-light" if look.light else "ansi-dark"]
    return replace(base, name=f"gold-{base.name}", variables=base.variables | own)
