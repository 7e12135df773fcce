"""Writing outputs, and being interrupted, never lose work."""

import os
import signal
import sys
from pathlib import Path

import pytest

import tui_gold
from tui_gold.interrupts import deferred_interrupts


def test_any_number_of_interrupts_only_asks_to_stop():
    with deferred_interrupts() as asked:
        for _ in range(3):
            signal.raise_signal(signal.SIGINT)
    assert asked.is_set()
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_a_replaced_file_keeps_its_mode():
    run = tui_gold.train("2x2", seed=1)
    run.save("run.npz")
    os.chmod("run.npz", 0o600)
    run.save("run.npz")
    assert Path("run.npz").stat().st_mode & 0o777 == 0o600
