"""What the command line says about how the game is to be run."""

from dataclasses import dataclass, field
from pathlib import Path

from tui_gold.settings import Choices


@dataclass(frozen=True)
class Options:
    glyphs: str | None = None
    theme: str | None = None
    paused: bool = False
    kiosk: bool = False
    idle_seconds: float = 600.0
    save: Path | None = None
    # Whether `save` is the very file that the run or its table came from.
    saves_over_source: bool = False
    # From the flags, for maps that are chosen in the picker.
    choices: Choices = field(default_factory=dict)
    # A race's curves, if they were chosen.
    plot: tuple[str, ...] = ()
