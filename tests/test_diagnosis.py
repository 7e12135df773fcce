"""Each warning appears when it should, and its advice works."""

import re

import pytest
from hypothesis import given

import tui_gold
from tests.plain import worlds
from tui_gold.grid.generate import generate

CORRIDOR = ["S" + "F" * 498 + "G"]


def advice(warning):
    return {
        name.replace("-", "_"): value
        for name, value in re.findall(r"--([a-z-]+) (-?[\d.]*\d)", warning)
    }


def test_no_gold_can_be_reached():
    assert "No gold can be reached" in tui_gold.solve(["SHG"]).warnings[0]
    assert "No gold can be reached" in tui_gold.train(["SHG"], seed=1).warnings[0]
    assert "start at (0, 3)" in tui_gold.solve(["SG#S"]).warnings[0]


def test_the_best_policy_walks_into_the_bomb():
    rows = ["HFFFS" + "F" * 21 + "G"]
    (warning,) = tui_gold.solve(rows, gamma=0.99).warnings
    assert "walks into a bomb" in warning
    assert tui_gold.solve(rows, gamma=0.99, **advice(warning)).warnings == []


def test_a_bomb_that_tempts_only_one_of_the_starts():
    (warning,) = tui_gold.solve(["GS" + "F" * 20 + "SH"], gamma=0.99).warnings
    assert "walks into a bomb from (0, 22)" in warning


def test_with_slip_a_cheap_hazard_makes_the_best_policy_careless():
    field = generate(20, 30, 1)
    (warning,) = tui_gold.solve(field, slip=0.2, gamma=0.9).warnings
    assert tui_gold.solve(field, slip=0.2, **advice(warning)).success_rate > 0.9


def test_a_way_that_is_too_slippery_is_not_blamed_on_the_rewards():
    rows = ["SFH", "HFH", "HFG"]
    lake = {"step_reward": 0, "hazard_reward": 0, "gold_reward": 1, "gamma": 0.99, "slip": 2 / 3}
    before = tui_gold.solve(rows, **lake)
    (warning,) = before.warnings
    assert "too slippery" in warning and "reward" not in warning
    assert tui_gold.solve(rows, **lake | advice(warning)).success_rate > 0.5 > before.success_rate


@given(worlds(gammas=[0.5, 0.9, 0.99]))
def test_any_advice_about_a_best_policy_that_misses_the_gold_works(plain):
    for warning in tui_gold.solve(plain.rows, **plain.settings).warnings:
        if "best policy" in warning and "time limit" not in warning and advice(warning):
            after = tui_gold.solve(plain.rows, **plain.settings | advice(warning))
            assert not any(later.startswith(warning[:20]) for later in after.warnings)


def test_a_hazard_with_a_number_of_its_own_is_advised_on_in_the_map():
    (warning,) = tui_gold.solve(["-1 S" + " ." * 9 + " +1"]).warnings
    number = re.search(r"Use (-\d+) for every hazard in the map", warning)[1]
    assert tui_gold.solve([f"{number} S" + " ." * 9 + " +1"]).warnings == []


def test_planners_with_gamma_1():
    tied = tui_gold.train("dyna-maze", gamma=1, algo="value-iteration")
    assert tui_gold.train("dyna-maze", algo="value-iteration", **advice(tied.warnings[0])).optimal
    for algo in ("value-iteration", "policy-iteration"):
        sealed = tui_gold.train(["SFFG", "####", "FF##"], gamma=1, algo=algo)
        assert (sealed.stopped_by, sealed.optimal) == ("converged", True)


def test_the_best_policy_never_ends():
    assert "never ends" in tui_gold.solve("2x2", step_reward=5).warnings[0]


@pytest.mark.parametrize("world", [{"max_steps": 4}, {"max_steps": 7, "slip": 0.6}])
def test_the_time_limit_is_too_short(world):
    (warning,) = tui_gold.solve(["SFFFFFG"], **world).warnings
    assert "time limit" in warning
    assert tui_gold.solve(["SFFFFFG"], **world | advice(warning)).warnings == []


def test_on_a_large_map_the_time_limit_is_blamed_only_if_it_is_to_blame():
    """The way is 298 steps. Slipping sideways a fifth of the time, it takes about 370."""
    field, world = ["S" + "F" * 149, *["F" * 150] * 148, "F" * 149 + "G"], {"slip": 0.2}
    (warning,) = tui_gold.solve(field, max_steps=300, **world).warnings
    assert "hardly ever reaches gold within 300 steps" in warning
    assert tui_gold.solve(field, max_steps=500, **world).warnings == []


def test_the_defaults_scale_to_a_long_corridor(cli):
    run = tui_gold.train(CORRIDOR, seed=1)
    assert run.optimal and len(run.route) == 500 and run.warnings == []
    assert run.settings.hazard_reward == pytest.approx(-2 / (1 - run.settings.gamma))
    assert "the defaults scale" in cli("show", CORRIDOR[0] + "\n")


@pytest.mark.slow
def test_gamma_too_small_for_the_corridor():
    assert tui_gold.solve(CORRIDOR, gamma=0.9).route == [(0, column) for column in range(500)]
    run = tui_gold.train(CORRIDOR, gamma=0.9, seed=1)
    assert (run.stopped_by, run.optimal) == ("budget", False)
    assert "too far for gamma" in run.warnings[0]
    assert tui_gold.train(CORRIDOR, seed=1, **advice(run.warnings[0])).optimal


def test_with_hazards_the_advice_is_not_gamma_alone():
    rows = ["H" + CORRIDOR[0]]
    fix = advice(tui_gold.solve(rows, gamma=0.9).warnings[0])
    assert tui_gold.solve(rows, gamma=fix["gamma"]).outcome == "hazard"
    assert tui_gold.solve(rows, **fix).warnings == []


def test_a_stop_rule_that_fires_too_soon():
    run = tui_gold.train("10x10", until="stable", stable_episodes=1, seed=1)
    assert not run.optimal
    assert "stable rule fired" in run.warnings[0]


@pytest.mark.parametrize("seed", range(3))
def test_sarsas_detour_on_the_cliff_is_explained(seed):
    run = tui_gold.train("cliff", algo="sarsa", seed=seed)
    assert (run.stopped_by, run.optimal, run.outcome) == ("optimal-while-exploring", False, "gold")
    assert len(run.route) - 1 > 13
    assert "right for a robot that explores" in run.warnings[0]


def test_a_detour_that_is_longer_than_it_need_be_is_not_called_the_right_one():
    run = tui_gold.train("cliff", algo="sarsa", seed=1, episodes=500)
    assert len(run.route) - 1 == 17
    assert run.warnings[0].startswith("A detour") and "takes 15 steps" in run.warnings[0]


def test_generated_maps_are_learnt_with_no_flags():
    for grid in (*(generate(20, 20, seed) for seed in range(5)), generate(61, 61, 1, maze=True)):
        run = tui_gold.train(grid, seed=1)
        assert run.optimal and run.warnings == []
        assert len(run.route) - 1 == run.problem.shortest_path


def test_a_planner_whose_values_tie_says_why_it_is_not_optimal():
    """Circling for ever is worth 1 / (1 - 0.9), which is just what the gold pays."""
    run = tui_gold.train(["SFG"], algo="value-iteration", step_reward=1)
    assert (run.stopped_by, run.optimal) == ("converged", False) and "tie" in run.warnings[0]


def test_a_planner_that_lacks_only_time_is_not_said_to_have_ties(cli):
    printed = " ".join(cli("train 7x17 --max-steps 3 --algo value-iteration").split())
    assert "6 steps, but an episode ends after 3" in printed and "they tie" not in printed


def test_gamma_0_is_not_blamed_on_rounding():
    assert "only the next reward counts" in tui_gold.solve("7x17", gamma=0).warnings[0]
