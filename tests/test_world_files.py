"""The new kinds of cell in map files: as people type them, and what a mistake is told."""

import json
from pathlib import Path

import numpy as np
import pytest

import tui_gold
from tests.plain import LEGEND
from tui_gold import InputError
from tui_gold.grid.files.reader import read_map
from tui_gold.grid.files.writer import write_map
from tui_gold.grid.library import bundled, bundled_names, load_map


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("legend: A=portal\nSAG", "gives the portal no target"),
        ("legend: A=portal:a,a=floor\nSAG", "no cell is marked 'a'"),
        ("legend: A=portal:10\nSAG", "no cell is marked '10'"),
        ("legend: A=portal:a,a=floor\nSAaaG", "2 cells are marked 'a'"),
        ("legend: A=portal:a,a=wall\nSAaG", "portal at (0, 1) leads into the wall at (0, 2)"),
        ("legend: A=portal:a,a=floor>wall\nSAaG", "After its cells have changed: The portal"),
        ("legend: I=ice:5\nSIG", "'I=ice:5' must give ice a chance from 0 to 1"),
        ("legend: $=coin:lots\nS$G", "'$=coin:lots' has a bad reward"),
        ("legend: $=coin:1:2\nS$G", "too many parts"),
        ("legend: $=coins\nS$G", "Did you mean coin?"),
        ("legend: M=mud\nSMG", "M=floor:-9"),
        ("legend: X=guard\nSXG", "guard: 2,1 2,7"),
        ("legend: a=wall>floor>gold\nSaG", "more than two kinds"),
        ("legend: a=wall>\nSaG", "'a=wall>' must be SYMBOL=KIND"),
        ("legend: a=coin>floor\nSaG", "(0, 1) changes to or from a coin"),
        ("legend: A=portal:0,2\nSAG", "names a place"),
        ("legend: C=coin\nSCcG", "c would still be read as cliff"),
        ("legend: k=key\nSKG", "The legend has 'k', and there case matters"),
        ("SkDG", "Unknown symbol 'k'"),
        ("guard: 0,1 0,3\nS.#.G", "guard 0,1 0,3 walks through the wall at (0, 2)"),
        ("legend: D=door\nguard: 0,1 0,3\nS.D.G", "through the door at (0, 2)"),
        ("guard: 0,1 0,5\nS...G", "walks off the map"),
        ("guard: 0,1 1,2\nS..\n..G", "along one row, or one column"),
        ("guard: 0,0 0,2\nS..G", "begins on the robot's start"),
        ("title: A\nguard: 0,1\nS..G", "Line 2: A guard needs two cells"),
        ("moves: 6\nSG", "moves must be 2, 4, 8 or 9"),
        ("slip-to: sideways\nSG", "Did you mean sides?"),
        ("exit-step: maybe\nSG", "exit-step must be yes or no"),
        ("legend: M=floor:-9\nSM.", "no gold, and nothing else in it pays"),
        (f"legend: $=coin\nS{'$' * 18}G", "5,242,880: 20 cells, times 2 for each of 18 coins"),
        (f"legend: $=coin\nS{'$' * 2000}G", "too many states, about 10^605"),
        (f"legend: $=coin\nmoves: 9\nS{'$' * 17}G", "with 9 moves that can go 9 ways"),
        (
            "".join(f"guard: 0,1 0,{n + 1}\n" for n in (7, 11, 13, 17, 19)) + f"S{'.' * 20}G",
            "646,646 steps until the guards' places repeat",
        ),
    ],
)
def test_a_mistake_is_named(cli, text, message):
    Path("map.txt").write_text(text)
    assert message in cli("solve map.txt", status=2)


@pytest.mark.parametrize(
    "header",
    [
        "guard: 1,0 1,2", "Guard : (1, 0) (1, 2)  # the hall", "guard 1,0 1,2", "guard,1,0,1,2,,",
        "guards: 1,0 -> 1,2", "guard = [(1, 0), (1, 2)]", '"guard: 1,0 1,2",,',
        "guard:\t1 0 to 1 2",
    ],
)  # fmt: skip
def test_a_guard_as_people_type_it(header):
    assert read_map(f"{header}\nS.G\n...").guards == (((1, 0), (1, 2)),)


def test_guards_and_legends_in_json_and_prose_about_guards():
    pasted = {"desc": ["S$G", "..."], "legend": {"$": "coin:2"}, "guards": [[[1, 0], [1, 2]]]}
    grid = read_map(json.dumps(pasted))
    assert grid.guards == (((1, 0), (1, 2)),) and grid.payouts[0, 1] == 2
    assert read_map("Guards walk in week 3\nS.G").guards == ()


def test_a_programs_own_moves_are_no_setting():
    assert read_map('moves = 0\nlake = ["SF", "FG"]').header == {}
    assert read_map('moves = 8\nlake = ["SF", "FG"]').header == {"moves": 8}


def test_a_legend_as_people_type_it():
    clean = read_map("legend: I=ice:0.5,A=portal:a:10,a=wall>floor,M=floor:-9\nSIAaMG")
    typed = "legend: I = Ice : 50% , A=Portal: a :+10\nlegend: a=wall -> floor, M=floor:−9\nSIAaMG"
    assert read_map(typed).same_cells(clean)
    no_commas = "legend: I=ice:0.5 A=portal:a:10; a=wall>floor  M = floor:-9\nSIAaMG"
    assert read_map(no_commas).same_cells(clean)


@pytest.mark.parametrize("grid", list(map(bundled, bundled_names())), ids=lambda grid: grid.name)
def test_a_bundled_map_is_written_as_the_same_world(grid):
    ours, again = tui_gold.solve(grid), tui_gold.solve(write_map(grid))
    assert np.array_equal(ours.q, again.q) and again.problem.map.same_cells(grid)


def test_the_editors_file_has_plain_letters_and_a_legend():
    text = write_map(read_map("legend: 1=key,2=door,3=coin,4=portal:5,5=floor\nS12345G"))
    assert text == "legend: a=floor,k=key,D=door,$=coin:5,A=portal:a\n\nSkD$AaG\n"


def test_a_map_with_more_portals_than_letters_is_written_whole():
    entries = ",".join(f"p{n}=portal:t{n}:{n},t{n}=floor" for n in range(60))
    grid = load_map(f"legend: {entries}\n" + " ".join(f"p{n} t{n}" for n in range(60)) + " S G\n")
    assert read_map(write_map(grid)).same_cells(grid)


@pytest.mark.parametrize("moves", [2, 4, 9])
@pytest.mark.slow
def test_a_table_with_layers_and_any_moves_goes_through_csv_and_npy(cli, moves):
    Path("map.txt").write_text(f"legend: {LEGEND}\nmoves: {moves}\nk$SDG\n")
    for _ in range(2):  # The second time, each file is replaced.
        cli("train map.txt --seed 1 --save run.npz")
        cli("train run.npz --steps 0 --save q.npy")
        cli("show run.npz --csv q.csv")
    for table in ("q.csv", "q.npy"):
        loaded = tui_gold.train("map.txt", load=table, steps=0)
        assert np.array_equal(loaded.q, tui_gold.load("run.npz").q) and loaded.optimal


@pytest.mark.parametrize(
    ("name", "value"), [("map.targets", 99.0), ("map.slips", 2.0), ("map.later.kinds", 6)]
)
def test_a_damaged_world_in_a_saved_run_is_refused(name, value):
    tui_gold.train(f"legend: {LEGEND}\nSIAaxG\n", steps=5).save("run.npz")
    arrays = dict(np.load("run.npz"))
    arrays[name][0, 1:3] = value
    np.savez("run.npz", **arrays)
    with pytest.raises(InputError):
        tui_gold.load("run.npz")


def test_what_is_odd_about_the_new_rules_is_said():
    def warning(text, **settings):
        return tui_gold.solve(f"legend: {LEGEND}\n{text}\n", **settings).warnings[0]

    assert "a door, but no key" in warning("SDkG")
    assert "until the map changes, which takes change-at" in warning("SxG")
    assert "no way leads across one" in warning("aSAG")
    assert "no way past the guards" in warning("guard: 0,1 0,2\nS..G")
    assert "the best route takes 5 steps" in warning(
        "$.SG", step_reward=0, gold_reward=1, max_steps=4
    )
    assert "change-at does nothing" in warning("SFG", change_at=5)
    assert "walks into a guard" in warning("guard: 0,2 0,1\nS...G\n.....", hazard_reward=0)
    assert (
        "After the change"
        in tui_gold.sweep([f"legend: {LEGEND}\nSyG\n"], seeds=1, change_at=9, steps=20).warnings[0]
    )


def test_a_route_has_luck_only_if_it_crosses_the_ice(cli):
    Path("map.txt").write_text(f"legend: {LEGEND}\nISG\n")
    assert "Best route: 1 step;" in cli("solve map.txt")
    Path("map.txt").write_text(f"legend: {LEGEND}\nSIG\n")
    assert "Likeliest route: 2 steps with luck" in cli("solve map.txt")


def test_any_layer_is_printed_and_drawn(cli):
    # With the key, the cell before the gold is worth 10, and the one before that -1 + 0.9 × 10.
    printed = cli("solve key-and-coin --layer 2")
    assert "layer 2 (the key, 0 of 1 coin)" in printed and "10.00" in printed and "8.00" in printed
    assert "10.00" not in cli("solve key-and-coin")
    cli("show key-and-coin --layer 3 --figure three.png")
    assert "has 4 layers" in cli("show key-and-coin --layer 4 --figure four.png", status=2)


def test_berkeleys_values_after_three_iterations_are_printed(cli):
    printed = cli("train book-grid --algo value-iteration --steps 3")
    assert all(text in printed for text in ("Values after 3 sweeps", "0.52", "0.78", "0.43"))
    assert "value-iteration --steps N" in cli("solve book-grid --iterations 3", status=2)
