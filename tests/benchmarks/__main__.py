"""python -m tests.benchmarks [peers] [features] [game] [homework] [waits] [soak]. Linux only."""

import os
import sys
from contextlib import chdir
from tempfile import TemporaryDirectory

from tests.benchmarks import against_peers, features, game, homework, waits

PARTS = {
    "peers": against_peers.run,
    "features": features.run,
    "game": game.run,
    "soak": game.soak,
    "homework": homework.run,
    "waits": waits.run,
}

with TemporaryDirectory() as folder, chdir(folder):
    os.environ["XDG_STATE_HOME"] = folder
    os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    # The peers come last, since starting a terminal is not safe once JAX has its threads.
    for name in sys.argv[1:] or ["features", "game", "homework", "waits", "peers"]:
        print(f"\n{name}")
        PARTS[name]()
