"""Runs that version 1.0.0 saved open whole, and continue exactly as that version continued them.

Each was saved in mid-episode, on `cliff` with slip 0.1, a time limit of 40 and seed 7. The tables
in `after-500-more-steps.npz` are that version's too. `format-2` holds the same runs, saved again.
"""

from pathlib import Path

import numpy as np
import pytest

import tui_gold
from tui_gold.grid.kinds import Kind

FIXTURES = Path(__file__).parent / "fixtures"
SAVED = FIXTURES / "format-1"
RULE = "def target(t): return t.reward + t.gamma * (0.95 * max(t.next_q) + 0.05 * min(t.next_q))"


@pytest.mark.parametrize("name", sorted(path.stem for path in FIXTURES.glob("format-2/*")))
def test_it_opens_and_continues(cli, name):
    path, own_rule = SAVED / f"{name}.npz", None
    if name == "rule":
        own_rule = "rule.py"
        Path(own_rule).write_text(RULE)
    run = tui_gold.load(path)
    with np.load(path) as stored:
        assert np.array_equal(run.q, stored["q"][:-1])
        assert np.array_equal(run.returns, stored["history"]["score"])
    assert "Greedy route" in cli("show", path)
    run.save("again.npz")
    with np.load(SAVED / "after-500-more-steps.npz") as later:
        for source in (path, FIXTURES / "format-2" / path.name, "again.npz"):
            # A planner's table was then that of the values from before its latest sweep.
            steps = 500 if run.agent.acts else 499
            continued = tui_gold.train(source, steps=steps, algo=own_rule)
            assert continued.q == pytest.approx(later[name], rel=1e-12)


def test_edits_and_snapshots_are_there():
    kinds = tui_gold.load(SAVED / "edits.npz").problem.grid.kinds
    assert np.argwhere(kinds == Kind.WALL).tolist() == [[1, 3], [2, 3]]
    assert list(tui_gold.load(SAVED / "snapshots.npz").snapshots) == [2, 4, 6]


def test_a_format_1_run_keeps_its_visits_and_its_verdict():
    """SARSA on `cliff`, after 30,000 steps. The figures are those of the code that saved it."""
    run = tui_gold.train(FIXTURES / "format-1-with-verdict.npz", until="optimal")
    assert (run.steps, run.converged_at) == (1_459_978, 63_809)
