"""What this computer has to work with."""

import ctypes
import os
import sys
from pathlib import Path

from platformdirs import user_state_path


def cores() -> int:
    """Those that this process may use."""
    return os.process_cpu_count() or 1


def give_back_freed_arrays() -> None:
    """Linux's allocator would keep freed arrays of up to 32 MB, apart for each thread."""
    trim_threshold, mmap_threshold = -1, -3
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(mmap_threshold, 4 * 2**20)
        mallopt(trim_threshold, 16 * 2**20)


def state_directory() -> Path:
    """Where games and progress are kept between launches."""
    return user_state_path("tui-gold", appauthor=False)
