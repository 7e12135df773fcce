"""The commands of docs/figures.md, with fewer seeds. Each must make its point."""

import csv
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parent.parent / "docs/figures.md").read_text(encoding="utf-8")
LINES = re.findall(r"^tui-gold (.*)", PAGE.replace("\\\n", " "), re.MULTILINE)
COMMANDS = {line.split()[-1].removesuffix(".png"): line for line in LINES}


@pytest.fixture
def make(cli, monkeypatch):
    """Run the page's command for a figure. Returns the figures that it drew."""
    drawn, save = [], Figure.savefig
    monkeypatch.setattr(
        Figure, "savefig", lambda f, path, **more: (drawn.append(f), save(f, path, dpi=20, **more))
    )

    def run(name, seeds=None, more=""):
        line = COMMANDS[name]
        cli(*shlex.split(f"{line} {f'--seeds {seeds}' if seeds else ''} {more}"))
        return drawn

    return run


def read(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


def curve(folder, **case):
    rows = [row for row in read(f"{folder}/curves.csv") if case.items() <= row.items()]
    return {float(row["x"]): float(row["mean"]) for row in rows}


def mean_of(points, first, last):
    return np.mean([y for x, y in points.items() if first <= x <= last])


def values_on(axes):
    """The numbers in the cells' lower right corners, row by row."""
    return [float(text.get_text()) for text in axes.texts if text.get_ha() == "right"]


def test_the_page_has_no_command_without_a_test():
    assert {f"test_{name.replace('.', '_')}" for name in COMMANDS} <= globals().keys()
    assert len(COMMANDS) == 12


def test_3_2(make):
    values = values_on(make("3.2")[0].axes[0])
    assert values[:5] == pytest.approx([3.3, 8.8, 4.4, 5.3, 1.5], abs=0.051)
    assert values[-5:] == pytest.approx([-1.9, -1.3, -1.2, -1.4, -2.0], abs=0.051)


def test_3_5(make):
    axes = make("3.5")[0].axes[0]
    assert values_on(axes)[:5] == pytest.approx([22.0, 24.4, 22.0, 19.4, 17.5], abs=0.051)
    # The book's rows of cells have 11, 7, 9, 9 and 9 arrows.
    (arrows,) = (each for each in axes.collections if hasattr(each, "U"))
    assert np.bincount(arrows.Y.astype(int)).tolist() == [11, 7, 9, 9, 9]


def test_4_1(make):
    first_rows = [values_on(axes)[:3] for axes in make("4.1")[0].axes]
    book = [
        [0, 0, 0],
        [-1, -1, -1],
        [-1.7, -2, -2],
        [-2.4, -2.9, -3],
        [-6.1, -8.4, -9],
        [-14, -20, -22],
    ]
    assert np.array(first_rows) == pytest.approx(np.array(book), abs=0.051)
    # The book: all policies after the third iteration are optimal.
    assert [row["optimal"] for row in read("4.1/runs.csv")] == 3 * ["false"] + 3 * ["true"]


def test_dp(make):
    make("dp", seeds=3)
    runs = {row["algo"]: row for row in read("dp/runs.csv")}
    assert all(row["optimal"] == "true" and float(row["seconds"]) > 0 for row in runs.values())
    assert int(runs["policy-iteration"]["episodes"]) < 10 < int(runs["value-iteration"]["steps"])
    # Each sweep shrinks the change by gamma at least. The first is the last step's chance.
    changes = curve("dp", algo="value-iteration")
    assert changes[1] == pytest.approx(1 / 3)
    assert all(changes[n + 1] <= 0.99 * changes[n] + 1e-15 for n in range(1, 99))
    assert mean_of(curve("dp", algo="q-learning"), 500, 1000) > 10 * changes[99]
    assert re.search("iterations.*milliseconds", Path("dp/report.md").read_text(encoding="utf-8"))


def test_6_2(make):
    make("6.2", seeds=30)
    alphas = ("0.01", "0.04", "0.1", "0.15")
    td, mc = (
        [curve("6.2", algo=algo, alpha=alpha, curve="rms-error") for alpha in alphas]
        for algo in ("td-zero", "mc-prediction")
    )
    assert max(errors[100] for errors in td[1:]) < min(errors[100] for errors in mc)
    assert td[3][15] < td[1][15] and td[3][100] > td[1][100]


def test_6_5(make):
    make("6.5", seeds=10)
    finished = list(curve("6.5", curve="episodes").values())
    assert 136 <= finished[-1] <= 175
    quarter = len(finished) // 4
    assert finished[-1] - finished[-quarter] > 5 * finished[quarter]


def test_6_6(make):
    maps = make("6.6", seeds=40)[0]
    sarsa, q = (mean_of(curve("6.6", algo=a), 401, 500) for a in ("sarsa", "q-learning"))
    assert (sarsa, q) == pytest.approx((-27, -51), abs=3)
    safe, bold = (int(re.search(r"(\d+) steps", axes.get_title())[1]) for axes in maps.axes)
    assert safe > bold == 13


def test_6_3(make):
    def returns():
        rows = read("6.3/summary.csv")
        return np.array([float(row["mean_return"]) for row in rows]).reshape(3, -1)

    make("6.3", seeds=30)
    sarsa, q, expected = returns()
    assert (expected > np.maximum(sarsa, q) - 1).all() and expected[-1] > sarsa[-1] + 20
    assert Path("6.3/mean_return.png").exists()
    make("6.3", seeds=1, more="--episodes 10000 --overwrite")
    sarsa, q, expected = returns()
    assert sarsa[-1] < 2 * sarsa[0] and np.ptp(q) < 5 and np.ptp(expected) < 5


def test_8_2(make):
    make("8.2")
    curves = [curve("8.2", **{"planning-steps": n}) for n in ("0", "5", "50")]
    learnt_at = [min(x for x, steps in each.items() if steps < 25) for each in curves]
    assert learnt_at == pytest.approx([25, 5, 3], rel=0.35)


def test_8_4(make):
    make("8.4", seeds=10)
    plain, curious = (curve("8.4", algo=algo) for algo in ("dyna-q", "dyna-q-plus"))
    for rewards in plain, curious:  # The block stops them both, for a time.
        assert rewards[1100] - rewards[1000] < (rewards[1000] - rewards[900]) / 3
    assert curious[3000] - curious[1000] > plain[3000] - plain[1000] + 20


def test_8_5(make):
    make("8.5", seeds=10)
    plain, curious = (curve("8.5", algo=algo) for algo in ("dyna-q", "dyna-q-plus"))
    # The long way takes 16 steps, so only the shortcut can earn more than 1 in 16.
    assert curious[6000] - curious[5000] > 1000 / 16 > plain[6000] - plain[5000]


def test_13_1(make):
    make("13.1", seeds=30)
    good, slow = (curve("13.1", alpha=str(2.0**power)) for power in (-13, -14))
    assert mean_of(good, 1, 10) < -30 and mean_of(good, 900, 1000) == pytest.approx(-12, abs=1)
    assert mean_of(slow, 200, 600) < mean_of(good, 200, 600) - 2
