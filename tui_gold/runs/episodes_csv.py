"""A run's episodes as CSV, written as they finish so that no number of them is too many."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from tui_gold.files import replacing
from tui_gold.grid.grid import ENDING_NAMES
from tui_gold.jit import Array
from tui_gold.training.trainer import Trainer

HEADING = "episode,steps,return,outcome"


@contextmanager
def writing_episodes(path: Path, trainer: Trainer) -> Iterator[None]:
    """Write the episodes that finish within the block. A full disk is reported at its end."""
    failures: list[OSError] = []
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:

        def write(first: int, episodes: Array) -> None:
            rows = zip(count(first + 1), episodes.tolist())
            try:
                file.writelines(
                    f"{number},{steps},{return_:.12g},{ENDING_NAMES[ending]}\n"
                    for number, (steps, ending, return_) in rows
                )
            except OSError as error:
                failures.append(error)
                trainer.on_episodes = None
                os.truncate(draft, 0)  # Leaves room for the saved run.

        file.write(HEADING + "\n")
        trainer.on_episodes = write
        write(0, trainer.history.episodes)
        yield
        trainer.on_episodes = None
        if failures:
            raise failures[0]


def missing_episodes(path: Path, trainer: Trainer) -> list[str]:
    """A warning, if a run that is about to continue has episodes that can no longer be listed."""
    if trainer.history.kept == trainer.episodes:
        return []
    return [
        f"{path} is missing episodes {trainer.history.kept + 1:,} to {trainer.episodes:,}: "
        "a saved run keeps only its first million one by one."
    ]
