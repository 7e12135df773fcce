"""Whatever goes wrong, a sweep's folder loses neither an earlier sweep nor the new one's runs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from threading import Event

import pytest

import tui_gold
from tests.test_sweep import read, report
from tui_gold.experiments import sweep
from tui_gold.experiments.plan import plan_sweep
from tui_gold.grid.library import load_map

NEW = "sweep 4x4 --episodes 5 --seeds 3 --out out --overwrite"


def contents(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def whole_sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    tui_gold.sweep("2x2", seeds=2, out=folder)
    return folder


@pytest.fixture
def earlier(whole_sweep):
    shutil.copytree(whole_sweep, "out", copy_function=shutil.copyfile)
    return contents()


def test_overwriting_leaves_no_earlier_file_and_spares_the_rest(cli, earlier):
    Path("out/notes.txt").write_text("mine")
    cli(NEW)
    assert set(os.listdir("out")) == set(earlier) - {"episodes.png"} | {"notes.txt"}
    assert all(content != earlier.get(name) for name, content in contents().items())


@pytest.mark.parametrize("name", ["report.md", "runs.csv", "summary.csv", "episodes.png"])
@pytest.mark.parametrize("flag", ["", "--overwrite"])
def test_someones_own_file_is_never_replaced(cli, name, flag):
    Path("out").mkdir()
    Path("out", name).write_text("map,mine")
    assert "would be lost" in cli(f"sweep 2x2 --out out {flag}", status=2)
    assert contents() == {name: b"map,mine"}


def test_a_bad_late_case_is_found_before_anything_runs(cli, earlier):
    error = cli(
        "sweep windy 2x2 --vary alpha=0.01:1:0.01 --out out --overwrite --wind", "0 " * 10, status=2
    )
    assert "one for each column" in error
    assert contents() == earlier and len(os.listdir("out")) == len(earlier)


def test_a_bad_case_that_is_found_late_costs_no_run(cli, earlier, monkeypatch):
    monkeypatch.setattr(sweep, "MOST_CELLS_CHECKED", 0)
    error = cli(NEW, "--vary", "wind=0 0 0 0,1", status=2)
    assert "one for each column" in error and str(Path("out/new")) in error
    assert contents() == earlier
    assert len(read("out/new/runs.csv")) == 3 and "only 3 of 6 runs" in report("out/new")


def test_an_error_in_python_carries_the_finished_runs(monkeypatch):
    monkeypatch.setattr(sweep, "MOST_CELLS_CHECKED", 0)
    with pytest.raises(tui_gold.InputError, match="one for each column") as raised:
        tui_gold.sweep("4x4", {"wind": "0 0 0 0,1"}, seeds=2, episodes=5)
    assert [row.seed for row in raised.value.result.rows] == [1, 2]


def test_a_rule_that_fails_late_is_left_out_with_a_warning():
    Path("late.py").write_text("def target(t): return t.reward / (t.state - 5)")
    with pytest.warns(UserWarning, match=r"late\.py.*ZeroDivisionError"):
        study = tui_gold.sweep("4x4", {"algo": "late.py,q-learning"}, seeds=2, episodes=5)
    assert [(row.varied["algo"], row.seed) for row in study.rows] == [
        ("q-learning", 1),
        ("q-learning", 2),
    ]


def test_an_interrupted_sweep_does_not_replace_a_whole_one(earlier):
    stop, plan = Event(), plan_sweep([load_map("7x17")], {}, {}, 5000, 10)
    Path("out/new").mkdir()
    result = sweep.run_sweep(plan, 1, Path("out"), "", overwrite=True, stop=stop, on_run=stop.set)
    assert contents() == earlier
    assert result.folder == Path("out/new-2") and len(read("out/new-2/runs.csv")) == result.runs
    assert sweep.run_sweep(plan, 1, Path("out"), "", overwrite=True, stop=stop).folder is None
    assert contents() == earlier and not Path("out/new-3").exists()


@pytest.mark.skipif(os.name != "nt", reason="Only Windows cannot replace an open file.")
def test_a_result_that_is_open_in_another_program_is_refused_at_once(cli, earlier):
    with open("out/summary.csv"):
        assert "summary.csv: close it" in cli(NEW, status=2)
    assert contents() == earlier and not Path("out/new").exists()


def test_a_result_that_is_opened_during_a_sweep_costs_neither_sweep(cli, earlier, monkeypatch):
    rename = Path.rename

    def as_on_windows(path, target):
        if path == Path("out/summary.csv") and Path("out/new").exists():
            raise PermissionError(13, "Permission denied")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", as_on_windows)
    error = cli(NEW, status=2)
    assert "summary.csv" in error and str(Path("out/new")) in error
    assert contents() == earlier and set(os.listdir("out")) == {*earlier, "new"}
    assert len(read("out/new/runs.csv")) == 3 and Path("out/new/learning_curves.png").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no limit on the size of files to set.")
@pytest.mark.parametrize("room", [500, 5000], ids=["in the runs", "in a figure"])
def test_a_full_disk_costs_neither_sweep(earlier, room):
    program = (
        "import resource; from tui_gold.cli import main; "
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room})); main()"
    )
    words = ["sweep", "2x2", "--seeds", "20", "--out", "out", "--overwrite"]
    # Without -B, the limit would also cut short the bytecode files that Python writes.
    command = [sys.executable, "-B", "-c", program, *words]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 2 and ended.stderr.startswith("Error: Cannot write out/new/")
    assert contents() == earlier
    rows = read("out/new/runs.csv")
    assert f"The {len(rows)} finished runs can be found in out/new" in ended.stderr
    assert float(rows[-1]["seconds"]) < 1 and "2x2" in ended.stdout
    assert (len(rows) == 20) == (room == 5000)
