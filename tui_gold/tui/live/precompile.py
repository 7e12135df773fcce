"""Compiling a method's loop in another process, before the game first needs it.

The first time takes seconds, and a thread would share the interpreter with the screen for as long.
The process only leaves the loop in Numba's cache on disk, so nothing is lost if it fails.
"""

import gc
import pickle
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from tempfile import TemporaryFile

from tui_gold.training.trainer import Trainer

# The process builds the world again. Beyond this, that costs too much time and memory.
MOST_STATES = 300_000


class Precompiler:
    """Runs one such process at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, trainers: Iterable[Trainer]) -> None:
        # A copy of a problem leaves behind the tables that were worked out from it.
        problems = [replace(trainer.problem) for trainer in trainers if _would_gain(trainer)]
        if not problems or (self._process and self._process.poll() is None):
            return
        with suppress(OSError), TemporaryFile() as file:
            pickle.dump(problems, file)
            file.seek(0)
            # With -P, a file named random.py or numpy.py does not take that module's place.
            command, nowhere = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
            self._process = subprocess.Popen(command, stdin=file, stdout=nowhere, stderr=nowhere)

    def wait(self) -> None:
        if self._process:
            self._process.wait()

    def stop(self) -> None:
        if self._process:
            self._process.kill()


def _would_gain(trainer: Trainer) -> bool:
    agent, is_small = trainer.agent, trainer.problem.mdp.n_states <= MOST_STATES
    return agent.is_built_in and is_small and agent.was_never_compiled


precompiler = Precompiler()

if __name__ == "__main__":
    gc.set_threshold(500_000)  # Numba makes very many objects, and few are garbage.
    for problem in pickle.load(sys.stdin.buffer):
        Trainer(problem).agent.compile()
    gc.freeze()  # Or leaving would search them all.
