"""Results in a notebook, and the environment as a stand-in for FrozenLake."""

import copy
from pathlib import Path

import gymnasium
import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from nbclient import NotebookClient

import tui_gold

ROOT = Path(__file__).parent.parent


@pytest.mark.slow
def test_the_example_notebook_runs_and_shows_the_labs_results(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook = nbformat.read(ROOT / "docs/bomb-lab.ipynb", as_version=4)
    by_gamma = "print(*cases[cases.algo == 'q-learning'].episodes)"
    notebook.cells.append(nbformat.v4.new_code_cell(by_gamma))
    NotebookClient(notebook, timeout=120).execute()
    outputs = [cell.outputs[-1] for cell in notebook.cells if cell.cell_type == "code"]
    solved, run, figure, *_, restored, checked, episodes = outputs
    assert "<img" in solved.data["text/html"] and run.data["text/html"].count("<img") == 2
    assert "image/png" in figure.data and restored.data["text/plain"] == "1.0"
    assert "No discount" in checked.text
    first, *_, last = map(float, episodes.text.split())
    assert first > 1.5 * last


def test_a_data_frame_has_the_columns_and_numbers_of_the_csv_files():
    arguments = ["2x2", "4x4"], {"alpha": [0.5, "1/n"], "episodes": [20, 30]}
    study = tui_gold.sweep(*arguments, seeds=3)
    tui_gold.sweep(*arguments, seeds=3, out="out")
    for records, file in ((study.rows, "runs.csv"), (study.summary, "summary.csv")):
        frame, written = pd.DataFrame(records), pd.read_csv(f"out/{file}")
        assert list(frame.columns) == list(written.columns)
        numbers = (
            written.drop(columns="seconds", errors="ignore").select_dtypes("number").dropna(axis=1)
        )
        assert np.allclose(frame[numbers.columns].astype(float), numbers)
        assert frame["alpha"].astype(str).tolist() == written["alpha"].tolist()
    assert study.rows[0].varied == {"alpha": 0.5, "episodes": 20}
    assert study.summary[0].steps.mean == study.summary[0]["steps"]
    assert copy.deepcopy(study.rows) == study.rows


@pytest.mark.parametrize(
    "make",
    [
        lambda: tui_gold.train("4x4", seed=1),
        lambda: tui_gold.train("4x4", steps=0),
        lambda: tui_gold.train("4x4", algo="value-iteration"),
        lambda: tui_gold.train("random-walk", episodes=5),
        lambda: tui_gold.train("gym:FrozenLake-v1", episodes=5),
        lambda: tui_gold.solve("gym:FrozenLake-v1"),
        lambda: tui_gold.solve("two-corners", policy="random"),
        lambda: tui_gold.sweep("2x2", {"gamma": [0.5, 0.9]}, seeds=2, episodes=9),
    ],
)
def test_every_kind_of_result_shows_itself_and_plots(make):
    result = make()
    assert "<img" in result._repr_html_()
    assert isinstance(figure := result.plot(), Figure) and figure.axes[0].has_data()
    with pytest.raises(tui_gold.InputError, match="can plot"):
        result.plot("nothing")


def test_a_maps_name_stays_text_in_html():
    Path("a&lt;b.txt").write_text("SG")
    for result in (tui_gold.solve("a&lt;b.txt"), tui_gold.sweep(["a&lt;b.txt", "2x2"], seeds=1)):
        assert "a&amp;lt;b" in result._repr_html_() and "a&lt;b" not in result._repr_html_()


@pytest.mark.parametrize("world", ["7x17", "key-and-coin"])
def test_policy_is_an_action_for_each_observation(world):
    for result in (tui_gold.solve(world), tui_gold.train(world, seed=1)):
        env, steps, done = tui_gold.TuiGoldEnv(world), 0, False
        obs, _ = env.reset()
        while not done:
            obs, _, done, late, info = env.step(result.policy[obs])
            steps += 1
            assert not late
        assert info["outcome"] == "gold" and steps == len(result.route) - 1
        given = tui_gold.solve(world, policy=result.policy)
        assert given.start_value == pytest.approx(tui_gold.solve(world).start_value)


def textbook_value_iteration(env, gamma):
    """As it is written for FrozenLake, where `done` can be ignored."""
    P, values = env.unwrapped.P, np.zeros(env.observation_space.n)
    while True:
        change = 0
        for s in range(env.observation_space.n):
            best = max(
                sum(p * (r + gamma * values[s2]) for p, s2, r, _ in P[s][a])
                for a in range(env.action_space.n)
            )
            change, values[s] = max(change, abs(best - values[s])), best
        if change < 1e-9:
            return values


@pytest.mark.parametrize(
    "name", ["frozen-lake", "gold-hunt", "cliff", "book-grid", "patrol", "portals"]
)
def test_value_iteration_for_frozen_lake_runs_unchanged(name):
    env = gymnasium.make("tui_gold:TuiGold-v0", map=name)
    exact = tui_gold.solve(name, gamma=0.8)
    values = textbook_value_iteration(env, 0.8)[: exact.values.size].reshape(exact.values.shape)
    assert values == pytest.approx(np.nan_to_num(exact.values), abs=1e-6)
    assert tui_gold.solve(env, gamma=0.8).start_value == pytest.approx(exact.start_value)


def test_it_has_frozen_lakes_own_attributes():
    ours = gymnasium.make("tui_gold:TuiGold-v0", map="frozen-lake").unwrapped
    theirs = gymnasium.make("FrozenLake-v1").unwrapped
    assert (ours.nrow, ours.ncol) == (4, 4) and np.array_equal(ours.desc, theirs.desc)
    for state, action in np.ndindex(16, 4):
        assert np.allclose(ours.P[state][action], theirs.P[state][action])
    ours.reset(seed=0)
    ours.s = 14
    assert ours.step(2)[0] == ours.s and ours.s in (10, 14, 15)


@pytest.mark.parametrize(("limit", "length"), [(None, 100), (7, 7), (250, 250)])
def test_it_obeys_max_episode_steps(limit, length):
    made = gymnasium.make("tui_gold:TuiGold-v0", map=["SG"], max_episode_steps=limit)
    for env in (
        made,
        gymnasium.make(made.spec),
        tui_gold.TuiGoldEnv(["SG"], max_episode_steps=limit),
    ):
        env.reset()
        assert [env.step(0)[3] for _ in range(length)] == [False] * (length - 1) + [True]


def test_a_runs_heading_names_the_rates_that_it_used():
    shown = tui_gold.train("2x2", exploration="softmax", temperature=2)._repr_html_()
    assert "temperature 2" in shown and "epsilon" not in shown
