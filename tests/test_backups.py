"""The backup in numbers, and going through a planner's sweep one cell at a time."""

import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tui_gold
from tests.test_engine import trainer_on
from tests.test_screens import playing
from tui_gold.render.look import Look
from tui_gold.tui.live.backup import PartSweep, backup_of
from tui_gold.tui.widgets.backup import backup_lines


def worked_out(terms):
    """As a reader would, with exact fractions."""
    code = re.sub(r"(?<=\d)\(", "*(", terms).replace("×", "*")
    return eval(re.sub(r"\d[\d.]*(e[-+]\d+)?", r"F('\g<0>')", code), {"F": Fraction})


def test_the_backup_that_russell_and_norvig_work_through():
    """At the start of four-by-three, with the final values of their figure 17.3."""
    trainer = trainer_on("four-by-three", algo="value-iteration")
    trainer.advance(200)
    backup = backup_of(trainer.agent, 8)
    # Their cells pay on leaving and ours on entering, so our values are 0.04 above theirs.
    theirs = {"up": 0.762, "here": 0.705, "right": 0.655}
    up = 0.8 * theirs["up"] + 0.1 * theirs["here"] + 0.1 * theirs["right"]
    assert backup.total(3) == pytest.approx(up, abs=0.001)
    line = backup_lines(backup, Look(), 120)[3].plain
    assert re.fullmatch(r"↑ 0.8 × \(-0.04 \+ 1 × 0.80\d*\)( \+ 0.1 × \(.*?\)){2} += 0.7\d+", line)


def test_the_last_sweep_before_a_change_shows_the_sums_of_the_map_it_was_made_on():
    trainer = trainer_on("shortcut-maze", algo="value-iteration", change_at=20)
    trainer.advance(19)
    part = PartSweep(trainer)
    for state in part.states:
        backup = backup_of(trainer.agent, state)
        assert part.swept.q[state] == pytest.approx([backup.total(a) for a in range(4)])


@given(
    st.sampled_from(["four-by-three", "frozen-lake", "cliff", "windy", "gold-hunt"]),
    st.sampled_from([0, 0.1, 0.123, 2 / 3]),
    st.sampled_from([37, 51, 78, 96]),
    st.integers(0, 12),
    st.integers(0, 1000),
)
def test_each_sum_adds_up_as_printed_and_is_what_the_next_sweep_gets(name, slip, width, sweeps, n):
    trainer = trainer_on(name, algo="value-iteration", slip=slip)
    trainer.advance(sweeps)
    states = np.flatnonzero(trainer.problem.mdp.is_active)
    state = states[n % len(states)]
    lines = backup_lines(backup_of(trainer.agent, state), Look(), width)
    sums = PartSweep(trainer).swept.q[state]
    trainer.advance(1)
    assert trainer.agent.values()[state] == max(sums)
    for line, q in zip(lines, sums, strict=True):
        terms, _, result = (part.strip() for part in line.plain[2:].rpartition("="))
        half = Fraction(1, 2 * 10 ** len(result.partition(".")[2]))
        assert line.cell_len <= width and abs(Fraction(result) - Fraction(q)) <= half * 1.001
        assert terms or width < 78
        assert not terms or abs(worked_out(terms) - Fraction(result)) < half


async def test_an_inspected_cell_lights_the_cells_that_it_draws_on():
    async with playing(["SF#", "FFH", "FFG"], slip=0.2) as player:
        await player.press("right")
        assert "Backup of (0, 1)" in player.text and player.text.count("0.8 × (-2") == 4
        assert set(player.lane.lit) == {(0, 0), (0, 1), (1, 1)}  # Up and right are bumps.
        await player.press("escape")
        assert "Backup" not in player.text and not player.lane.lit


async def test_a_sweep_taken_cell_by_cell_is_the_same_sweep():
    world = {"algo": "value-iteration", "gamma": 0.5, "step_reward": 0, "gold_reward": 8}
    async with playing(["GFFS"], **world) as player:
        await player.press("c")
        assert "V from 0.00 to 8.00" in player.text and "cell 1 of 3" in player.text
        await player.press("c")  # It reads the value from before this sweep.
        assert "V from 0.00 to 0.00" in player.text and "was 0.00" in player.text
        assert player.lane.steps == 0 and player.lane.patch.values.tolist() == [[0, 8, 0, 0]]
        await player.press("c", "c", "c")
        assert player.lane.steps == 1 and "V from 0.00 to 4.00" in player.text
        await player.press("b")
        assert player.lane.steps == 1 and "cell 1 of 3" in player.text
        await player.press("n")
        assert player.lane.patch.values.tolist() == [[0, 8, 4, 0]]
        assert np.array_equal(player.lane.patch.q[0], tui_gold.train(["GFFS"], steps=2, **world).q)


async def test_a_learner_has_no_sweep_to_go_through():
    async with playing() as player:
        await player.press("c")
        assert "for a planner" in player.text and player.lane.steps == 0


@pytest.mark.parametrize(
    ("algo", "error"),
    [
        ("q-learning", "TD error δ = 10.00"),
        ("double-q", "TD error δ = 10.00"),
        ("monte-carlo", "Monte Carlo error = 10.00"),
    ],
)
async def test_a_learners_error_is_named(algo, error):
    async with playing(["SG"], algo=algo) as player:
        await player.press("d", "right")
        assert error in player.text
