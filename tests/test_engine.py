"""The training loop, against a plain learner and the faults that similar tools have."""

from collections import Counter
from itertools import islice, takewhile
from statistics import mean, median

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tui_gold
from tests.plain import Plain, worlds
from tui_gold.grid.library import load_map
from tui_gold.runs.start import begin
from tui_gold.settings import parse


def trainer_on(source, q=None, **settings):
    return begin(load_map(source), parse({"seed": 1} | settings, may_name_code=True), load=q)


def moves(trainer, count):
    for _ in range(count):
        trainer.advance(1, watched=True)
        yield trainer.log.last_step.copy()[0]


@given(worlds(), st.booleans(), st.integers(0, 99))
def test_a_plain_learner_given_the_same_moves_learns_the_same_table(plain, on_policy, seed):
    algo = "sarsa" if on_policy else "q-learning"
    trainer = trainer_on(
        plain.rows, algo=algo, seed=seed, alpha=0.5, max_steps=1000, **plain.settings
    )
    grid, q = trainer.problem.grid, np.zeros_like(trainer.agent.q)
    steps = list(moves(trainer, 60))
    last = {"state": trainer.position, "action": trainer.progress["action"]}
    for move, following in zip(steps, [*steps[1:], last], strict=True):
        assert plain.slip or move["outcome"] == move["action"]
        reward, after, _ = plain.travel(grid.cell(move["state"]), move["outcome"])
        assert grid.cell(following["state"]) in (after or plain.cells("S"))
        row = q[following["state"]]
        # SARSA must take the very action that it bootstrapped from.
        future = 0 if not after else row[following["action"]] if on_policy else row.max()
        pair = move["state"], move["action"]
        q[pair] += 0.5 * (reward + plain.gamma * future - q[pair])
    assert np.array_equal(trainer.agent.q, q)


@pytest.mark.slow
def test_the_gold_hunt():
    runs = [tui_gold.train("gold-hunt", seed=seed) for seed in range(300)]
    low, middle, high = np.percentile([run.episodes for run in runs], [10, 50, 90])
    assert (low, middle, high) == pytest.approx((517, 630, 731), rel=0.05)
    assert median(len(run.route) - 1 for run in runs) == 15
    assert {run.stopped_by for run in runs} == {"settled"}

    rows = ["F" * 10, "FFFFFFFGFF", "F" * 10, "FFFFFFHFFF", *["F" * 10] * 5, "S" + "F" * 9]
    plain = Plain(rows, step_reward=-3, hazard_reward=-100, gold_reward=300, edge="fall")
    unsettled = (
        takewhile(lambda e: e[1] > 0.2, plain.learn(True, 0.1, 0.2, seed)) for seed in range(30)
    )
    assert median(len(list(episodes)) + 1 for episodes in unsettled) == pytest.approx(
        middle, rel=0.1
    )


@pytest.mark.parametrize(
    ("algo", "expected"), [("sarsa", -27), ("q-learning", -51), ("expected-sarsa", -21)]
)
def test_the_cliff(algo, expected):
    runs = (tui_gold.train("cliff", algo=algo, episodes=500, seed=seed) for seed in range(200))
    assert mean(run.returns[400:].mean() for run in runs) == pytest.approx(expected, abs=2)


def test_the_cliff_with_dice_of_its_own():
    plain = Plain(["F" * 12] * 3 + ["S" + "C" * 10 + "G"], -1, -100, -1, gamma=1)
    theirs = mean(
        e[0] for seed in range(40) for e in islice(plain.learn(False, 0.5, 0.1, seed), 100)
    )
    ours = mean(
        tui_gold.train("cliff", episodes=100, seed=seed).returns.mean() for seed in range(200)
    )
    assert ours == pytest.approx(theirs, rel=0.06)


def shares(values):
    counts = Counter(values)
    return [counts[value] / counts.total() for value in range(4)]


def test_ties_exploring_and_slip_have_their_chances():
    room, right = ["SSSG"], np.tile([0.0, 0, 1, 0], (4, 1))
    tied = moves(trainer_on(room, alpha=0, epsilon=0), 8000)
    assert shares(m["action"] for m in tied) == pytest.approx([0.25] * 4, abs=0.02)
    steps = list(moves(trainer_on(room, right, alpha=0, epsilon=0.4, slip=0.3), 8000))
    assert shares(m["action"] for m in steps) == pytest.approx([0.1, 0.1, 0.7, 0.1], abs=0.02)
    assert mean(int(m["explored"]) for m in steps) == pytest.approx(0.4, abs=0.02)
    turns = ((m["outcome"] - m["action"]) % 4 for m in steps)
    assert shares(turns) == pytest.approx([0.7, 0.15, 0, 0.15], abs=0.02)


def test_softmax_follows_the_boltzmann_weights():
    q = np.tile(2 * np.log([1.0, 2, 3, 4]), (2, 1))
    steps = moves(trainer_on(["SG"], q, alpha=0, exploration="softmax", temperature=2), 8000)
    assert shares(m["action"] for m in steps) == pytest.approx([0.1, 0.2, 0.3, 0.4], abs=0.02)


def test_each_start_is_equally_likely():
    steps = moves(trainer_on(["SSSSG"], max_steps=1), 8000)
    assert shares(m["state"] for m in steps) == pytest.approx([0.25] * 4, abs=0.02)


def test_rates_decay_by_the_episode_down_to_their_floor():
    trainer = trainer_on(
        "2x2", alpha=0.8, alpha_decay=0.5, epsilon=0.8, epsilon_decay=0.5, epsilon_min=0.3
    )
    trainer.advance(episodes=2)
    assert trainer.alpha_and_epsilon == (0.2, 0.3)


def test_optimistic_values_leave_exits_at_zero():
    assert trainer_on("2x2", initial_q=5).agent.q[:, 0].tolist() == [5, 5, 0, 0]


def test_nothing_is_learnt_across_a_restart():
    run = tui_gold.train(["SFG"], gamma=1, gold_reward=1, step_reward=0, steps=50_000, seed=1)
    assert 0.99 < run.q.max() <= 1


def test_stable_means_five_equal_wins_and_no_sooner():
    for seed in range(20):
        run = tui_gold.train("6x6", until="stable", seed=seed)
        returns, won = run.returns, run.outcomes == "gold"
        met = [
            n
            for n in range(5, run.episodes + 1)
            if won[n - 5 : n].all() and np.ptp(returns[n - 5 : n]) == 0
        ]
        assert met == [run.episodes]


def test_settled_compares_an_episodes_first_and_last_table():
    run = tui_gold.train("6x6", until="settled", seed=2, snapshot_every=1)
    tables = [np.zeros_like(run.q), *run.snapshots.values()]
    changes = np.abs(np.diff(tables, axis=0)).sum(axis=(1, 2))
    assert changes[-1] <= 0.2 < changes[:-1].min()


def test_the_stop_settings_are_one_group():
    assert tui_gold.train("gold-hunt", steps=300_000, seed=1).stopped_by == "steps"
    assert tui_gold.train("7x17", until="optimal", episodes=3, seed=1).stopped_by == "episodes"
    endless = tui_gold.train("7x17", until="never", seed=1)
    assert (endless.stopped_by, endless.steps) == ("budget", 10_000_000)


def test_history_is_bounded_and_the_curves_cover_everything(monkeypatch):
    whole = tui_gold.train("2x2", episodes=20_480, seed=1)
    monkeypatch.setattr("tui_gold.episodes.log.MOST_KEPT", 5000)
    bounded = tui_gold.train("2x2", episodes=20_480, seed=1)
    with pytest.warns(UserWarning, match="first 5,000"):
        assert np.array_equal(bounded.returns, whole.returns[:5000])
    assert bounded.curves.scores == pytest.approx(whole.returns.reshape(-1, 32).mean(axis=1))


def test_rows_and_columns_are_never_swapped():
    assert tui_gold.train(["SFFFF", "####G"], seed=1).route[-2:] == [(0, 4), (1, 4)]
    tall = tui_gold.train(["S#", "F#", "F#", "F#", "FG"], seed=1)
    assert tall.route[-2:] == [(4, 0), (4, 1)]
    assert tall.values.shape == (5, 2) and tall.q[4 * 2 + 0].argmax() == 2
