"""The `generate` command, which prints a random map."""

import re
import secrets
from typing import Annotated

from typer import Argument, Option

from tui_gold.messages import InputError, quoted
lazy from tui_gold.grid.files.writer import write_map
lazy from tui_gold.grid.generate import generate


def command(
    size: Annotated[str, Argument(metavar="ROWSxCOLUMNS", help="Such as 20x30.")],
    seed: Annotated[int | None, Option(min=0, help="The same seed, the same map.")] = None,
    maze: Annotated[bool, Option("--maze", help="A maze, not an open field.")] = False,
    hazards: Annotated[
        float | None, Option(metavar="DENSITY", help="From 0 to 1. Default: 0.15, or 0 in a maze.")
    ] = None,
) -> None:
    """Print a random map that can be solved. Keep it with: > my-map.txt"""
    match = re.fullmatch(r"(\d{1,9})(?: ?[xX×,] ?(\d{1,9}))?", size)
    if not match:
        raise InputError(f"The size must be ROWSxCOLUMNS, such as 20x30, not {quoted(size)}.")
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    grid = generate(int(match[1]), int(match[2] or match[1]), seed, maze=maze, hazards=hazards)
    print(write_map(grid), end="")
