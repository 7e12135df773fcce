"""With no flags to speak of, runs learn, or say truly that they have not."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import tui_gold
from tests.plain import Plain
from tests.test_engine import trainer_on
from tui_gold.grid.files.writer import write_map
from tui_gold.grid.generate import generate


def test_with_slip_the_best_policy_on_a_large_field_goes_for_the_gold():
    for seed in range(1, 4):
        best = tui_gold.solve(generate(64, 64, seed), slip=0.2)
        assert best.success_rate > 0.9 and best.warnings == []


def test_near_gold_keeps_the_usual_gamma():
    assert tui_gold.solve("7x17", slip=0.2).problem.settings.gamma == 0.9


@pytest.mark.parametrize(
    ("grid", "slip"),
    [
        (generate(24, 24, 1, hazards=0), 0.1),
        (generate(12, 12, 4), 0.2),
        (generate(21, 21, 1, maze=True), 0.2),
    ],
)
def test_a_slippery_map_is_learnt_and_the_figures_are_true(cli, grid, slip):
    Path("map.txt").write_text(write_map(grid))
    result = json.loads(cli(f"train map.txt --slip {slip} --seed 1 --json --save q.npy"))
    plain = Plain(write_map(grid).split()[-grid.rows :], slip=slip)
    success, steps = plain.follow(plain.greedy(np.load("q.npy")), 4 * grid.size)
    figures = result["shortfall"]
    assert (figures["success_rate"], figures["mean_steps"]) == pytest.approx((success, steps))
    assert result["stopped_by"] == "optimal" and success > figures["best_success_rate"] - 0.01
    assert steps < 1.05 * figures["best_mean_steps"]


def test_a_run_that_falls_short_says_by_how_much(cli):
    printed = " ".join(cli("train frozen-lake --episodes 20 --seed 1").split())
    assert "Not optimal" in printed
    assert re.search(r"It reaches gold [\d.]+% of the time.*best policy, 74\.0%", printed)


def test_the_larger_lake_is_learnt_from_a_table_of_zeros():
    run = tui_gold.train("frozen-lake-8x8", seed=1)
    assert (run.settings.initial_q, run.stopped_by) == (0, "optimal")


def test_the_step_size_falls_with_a_pairs_visits_on_paper():
    """The one move pays 10. Its third and fourth updates have alpha 1/2, and then 1/3."""
    trainer = trainer_on(["SG"], alpha=0.5, alpha_visits=2)
    values = []
    for _ in range(4):
        trainer.steer(2)
        trainer.advance(1)
        values.append(trainer.agent.q[0, 2])
    assert values == pytest.approx([5, 7.5, 8.75, 8.75 + 1.25 / 3])


@pytest.mark.parametrize(
    ("settings", "falls"),
    [
        ({"slip": 0.1}, True),
        ({"algo": "sarsa"}, True),
        ({}, False),
        ({"slip": 0.1, "episodes": 10}, False),
        ({"slip": 0.1, "until": "stable"}, False),
        ({"slip": 0.1, "alpha_decay": 1}, False),
        ({"slip": 0.1, "alpha_visits": 0}, False),
    ],
)
def test_alpha_falls_only_where_a_noisy_run_waits_to_be_optimal(settings, falls):
    assert bool(trainer_on("7x17", **settings).problem.settings.alpha_visits) == falls


def test_a_run_of_a_chosen_length_can_go_on_until_it_is_optimal():
    more = tui_gold.train(tui_gold.train("frozen-lake", episodes=100, seed=1))
    assert more.stopped_by == "optimal" and more.settings.alpha_visits


def test_a_policy_that_only_passes_through_the_optimum_is_described_as_that(cli):
    shaken = {"alpha": 0.7, "alpha_visits": 0, "until": "optimal", "steps": 300_000}
    runs = [tui_gold.train("frozen-lake", seed=seed, **shaken) for seed in range(3)]
    assert all(run.stopped_by == "steps" and run.converged_at is None for run in runs)
    assert any("passed through the optimum" in " ".join(run.warnings) for run in runs)

    lucky = next(n for n in range(1, 140) if tui_gold.train("7x17", seed=3, episodes=n).optimal)
    printed = " ".join(cli(f"train 7x17 --seed 3 --episodes {lucky}").split())
    assert "Optimal for now." in printed and "may only be passing through" in printed


@pytest.mark.parametrize("seed", [1, 2])
def test_dyna_q_plus_learns_a_maze_with_faint_gold(seed):
    assert tui_gold.train(generate(21, 21, seed, maze=True), algo="dyna-q-plus", seed=1).optimal


def test_dyna_q_plus_keeps_the_books_bonus_on_the_books_mazes():
    for name in ("dyna-maze", "shortcut-maze"):
        assert trainer_on(name, algo="dyna-q-plus").problem.settings.kappa == 0.001


def test_a_run_that_never_finds_gold_stops_early_with_advice_that_works():
    field = generate(20, 20, 1)
    run = tui_gold.train(field, algo="monte-carlo", seed=1)
    assert (run.stopped_by, run.steps) == ("budget", 50_000 * 400)
    advised = re.search(r"never found the gold. With --algo (\S+) it does", run.warnings[0])[1]
    assert tui_gold.train(field, algo=advised, seed=1).optimal
