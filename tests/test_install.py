"""One quick use of each library. CI also runs this file at the lowest versions that we allow."""

import json
import os
import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest

import tui_gold
from tests.test_screens import playing

ROOT = Path(__file__).parent.parent


def test_solving_with_slip_and_drawing(cli):
    solved = json.loads(cli("solve four-by-three --json"))
    assert solved["start_value"] == pytest.approx(0.745, abs=0.001)
    assert "Best values" in cli("solve frozen-lake")
    cli("show four-by-three --figure values.svg")
    assert "</svg>" in Path("values.svg").read_text(encoding="utf-8")


def test_training_compiled_and_evaluating(cli):
    cli("train frozen-lake --seed 1 --steps 2000000 --until never --save run.npz")
    assert "greedy" in cli("evaluate run.npz")
    assert tui_gold.load("run.npz").steps == 2_000_000
    cli("train 2x2 --seed 1 --episodes 5 --gif run.gif")
    assert Path("run.gif").read_bytes().startswith(b"GIF")


def test_a_sweep_with_figures(cli):
    cli("sweep 4x4 --slip 0.1 --vary alpha=0.1,0.5 --seeds 3 --episodes 50 --out lab")
    figures = list(Path("lab").glob("*.png"))
    assert figures and all(path.read_bytes().startswith(b"\x89PNG") for path in figures)


def test_the_environment():
    assert gymnasium.make("tui_gold:TuiGold-v0", map="2x2").reset(seed=1)[0] == 0


async def test_the_games_screens():
    async with playing("four-by-three") as player:
        await player.press("n", "v", "T", "?", "escape", "o", "escape", "f", "escape")
        assert "Steps 1\n" in player.text


@pytest.mark.skipif(sys.platform == "win32", reason="Needs a Unix terminal")
def test_the_game_in_a_real_terminal():
    from tests.terminal import Terminal

    command = [sys.executable, "-m", "tui_gold", "play", "7x17", "--paused"]
    with Terminal(command, env={"PYTHONPATH": str(ROOT)}) as terminal:
        terminal.expect("Steps 0")
        terminal.send("n")
        terminal.expect("Steps 1")


def test_no_test_reaches_the_users_saved_games(tmp_path):
    code = "from tui_gold.machine import state_directory; print(state_directory())"
    printed = subprocess.check_output(
        [sys.executable, "-c", code], text=True, env=os.environ | {"PYTHONPATH": str(ROOT)}
    )
    assert Path(printed.strip()).is_relative_to(tmp_path)
