"""What this computer has to work with."""

import os
from pathlib import Path

from platformdirs import user_state_path


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def state_directory() -> Path:
    """Where games and progress are kept between launches."""
    return user_state_path("tui-gold", appauthor=False)
