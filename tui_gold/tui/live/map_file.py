"""Saving the game's map as a file."""

from dataclasses import replace
from pathlib import Path

from tui_gold.files import replacing
from tui_gold.grid.files.writer import write_map
from tui_gold.grid.grid import Grid
from tui_gold.settings import ALGORITHMS, STOP_GROUP, Choices, without


def save_map(grid: Grid, choices: Choices, path: Path) -> None:
    """With the settings in force as its header, so that it opens as the same world.

    The seed and the stop rule are those of the map's own header, not of this one run.
    """
    per_run = ("seed", *STOP_GROUP)
    header = without(choices, *per_run)
    if header.get("algo") not in ALGORITHMS:
        header.pop("algo", None)
    header |= {name: grid.header[name] for name in per_run if name in grid.header}
    with replacing(path) as draft:
        draft.write_text(write_map(replace(grid, header=header)), encoding="utf-8")
