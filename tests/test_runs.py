"""Saved runs and tables, and the commands that make and read them."""

import csv
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import tui_gold
from tests.plain import Plain
from tui_gold import InputError
from tui_gold.runs import storage

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1.npz"


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_a_run_of_format_1_opens_whole_and_continues():
    """Made by: train cliff --algo dyna-q-plus --seed 7 --until settled --settled-change 0
    --steps 1000 --snapshot-every 5 --save format-1.npz"""
    settings = {"algo": "dyna-q-plus", "seed": 7}
    old, fresh = (
        tui_gold.load(FORMAT_1),
        tui_gold.train("cliff", steps=1000, snapshot_every=5, **settings),
    )
    assert (old.steps, old.settings.alpha, old.problem.grid.title) == (1000, 0.5, "Cliff walk")
    assert np.array_equal(old.returns, fresh.returns)
    assert np.array_equal(old.snapshots[5], fresh.snapshots[5])
    assert np.array_equal(
        tui_gold.train(old, steps=500).q, tui_gold.train("cliff", steps=1500, **settings).q
    )


def test_a_run_of_version_1_0_keeps_its_defaults_when_something_else_is_changed():
    """That version scaled neither gamma nor kappa for gold as near as this."""

    def as_version_1_0(arrays, about):
        del about["choices"]["gamma"], about["choices"]["kappa"]
        about["verdict"] = {}

    settings = {"algo": "dyna-q-plus", "slip": 0.1, "gamma": 0.9, "kappa": 0.001}
    tui_gold.train(["S" + "F" * 20 + "G"], steps=99, **settings).save("run.npz")
    rewritten(as_version_1_0, "run.npz")
    for change in ({"alpha": 0.2}, {"hazard": "pond"}, {"max_steps": 500}):
        kept = tui_gold.train("bad.npz", steps=1, **change).settings
        assert (kept.gamma, kept.kappa) == (0.9, 0.001)
    assert tui_gold.train("bad.npz", slip=0.2, steps=1).settings.gamma > 0.9


def test_continuing_layers_flags_over_the_run_and_drops_a_met_stop(cli):
    cli("train cliff --seed 1 --epsilon 0.3 --episodes 5 --save run.npz")
    more = strict(cli("train run.npz --alpha 0.2 --json"))
    assert more["stopped_by"] == "optimal" and more["seed"] == 1
    assert [more["settings"][name] for name in ("alpha", "epsilon", "gamma")] == [0.2, 0.3, 1]


def test_a_settled_run_continues_exactly_from_mid_episode():
    whole = tui_gold.train("gold-hunt", seed=4)
    tui_gold.train("gold-hunt", seed=4, until="settled", steps=whole.steps - 1).save("run.npz")
    assert tui_gold.train("run.npz", until="settled").steps == whole.steps


def test_a_table_is_saved_and_loaded(cli):
    cli("train 7x17 --seed 1 --save q.npy")
    q = np.load("q.npy")
    assert (q.shape, q.dtype) == ((119, 4), np.float64)
    assert strict(cli("train 7x17 --load q.npy --steps 0 --json"))["optimal"]
    assert "has shape (119, 4)" in cli("train 2x2 --load q.npy", status=2)


@pytest.mark.parametrize(
    "content", [np.full((4, 4), np.nan), np.full((4, 4), "a"), np.full((4, 4), None)]
)
def test_a_table_of_anything_but_numbers_is_refused(cli, content):
    np.save("q.npy", content)
    assert "numbers" in cli("train 2x2 --load q.npy", status=2)


def rewritten(change, source=FORMAT_1):
    arrays = dict(np.load(source))
    about = json.loads(arrays["about"].tobytes())
    change(arrays, about)
    np.savez("bad.npz", **arrays | {"about": np.frombuffer(json.dumps(about).encode(), np.uint8)})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda arrays, about: about.update(format=3), "newer tui-gold"),
        (lambda arrays, about: about["settings"].update(gamma=7), "gamma must be"),
        (lambda arrays, about: arrays.update(q=np.zeros((3, 4))), "wrong shape"),
        (lambda arrays, about: arrays.update(q=np.array([None])), "damaged"),
        (lambda arrays, about: arrays.pop("bins"), "damaged"),
        (lambda arrays, about: arrays["kinds"].fill(9), "impossible"),
        (lambda arrays, about: arrays["progress"]["state"].fill(999), "damaged"),
        (lambda arrays, about: arrays["progress"]["action"].fill(9), "impossible"),
        (lambda arrays, about: arrays["memory.model.next_state"].fill(999), "impossible"),
        (lambda arrays, about: arrays["before"].fill(np.inf), "impossible"),
    ],
)
def test_a_damaged_run_is_refused(cli, change, message):
    rewritten(change)
    assert message in cli("train bad.npz", status=2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda arrays, about: about["progress"].update(state=-2), "damaged"),
        (lambda arrays, about: about["progress"].update(action=4), "impossible"),
        (lambda arrays, about: about["progress"].update(steps="many"), "damaged"),
        (lambda arrays, about: about["verdict"].update(verdict=9), "impossible"),
        (lambda arrays, about: about.update(format=0), "damaged"),
        (lambda arrays, about: arrays["history.ending"].fill(9), "impossible"),
        (lambda arrays, about: arrays["memory.model.observed"].fill(10**6), "impossible"),
        (lambda arrays, about: arrays["q"].fill(1), "impossible"),
        (lambda arrays, about: arrays.pop("memory.last_tried"), "damaged"),
    ],
)
def test_a_damaged_run_of_format_2_is_refused(cli, change, message):
    tui_gold.load(FORMAT_1).save("run.npz")
    rewritten(change, "run.npz")
    assert message in cli("train bad.npz", status=2)


def test_a_saved_run_is_plain_named_fields_and_a_missing_counter_takes_its_default():
    tui_gold.train("7x17", seed=1, steps=500).save("run.npz")
    with np.load("run.npz") as stored:
        assert not any(stored[name].dtype.names for name in stored)
        about = json.loads(stored["about"].tobytes())
    assert (about["format"], about["progress"]["steps"]) == (2, 500)
    rewritten(lambda arrays, about: about["progress"].pop("alpha_factor"), "run.npz")
    whole = tui_gold.train("7x17", seed=1, steps=900)
    assert np.array_equal(tui_gold.train("bad.npz", steps=400).q, whole.q)


def test_truncated_foreign_and_oversized_files(cli, monkeypatch):
    Path("cut.npz").write_bytes(FORMAT_1.read_bytes()[:3000])
    np.savez("other.npz", x=np.zeros(3))
    assert "cut short" in cli("show cut.npz", status=2)
    assert "not a tui-gold run" in cli("evaluate other.npz", status=2)
    assert "Cannot read" in cli("evaluate missing.npz", status=2)
    monkeypatch.setattr(storage, "LARGEST_RUN", 1000)
    assert "unpacks to more" in cli("show", FORMAT_1, status=2)


@pytest.mark.parametrize(
    "flag", ["--save nowhere/run.npz", "--save run.txt", "--csv .", "--gif a.png", "--csv map.txt"]
)
def test_a_bad_destination_is_refused_before_training(cli, flag):
    Path("map.txt").write_text("SG")
    assert "Cannot write" in cli(f"train map.txt --steps 1e15 {flag}", status=2)


def test_a_failed_write_leaves_the_old_file(monkeypatch):
    def fail(file, **arrays):
        Path(file).write_text("half")
        raise OSError(28, "No space left on device")

    Path("run.npz").write_text("precious")
    monkeypatch.setattr(np, "savez_compressed", fail)
    with pytest.raises(InputError, match="No space"):
        tui_gold.train("2x2").save("run.npz")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("run.npz", "precious")]


def test_the_csv_has_every_episode(cli):
    result = strict(cli("train 2x2 --episodes 9000 --seed 1 --csv log.csv --json"))
    rows = list(csv.DictReader(Path("log.csv").read_text().splitlines()))
    assert [int(row["episode"]) for row in rows] == list(range(1, 9001))
    assert sum(int(row["steps"]) for row in rows) == result["steps"]
    for row in rows:
        assert (
            float(row["return"])
            == -2 * (int(row["steps"]) - 1) + {"gold": 10, "hazard": -20}[row["outcome"]]
        )


def test_snapshots_are_shown_and_exported(cli):
    cli("train 2x2 --seed 1 --episodes 1200 --snapshot-every 500 --save run.npz")
    assert all(f"after episode {n}" in cli("show run.npz") for n in ("500", "1,000", "1,200"))
    rows = [
        row
        for row in csv.DictReader(io.StringIO(cli("show run.npz --csv -")))
        if row["episode"] == "500"
    ]
    assert [float(row["right"]) for row in rows] == tui_gold.train("2x2", seed=1, episodes=500).q[
        :, 2
    ].tolist()


def test_sampled_figures_agree_with_exact_ones():
    found = tui_gold.evaluate(
        tui_gold.train("cliff", slip=0.1, episodes=300, seed=1, start=["3,0", "0,0"], max_steps=25),
        200_000,
    )
    for test in (found.greedy, found.exploring):
        for name in ("success_rate", "mean_steps", "mean_return"):
            assert getattr(test, name) == pytest.approx(getattr(test.exact, name), rel=0.02)


def test_a_looping_table_is_evaluated_and_reported(cli):
    np.save("q.npy", np.tile([1.0, 0, 0, 0], (4, 1)))
    cli("train 2x2 --gamma 1 --load q.npy --steps 0 --save run.npz")
    result = strict(cli("evaluate run.npz --json"))
    assert result["outcome"] == "loop"
    assert [
        result["greedy"][k] for k in ("success_rate", "mean_steps", "mean_return", "value")
    ] == [0, None, -200, None]
    assert "unbounded" in cli("evaluate run.npz")


def test_pictures_are_written_without_changing_the_run(cli):
    Path("m.txt").write_text("title: $x^$ [bold]\nSFH\nFFG\n")
    cli("train m.txt --seed 1 --episodes 30 --save run.npz --gif out.gif")
    assert np.array_equal(
        tui_gold.load("run.npz").q, tui_gold.train("m.txt", seed=1, episodes=30).q
    )
    with Image.open("out.gif") as gif:
        assert gif.n_frames == 31
    for name, start in (("a.png", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")):
        cli("show run.npz --figure", name)
        assert Path(name).read_bytes().startswith(start)


def test_users_text_stays_text(cli):
    Path("m.txt").write_text("title: [red]hot[/] \x1b[2J :bomb:\nSG\n")
    shown = cli("show m.txt")
    assert "[red]hot[/]" in shown and ":bomb:" in shown and "\x1b" not in shown


def test_ascii_output_is_ascii(cli):
    assert cli("train windy --seed 1 --glyphs ascii").isascii()


@pytest.mark.slow
def test_the_same_seed_in_two_processes_gives_the_same_bytes():
    outputs = []
    for name in "ab":
        command = [sys.executable, "-m", "tui_gold"]
        subprocess.run(
            [
                *command,
                "train",
                "frozen-lake",
                "--seed",
                "3",
                "--steps",
                "500",
                "--save",
                f"{name}.npz",
            ],
            check=True,
        )
        outputs.append(
            subprocess.check_output([*command, "generate", "9x9", "--maze", "--seed", "3"])
        )
    assert outputs[0] == outputs[1]
    assert Path("a.npz").read_bytes() == Path("b.npz").read_bytes()
    assert zipfile.is_zipfile("a.npz")


def test_softmax_is_tested_as_the_policy_that_it_is(cli):
    """So hot a softmax is all but a random walk."""
    hot = {"exploration": "softmax", "temperature": 1000, "episodes": 500, "seed": 1}
    run = tui_gold.train("4x4", **hot)
    lake = Plain(["FFHF", "HSFF", "FHGF", "FFFH"], 0, 0, 1, gamma=1)
    walk = lake.values(100, dict.fromkeys(lake.cells("SF"), [0.25] * 4))[1, 1]
    exploring = tui_gold.evaluate(run, 20_000).exploring
    assert exploring.exact.success_rate == pytest.approx(walk, abs=0.005)
    assert exploring.success_rate == pytest.approx(walk, abs=0.015)
    row = tui_gold.sweep("4x4", seeds=1, test_episodes=20_000, **hot).rows[0]
    assert row.exploring_success_rate == pytest.approx(walk, abs=0.015)
    run.save("run.npz")
    assert "softmax at temperature 1000" in cli("evaluate run.npz")


@pytest.fixture
def small():
    """A map and its exact table, from the rules: each step costs 1, and the gold pays 10."""
    Path("small.txt").write_text("step-reward: -1\n\nSFF\nFFG\n")
    one, two, three, four = 10, 8, 6.2, 4.58
    return np.array(
        [
            [four, three, three, four], [four, two, two, three], [three, one, two, two],
            [three, three, two, four], [three, two, one, three], [0, 0, 0, 0],
        ]
    )  # fmt: skip


def test_a_table_is_evaluated_on_a_map(cli, small):
    np.save("q.npy", small)
    np.savetxt("q.csv", small, delimiter=",")
    for name in ("q.npy", "q.csv"):
        assert f"evaluate MAP --load {name}" in cli("evaluate", name, status=2)
        result = strict(cli("evaluate small.txt --json --load", name))
        assert (result["optimal"], result["warnings"]) == (True, [])
        assert result["greedy"]["value"] == pytest.approx(6.2)
    assert "--load TABLE" in cli("evaluate small.txt", status=2)
    assert tui_gold.evaluate("small.txt", load=small, slip=0.5).greedy.exact.mean_steps > 3


def test_a_table_in_another_action_order_is_recognised(cli, small):
    np.save("q.npy", small[:, [3, 2, 1, 0]])
    for command in ("evaluate small.txt", "train small.txt --steps 0", "train small.txt"):
        result = strict(cli(f"{command} --load q.npy --json"))
        assert "--action-order up,right,down,left it is optimal" in result["warnings"][-1]
        result = strict(cli(f"{command} --load q.npy --action-order up,right,down,left --json"))
        assert (result["optimal"], result["warnings"]) == (True, [])


@pytest.mark.slow
def test_the_order_is_found_for_a_learnt_table_and_never_for_our_own():
    for seed in range(3):
        q = tui_gold.train("7x17", seed=seed).q
        (warning,) = tui_gold.train("7x17", load=q[:, [3, 1, 0, 2]], steps=0).warnings
        assert "--action-order up,down,left,right" in warning
        assert tui_gold.train("7x17", load=q, steps=0).warnings == []


@pytest.mark.parametrize(
    ("flag", "ours"),
    [("--noise 0.2", "--slip"), ("--living-reward=-1", "--step-reward"), ("--lr 1", "--alpha")],
)
def test_another_courses_flag_points_to_ours(cli, flag, ours):
    assert ours in cli(f"train 2x2 {flag}", status=2)


def test_sweeps_and_episodes_are_not_added_up_when_a_run_changes_hands():
    learnt = tui_gold.train("7x17", seed=1, snapshot_every=50)
    planned = tui_gold.train(learnt, algo="value-iteration", steps=3)
    assert (planned.steps, planned.episodes, planned.snapshots) == (3, 3, {})
    # From nothing, three sweeps could not carry the gold's value over the six steps to the start.
    assert planned.optimal
    assert tui_gold.train(planned, algo="q-learning", episodes=5).episodes == 5
