"""Gymnasium's discrete environments, by name and as objects."""

import csv
import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import tui_gold
from tui_gold import InputError

TAXI = next(name for name in gymnasium.registry if name.startswith("Taxi"))


class Stairs(gymnasium.Env):
    """Climb three steps at a cost of 1 each, from the first or the second; or give up, for 5."""

    def __init__(self, starts=(0, 1)):
        self.observation_space, self.action_space = map(gymnasium.spaces.Discrete, (4, 2))
        self.P = {s: {0: [(1.0, s, -5, True)], 1: [(1.0, s + 1, -1, s == 2)]} for s in range(3)}
        self.P[3] = {action: [(1.0, 3, 0, True)] for action in range(2)}
        self.starts, self.resets = starts, 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.resets += 1
        return self.np_random.choice(self.starts), {}


def test_taxi_is_solved_by_name(cli):
    found = json.loads(cli(f"solve gym:{TAXI} --gamma 1 --json"))
    assert found["start_value"] == pytest.approx(7.93) and len(found["values"]) == 500
    printed = cli(f"solve gym:{TAXI} --q-values")
    assert "500 states, 6 actions, 300 starts" in printed and "gold" not in printed


@pytest.mark.slow
def test_a_policy_learnt_here_earns_as_much_in_gymnasiums_own_taxi():
    env = gymnasium.make(TAXI)
    run, best = tui_gold.train(env, gamma=1, seed=1), tui_gold.solve(env, gamma=1)
    assert run.optimal and run.stopped_by == "optimal" and run.settings.max_steps == 200
    for seed in range(50):
        obs, _ = env.reset(seed=seed)
        expected, total, done = best.values[obs], 0, False
        while not done:
            obs, reward, done, truncated, _ = env.step(int(run.q[obs].argmax()))
            total += reward
            assert not truncated
        assert total == expected


def test_an_object_keeps_its_own_arguments_and_time_limit():
    env = gymnasium.make("FrozenLake-v1", desc=["SF", "HG"], is_slippery=False, max_episode_steps=7)
    best = tui_gold.solve(env, gamma=0.5)
    assert (best.start_value, best.route, best.problem.mdp.max_steps) == (0.5, [0, 1], 7)


def test_starts_are_found_by_resetting_a_copy():
    env = Stairs()
    best = tui_gold.solve(gymnasium.wrappers.TimeLimit(env, 9), gamma=1)
    assert (best.start_value, best.success_rate, env.resets) == (-2.5, 1, 0)
    assert best.problem.mdp.max_steps == 9
    with pytest.raises(InputError, match="not equally likely"):
        tui_gold.solve(Stairs(starts=(0, 0, 1)))


def test_a_run_is_saved_continued_shown_and_evaluated_without_the_environment(cli):
    cli("train gym:FrozenLake-v1 --gamma 0.99 --seed 1 --steps 3000 --save run.npz --csv e.csv")
    cli("train run.npz --steps 2000 --save run.npz")
    whole = tui_gold.train("gym:FrozenLake-v1", gamma=0.99, seed=1, steps=5000)
    assert np.array_equal(tui_gold.load("run.npz").q, whole.q)
    assert "action 3" in cli("show run.npz") and "success rate" in cli("evaluate run.npz")
    cli("show run.npz --csv q.csv")
    assert np.array_equal(tui_gold.train("gym:FrozenLake-v1", load="q.csv", steps=0).q, whole.q)
    np.save("best.npy", tui_gold.solve("frozen-lake").q)
    tested = json.loads(cli("evaluate gym:FrozenLake-v1 --load best.npy --gamma 0.99 --json"))
    assert tested["optimal"] and tested["greedy"]["exact"]["success_rate"] == pytest.approx(
        0.74, abs=0.01
    )


def test_a_sweep_compares_methods_and_reports_no_rule_of_a_map(cli):
    cli(
        "sweep gym:CliffWalking-v1 --vary algo=q-learning,sarsa --gamma 1 --alpha 0.5 "
        "--episodes 500 --out lab"
    )
    q_learning, sarsa = csv.DictReader(Path("lab/summary.csv").read_text().splitlines())
    assert float(q_learning["greedy_mean_steps"]) == 13 and q_learning["step-reward"] == ""
    assert float(sarsa["final_return"]) > float(q_learning["final_return"]) + 10
    assert "hazard-reward" not in Path("lab/report.md").read_text(encoding="utf-8")
    assert tui_gold.sweep(Stairs(), seeds=3).summary[0].optimal.mean == 1
    assert tui_gold.sweep([Stairs(), "2x2"], seeds=1).runs == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("solve gym:Taxy-v4", "Did you mean"),
        ("solve gym:CartPole-v1", "no table of transitions"),
        ("train gym:FrozenLake-v1 --slip 0.1", "rules of its own. Leave out slip"),
        ("train gym:FrozenLake-v1 --start 0,1", "for maps"),
        ("train gym:FrozenLake-v1 --gif a.gif", "no GIF"),
        ("show gym:FrozenLake-v1", "needs a map"),
        ("play gym:FrozenLake-v1", "The game needs a map"),
        ("race gym:FrozenLake-v1", "The game needs a map"),
    ],
)
def test_what_an_environment_cannot_do_is_said(cli, words, message):
    assert message in cli(words, status=2)


@pytest.mark.parametrize("name", ["mdp.next_state", "mdp.terrain", "mdp.starts", "mdp.chance"])
def test_damaged_transitions_in_a_saved_run_are_refused(name):
    tui_gold.train(Stairs(), steps=5).save("run.npz")
    arrays = dict(np.load("run.npz"))
    arrays[name].flat[0] = 99
    np.savez("run.npz", **arrays)
    with pytest.raises(InputError, match="impossible"):
        tui_gold.load("run.npz")


def test_an_environment_that_does_not_follow_its_table_is_refused():
    with pytest.raises(InputError, match="P is not how it behaves"):
        tui_gold.solve(gymnasium.make(TAXI, fickle_passenger=True))
    assert tui_gold.solve(gymnasium.make(TAXI, is_rainy=True), gamma=1).start_value < 7
