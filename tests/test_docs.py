"""The commands and code in the manual run, and show what the manual says they show."""

import csv
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import tui_gold
from tui_gold.cli import COMMANDS
from tui_gold.settings import ALGORITHMS, FIELDS, public_name
from tui_gold.tui import launch

ROOT = Path(__file__).parent.parent


def follow(page, cli, monkeypatch):
    """Games are set up but not shown. A block that starts `# name.py` is saved as that file."""
    monkeypatch.setattr(launch, "launch", lambda options, begin: None)
    blocks = re.findall(
        r"```(sh|python)\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL
    )
    names, followed = {}, 0
    for language, code in blocks:
        if named := re.match(r"# (\w+\.py)\n", code):
            Path(named[1]).write_text(code)
        elif language == "python":
            exec(code, names)
            followed += 1
        for line in code.replace("\\\n", " ").splitlines():
            command, _, target = line.partition(" > ")
            if command.startswith("tui-gold ") and "--resume" not in command:
                printed = cli(*shlex.split(command, comments=True)[1:] or ["--help"])
                followed += 1
                if target:
                    Path(target.split()[0]).write_text(printed)
    assert followed


def summary(folder):
    return list(
        csv.DictReader(Path(folder, "summary.csv").read_text(encoding="utf-8").splitlines())
    )


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *(f"docs/{name}.md" for name in ("playing", "maps", "algorithms", "python", "ssh")),
    ],
)
def test_a_page_can_be_followed(page, cli, monkeypatch):
    follow(page, cli, monkeypatch)


def test_the_two_experiments(cli, monkeypatch):
    follow("docs/experiments.md", cli, monkeypatch)
    assert float(summary("hunt")[0]["episodes"]) == pytest.approx(630, rel=0.05)

    episodes = [
        float(row["episodes"]) for row in summary("gamma-study") if row["algo"] == "q-learning"
    ]
    assert len(episodes) == 9 and episodes[0] > 1.5 * episodes[-1]
    assert np.corrcoef(range(9), episodes)[0, 1] < -0.9

    smallest = summary("five-maps")[0]
    assert smallest["map"] == "2x2"
    assert float(smallest["exploring_success_rate"]) == pytest.approx(0.973, abs=0.0015)
    assert float(smallest["exploring_mean_steps"]) == pytest.approx(2.161, abs=0.005)
    assert list(tui_gold.load("lab.npz").snapshots) == [500, 1000, 1500, 2000]


def test_the_manual_covers_every_setting_and_algorithm(cli):
    manual = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    assert [
        name for name in (*map(public_name, FIELDS), *ALGORITHMS) if f"`{name}`" not in manual
    ] == []
    assert all(name in cli("algorithms") for name in ALGORITHMS)


def test_every_command_has_help(cli):
    for name in COMMANDS:
        assert name in cli("--help")
        assert f"tui-gold {name}" in cli(name, "--help")
    assert cli("--version") == f"tui-gold {tui_gold.__version__}\n"
