"""What a sweep tells its reader: in the terminal, the report, the figures and the JSON."""

import csv
import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import tui_gold
from tests.test_sweep import read, report
from tui_gold.experiments import scheduling
from tui_gold.experiments.folder import FIGURES
from tui_gold.plain_text import command_line


@pytest.fixture
def drawn(monkeypatch):
    """The figures, in the order in which they are saved. Their files stay empty."""
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    return figures


def lines_of(printed, start):
    return [line.split() for line in printed.splitlines() if line.startswith(start)]


def test_each_cases_real_settings_are_shown(cli, drawn, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    printed = cli("sweep 7x17 --vary algo=q-learning,monte-carlo --episodes 9 --seeds 2 --out out")
    for algo, row in zip(("q-learning", "monte-carlo"), read("out/summary.csv"), strict=True):
        real = tui_gold.train("7x17", algo=algo, episodes=9).settings
        shown = [algo, f"{real.alpha:g}", f"{real.epsilon:g}"]
        assert (
            lines_of(printed, algo)[-1][:3] == shown == [row["algo"], row["alpha"], row["epsilon"]]
        )
        assert f"| {' | '.join(shown)} |" in report("out")
    assert real.alpha != 0.1 and "| alpha | 0.1 |" not in report("out")


def test_a_table_too_wide_for_the_terminal_is_split_and_not_squeezed(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    printed = cli(
        "sweep 2x2 --vary algo=q-learning,policy-iteration --vary planning-steps=1 "
        "--vary hazard-reward=-20 --seeds 2"
    )
    assert max(map(len, printed.splitlines())) <= 80
    parts = lines_of(printed, "policy-iteration")
    assert len(parts) > 1 and all(part[1:3] == ["1", "-20"] for part in parts)


def test_episodes_to_converge_leave_out_the_wait_for_the_verdict_to_hold(cli, drawn):
    printed = cli("sweep 7x17 --seeds 3 --out out")
    runs = [tui_gold.train("7x17", seed=seed) for seed in (1, 2, 3)]
    assert [(int(row["converged_at"]), int(row["episodes"])) for row in read("out/runs.csv")] == [
        (run.converged_at, run.episodes) for run in runs
    ]
    mean = np.mean([run.converged_at for run in runs])
    assert lines_of(printed, "7x17")[0][1] == f"{mean:.0f}"
    assert drawn[1].axes[0].lines[0].get_ydata()[0] == pytest.approx(mean)
    assert float(read("out/summary.csv")[0]["episodes"]) >= mean + 20


def test_the_cliff_shows_the_books_returns_and_no_failure(cli, drawn):
    printed = cli("sweep cliff --vary algo=sarsa,q-learning --episodes 500 --out out")
    assert float(lines_of(printed, "sarsa")[0][-1]) == pytest.approx(-26, abs=4)
    assert float(lines_of(printed, "q-learning")[0][-1]) == pytest.approx(-50, abs=4)
    assert "capped" not in (printed + report("out")).lower()
    assert {row["converged_at"] for row in read("out/runs.csv") if row["algo"] == "sarsa"} >= {""}
    pictures = {path.name for path in Path("out").glob("*.png")}
    assert pictures == set(re.findall(r"\w+\.png", report("out")))
    assert pictures == set(FIGURES) - {"episodes.png"}
    bottom, top = drawn[-1].axes[0].get_ylim()
    assert top - bottom < 10 * (50 - 26)


@pytest.mark.parametrize("stop", ["--episodes 50", "--until optimal --episodes 2000"])
def test_dynas_curves_are_of_steps_since_every_return_is_one(cli, drawn, stop):
    cli(f"sweep dyna-maze --algo dyna-q --vary planning-steps=0,5,50 --seeds 5 --out out {stop}")
    (axes,) = drawn[-1].axes
    assert axes.get_ylabel().startswith("steps per episode")
    none, few, many = (line.get_ydata()[1:10].sum() for line in axes.lines)
    assert none > few > many


def test_a_figure_with_nothing_to_show_is_not_drawn(cli, drawn):
    Path("walled.txt").write_text("SF#G")
    cli("sweep walled.txt --episodes 5 --seeds 2 --out out")
    assert {path.name for path in Path("out").glob("*.png")} == {"maps.png", "success_rate.png"}


def test_the_diagnosis_is_given_once_with_its_cases(cli, drawn, monkeypatch):
    Path("field.txt").write_text(cli("generate 20 --seed 1"))
    (expected,) = tui_gold.solve("field.txt", gamma=0.99).warnings
    assert tui_gold.solve("field.txt", gamma=0.9).warnings == []
    diagnosed, diagnose = [], scheduling.diagnose_task
    monkeypatch.setattr(scheduling, "diagnose_task", lambda *a: diagnosed.append(a) or diagnose(*a))
    result = tui_gold.sweep("field.txt", {"alpha": "0.1,0.5", "gamma": "0.9,0.99"}, episodes=2)
    assert len(diagnosed) == 2
    assert [case.warnings for case in result.summary] == [[], [expected]] * 2
    assert result.warnings == [f"For gamma 0.99: {expected}"]

    command = "sweep field.txt --vary gamma=0.9,0.99 --episodes 2 --seeds 1"
    assert result.warnings[0] in " ".join(cli(f"{command} --out out").split())
    assert result.warnings[0] in report("out")
    printed = json.loads(cli(f"{command} --json"))
    assert printed["warnings"] == result.warnings
    assert printed["summary"][1]["warnings"] == [expected]


def test_scaled_defaults_are_explained(cli, drawn):
    Path("far.txt").write_text("S" + "F" * 400 + "G")
    problem = tui_gold.solve("far.txt").problem
    printed = cli("sweep 2x2 far.txt --episodes 1 --seeds 1 --out out")
    assert f"For far: {problem.scaling_note}" in " ".join(printed.split())
    assert f"For far: {problem.scaling_note}" in report("out")
    assert float(read("out/summary.csv")[1]["gamma"]) == problem.settings.gamma > 0.9


@pytest.mark.filterwarnings("error::UserWarning")
def test_any_name_stays_in_the_legend(cli, monkeypatch):
    legends, save = [], Figure.savefig

    def note_and_save(figure, *args, **options):
        legends.append([text.get_text() for text in figure.legends[0].get_texts()])
        save(figure, *args, **options)

    monkeypatch.setattr(Figure, "savefig", note_and_save)
    for name in ("_a", "迷宫"):
        Path(f"{name}.txt").write_text("SFG")
    cli("sweep _a.txt 迷宫.txt --vary gamma=0.5,0.9 --seeds 2 --out out")
    assert legends[1:4] == [["_a", "迷宫"]] * 3


def test_a_maps_name_is_never_a_formula_or_markup(cli, drawn):
    Path("=SUM(A1)_x_.txt").write_text("SG")
    cli("sweep =SUM(A1)_x_.txt --seeds 1 --out out")
    assert read("out/runs.csv")[0]["map"] == "'=SUM(A1)_x_"
    assert r"=SUM(A1)\_x\_" in report("out")


@pytest.mark.slow
def test_names_with_escape_codes_or_stray_bytes_do_no_harm(cli):
    try:
        name = os.fsdecode(b"caf\xe9\x1b[31m")
        Path(f"{name}.txt").write_text("SFG")
    except OSError, UnicodeError:
        pytest.skip("This file system refuses such names.")
    Path("\x1b[1m.py").write_text("def target(t): return t.reward + t.gamma * max(t.next_q)")
    words = [f"{name}.txt", "--vary", "algo=q-learning,\x1b[1m.py", "--seeds", "1", "--out", name]
    texts = [cli("sweep", *words), report(name)]
    texts += [Path(name, table).read_text("utf-8") for table in ("runs.csv", "summary.csv")]
    texts += [json.dumps(json.loads(cli("sweep --json --overwrite", *words)), ensure_ascii=False)]
    for text in texts:
        assert "caf" in text and text.replace("\n", "").isprintable() and r"\u001b" not in text


@pytest.mark.skipif(os.name == "nt", reason="Windows has no bash.")
def test_bash_reads_the_command_back():
    words = ["my map.txt", "it's $HOME", "迷宫", os.fsdecode(b"caf\xe9 'a'\x1b\n1.txt")]
    line = command_line(["printf", r"%s\0", *words])
    assert line.isprintable()
    printed = subprocess.run(["bash", "-c", line], capture_output=True, check=True).stdout
    assert printed.split(b"\0")[:-1] == list(map(os.fsencode, words))


def test_on_windows_the_command_has_quotes_that_both_shells_take():
    words = [r"maps\a.txt", "my map.txt", "--vary", "algo=sarsa,q-learning", "-2", "$=gold", "$a"]
    assert command_line(words, windows=True) == (
        r"""maps\a.txt "my map.txt" --vary "algo=sarsa,q-learning" -2 "$=gold" """ + "'$a'"
    )


def test_a_few_very_slow_runs_do_not_speak_for_the_rest(cli):
    """Now and then Dyna-Q keeps to a longer route for thousands of episodes."""
    printed = cli("sweep dyna-maze --algo dyna-q --planning-steps 5 --out out")
    with open("out/runs.csv") as runs, open("out/summary.csv") as summary:
        episodes = [int(row["converged_at"]) for row in csv.DictReader(runs)]
        (case,) = csv.DictReader(summary)
    assert float(case["median_episodes"]) == np.median(episodes) < np.mean(episodes) / 2
    assert "very slow runs" in " ".join(printed.split())


def test_maps_on_different_scales_do_not_share_an_axis(cli, drawn):
    cli("sweep cliff frozen-lake windy --vary algo=sarsa,q-learning --episodes 60 --seeds 2",
        "--plot", "return", "--out", "out")  # fmt: skip
    for figure in drawn[-2:]:  # The mean returns, and the curves.
        lake = [axes for axes in figure.axes if axes.get_ylim()[0] > -1]
        assert lake and len(lake) < len(figure.axes)
    points = [row for row in read("out/curves.csv") if row["map"] == "cliff"]
    runs = [tui_gold.train("cliff", algo="sarsa", episodes=60, seed=seed) for seed in (1, 2)]
    assert [float(row["mean"]) for row in points[:60]] == pytest.approx(
        np.mean([run.returns for run in runs], axis=0)
    )
    assert float(read("out/runs.csv")[0]["mean_return"]) == pytest.approx(runs[0].returns.mean())


def test_a_curve_that_no_method_has_is_refused(cli):
    assert "td-zero" in cli("sweep cliff --plot rms-error", status=2)
    assert "cumulative-reward" in cli("race cliff --plot reward", status=2)
