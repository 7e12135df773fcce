"""The new rules in the game: layers, driving, the editor's brushes, and a map that changes."""

import math
import re

import numpy as np
import pytest

import tui_gold
from tests.test_engine import trainer_on
from tests.test_screens import playing
from tests.test_timeline import edit, forward
from tests.test_truthful import racing
from tests.test_worlds import KEY_AND_COIN
from tui_gold.grid.kinds import Kind
from tui_gold.grid.library import load_map
from tui_gold.machine import state_directory
from tui_gold.tui.brushes import BRUSH_FOR
from tui_gold.tui.live.lane import Lane

ROOM = ["FFFF", "FSFF", "FFFG"]


async def test_the_panel_shows_what_it_carries_and_the_board_follows():
    async with playing(KEY_AND_COIN, (100, 30)) as player:
        await player.press("d", "left", "left")
        assert "Key! Reward -1" in player.text and "has 🔑 📀 0/1" in player.text
        await player.press("down")
        assert "Coin! Reward 5" in player.text and "has 🔑 📀 1/1" in player.text
        patch = player.lane.patch
        assert patch.kinds[:, 0].tolist() == [Kind.FLOOR] * 2 and patch.is_open[0, 4]
        await player.press("up", "down")
        assert "Coin!" not in player.text
        await player.press("escape", "v", "right_square_bracket")
        assert player.lane.layer == 0 and "layer 0" in player.text and "with 📀 0/1" in player.text
        assert not player.lane.patch.is_open[0, 4]
        await player.press("escape")
        assert player.lane.layer == 3


async def test_an_inspected_cell_has_the_true_value_of_the_layer_on_show():
    best = tui_gold.solve(KEY_AND_COIN).q.max(axis=1)
    async with playing(KEY_AND_COIN, (100, 30)) as player:
        await player.press("right")
        for layer in range(4):
            assert f"true V {best[layer * 12 + 3]:.2f}" in player.text
            await player.press("right_square_bracket")


async def test_driving_with_nine_moves_and_with_two():
    async with playing(ROOM, moves=9) as player:
        await player.press("d")
        for key, cell in (
            ("9", (0, 2)),
            ("3", (1, 3)),
            ("5", (1, 3)),
            ("home", (0, 2)),
            ("1", (1, 1)),
        ):
            await player.press(key)
            assert player.lane.robot == cell
        assert "down-left, driven" in player.text
    async with playing("short-corridor") as player:
        await player.press("d", "right", "right")
        assert player.lane.robot == (0, 0) and "reversed" in player.text
        await player.press("up")
        assert "With 2 moves it has no up" in player.text


async def test_a_guard_catches_the_robot():
    async with playing("guard: 0,2 0,1\nS..G\n") as player:
        await player.press("d", "right")
        assert "Caught! Reward -20" in player.text and player.lane.robot == (0, 0)


async def test_every_brush_paints_what_the_saved_map_then_has():
    async with playing(["SFFFFFFFFF", "FFFFFFFFFG"], (100, 30)) as player:
        await player.press("m")
        for key in "789IMXZ":
            await player.press("right", key)
        await player.press("right", "P")
        assert "Now pick the cell that it leads to" in player.text
        await player.press("down", "enter", "left", "U", "left", "left", "U")
        await player.press("s", *"new.txt", "enter")
        await player.until(lambda: "Saved the map" in player.text)
        await player.press("x")
        assert player.lane.problem.grid.guards == ()
    typed = (
        "legend: $=coin:5,k=key,D=door,I=ice:0.5,M=floor:-9,R=reverse,z=floor>wall,A=portal:a,"
        "a=floor\nguard: 1,7 1,5\nS$kDIMRzA.\n........aG\n"
    )
    assert load_map("new.txt").same_cells(load_map(typed))


async def test_an_edit_that_breaks_a_rule_is_refused_with_its_reason():
    async with playing("guard: 0,1 0,3\nS...G\n") as player:
        await player.press("m", "right", "right", "1")
        assert "walks through the wall at (0, 2)" in player.text
        assert Kind.WALL not in player.lane.problem.grid.present


def test_painting_a_coin_keeps_the_table_in_both_layers():
    lane = Lane(trainer_on("6x6", algo="dyna-q"))
    forward(lane, 300)
    q, position = lane.trainer.agent.q.copy(), lane.trainer.position
    edit(lane, [(0, 1)], BRUSH_FOR[Kind.COIN])
    assert np.array_equal(lane.trainer.agent.q, np.vstack([q, q]))
    assert (lane.trainer.position, lane.trainer.log.visit_counts.sum()) == (position, 300)
    lane.undo()
    assert np.array_equal(lane.trainer.agent.q, q)


async def test_a_race_is_edited_on_every_board_and_the_edit_is_kept():
    async with racing("cliff", {"algo": "sarsa,q-learning,dyna-q"}, steps=50) as player:
        await player.press("m", "up", "up", "right", "1")
        cell = player.app.watching.cursor
        assert "Brushes" in player.text and "Editing" in player.text
        assert {lane.problem.grid.kinds[cell] for lane in player.frame.lanes} == {Kind.WALL}
        await player.press("u")
        assert {lane.problem.grid.kinds[cell] for lane in player.frame.lanes} == {Kind.FLOOR}
        await player.press("7", "m", "n")
        assert {(ln.problem.grid.n_states, ln.steps) for ln in player.frame.lanes} == {(96, 51)}
    (kept,) = state_directory().iterdir()
    assert load_map(kept).kinds[cell] == Kind.COIN


def test_going_back_over_the_change_of_a_map_is_exact():
    lane = Lane(trainer_on("blocking-maze", algo="dyna-q", change_at=30))
    forward(lane, 40)
    q = lane.trainer.agent.q.copy()
    for step in range(39, 24, -1):
        lane.back(whole_episode=False)
        assert (lane.trainer.problem.grid.kinds[3, 0] == Kind.WALL) == (step < 30)
    forward(lane, 15)
    alone = tui_gold.train("blocking-maze", algo="dyna-q", change_at=30, seed=1, steps=40)
    assert np.array_equal(lane.trainer.agent.q, q) and np.array_equal(alone.q, q)
    assert not lane.restarted(2, None).trainer.problem.has_changed


async def test_the_game_stops_on_a_changing_map_where_train_does():
    async with playing("blocking-maze") as player:
        await player.press("t")
        await player.until(lambda: player.lane.stopped_by)
        assert player.lane.steps == tui_gold.train("blocking-maze", seed=1).steps


@pytest.mark.parametrize(
    ("source", "settings", "shown", "hidden"),
    [
        ("7x17", {}, "moves", "gust slip_to change_at kappa temperature"),
        ("windy", {"slip": 0.1}, "gust slip_to", "change_at"),
        ("blocking-maze", {"algo": "dyna-q"}, "change_at planning_steps", "kappa n_step"),
        ("two-corners", {}, "gamma", "alpha epsilon"),
    ],
)
async def test_the_form_has_only_the_settings_that_apply(source, settings, shown, hidden):
    async with playing(source, **settings) as player:
        await player.press("o")
        fields = {field.id for field in player.app.screen.query(".field") if field.display}
        assert set(shown.split()) <= fields and fields.isdisjoint(hidden.split())


async def test_a_kiosks_visitor_cannot_fill_the_memory_with_coins():
    async with playing("7x17", options={"kiosk": True}) as player:
        await player.press("m", "up")
        for _ in range(8):
            await player.press("right", "7")
        assert "may have 20,000 states" in player.text
        assert player.lane.problem.grid.n_states == 7 * 17 * 2**7


async def test_a_prediction_shows_v_beside_the_true_values_and_its_error():
    async with playing("random-walk") as player:
        assert "RMS error: 0.236" in player.text  # √((2/9 + 2/36) / 5), from guesses of a half.
        assert all(f"{true / 6:.2f}" in player.text for true in range(1, 6))
        await player.press("d", "right", "right", "right")
        assert "= 0.50 + 0.1 (1 + 1 × 0.00 − 0.50) = 0.55" in player.text
        await player.press("d", "v", "v", "f")
        assert "true V" in player.text


async def test_a_policy_gradient_shows_its_chances_and_a_sum_that_adds_up():
    async with playing("short-corridor", algo="actor-critic", alpha=0.3) as player:
        assert "0.95" in player.text and "worth -82.11" in player.text
        for _ in range(12):
            await player.press("n")
            sum_ = re.search(r"= (\S+) \+ ([^=]+)\(1 − (\S+)\) = +(\S+)", player.text)
            old, factors, chance, new = sum_.groups()
            size = math.prod(map(float, re.sub("[×()]", " ", factors).split()))
            half_a_digit = 0.5 * 10.0 ** -len(new.partition(".")[2])
            assert abs(float(old) + size * (1 - float(chance)) - float(new)) <= half_a_digit


async def test_one_update_with_features_lights_a_neighbourhood():
    async with playing(["FFF", "FSF", "FFF", "FFG"], features="blocks") as player:
        await player.press("n")
        assert player.lane.patch.touched.tolist() == [[True] * 3] * 3 + [[False] * 3]
        await player.press("a", "a", "a")  # Methods that need a table are passed over.
        assert player.lane.problem.settings.algo == "td-zero" and player.lane.steps == 0
        await player.press("u")
        assert (player.lane.problem.settings.algo, player.lane.steps) == ("expected-sarsa", 1)
