"""Maps as they sit in people's code, print-outs and arrays."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tui_gold import InputError
from tui_gold.grid.files.reader import read_map
from tui_gold.grid.library import load_map

ROWS = ["SFH", "#FG"]
CELLS = [list(row) for row in ROWS]
NUMBERS = [[2, 0, 4], [1, 0, 3]]
KINDS = [[1, 0, 4], [2, 0, 5]]
MEANINGS = {"0": "floor", "1": "wall", "2": "start", "3": "gold", "4": "hazard"}
LEGEND = ",".join(f"{symbol}={kind}" for symbol, kind in MEANINGS.items())

SAME = {
    "an older list, commented out": f'# lake = ["SHH", "FFG"]\nlake = {ROWS}',
    "an older row, commented out": '[\n  "SFH",\n  # "FFF",\n  "#FG",  # it\'s [here]\n]',
    "gym.make": f'import gym\n\nenv = gym.make("FrozenLake-v1", desc={ROWS}, is_slippery=False)',
    "gym.make on lines": f'env = gym.make(\n  "FrozenLake-v1",\n  desc={ROWS},\n  seed=3,\n)',
    "an entry of a dict": '    "2x3": [\n        "SFH",\n        "#FG"\n    ],\n',
    "a dict of one map": f"MAPS = {{'2x3': {ROWS},}}",
    "desc printed": str(np.asarray(ROWS, dtype="c")),
    "desc's repr": repr(np.asarray(ROWS, dtype="c")),
    "strings printed": str(np.array(ROWS)),
    "numbers printed": str(np.array(NUMBERS)),
    "floats printed": str(np.array(NUMBERS, float)),
    "np.array": "grid = np.array([[2, 0, 4],  # top\n   [1, 0, 3]], dtype=np.int8)",
    "tuples": "self.maze = (\n  (2, 0, 4),\n  (1, 0, 3),\n)",
    "annotated": f"GRID: list[list[str]] = {CELLS}",
    "list of each": 'grid = [list("SFH"), list("#FG")]',
    "rows in lists of their own": '[["SFH"], ["#FG"]]',
    "a comma missing": '["SFH"\n "#FG",]',
    "C": "#include <stdio.h>\nint maze[2][3] = {\n  {2, 0, 4}, // top\n  {1, 0, 3} /* low */\n};",
    "C's rows": "{2, 0, 4},\n{1, 0, 3},\n",
    "Java": "char[][] grid = new char[][] {{'S','F','H'}, {'#','F','G'}};",
    "JavaScript": f"// the lake\nconst lake = {CELLS};",
    "MATLAB": "maze = [2 0 4;\n        1 0 3];",
    "no quotes": "[[S, ., H], [#, ., G]]",
    "a list on each line": "['S', ' ', 'H']\n['#', ' ', 'G']",
    "a name for each row": "top = ['S', 'F', 'H']\nlow = ['#', 'F', 'G']",
    "boxes": "[S][ ][H]\n[#][ ][G]",
    "quoted spaces": "grid = [['S',' ','H'],\n  ['#',' ','G']]",
    "spaces in strings": '["S H", "#FG"]',
    "triple quotes": '"""Our lab."""\nMAZE = """\n    SFH\n    #FG\n"""\nprint(MAZE)',
    "curly quotes": "[“SFH”, “#FG”]",
    "indented JSON": json.dumps({"map": CELLS}, indent=2),
    "under a title": f"Bob's lake (week 3)\n{ROWS}",
    "among other code": (
        'ACTIONS = ["left", "down"]\nMOVES = [(0, -1), (1, 0)]\nSIZE = 3\n'
        f"lake = {ROWS}\nQ = [[0] * 4 for _ in range(6)]\n"
        "def run():\n    steps = 0\n    return lake[0][1]\n"
    ),
    "bars": "+---+\n|S H|\n|#FG|\n+---+\n",
    "pandas": ",0,1,2\n0,S,F,H\n1,#,F,G\n",
    "pandas printed": "   0  1  2\n0  2  0  4\n1  1  0  3\n",
    "savetxt": "".join(" ".join(f"{cell:.18e}" for cell in row) + "\n" for row in NUMBERS),
}


@pytest.mark.parametrize("form", SAME)
def test_every_pasted_form_gives_the_same_map(form):
    grid = read_map(SAME[form], LEGEND)
    assert (grid.kinds.tolist(), grid.header) == (KINDS, {})


ARRAYS = {
    "spaces": [["S", " ", "H"], ["#", " ", "G"]],
    "spaces in strings": ["S H", "#FG"],
    "mixed": [["S", 0, 4.0], "#FG"],
    "whole numbers": np.array(NUMBERS, np.uint8),
    "floats": np.array(NUMBERS, np.float32),
    "rows of arrays": list(np.array(NUMBERS)),
    "strings": np.array(ROWS),
    "bytes": np.array(ROWS, "S"),
    "cells of bytes": np.array(CELLS, "S"),
}


@pytest.mark.parametrize("form", ARRAYS)
def test_lists_and_arrays_give_the_same_map(form):
    assert load_map(ARRAYS[form], LEGEND).kinds.tolist() == KINDS
    if isinstance(ARRAYS[form], np.ndarray):
        np.save("maze.npy", ARRAYS[form])
        assert load_map("maze.npy", LEGEND).kinds.tolist() == KINDS


def test_a_npy_file_is_told_from_a_table(cli):
    np.save("maze.npy", np.eye(4, dtype=int))
    assert "--legend 0=KIND,1=KIND" in " ".join(cli("show maze.npy", status=2).split())
    for table in (np.zeros((6, 4)), np.ones((2, 3, 4))):
        np.save("q.npy", table)
        assert "MAP --load q.npy" in cli("show q.npy", status=2)


def test_a_plus_sign_in_code_makes_an_exit():
    grid = read_map("grid = [[' ',' ',+5],\n        [' ','#',-5],\n        ['S',' ',' ']]")
    assert grid.kinds.tolist() == [[0, 0, 5], [0, 2, 4], [1, 0, 0]]
    assert grid.payouts[:2, 2].tolist() == [5, -5]
    assert read_map("S 1 +1", "1=wall").kinds.tolist() == [[1, 2, 5]]


def test_rows_in_brackets_may_be_run_together():
    assert read_map("[[204]\n [103]]", LEGEND).kinds.tolist() == KINDS
    assert read_map("[[###],\n [S G]]").kinds.tolist() == [[2, 2, 2], [1, 0, 5]]


def test_spaces_between_bars_are_cells():
    assert read_map("|  XG|\n|S   |", "X=wall").kinds.tolist() == [[0, 0, 2, 5], [1, 0, 0, 0]]
    assert read_map("|S  |\n|  G|").kinds.tolist() == [[1, 0, 0], [0, 0, 5]]
    assert read_map("| S F |\n| H G |").kinds.tolist() == [[1, 0], [4, 5]]


@pytest.mark.parametrize(
    "text",
    [
        '{"title": "Ice", "desc": ["SW", "FG"], "gamma": 0.5, "legend": {"W": "wall"}}',
        "lab = {'desc': ['SW', 'FG'], 'gamma': 1/2, 'title': 'Ice', 'legend': 'W=wall'}",
        'title: Ice\nlegend: W=wall\nGAMMA = 0.5  # low\ndesc = ["SW", "FG"]',
    ],
)
def test_other_keys_and_variables_are_the_header(text):
    grid = read_map(text)
    assert (grid.kinds.tolist(), grid.header) == ([[1, 2], [0, 5]], {"gamma": 0.5})
    assert grid.title == "Ice"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('easy = ["SFF", "FFG"]\nhard = ["SHF", "FFG"]', "two maps, easy and hard"),
        ('MAPS = {"a": ["SF", "FG"], "b": ["SH", "FG"], "c": ["SG"]}', "3 maps, a, b and c"),
        ('[["S","G"]]\n\n[["G","S"]]', "line 1 and the one on line 3"),
        ("a = [[2, 0], [0, 3]]\nb = [[2, 1], [0, 3]]", "two maps, a and b"),
        ('[[["S", "G"]], [["G", "S"]]]', "two maps"),
        ('SFH\n["FFF", "FFG"]', "Line 1 looks like a row"),
        ('lake = ["S" + "F" * 3, "FFFG"]', "never run"),
        ('lake = [["S", "G"]] * 3', "never run"),
        ("grid = [[0] * 4 for _ in range(4)]", "never run"),
        ('grid = np.array([["S", "F"], ["H", "G"]]).T', "never run"),
        ('grid = [["S", "F"], ["F", "G"]]\ngrid[0][1] = "H"', "never run"),
        ('["SG", __import__("os").mkdir("ran")]', "never run"),
        ('{"desc": ["SF", "FG"], "discount": 0.5}', "Here that is called gamma"),
        ('gama = 0.5\nlake = ["SF", "FG"]', "Did you mean gamma"),
        ('["SFF", "FG", "FFF"]', "Row 2 has 2 cells, but row 1 has 3"),
        ("  -5\n   S\n   25\n", r"write \+25"),
        ("0,1,2\nS,F,G\n", "header row"),
        ("0,S,F\n1,F,G\n", "index column"),
        (str(np.zeros((40, 40), int)), "NumPy left out cells"),
        ("[" * 100_000 + "]" * 100_000, "nested too deeply"),
        ('["' + '\\"' * 100_000, "too long"),
        ("[[" + "-" * 100_000 + "1, 2]]", "Unknown symbol"),
        ("[[" + "9" * 100_000 + ", 2]]", "Unknown symbol"),
        (json.dumps([["F"] * 2049] * 2), "limit is 2048"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_doubtful_code_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_map(text)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("text", "given", "meanings", "kinds"),
    [
        (SAME["savetxt"], "", MEANINGS, KINDS),
        (SAME["np.array"], "0=floor,4=hazard", MEANINGS, KINDS),
        ("-1 0 7\n-1 0 -1", "", {"-1": "wall", "0": "floor", "7": "gold"}, [[2, 0, 5], [2, 0, 2]]),
        (
            "%%%%%\n%P G%\n% % %\n%%%%%",
            "",
            {"%": "wall", "P": "start"},
            [[2] * 5, [2, 1, 0, 5, 2], [2, 0, 2, 0, 2], [2] * 5],
        ),
        ("~~~~\n~S $\n~~~~", "", {"~": "hazard", "$": "gold"}, [[4] * 4, [4, 1, 0, 5], [4] * 4]),
        ('[["go", "ice"], ["ice", "end"]]', "", {"go": "start", "ice": "floor", "end": "gold"},
         [[1, 0], [0, 5]]),
    ],
)  # fmt: skip
def test_the_legend_offered_works_when_filled_in(text, given, meanings, kinds):
    with pytest.raises(InputError) as refusal:
        read_map(text, given)
    (offered,) = shlex.split(re.search(r"--legend (.*) \(KIND", str(refusal.value))[1])
    legend = re.sub(r"([^,]+)=KIND", lambda blank: f"{blank[1]}={meanings[blank[1]]}", offered)
    assert read_map(text, legend).kinds.tolist() == kinds


def test_the_message_says_how_familiar_symbols_would_be_read():
    with pytest.raises(InputError, match=r"G is read as gold; C is read as cliff; -1 .* hazard"):
        read_map("P G C -1")


@pytest.mark.parametrize("write", [repr, json.dumps, lambda rows: json.dumps(rows, indent=1)])
def test_a_large_literal_is_read(write):
    numbers = np.random.default_rng(1).integers(2, size=(350, 350))
    grid = read_map(write(np.array(["F", "#"])[numbers].tolist()))
    assert np.array_equal(grid.kinds, 2 * numbers)


CODE_LIKE = st.lists(
    st.sampled_from([*"[[[]]](){},,:'\"# \n=*-1S\\", '"SF"', "'G'", '"""', "//", "a = ", "b'S'"])
).map("".join)
VALUES = st.recursive(
    st.sampled_from(["S", "SG", " ", "", "a\nb", 0, -1.5, 1e400, None, True]),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["a", "wind", "legend"]), inner)
    ),
    max_leaves=8,
)


@settings(max_examples=600)
@given(CODE_LIKE | VALUES.map(json.dumps) | VALUES.map(repr) | st.lists(VALUES, max_size=3))
def test_any_code_or_list_gives_a_map_or_a_clear_error(source):
    try:
        grid = load_map(source + "\n" if isinstance(source, str) else source)
    except InputError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert grid.kinds.ndim == 2


def test_braces_that_the_legend_names_are_cells():
    by_header = load_map("legend: {=wall,}=wall\n{S.}\n{.G}\n")
    by_option = load_map("{S.}\n{.G}\n", "{=wall,}=wall")
    assert by_header.kinds.shape == by_option.kinds.shape == (2, 4)
