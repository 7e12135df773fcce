"""The colours of text and panels, for each colour depth. The board's are in `colours.py`."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, eq=False)
class Palette:
    paper: str = "default"
    text: str = "default"
    faint: str = "default"
    border: str = "default"
    accent: str = "default"
    good: str = "default"
    bad: str = "default"
    # One for each learner in a race.
    series: tuple[str, ...] = ("default",) * 4


def xterm(*numbers: int) -> tuple[str, ...]:
    return tuple(f"color({number})" for number in numbers)


def _in_256(series: tuple[int, ...], **numbers: int) -> Palette:
    named = {name: f"color({number})" for name, number in numbers.items()}
    return Palette(**named, series=xterm(*series))


# These serve for true colour too, since their codes are half as long to send.
DARK_256 = _in_256(
    (81, 214, 213, 231), paper=233, text=253, faint=247, border=241, accent=220, good=81, bad=209
)
LIGHT_256 = _in_256(
    (25, 166, 127, 235), paper=231, text=235, faint=241, border=249, accent=130, good=25, bad=160
)
# Sixteen colours sit on the terminal's own background, which only the theme tells us about.
DARK_ANSI = Palette(
    border="bright_black",
    accent="yellow",
    good="cyan",
    bad="bright_red",
    series=("cyan", "yellow", "bright_magenta", "default"),
)
_DARKER = ("blue", "red", "magenta", "default")
LIGHT_ANSI = replace(DARK_ANSI, accent="magenta", good="blue", bad="red", series=_DARKER)
PLAIN = Palette()
