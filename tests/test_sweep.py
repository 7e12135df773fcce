"""Sweeps: the plan, the statistics, and stopping early."""

import csv
import json
import shlex
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from scipy import stats

import tui_gold
from tui_gold.dp import judge
from tui_gold.experiments.case import share
from tui_gold.experiments.plan import parse_varied, plan_sweep
from tui_gold.experiments.sweep import run_sweep
from tui_gold.grid.library import load_map


def read(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


def report(folder):
    return Path(folder, "report.md").read_text(encoding="utf-8")


def test_ranges_are_inclusive_and_exact():
    vary = {"gamma": "0.1:0.3:0.1", "n-step": "4:2:-1", "slip": "0,2/3", "wind": "0 1,1 0"}
    assert parse_varied(vary, {}) == {
        "gamma": [0.1, 0.2, 0.3], "n_step": [4, 3, 2], "slip": [0, 2 / 3], "wind": [(0, 1), (1, 0)],
    }  # fmt: skip


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--vary gama=1", "Did you mean gamma"),
        ("--vary gamma", "NAME=A,B,C"),
        ("--vary gamma=0.5,2", "from 0 to 1"),
        ("--vary gamma=1:0:0.1", "FIRST:LAST:STEP"),
        ("--vary gamma=0:1:1e-12", "limit is a million"),
        ("--vary gamma=0.5,0.6 --seeds 600000", "limit is a million"),
        ("--vary gamma=0.5,0.6 --gamma 0.7", "both set and varied"),
        ("--vary algo=sarsa,missing.py", "Cannot read missing.py"),
    ],
)
def test_a_bad_plan_is_refused_before_anything_is_written(cli, flags, message):
    assert message in cli(f"sweep 2x2 --out out {flags}", status=2)
    assert not Path("out").exists()


@pytest.mark.slow
def test_files_repeat_for_any_jobs_and_by_the_reports_own_command(cli):
    cli(
        "sweep 4x4 6x6 --vary algo=sarsa,q-learning --vary alpha=0.1,0.5 "
        "--seeds 6 --until stable --jobs 1 --out one"
    )
    command = next(line for line in report("one").splitlines() if "tui-gold sweep" in line)
    cli(*shlex.split(command)[1:], "--jobs", "3")
    for name in ("summary.csv", "report.md", "episodes.png", "learning_curves.png"):
        assert Path("one", name).read_bytes() == Path("repeat", name).read_bytes()
    for first, second in zip(read("one/runs.csv"), read("repeat/runs.csv"), strict=True):
        assert float(first.pop("seconds")) > 0 < float(second.pop("seconds"))
        assert first == second

    row = read("one/runs.csv")[31]
    alone = json.loads(
        cli(
            f"train {row['map']} --algo {row['algo']} --alpha {row['alpha']} "
            f"--seed {row['seed']} --until stable --json --save run.npz"
        )
    )
    assert (alone["episodes"], alone["steps"]) == (int(row["episodes"]), int(row["steps"]))
    assert json.loads(cli("evaluate run.npz --json"))["exploring"]["success_rate"] == float(
        row["exploring_success_rate"]
    )
    assert "already holds a sweep" in cli("sweep 2x2 --out one", status=2)
    assert len(read("one/runs.csv")) == 48


def test_capped_runs_are_counted_and_left_out_of_the_mean():
    result = tui_gold.sweep("7x17", until="optimal", episodes=188, seeds=30)
    converged = [row.episodes for row in result.rows if row.stopped_by == "optimal"]
    (summary,) = result.summary
    assert 0 < summary.capped == 30 - len(converged) < 29
    interval = stats.t.interval(0.95, len(converged) - 1, np.mean(converged), stats.sem(converged))
    assert summary.episodes == pytest.approx((np.mean(converged), *interval))


def test_shares_have_wilsons_interval():
    assert share(3, 20)[1:] == pytest.approx(
        tuple(stats.binomtest(3, 20).proportion_ci(method="wilson")), abs=1e-6
    )


def test_the_curve_is_the_mean_over_seeds():
    curve = tui_gold.sweep("cliff", episodes=50, seeds=4).summary[0].curve
    returns = [tui_gold.train("cliff", episodes=50, seed=seed).returns for seed in (1, 2, 3, 4)]
    assert curve.episodes.tolist() == list(range(1, 51))
    assert curve.mean == pytest.approx(np.mean(returns, axis=0))


@pytest.mark.parametrize("slip", [0, 0.01])
def test_runs_that_a_rule_stopped_stay_in_the_curve(slip):
    settings = {"algo": "sarsa", "gamma": 0.5, "slip": slip}
    result = tui_gold.sweep("7x17", until="stable", seeds=6, **settings)
    (case,), stops = result.summary, [row.episodes for row in result.rows]
    assert min(stops) < max(stops) < case.curve.episodes[-1]
    runs = [tui_gold.train("7x17", episodes=1000, seed=seed, **settings) for seed in range(1, 7)]
    for band, measure in ((case.curve, "returns"), (case.steps_curve, "lengths")):
        means = np.mean([getattr(run, measure) for run in runs], axis=0)
        first = 1
        for middle, point in zip(band.episodes, band.mean, strict=True):
            last = round(2 * middle - first)
            assert point == pytest.approx(means[first - 1 : last].mean())
            first = last + 1
    alone = tui_gold.train("7x17", until="stable", seed=2, **settings)
    assert (result.rows[1].episodes, result.rows[1].steps) == (alone.episodes, alone.steps)


def test_a_curve_ends_with_the_shortest_run_of_a_chosen_number_of_steps():
    result = tui_gold.sweep("7x17", steps=500, seeds=9)
    episodes = [row.episodes for row in result.rows]
    assert result.summary[0].curve.episodes[-1] == min(episodes) < np.median(episodes)


def test_final_return_is_the_tests_if_a_rule_stopped_the_run_and_else_the_trainings():
    (stopped,) = tui_gold.sweep("7x17", seeds=1, test_episodes=20_000).rows
    exact = tui_gold.evaluate(tui_gold.train("7x17", seed=1), 1).exploring.exact
    assert stopped.final_return == pytest.approx(exact.mean_return, abs=0.5)
    (chosen,) = tui_gold.sweep("7x17", seeds=1, episodes=150).rows
    returns = tui_gold.train("7x17", seed=1, episodes=150).returns
    assert chosen.final_return == pytest.approx(returns[-100:].mean())


@pytest.mark.parametrize("stop", [{}, {"steps": 30}])
def test_a_planner_has_a_real_return_and_no_curve(stop):
    planners = {"algo": "value-iteration,policy-iteration"}
    for case in tui_gold.sweep([["SFFG"]], planners, seeds=1, epsilon=0, **stop).summary:
        assert case.final_return.mean == -2 - 2 + 10
        assert case.curve is case.steps_curve is None


@pytest.mark.parametrize(
    ("stop", "capped"),
    [
        ({"episodes": 20}, 0),
        ({"steps": 200}, 0),
        ({"episodes": 20, "until": "stable"}, 2),
        ({"until": "never"}, 2),
    ],
)
def test_a_chosen_length_is_not_capped(stop, capped):
    (case,) = tui_gold.sweep("7x17", seeds=2, **stop).summary
    assert (case.capped, case.converged) == (capped, 0)


def test_stopping_keeps_the_finished_runs():
    stop, plan = Event(), plan_sweep([load_map("7x17")], {}, {}, 5000, 10)
    result = run_sweep(plan, 2, Path("out"), "command", stop=stop, on_run=stop.set)
    assert result.interrupted and 0 < result.runs == len(read("out/runs.csv")) < 5000
    assert "Interrupted" in report("out")


def test_stopping_ends_the_exact_solving_too(monkeypatch):
    stop, solved, solve = Event(), [], judge.Solution

    def stop_in_the_second(world, gamma, epsilon=0.0, report=None):
        if solved:
            stop.set()
        solved.append(solve(world, gamma, epsilon, report))
        return solved[-1]

    monkeypatch.setattr(judge, "Solution", stop_in_the_second)
    plan = plan_sweep([load_map("frozen-lake-8x8")], {"gamma": "0.9,0.99"}, {"steps": 9}, 1, 10)
    assert run_sweep(plan, 1, None, "", stop=stop).interrupted
    assert len(solved) == 1


def test_stopping_ends_a_run_that_would_take_days():
    stop, plan = Event(), plan_sweep([load_map("2x2")], {"steps": "10,1e15"}, {}, 1, 10)
    result = run_sweep(plan, 2, None, "", stop=stop, on_run=stop.set)
    assert result.interrupted and [row.steps for row in result.rows] == [10]
