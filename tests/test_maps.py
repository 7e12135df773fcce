"""Map files as people save them, and maps that are generated."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tui_gold
from tui_gold import InputError
from tui_gold.grid.files.reader import read_map, tidy
from tui_gold.grid.files.writer import write_map
from tui_gold.grid.generate import generate
from tui_gold.grid.grid import Grid, unless_blank
from tui_gold.grid.kinds import Kind
from tui_gold.grid.layers import Guard
from tui_gold.grid.library import bundled_names, load_map
from tui_gold.settings import hint_for_setting, parse

ROWS = ["SFHF", "FFFH", "HFFG"]
KINDS = [[1, 0, 4, 0], [0, 0, 0, 4], [4, 0, 0, 5]]
PLAIN = "\n".join(ROWS) + "\n"


def joined(separator, before="", after=""):
    return "".join(before + separator.join(row) + after + "\n" for row in ROWS)


SAME = {
    "plain": PLAIN,
    "lower case": PLAIN.lower(),
    "dots": PLAIN.replace("F", "."),
    "underscores": PLAIN.replace("F", "_"),
    "old Mac": PLAIN.replace("\n", "\r"),
    "Notepad": PLAIN.replace("\n", "\r\n").rstrip().encode("utf-8-sig"),
    "PowerShell": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "spaces": joined(" "),
    "no-break spaces": joined("\u00a0"),
    "tabs": joined("\t"),
    "commas": joined(", "),
    "semicolons": "sep=;\n" + joined(";"),
    "full-width commas": joined("，"),
    "pipes": joined("|", "|", "|"),
    "quoted cells": joined('","', '"', '"'),
    "spreadsheet margins": ",,,,,,\n" + joined(",", ",", ",,") + ",,,,,,\n",
    "indented and airy": "\n" + joined("", "   ", " \n"),
    "size line": "3 4\n" + joined(" "),
    "size with comma": "3,4\n" + PLAIN,
    "size under a title": "Our second map\n3x4\n" + PLAIN,
    "comment": "# drawn on Monday\n" + PLAIN + "// the end of it\n",
    "comments on rows": "SFHF  # we start here\n# the middle\nFFFH // mind that\nHFFG\n",
    "commented list": '[\n  "SFHF",  # top row\n  "FFFH",\n  "HFFG",  # bottom row\n]',
    "title": "Week 3: a small field\n======\n\n" + PLAIN,
    "one-word title": "Maze\n" + PLAIN,
    "Chinese title": "第二个地图\n" + PLAIN,
    "code fence": "```csv\n" + PLAIN + "```\n",
    "Python list": repr(ROWS),
    "assignment": f"desc = {ROWS}",
    "JSON": json.dumps(ROWS, indent=2),
    "nested lists": repr([list(row) for row in ROWS]),
    "NumPy print-out": str(np.array([list(row) for row in ROWS])),
}


@pytest.mark.parametrize("form", SAME)
def test_every_usual_form_gives_the_same_map(form):
    assert read_map(SAME[form]).kinds.tolist() == KINDS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no map"),
        ("only some words here\n", "holds no map"),
        ("SFFH\nFHF\nFFFG", "Line 2 has 3 cells, but line 1 has 4"),
        ("FFQF\nSHFF\nFFFG", "'Q' at line 1, column 3"),
        ("FXYF\nSHFF\nFFFG", "'X' at line 1, column 2"),
        ("WXYZ\nSHFF\nFFFG", "'W' at line 1, column 1"),
        ("SHFF\nFFFG\nfxyf", "'x' at line 3, column 2"),
        ("SHFF\nXYZ\nFFFG", "Line 2 has 3 cells"),
        ("F H F H  <- trap\nS F F F\nF F F G", "Line 1 has 6 cells"),
        ("S F F F\nF F F G\nwall wall F wall", "'wall' at line 3"),
        ("Map 1\nSF\nFG\n\nMap 2\nSH\nFG", "line 5"),
        ("#####\n#S#G#\n     \n#####", "Line 3 is all spaces"),
        ("edges = fall\nSG", "Did you mean edge"),
        ("gama,0.5\nS,G", "Did you mean gamma"),
        ("slip chance: 20%\nSG", "no setting called"),
        ("S,,F\nF,F,G", "line 1, column 2 is empty"),
        ("FFF\nFFG", "Add an S, or pass --start"),
        ("S..\n..F", "Add a G, pass --gold.*--legend"),
        ("4 4\nSFFH\nFHFF\nFFFG", "promises 4 rows of 4, but 3 rows"),
        ("2 0 1\n0 0 3", "--legend 0=KIND,1=KIND,2=KIND,3=KIND"),
        ("2 0\n0 3", "--legend 0=KIND"),
        ("gama: 0.5\nSG", "Line 1.*'gama'.*Did you mean gamma"),
        ("learning rate = 0.5\nSG", "no setting called 'learning rate'"),
        ("\nslip: 1.5\nSG", "Line 2: slip must be a number from 0 to 1"),
        ("gamma: 0.5\ngamma: 0.6\nSG", "set twice"),
        ("gold-reward: 1,000\nSG", "gold-reward must be a number"),
        ("algo: rule.py\nSG", "only on the command line"),
        ("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        ("[" + "[F]," * 100_000, "limit is 2048"),
        ('"SG",' * 100_000, "limit is 2048"),
        ("S" + "F" * 2048 + "G", "limit is 2048"),
        ("S\n" + "F\n" * 2048 + "G", "limit is 2048"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_doubtful_file_is_refused_with_its_cause(text, message):
    Path("map.txt").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_map("map.txt")


@pytest.mark.parametrize(
    "line",
    [
        "slip: 0.25",
        "Slip = 1/4",
        "slip: 25%",
        "slip: 0,25",
        "slip,0.25,,",
        "slip 0.25",
        "- slip: 0.25",
        "slip: .25 # icy",
    ],
)
def test_a_setting_may_be_typed_in_several_ways(line):
    assert read_map(f"{line}\nSG").header == {"slip": 0.25}


def test_spaces_are_floor_in_a_walled_maze():
    assert tui_gold.solve("#####\n#S# #\n# # #\n#  G#\n#####\n").shortest_path == 4
    assert read_map("  ####\n  #SG \n  ####\n").kinds[1].tolist() == [2, 1, 5, 0]


def test_a_legend_gives_meanings_and_rewards():
    best = tui_gold.solve(
        "2 7 3\n0 1 0\n", legend="0=floor,1=wall,2=start,3=gold:5,7=floor:-3", gamma=1
    )
    assert best.start_value == -3 + 5


def test_rows_may_be_lists_of_cells():
    assert load_map([list(row) for row in ROWS]).kinds.tolist() == KINDS
    assert load_map(np.asarray(ROWS, dtype="c")).kinds.tolist() == KINDS


def test_movingai_g_and_s_are_ground():
    text = "type octile\nheight 2\nwidth 4\nmap\n.@TG\nS...\n"
    assert read_map(text).kinds.tolist() == [[0, 2, 2, 0], [0, 0, 0, 0]]
    assert tui_gold.solve(text, start=(0, 0), gold="0,3").shortest_path == 5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("show clif", "Did you mean cliff?"),
        ("show .", "is a directory"),
        ("show huge.txt", "larger than 32 MB"),
        ("show 2x2 --start 2,0", "off the map"),
        ("show dyna-maze --gold 1,2", "inside a wall"),
        ("show 2x2 --start here", "ROW,COL"),
        ("show 2x2 --legend X=lava", "KIND is one of"),
        ("show 2x2 --wind 1", "wind has 1 number, but the map has 2 columns"),
        ("generate 1x1", "at least two cells"),
        ("generate 3000x2", "limit is 2048"),
    ],
)
def test_commands_refuse_bad_maps(cli, words, message):
    with open("huge.txt", "wb") as file:
        file.truncate(33 * 2**20)
    assert message in cli(words, status=2)


def test_a_file_wins_over_a_bundled_map_but_a_folder_does_not():
    Path("cliff").mkdir()
    Path("2x2").write_text("SFG")
    assert (load_map("cliff").columns, load_map("2x2").columns) == (12, 3)
    assert load_map("maps/7x17.txt").kinds.shape == (7, 17)


def test_bundled_routes_have_their_promised_lengths():
    lengths = {"7x17": 6, "2x2": 2, "4x4": 2, "6x6": 3, "8x8": 3, "10x10": 6, "cliff": 13}
    lengths |= {"gold-hunt": 15, "windy": 15, "dyna-maze": 14, "shortcut-maze": 16}
    assert {name: len(tui_gold.solve(name).route) - 1 for name in lengths} == lengths
    assert all(
        load_map(name).about and not tui_gold.solve(name).warnings for name in bundled_names()
    )


MAP_LIKE = st.lists(
    st.sampled_from([*"SFHG#C. ,;\t\n\n\n[]'\"+-10:=xé|", "gamma", "##", "\r"])
).map("".join)


@settings(max_examples=1000)
@given(st.binary() | st.text().map(str.encode) | MAP_LIKE.map(str.encode))
def test_any_bytes_give_a_map_or_a_clear_error(data):
    try:
        grid = read_map(data)
    except InputError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert grid.kinds.ndim == 2 and grid.size > 0


@st.composite
def grids(draw):
    shape = draw(st.integers(1, 4)), draw(st.integers(1, 4))

    def cells(values):
        return np.reshape([draw(values) for _ in range(shape[0] * shape[1])], shape)

    def stage():
        kinds = cells(st.sampled_from(Kind)).astype(np.uint8)
        amounts = st.floats(-1e9, 1e9) | st.sampled_from([5.0, -9.0])
        payouts = cells(st.just(np.nan) | amounts if draw(st.booleans()) else st.just(np.nan))
        details = {
            "payouts": np.where(kinds == Kind.COIN, cells(amounts), payouts),
            "slips": np.where(kinds == Kind.ICE, cells(st.floats(0, 1)), np.nan),
            "targets": np.where(
                kinds == Kind.PORTAL, cells(st.integers(0, kinds.size - 1)), np.nan
            ),
        }
        return Grid(kinds, **{name: unless_blank(array) for name, array in details.items()})

    optional = {
        "gamma": st.floats(0, 1),
        "edge": st.just("fall"),
        "wind": st.just("0 -1 2"),
        "seed": st.integers(0, 2**63 - 1),
        "steps": st.integers(0, 10**15),
        "moves": st.sampled_from([2, 9]),
        "slip-to": st.sampled_from(["stay", "double,back"]),
        "bump-reward": st.floats(-9, 9),
        "exit-step": st.booleans(),
        "change-at": st.sampled_from([0, 3000, "none"]),
    }
    header = parse(draw(st.fixed_dictionaries({}, optional=optional)))
    title, about = (tidy(draw(st.text(max_size=12))) for _ in range(2))
    remarks = draw(st.lists(st.text(max_size=12) | MAP_LIKE, max_size=3))
    comments = read_map("".join(f"// {tidy(remark)}\n" for remark in remarks) + "SG").comments
    places = st.tuples(st.integers(0, 3), st.integers(0, 3))
    guards = tuple(draw(st.lists(st.builds(Guard, places, places), max_size=2)))
    grid = stage().becoming(stage()) if draw(st.booleans()) else stage()
    return replace(grid, title=title, about=about, header=header, comments=comments, guards=guards)


@settings(max_examples=400)
@given(grids())
def test_writing_then_reading_loses_nothing(grid):
    again = read_map(write_map(grid).encode())
    assert again.guards == grid.guards and (again.later is None) == (grid.later is None)
    for theirs, ours in ((again, grid), (again.after_change, grid.after_change)):
        np.testing.assert_equal(theirs.arrays, ours.arrays)
    assert (again.title, again.about, again.header) == (grid.title, grid.about, grid.header)
    assert again.comments == grid.comments


def test_an_edited_map_keeps_its_comments_and_its_seed():
    before = "# Week 3\nAsk before you change it.\nseed: 7 # for marking\nSF  # the top\nFG\n"
    after = write_map(read_map(before).painted([(0, 1)], Kind.HAZARD))
    assert after == (
        "# Week 3\n# Ask before you change it.\n# seed: for marking\n# the top\nseed: 7\n\nSH\nFG\n"
    )
    assert read_map(after).title == read_map(before).title == "Week 3"
    assert write_map(read_map("title: A\n// S F\nSF\nFG")) == "// S F\ntitle: A\n\nSF\nFG\n"


@pytest.mark.parametrize(
    "start", [np.array([0, 1]), (np.int64(0), 1), np.array([[0, 1]]), [np.array([0.0, 1.0])]]
)
def test_places_may_be_numpy_pairs(start):
    grid = load_map(ROWS, start=start, gold=np.argwhere(np.eye(2)))
    assert grid.states_of(Kind.START).tolist() == [1]
    assert grid.states_of(Kind.GOLD).tolist() == [0, 5]


@pytest.mark.parametrize(
    ("line", "ours"),
    [
        ("discount: 0.9", "gamma"),
        ("Discount factor = 0.9", "gamma"),
        ("γ = 0.9", "gamma"),
        ("noise 0.2", "slip"),
        ("--noise 0.2", "slip"),
        ("is_slippery,True", "slip"),
        ("livingReward,-0.04", "step-reward"),
        ("living reward: -1 a step", "step-reward"),
        ("lr\t0.1", "alpha"),
    ],
)
@pytest.mark.parametrize("rows", [PLAIN, f"lake = {ROWS}"])
def test_another_name_for_a_setting_points_to_ours(line, ours, rows):
    with pytest.raises(InputError, match=f"no setting called .* Here that is called {ours}"):
        read_map(f"{line}\n{rows}")


def test_keywords_and_flags_get_the_same_hints():
    with pytest.raises(InputError, match="Here that is called alpha"):
        tui_gold.train("2x2", learning_rate=0.5)
    assert hint_for_setting("--living-reward") == " Here that is called step-reward."
    assert hint_for_setting("--gama") == " Did you mean gamma?"
    assert hint_for_setting("--quux") == ""


@given(st.integers(1, 14), st.integers(2, 14), st.integers(0, 99), st.booleans(), st.floats(0, 1))
def test_generated_maps_can_be_solved(rows, columns, seed, maze, hazards):
    grid = generate(rows, columns, seed, maze=maze, hazards=hazards)
    assert grid.kinds.shape == (rows, columns)
    assert tui_gold.solve(write_map(grid)).shortest_path is not None


def test_hazard_density_is_as_asked():
    assert np.mean(generate(200, 200, 1, hazards=0.3).kinds == Kind.HAZARD) == pytest.approx(
        0.3, abs=0.01
    )
