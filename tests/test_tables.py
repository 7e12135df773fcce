"""Q-tables as other programs save them."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import tui_gold
from tui_gold import InputError
from tui_gold.grid.library import load_map
from tui_gold.runs.start import begin
from tui_gold.runs.table_file import load_table, what_table_file_is

MAP = "SFF\nFFG\n"
Q = np.arange(24).reshape(6, 4) / 4 - 2
CLOCKWISE = Q[:, [3, 2, 1, 0]]


def loaded(table, **more):
    return begin(load_map(MAP), {"seed": 1}, load=table, **more).agent.q


def text(heading, q=Q, separator=",", label=None):
    rows = [[*([label(state)] if label else []), *map(str, q[state])] for state in range(len(q))]
    return heading + "".join(separator.join(row) + "\n" for row in rows)


SAME = {
    "bare": text(""),
    "spaces": text("", separator=" "),
    "pandas": text(",0,1,2,3\n", label=str),
    "pandas without an index": text("0,1,2,3\n"),
    "pandas without a header": text("", label=str),
    "pandas printed": text("  up right down left\n", CLOCKWISE, "  ", str),
    "lettered": text("a,b,c,d\n"),
    "named": text("Up,Right,Down,Left\n", CLOCKWISE),
    "compass": text("state,N,E,S,W\n", CLOCKWISE, label=str),
    "savetxt's header": text("# up right down left\n", CLOCKWISE, " "),
    "other names": text("My table\n\na0,a1,a2,a3\n"),
    "states out of order": text("state,0,1,2,3\n", Q[::-1], label=lambda state: str(5 - state)),
    "German Excel": "\ufeff" + text("left;down;right;up\r\n", separator=";").replace(".", ","),
}


@pytest.mark.parametrize("form", SAME)
def test_every_usual_text_gives_the_same_table(form):
    Path("q.csv").write_bytes(SAME[form].encode())
    assert np.array_equal(loaded("q.csv"), Q)
    assert "evaluate MAP --load q.csv" in what_table_file_is(Path("q.csv"))


@pytest.mark.parametrize("table", [Q, Q.reshape(2, 3, 4), np.asfortranarray(Q.reshape(2, 3, 4))])
def test_a_table_is_by_state_or_by_row_and_column(table):
    np.save("q.npy", table)
    np.savetxt("q.txt", Q)
    for source in ("q.npy", "q.txt", table, table.tolist()):
        assert np.array_equal(loaded(source), Q)
    assert "evaluate MAP --load q.npy" in what_table_file_is(Path("q.npy"))


def test_the_latest_table_that_show_wrote_is_loaded(cli):
    run = tui_gold.train(MAP, seed=1, episodes=6, snapshot_every=2)
    run.save("run.npz")
    cli("show run.npz --csv q.csv")
    assert len(Path("q.csv").read_text().splitlines()) > 13
    assert np.array_equal(loaded("q.csv"), run.q)
    with pytest.raises(InputError, match="for a map of 2 x 3, but this map is 3 x 2"):
        tui_gold.train("SF\nFF\nFG\n", load="q.csv")
    with pytest.raises(InputError, match="is a saved run"):
        loaded("run.npz")
    Path("map.txt").write_text(MAP)
    for other in ("run.npz", "map.txt", "missing.npy", "."):
        assert what_table_file_is(Path(other)) is None


def test_the_action_order_says_how_the_columns_lie():
    # Up, down, left, right: unlike a reversal, this order is not its own inverse.
    np.save("q.npy", Q[:, [3, 1, 0, 2]])
    assert np.array_equal(loaded("q.npy", action_order="up,down,left,right"), Q)
    assert np.array_equal(loaded(CLOCKWISE, action_order=["N", "E", "S", "W"]), Q)
    with pytest.raises(InputError, match="each of left, down, right and up once"):
        loaded(Q, action_order="up,up,down,left")
    with pytest.raises(InputError, match="needs --load"):
        loaded(None, action_order="up,right,down,left")
    Path("q.csv").write_text(SAME["named"])
    with pytest.raises(InputError, match="names its own columns: up,right,down,left"):
        loaded("q.csv", action_order="up,down,left,right")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (Q.T, r"transposed: use q\.T"),
        (Q.reshape(3, 2, 4), "map is 2 x 3, so this one is transposed"),
        (Q.reshape(4, 2, 3), "actions first"),
        (Q[:, 0], "one number for each state"),
        ([[1, 2], [3]], "as many numbers in every row"),
        ("", "no table of numbers"),
        ("1,2,3,4\n1,2,3\n", "Line 2 has 3 cells, not 4"),
        ("1,2,3,4\n1,x,3,4\n", "Line 2: 'x' is not a number"),
        (text("up,right,down,stay\n"), "none is named left"),
        (text("state,0,1,2,3\n", label=lambda state: "1"), "each of the 6 states once"),
        ("1,2,3,4\n" * 20_000, "more rows than there are states"),
        ("\0\1\2", "not a table of numbers"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_doubtful_table_is_refused_with_its_cause(table, message):
    if isinstance(table, str):
        Path("q.csv").write_text(table)
        table = "q.csv"
    with pytest.raises(InputError, match=message):
        loaded(table)


class LeavesATrace:
    def __reduce__(self):
        return Path.mkdir, (Path("unpickled"),)


SAVERS = {
    "q.pkl": lambda name, table: Path(name).write_bytes(pickle.dumps(table)),
    "q.table": lambda name, table: Path(name).write_bytes(pickle.dumps(table)),
    "q.npy": lambda name, table: np.save(name, np.array(table, object)),
    "q.npz": lambda name, table: np.savez(name, q=np.array(table, object)),
}


@pytest.mark.parametrize("name", SAVERS)
def test_a_pickle_is_never_opened_and_the_line_offered_converts_it(name):
    SAVERS[name](name, LeavesATrace())
    with pytest.raises(InputError, match="is a pickle") as refusal:
        loaded(name)
    assert what_table_file_is(Path(name)) == str(refusal.value)
    assert not Path("unpickled").exists()
    SAVERS[name](name, Q)
    exec(re.search(r"np\.save.*float\)\)", str(refusal.value))[0])
    assert np.array_equal(loaded("q-numbers.npy"), Q)


def test_a_table_may_have_any_number_of_actions():
    np.savetxt("q.csv", Q.reshape(4, 6), delimiter=",")
    assert np.array_equal(load_table(Path("q.csv"), (4, 6)), Q.reshape(4, 6))
