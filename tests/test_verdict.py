"""What is called optimal is as good as the best, and a run stops only once that has held."""

import json
import random
from statistics import mean, median

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tui_gold
from tests.plain import Plain, worlds
from tests.test_engine import trainer_on
from tui_gold.dp.evaluation import chance_of_success, most_mean_steps
from tui_gold.grid.generate import generate
from tui_gold.grid.library import BUNDLED


def is_optimal(rows, arrows, **settings):
    q = np.array([[float(a in cell) for a in "<v>^"] for cell in arrows.split()])
    return tui_gold.train(rows, load=q, steps=0, **settings).optimal


def test_optimal_allows_ties_but_holds_for_every_tied_action():
    square = ["SF", "FG"]
    assert is_optimal(square, "> v < <")
    assert is_optimal(square, "v < > <")
    assert is_optimal(square, ">v v > <")
    assert not is_optimal(square, ">v v < <")
    assert not is_optimal(square, ">< v > <")


def test_where_steps_are_free_a_detour_or_a_circle_is_still_not_optimal():
    free = {"gamma": 1, "step_reward": 0}
    assert is_optimal(["SFF", "FFG"], "v > v > > <", **free)
    assert not is_optimal(["SFF", "FFG"], "v > v > > <", max_steps=2, **free)
    assert not is_optimal(["SFF", "FFG"], "v > v > ^ <", **free)
    assert not is_optimal(["SFF", "FFG"], "v < v > ^ <", **free)
    assert not is_optimal(["SFG"], "> < <", slip=0.1, **free)


def test_optimal_sees_a_detour_that_rounding_hides():
    rows = ["S" + "F" * 498 + "G", "F" * 500]
    assert is_optimal(rows, "> " * 500 + "^ " * 500, gamma=0.9)
    assert not is_optimal(rows, "v " + "> " * 499 + "> " + "^ " * 499, gamma=0.9)


@given(worlds(gammas=[0.9], slips=[0], steps=[-2, -0.5]), st.randoms())
def test_optimal_means_no_loss_of_value(plain, dice):
    best = tui_gold.solve(plain.rows, **plain.settings)
    q = best.q.round(9)
    q[dice.randrange(len(q)), dice.randrange(4)] = 99
    if tui_gold.train(plain.rows, load=q, steps=0, **plain.settings).optimal:
        found, aim = plain.values(300, plain.greedy(q)), plain.values(300)
        assert all(found[start] > aim[start] - 1e-9 for start in plain.cells("S"))
    table = best.solution.probabilities
    assert tui_gold.train(plain.rows, load=table, steps=0, **plain.settings).optimal


def random_world(dice):
    """Long and narrow ones put the gold far beyond the horizon of gamma 0.8 or 0.9."""
    height, width = dice.choice([(2, 30), (3, 20), (1, 40), (4, 4), (5, 6)])
    symbols = dice.choice(["F", "F" * 12 + "H", "F" * 20 + "H#C"])
    cells = ["S", *dice.choices(symbols, k=height * width - 2), "G"]
    return Plain(
        ["".join(cells[row * width : (row + 1) * width]) for row in range(height)],
        step_reward=dice.choice([-2, -2, -0.1, 0]),
        slip=dice.choice([0, 0.1, 0.2, 0.5]),
        gamma=dice.choice([0.8, 0.9, 0.9, 0.99]),
    )


def test_whatever_is_called_optimal_does_as_well_as_the_best_when_played():
    """Tables from short and long training, and the best table with a few cells spoilt."""
    dice, verdicts = random.Random(1), []
    for _ in range(40):
        plain = random_world(dice)
        settings = plain.settings | {"max_steps": dice.choice([60, 150])}
        tables = [
            tui_gold.train(plain.rows, seed=1, until="optimal", steps=steps, **settings).q
            for steps in (3000, 300_000)
        ]
        best = tui_gold.solve(plain.rows, **settings).solution.probabilities
        for spoilt in (0, 1, 2, 4):
            tables.append(best.copy())
            for state in dice.sample(range(len(best)), spoilt):
                tables[-1][state, dice.randrange(4)] = dice.choice([1, 2])
        best_success, best_steps = plain.follow(plain.greedy(best), settings["max_steps"])
        for q in tables:
            verdicts.append(tui_gold.train(plain.rows, load=q, steps=0, **settings).optimal)
            if verdicts[-1]:
                success, steps = plain.follow(plain.greedy(q), settings["max_steps"])
                assert success >= best_success - 0.01 - 1e-9, plain
                assert best_success <= 0.01 or steps <= 1.05 * best_steps + 1e-9, plain
    assert 0.25 < mean(verdicts) < 0.75


def test_the_bound_on_mean_steps_holds_and_is_close_where_time_is_ample():
    dice, gaps = random.Random(2), []
    for _ in range(30):
        plain, limit = random_world(dice), dice.choice([40, 300])
        best = tui_gold.solve(plain.rows, **plain.settings, max_steps=limit).solution
        table = best.probabilities.copy()
        table[dice.randrange(len(table))] = 0.25
        success, steps = plain.follow(plain.greedy(table), limit)
        if success > 0.01:
            gaps.append(most_mean_steps(best.mdp, table) / steps)
    assert len(gaps) > 15 and min(gaps) >= 1 and median(gaps) < 1.01


def test_a_robot_that_only_wanders_is_not_optimal_on_a_slippery_field():
    """At gamma 0.9 every policy here is worth -20, to within 1%."""
    field, world = generate(24, 24, 1, hazards=0), {"slip": 0.1, "gamma": 0.9, "seed": 1}
    assert not tui_gold.train(field, episodes=25, **world).optimal


def test_the_run_stops_once_the_verdict_has_held_and_says_since_when(cli):
    run = tui_gold.train("7x17", seed=3, snapshot_every=1)
    verdicts = [tui_gold.train("7x17", load=q, steps=0).optimal for q in run.snapshots.values()]
    before, held = verdicts[: run.converged_at - 1], verdicts[run.converged_at - 1 :]
    assert any(before) and not before[-1] and all(held)
    assert len(held) - 1 == np.ceil(max(20, run.converged_at / 4))
    for flags in ("", "--episodes 500"):
        printed = json.loads(cli(f"train 7x17 --seed 3 --json {flags}"))
        assert printed["converged_at"] == run.converged_at


@pytest.mark.slow
def test_a_route_that_stopped_a_run_stays_learnt():
    lab = Plain((BUNDLED / "7x17.txt").read_text().split()[-7:])
    kept, episodes = 0, []
    for seed in range(1, 101):
        run = tui_gold.train("7x17", seed=seed)
        more = tui_gold.train(run, episodes=100, snapshot_every=1)
        tables = np.array(list(more.snapshots.values()))
        policies = np.unique(tables == tables.max(axis=2, keepdims=True), axis=0)
        kept += all(lab.follow(lab.greedy(1.0 * each), 6)[0] > 0.999 for each in policies)
        episodes.append(run.converged_at)
    assert kept >= 95 and median(episodes) == pytest.approx(150, abs=10)


@pytest.mark.parametrize("name", ["7x17", "four-by-three"])
def test_the_hold_is_saved_with_the_run(name):
    whole = tui_gold.train(name, seed=3)
    tui_gold.train(name, seed=3, until="optimal", steps=whole.steps - 30).save("run.npz")
    rest = tui_gold.train("run.npz")
    assert (rest.steps, rest.converged_at) == (whole.steps, whole.converged_at)


def test_a_verdict_does_not_outlive_its_world():
    more = tui_gold.train(tui_gold.train("7x17", seed=3), step_reward=-3, episodes=1)
    assert more.converged_at is None


def test_policy_iteration_says_when_a_round_is_over():
    trainer = trainer_on("two-corners")
    trainer.advance(episodes=1)
    assert trainer.agent.explain(trainer.log).remark.startswith("Evaluated")


def test_on_a_large_map_a_few_episodes_rule_out_only_what_is_truly_bad():
    field, world = generate(40, 40, 1, hazards=0), {"slip": 0.4, "gamma": 0.9, "max_steps": 400}
    best = tui_gold.solve(field, **world).solution.probabilities
    assert tui_gold.train(field, load=best, steps=0, **world).optimal
    assert not tui_gold.train(field, load=np.ones_like(best), steps=0, **world).optimal


def test_after_a_change_the_hold_is_counted_from_that_change():
    long = tui_gold.train("7x17", seed=3, episodes=100_000)
    more = tui_gold.train(long, step_reward=-3, until="optimal")
    assert 100_000 < more.converged_at <= more.episodes - 20 < 101_000


def test_a_verdict_that_the_last_steps_undid_is_not_reported_as_held():
    """With a constant alpha the policy comes and goes, and is judged only now and then."""
    runs = [tui_gold.train("four-by-three", steps=500_000, seed=seed) for seed in range(30)]
    assert any(run.log.verdict[0]["verdict"] and not run.optimal for run in runs)
    assert all(run.optimal for run in runs if run.converged_at is not None)


def test_the_curve_that_train_prints_shows_the_robot_learning(cli):
    lines = cli("train 7x17 --seed 1").splitlines()
    bars = next(line for line in lines if "gold│" in line).split("│")[2]
    heights = [" ▁▂▃▄▅▆▇█".index(bar) for bar in bars]
    assert max(heights[:8]) <= 2 and min(heights[-8:]) >= 6


def test_a_long_random_walk_has_the_chance_of_the_gamblers_ruin():
    """Sweeps would need millions of passes to see it. From 1,200 of 2,000, it is 3 in 5."""
    row = "H" + "F" * 1199 + "S" + "F" * 799 + "G"
    mdp = trainer_on([row], slip=2 / 3).problem.mdp
    up = np.tile([False, False, False, True], (mdp.n_states, 1))
    assert chance_of_success(mdp, up) == pytest.approx(0.6)


def test_a_policy_that_never_arrives_is_not_optimal_however_slowly_the_best_does():
    """At gamma 0.9, and within this time limit, the two are worth the same."""
    field = generate(150, 150, 1, hazards=0)
    world = {"slip": 2 / 3, "gamma": 0.9, "max_steps": 100, "steps": 0}
    always_left = np.tile([1.0, 0, 0, 0], (150 * 150, 1))
    assert not tui_gold.train(field, load=always_left, **world).optimal
