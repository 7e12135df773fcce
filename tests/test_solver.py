"""Exact answers, against textbooks, Gymnasium and a plain solver."""

import json
import math
from collections import defaultdict
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tui_gold
from tests.plain import Plain, worlds
from tui_gold.dp import evaluation, solver
from tui_gold.dp.evaluation import policy_values
from tui_gold.dp.performance import performance
from tui_gold.grid.landings import landings
from tui_gold.mdp.policy import epsilon_greedy_probabilities


def test_russell_and_norvig_four_by_three():
    values = tui_gold.solve("four-by-three").values
    book = [
        [0.8516, 0.9078, 0.9578, 0],
        [0.8016, np.nan, 0.7003, 0],
        [0.7453, 0.6953, 0.6514, 0.4279],
    ]
    np.testing.assert_allclose(values, book, atol=5e-5)


@pytest.mark.parametrize(
    ("name", "theirs"), [("frozen-lake", "FrozenLake-v1"), ("frozen-lake-8x8", "FrozenLake8x8-v1")]
)
def test_the_lakes_have_gymnasiums_transitions(name, theirs):
    problem, env = tui_gold.solve(name).problem, gymnasium.make(theirs)
    mdp, cells = problem.mdp, np.arange(problem.grid.size)
    landing = landings(problem.grid, problem.settings, cells)
    assert mdp.max_steps == env.spec.max_episode_steps
    for state in np.flatnonzero(problem.grid.standing):
        for action in range(4):
            ours, expected = defaultdict(float), defaultdict(float)
            for chance, landed, reward, done in env.unwrapped.P[state][action]:
                expected[landed, reward, done] += chance
            for way in np.flatnonzero(mdp.chance[0, action]):
                key = (landing[state, way], mdp.reward[state, way], mdp.ending[state, way] > 0)
                ours[key] += mdp.chance[0, action, way]
            assert ours == pytest.approx(expected)


def test_frozen_lake_figures():
    assert tui_gold.solve("frozen-lake").success_rate == pytest.approx(0.74, abs=0.001)
    assert tui_gold.solve("frozen-lake", gamma=1).start_value == pytest.approx(14 / 17, abs=1e-9)


def test_the_random_policy_of_example_4_1():
    values = policy_values(tui_gold.solve("two-corners").problem.mdp, np.full((16, 4), 0.25), 1.0)
    assert values[:8] == pytest.approx([0, -14, -20, -22, -14, -18, -20, -20])


def test_the_best_policy_on_2x2_while_exploring():
    best = tui_gold.solve("2x2")
    exact = performance(best.problem.mdp, epsilon_greedy_probabilities(best.solution.policy, 0.1))
    assert (round(exact.success_rate, 4), round(exact.mean_steps, 3)) == (0.9730, 2.161)


@settings(max_examples=150)
@given(worlds())
def test_values_match_a_plain_solver_within_the_bound(plain):
    best = tui_gold.solve(plain.rows, **plain.settings)
    assert best.error_bound < 1e-8
    for cell, value in plain.values(300).items():
        assert abs(best.values[cell] - value) <= best.error_bound + 1e-10


@settings(max_examples=150)
@given(worlds(gammas=[1.0], slips=[0, 0.4], steps=[-1, 0]))
def test_undiscounted_values_are_attained_and_cannot_be_improved(plain):
    best = tui_gold.solve(plain.rows, **plain.settings)
    attained = policy_values(best.problem.mdp, best.solution.probabilities, 1.0).reshape(
        best.values.shape
    )
    for cell in plain.cells("SF"):
        looked_ahead = max(
            sum(
                p * (reward + sum(best.values[c] / len(after) for c in after))
                for p, reward, after, _ in plain.outcomes(cell, action)
            )
            for action in range(4)
        )
        assert best.values[cell] == pytest.approx(looked_ahead, rel=1e-7, abs=1e-6)
        if math.isfinite(best.values[cell]):
            assert best.values[cell] == pytest.approx(attained[cell], rel=1e-7, abs=1e-6)
    if not plain.slip and plain.step_reward and len(plain.cells("S")) == 1:
        for cell, value in plain.values(200).items():
            assert best.values[cell] == (-math.inf if value <= -200 else value)


@given(worlds(), st.randoms())
def test_any_policy_is_evaluated_as_a_plain_loop_would(plain, dice):
    problem = tui_gold.solve(plain.rows, max_steps=7, **plain.settings).problem
    choices = [(1, 0, 0, 0), (1, 1, 0, 0), (7, 1, 1, 1), (5, 3, 2, 0)]
    weights = np.array([dice.sample(dice.choice(choices), 4) for _ in range(problem.grid.size)])
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    policy = {cell: probabilities[problem.grid.state(cell)].tolist() for cell in plain.cells("SF")}
    values = policy_values(problem.mdp, probabilities, plain.gamma)
    for cell, value in plain.values(250, policy).items():
        assert values[problem.grid.state(cell)] == pytest.approx(value, abs=1e-7)

    def seven_steps(**rewards):
        totals = Plain(plain.rows, **plain.settings | rewards | {"gamma": 1}).values(7, policy)
        return np.mean([totals[start] for start in plain.cells("S")])

    exact = performance(problem.mdp, probabilities)
    assert exact.mean_return == pytest.approx(seven_steps())
    assert exact.success_rate == pytest.approx(
        seven_steps(step_reward=0, hazard_reward=0, gold_reward=1)
    )


def test_policy_iteration_finishes_what_sweeps_are_too_slow_for(monkeypatch):
    monkeypatch.setattr(solver, "PATIENCE", 200)
    # At full slip it cannot steer: a fair walk, reflected at the start, takes n (n + 1) steps.
    best = tui_gold.solve(["S" + "F" * 99 + "G"], slip=1, gamma=1, step_reward=-1, gold_reward=-1)
    assert best.start_value == pytest.approx(-100 * 101, rel=1e-9)


@pytest.mark.parametrize("rows", [["SF#G"], ["SFG", "###", "F#F"]])
def test_a_cell_with_no_way_out_is_unbounded(cli, rows):
    Path("map.txt").write_text("\n".join(rows))
    values = json.loads(cli("solve map.txt --gamma 1 --json"))["values"]
    assert values[-1][0] is None
    assert "-∞" in cli("solve map.txt --gamma 1")
    assert tui_gold.solve(rows, gamma=1).values[-1, 0] == -math.inf


def test_gaining_for_ever_is_unbounded():
    best = tui_gold.solve("2x2", gamma=1, step_reward=1)
    assert (best.start_value, best.outcome) == (math.inf, "loop")
    assert "unbounded" in best.warnings[-1]


def test_a_policy_that_faces_a_wall_is_unbounded():
    world = tui_gold.solve(["SFG"]).problem.mdp
    assert policy_values(world, np.eye(4)[[0, 2, 0]], 1.0).tolist() == [-math.inf, 10, 0]


@pytest.mark.parametrize("rewards", [{}, {"hazard_reward": -1}, {"step_reward": 1}])
def test_a_few_episodes_find_the_ending_that_sweeps_do(rewards, monkeypatch):
    best = tui_gold.solve("10x10", slip=0.1, **rewards).solution
    by_sweeps = evaluation.likeliest_ending(best.mdp, best.policy)
    assert evaluation._plain_ending(best.mdp, best.policy, None) in (by_sweeps, None)
    monkeypatch.setattr(evaluation, "MANY_STATES", 0)
    assert evaluation.likeliest_ending(best.mdp, best.policy) == by_sweeps
