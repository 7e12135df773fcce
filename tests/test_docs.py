"""The commands and code in the manual run, and show what the manual says they show."""

import csv
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tui_gold
from tests.test_screens import playing
from tui_gold.cli import COMMANDS
from tui_gold.settings import ALGORITHMS, FIELDS, public_name
from tui_gold.tui.app import GoldApp
from tui_gold.tui.keys import Activity
from tui_gold.tui.screens.game_keys import GAME_KEYS

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def games_are_set_up_but_not_shown(monkeypatch):
    for command in ("play", "race", "demo", "puzzles"):
        monkeypatch.setattr(f"tui_gold.cli.{command}.launch", lambda options, begin: None)


def follow(page, cli):
    """A block that starts `# name.py` is saved as that file."""
    blocks = re.findall(
        r"```(sh|python|text)\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL
    )
    names, followed = {}, 0
    for language, code in blocks:
        if named := re.match(r"# (\w+\.(?:py|txt))\n", code):
            Path(named[1]).write_text(code)
        elif language == "python":
            exec(code, names)
            followed += 1
        for line in code.replace("\\\n", " ").splitlines():
            command, _, target = line.partition(" > ")
            if command.startswith("tui-gold ") and "--resume" not in command:
                words = shlex.split(command, comments=True)[1:] or ["--help"]
                printed = cli(*words, status=1 if line.endswith("# fails") else 0)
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
        *(
            f"docs/{name}.md"
            for name in (
                "playing",
                "maps",
                "worlds",
                "algorithms",
                "python",
                "ssh",
                "homework",
                "puzzles",
                "lesson",
                "teaching",
            )
        ),
    ],
)
@pytest.mark.slow
def test_a_page_can_be_followed(page, cli):
    follow(page, cli)


async def test_the_first_lessons_sums_are_those_on_the_screen():
    page = (ROOT / "docs/lesson.md").read_text(encoding="utf-8")
    first, later = re.findall(r"^    Q (= .*)", page, re.MULTILINE)
    async with playing("2x2", seed=20) as player:
        await player.press("n")
        assert first in player.text
        await player.press(*"nnnnn")
        assert later in player.text


def test_the_lectures_commands_open(cli):
    page = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    commands = re.findall(r"\| `((?:play|race) [^`]*)` \|", page)
    assert [cli(command) for command in commands] == [""] * 6


def test_the_manuals_examples_of_rules():
    scaled = tui_gold.solve(["S" + "F" * 29 + "G"], slip=0.1).problem.settings
    assert (scaled.gamma, scaled.hazard_reward) == (0.99, -200)
    assert tui_gold.solve("windy").problem.landing(34, 2) == (2, 5)
    assert (
        tui_gold.train("cliff", algo="sarsa", steps=0, until="optimal").settings.alpha_visits == 78
    )
    assert tui_gold.train("7x17", algo="actor-critic", steps=0).settings.alpha == 0.03


def test_every_link_in_the_manual_leads_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for file, anchor in re.findall(
            r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert not anchor or anchor in anchors, (page.name, file, anchor)


@pytest.mark.slow
def test_the_two_experiments(cli):
    follow("docs/experiments.md", cli)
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
        assert "<bool>" not in cli(name, "--help")
    assert cli("--version") == f"tui-gold {tui_gold.__version__}\n"


def test_the_manual_covers_every_key():
    page = (ROOT / "docs/playing.md").read_text(encoding="utf-8")
    single = [key.shown for key in (*GAME_KEYS, *GoldApp.KEYS) if len(key.shown) == 1]
    assert [key for key in single if f"`{key}`" not in page] == []


TRY_THE_RECIPES = """
import asyncio
import tui_gold
from tui_gold.grid.library import load_map
from tui_gold.render.look import Look
from tui_gold.runs.start import begin
from tui_gold.tui.app import GoldApp
from tui_gold.tui.options import Options

best = tui_gold.solve(["SJG", "FFF"], gamma=1, step_reward=-1, gold_reward=0)
assert best.start_value == -3 and best.q[0, 2] == -4, best.q  # Round the spring, or back by it.
tui_gold.train(["SJG", "FFF"], algo="hedged-q", seed=1, steps=2000).save("run.npz")
assert tui_gold.train("run.npz", steps=10).route[-1] == (0, 2)

async def play():
    trainer = begin(load_map(["SFG", "FFF"]), {"algo": "hedged-q", "seed": 5})
    app = GoldApp(Look(), Options(paused=True, kiosk=True), lambda app: app.play(trainer))
    async with app.run_test() as pilot:
        for key in ("n", "0", "m", "right", "J"):
            await pilot.press(key)
            while not app.watching.session.is_caught_up or not app.watching.drawn:
                await pilot.pause(0.01)
        problem = app.watching.session.frame.lanes[0].problem
        assert problem.settings.seed == 0 and problem.grid.kinds[0, 1] == 12
        app.put_away()

asyncio.run(play())
"""


@pytest.mark.slow
def test_a_method_a_kind_and_a_key_are_each_added_as_the_manual_says():
    for folder in ("tui_gold", "maps"):
        caches = shutil.ignore_patterns("__pycache__")
        # Wine lacks the system call behind the default, `copy2`.
        shutil.copytree(ROOT / folder, folder, ignore=caches, copy_function=shutil.copy)
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    method, kind, key = re.findall(r"```python\n# (tui_gold/\S+\.py).*\n([^`]*)```", page)
    Path(method[0]).write_text(method[1], encoding="utf-8")
    for (path, row), before in ((kind, "\n    def called("), (key, '    Key("?"')):
        source = Path(path).read_text(encoding="utf-8")
        assert source.count(before) == 1
        Path(path).write_text(source.replace(before, f"    {row}{before}"), encoding="utf-8")
    subprocess.run([sys.executable, "-c", TRY_THE_RECIPES], check=True, timeout=120)


def test_no_key_has_two_meanings_at_once():
    for activity in Activity:
        keys = [key for key in (*GAME_KEYS, *GoldApp.KEYS) if key.works & activity]
        # Driving and editing take over the arrows and their own keys, from earlier rows.
        names = [name for key in keys if key.help or key not in GAME_KEYS for name in key.handlers]
        assert len(names) == len(set(names))
