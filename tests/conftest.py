import gc
import os
import sys
from functools import partial

import pytest
from hypothesis import settings
from platformdirs import user_state_path
from textual._wait import wait_for_idle

from tui_gold.cli import main
from tui_gold.jit import Kernel
from tui_gold.machine import cores

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, max_examples=60
)
settings.load_profile("repeatable")
# Compiling and drawing make many objects, and few of them are garbage.
gc.set_threshold(200_000)
# Many tests start the program, and each would otherwise parse the whole package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_xdist_auto_num_workers(config):
    """Some tests mostly wait for a terminal. Each worker compiles for itself, so few will do."""
    return 0 if config.option.update_snapshots else min(cores() + 1, 4)


def pytest_collection_finish():
    gc.freeze()


def pytest_sessionfinish():
    """Pytest would otherwise search all that Numba has left for garbage, several times over."""
    gc.freeze()


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test sees the user's files or terminal settings, or leaves anything behind."""
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "state"))
    assert user_state_path().is_relative_to(tmp_path)
    monkeypatch.setenv("WT_SESSION", "1")  # On Windows, a terminal that has emoji.
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("COLUMNS", "100")
    for name in ("NO_COLOR", "FORCE_COLOR", "COLORFGBG", "TMUX", "STY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])


@pytest.fixture(autouse=True)
def brisk_pilot(monkeypatch):
    """Textual waits up to a second after each key for an idle processor. A learner never idles."""
    for module in ("textual.app", "textual.pilot"):
        monkeypatch.setattr(f"{module}.wait_for_idle", partial(wait_for_idle, max_sleep=0.06))


@pytest.fixture
def cli(capsys):
    """Run a command in this process. Returns what it printed: on error, to standard error."""

    def run(*words, status=0):
        with pytest.raises(SystemExit) as ended:
            main(words[0].split() + [str(word) for word in words[1:]])
        out, error = capsys.readouterr()
        assert ended.value.code == status, error
        assert "Traceback" not in error
        return error if status == 2 else out

    return run


@pytest.fixture
def uncompiled(monkeypatch):
    """Each count of actions and outcomes would be compiled anew."""
    monkeypatch.setattr(Kernel, "is_worth_compiling", lambda kernel, work: False)
    monkeypatch.setattr(Kernel, "__call__", Kernel.in_python)
