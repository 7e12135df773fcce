"""Writing outputs, and being interrupted, never lose work."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import tui_gold
from tui_gold.episodes import log
from tui_gold.interrupts import deferred_interrupts
from tui_gold.runs import storage
from tui_gold.training.stopping import StopRule

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
COMMAND = [sys.executable, "-m", "tui_gold"]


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


@posix_only
def test_ctrl_c_held_down_still_saves_the_run_and_its_episodes():
    flags = ["train", "7x17", "--steps", "1e14", "--save", "run.npz", "--csv", "log.csv"]
    with subprocess.Popen([*COMMAND, *flags], stderr=subprocess.PIPE) as process:
        while not any(draft.stat().st_size > 50_000 for draft in Path().glob(".draft-*.csv")):
            assert process.poll() is None
            time.sleep(0.05)
        while process.poll() is None:
            process.send_signal(signal.SIGINT)
            time.sleep(0.002)
        assert b"Traceback" not in process.stderr.read()
    run = tui_gold.load("run.npz")
    assert run.stopped_by == "interrupted"
    assert len(Path("log.csv").read_text().splitlines()) == 1 + run.episodes
    assert not list(Path().glob(".draft-*"))


def interrupting(function, calls):
    """`function`, with Ctrl+C pressed during one of its calls."""
    counter = iter(range(1, 10**9))

    def wrapper(*args, **kwargs):
        if next(counter) == calls:
            signal.raise_signal(signal.SIGINT)
        return function(*args, **kwargs)

    return wrapper


def test_an_interrupted_train_stops_its_caller_and_can_be_recovered(monkeypatch):
    monkeypatch.setattr(StopRule, "advance", interrupting(StopRule.advance, 2))
    with pytest.raises(KeyboardInterrupt, match="recover") as caught:
        tui_gold.train("7x17", steps=1e12, seed=1)
    run = tui_gold.recover()
    assert run is caught.value.result and run.stopped_by == "interrupted" and run.steps > 0
    assert np.array_equal(run.q, tui_gold.train("7x17", steps=run.steps, seed=1).q)


def test_an_interrupted_sweep_stops_its_caller_and_can_be_recovered(monkeypatch):
    monkeypatch.setattr(StopRule, "advance", interrupting(StopRule.advance, 5))
    with pytest.raises(KeyboardInterrupt):
        tui_gold.sweep("7x17", seeds=5000, jobs=1)
    result = tui_gold.recover()
    assert result.interrupted and 0 < len(result.rows) == result.runs < 5000


@pytest.mark.parametrize(
    "command",
    [
        "show 4x4 --csv run.npz",
        "show 4x4 --csv log.csv",
        "train 2x2 --csv other-map.txt",
        "train 2x2 --csv other-map.csv",
        "train 2x2 --csv table.csv",
        "train 2x2 --save arrays.npz",
        "train 2x2 --save maze.npy",
    ],
)
def test_an_output_never_replaces_a_file_of_another_kind(cli, command):
    for _ in range(2):  # Its own kind, it does replace.
        cli("train 2x2 --save run.npz --csv log.csv")
        cli("show 2x2 --csv table.csv")
    Path("other-map.txt").write_text("SG")
    Path("other-map.csv").write_text("S,G")
    np.savez("arrays.npz", x=np.zeros(3))
    np.save("maze.npy", np.eye(4, dtype=int))
    target = Path(command.split()[-1])
    before = target.read_bytes()
    assert "would be lost" in cli(command, status=2)
    assert target.read_bytes() == before


@posix_only
def test_a_csv_that_runs_out_of_space_does_not_cost_the_run():
    import resource

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    flags = (
        "train 2x2 --steps 5999 --epsilon 1 --alpha 0 --seed 1 --json --save q.npy --csv log.csv"
    )
    Path("log.csv").write_text("episode,steps,return,outcome\n")
    # Without -B, the limit would also cut short the bytecode files that Python writes.
    command = [sys.executable, "-B", *COMMAND[1:], *flags.split(), "--max-steps", "1"]
    done = subprocess.run(command, capture_output=True, preexec_fn=small_files)
    assert done.returncode == 2 and done.stderr.startswith(b"Error: Cannot write log.csv")
    assert json.loads(done.stdout)["steps"] == 5999 and np.load("q.npy").shape == (4, 4)
    assert Path("log.csv").read_text() == "episode,steps,return,outcome\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["generate 9", "show 2x2 --csv -", "train 2x2"])
def test_a_full_disk_is_one_line_of_error(command):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, *command.split()], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr.decode().splitlines() == ["Error: No space left on device."]


def test_a_continued_csv_says_which_episodes_it_lacks(cli, monkeypatch):
    for module in (log, storage):
        monkeypatch.setattr(module, "MOST_KEPT", 1000)
    cli("train 2x2 --episodes 1200 --save run.npz")
    result = json.loads(cli("train run.npz --episodes 5 --csv log.csv --json"))
    assert "missing episodes 1,001 to 1,200" in result["warnings"][-1]
    numbers = [int(line.split(",")[0]) for line in Path("log.csv").read_text().splitlines()[1:]]
    assert numbers == [*range(1, 1001), *range(1201, 1206)]
