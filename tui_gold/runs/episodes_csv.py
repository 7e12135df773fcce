"""A run's episodes as CSV, written as they finish so that no number of them is too many."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from tui_gold.files import replacing
from tui_gold.jit import Array
from tui_gold.learning.trainer import Trainer
from tui_gold.world.dynamics import OUTCOMES


@contextmanager
def writing_episodes(path: Path | None, trainer: Trainer) -> Iterator[None]:
    if path is None:
        yield
        return
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:

        def write(first: int, episodes: Array) -> None:
            file.writelines(
                f"{number},{steps},{score:.12g},{OUTCOMES[outcome]}\n"
                for number, (steps, outcome, score) in zip(count(first + 1), episodes.tolist())
            )

        file.write("episode,steps,return,outcome\n")
        write(0, trainer.history.episodes)
        trainer.on_episodes = write
        yield
        trainer.on_episodes = None
