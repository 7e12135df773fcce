"""Sweeps: the plan, the statistics, and the files."""

import csv
import json
import shlex
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from scipy import stats

import tui_gold
from tui_gold.experiments.plan import parse_varied, plan_sweep
from tui_gold.experiments.statistics import share
from tui_gold.experiments.sweep import run_sweep
from tui_gold.world.library import load_map


def read(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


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
        ("--vary algo=sarsa,missing.py", "Cannot read the rule"),
    ],
)
def test_a_bad_plan_is_refused_before_anything_is_written(cli, flags, message):
    assert message in cli(f"sweep 2x2 --out out {flags}", status=2)
    assert not Path("out").exists()


def test_files_repeat_for_any_jobs_and_by_the_reports_own_command(cli):
    cli(
        "sweep 4x4 6x6 --vary algo=sarsa,q-learning --vary alpha=0.1,0.5 "
        "--seeds 6 --until stable --jobs 1 --out one"
    )
    command = next(
        line for line in Path("one/report.md").read_text().splitlines() if "tui-gold sweep" in line
    )
    cli(*shlex.split(command)[1:], "--jobs", "3")
    for name in ("runs.csv", "summary.csv", "report.md", "episodes.png", "learning_curves.png"):
        assert Path("one", name).read_bytes() == Path("repeat", name).read_bytes()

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


def test_stopping_keeps_the_finished_runs():
    stop, plan = Event(), plan_sweep([load_map("7x17")], {}, {}, 5000, 10)
    result = run_sweep(plan, 2, Path("out"), "command", stop=stop, on_run=stop.set)
    assert result.interrupted and 0 < result.runs == len(read("out/runs.csv")) < 5000
    assert "Interrupted" in Path("out/report.md").read_text()


def test_a_maps_name_is_never_a_formula_or_markup(cli):
    Path("=SUM(A1)_x_.txt").write_text("SG")
    cli("sweep =SUM(A1)_x_.txt --seeds 1 --out out")
    assert read("out/runs.csv")[0]["map"] == "'=SUM(A1)_x_"
    assert r"=SUM(A1)\_x\_" in Path("out/report.md").read_text()
