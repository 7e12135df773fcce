"""What the game and the commands show is so: sums, rewards, legends, help and charts."""

import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.test_engine import trainer_on
from tests.test_screens import playing, started
from tui_gold.experiments.plan import line_up
from tui_gold.grid.files.writer import save_map
from tui_gold.grid.library import load_map
from tui_gold.messages import fitted
from tui_gold.render.board import draw
from tui_gold.render.curve import Series, _means_at, draw_curves
from tui_gold.render.framing import Framing
from tui_gold.render.look import Look
from tui_gold.render.patch import Patch, Window
from tui_gold.render.rewards import describe_rewards, pays_the_same_by_any_route
from tui_gold.render.views import VIEWS
from tui_gold.settings import parse
from tui_gold.tui.live.frames import Camera, LaneFrame
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.lane import Lane
from tui_gold.tui.widgets.update import explain

NUMBER = r"(-?\d[\d.]*(?:e[-+]\d+)?)"
WORKED_SUM = re.compile(
    rf" *= {NUMBER} \+ {NUMBER} \({NUMBER}(?: \+ {NUMBER} × {NUMBER})? ([−+]) {NUMBER}\) = {NUMBER}"
)
NEGATIVE_ZERO = re.compile(r"-(0\.?0*|\.0+)(?![\d.])")
SWAMP = "legend: 5=floor:-100,s=start:-3,W=wall:-5\ns5.G\n.W..\nS..#\n"


def problem_of(text):
    Path("map.txt").write_text(text)
    return trainer_on("map.txt").problem


def text_of(lines):
    return ["".join(segment.text for segment in line) for line in lines]


def racing(source, vary, size=(80, 24), look=None, steps=0, **choices):
    racers = line_up(load_map(source), vary, {"seed": 1} | choices)
    for trainer in racers.values():
        trainer.advance(steps)
    return started(lambda app: app.race(racers), size, look)


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        ("2x2", {}),
        ("cliff", {"algo": "sarsa"}),
        ("four-by-three", {"algo": "expected-sarsa", "alpha": 1 / 3, "alpha_decay": 0.9}),
        ("gold-hunt", {"algo": "sarsa-lambda"}),
        ("4x4", {"algo": "q-lambda", "gamma": 0.987654, "step_reward": -1 / 7}),
        ("4x4", {"algo": "n-step-sarsa", "gold_reward": 12345.678}),
        ("2x2", {"algo": "monte-carlo"}),
        ("4x4", {"algo": "dyna-q-plus", "step_reward": -0.001}),
        ("4x4", {"algo": "prioritized-sweeping"}),
    ],
)
def test_the_worked_sum_adds_up_as_printed(source, settings):
    lane, lines, sums = Lane(trainer_on(source, **settings)), 0, 0
    for _ in range(300):
        lane.trainer.advance(1, watched=True)
        frame = LaneFrame(lane, Camera(), is_too_fast=False)
        if frame.explanation.update is None:
            continue
        for width in (51, 73, 117):
            line, brace = (text.plain for text in explain(frame, Look(), width, is_paused=True)[2:])
            assert len(line) <= width and not NEGATIVE_ZERO.search(line), line
            lines += 1
            if "=" not in line:
                continue
            sums += 1
            old, alpha, reward, gamma, future, sign, again, new = WORKED_SUM.fullmatch(
                line
            ).groups()
            target = Fraction(reward) + Fraction(gamma or 0) * Fraction(future or 0)
            error = target + Fraction(sign.replace("−", "-") + again)
            named = re.search(rf"error(?: δ)? = {NUMBER}", brace)[1]
            assert abs(Fraction(named) - error) <= Fraction(
                1, 2 * 10 ** len(named.partition(".")[2])
            )
            half = Fraction(1, 2 * 10 ** len(new.partition(".")[2]))
            assert abs(Fraction(old) + Fraction(alpha) * error - Fraction(new)) < half, line
            state, action = frame.explanation.update[:2]
            if frame.explanation.updates == 1:
                assert abs(Fraction(new) - Fraction(lane.trainer.agent.q[state, action])) <= half
    assert sums > 0.98 * lines > 0


@given(st.floats(-0.6, 0), st.integers(2, 9), st.integers(0, 4))
def test_zero_has_no_sign(value, width, decimals):
    assert not NEGATIVE_ZERO.search(fitted(value, width, decimals))


@pytest.mark.parametrize(
    ("text", "rewards"),
    [
        ("SFG", "step -2, gold 10"),
        ("step-reward: -0\nS +1 +5 G H -1", "step 0, bomb -20 or -1, gold 1 or 5 or 10"),
        ("S +1 +2 +3 +4", "step -2, gold 1 to 4"),
        ("edge: fall\nSCG", "step -2, cliff -20, gold 10, falling off the edge -20"),
        (SWAMP, "step -2, mud -100, hatched start -3, hatched wall -5, gold 10"),
    ],
)
def test_the_rewards_named_are_those_of_the_map(text, rewards):
    problem = problem_of(text)
    assert describe_rewards(problem.grid, problem.settings) == rewards


async def test_the_panel_and_the_help_speak_of_this_map():
    async with playing("four-by-three", (160, 48)) as player:
        assert "step -0.04, bomb -1, gold" in player.text and "-20" not in player.text
        for bomb in ("💣 bomb", "bomb: ends"):  # In the panel, and in the help.
            assert bomb in player.text and " wall" in player.text
            assert "cliff" not in player.text and "traced" not in player.text
            await player.press("?")


@pytest.mark.parametrize("look", [Look(), Look("standard", "unicode"), Look(None, "ascii")])
@pytest.mark.parametrize("size", [None, (2, 1), (3, 2), (4, 2), (8, 4), (14, 5)])
@pytest.mark.parametrize("q", [None, np.full((12, 4), -12.0)], ids=["bare", "learnt"])
def test_a_cell_with_its_own_reward_looks_different(look, size, q):
    problem = problem_of(SWAMP)
    grid, framing = problem.grid, Framing(Window.whole(problem.grid), size)
    # The overview has one colour for a cell, so it marks only floor.
    for cell in [(0, 1), (1, 1), (0, 0)] if size else [(0, 1)]:
        plain = grid.painted([cell], grid.kinds[cell])
        for view in VIEWS:
            with_reward, without = (
                draw(framing, Patch(replace(problem, world=one), framing.window, q), view, look)
                for one in (grid, plain)
            )
            assert with_reward != without, (cell, view.name)


def test_commands_hatch_floor_that_has_its_own_reward(cli):
    Path("map.txt").write_text("S5G\nFFF\n")
    for command in ("show", "solve"):
        assert "///" in cli(f"{command} map.txt --legend 5=floor:-100")
        assert "//" not in cli(f"{command} map.txt --legend 5=floor")


async def test_policy_iteration_says_when_a_policy_is_evaluated():
    async with playing("4x4", algo="policy-iteration") as player:
        await player.press("n")
        assert "Evaluating the policy" in player.text
        await player.press("e")
        assert "Evaluated. The policy now turns greedy." in player.text


async def test_the_races_help_offers_only_its_own_keys():
    async with racing("cliff", {"algo": "sarsa,q-learning"}, (100, 48)) as player:
        bound = set(player.app.active_bindings)
        await player.press("?")
        keys = player.text.partition("the robot")[0]
        offered = set(re.findall(r"(?<= )[a-zA-Z](?=  )", keys))
        assert {"n", "g", "p"} <= offered <= bound
        assert "m" in offered and "drive" not in player.text


@pytest.mark.parametrize(
    ("text", "is_flat"),
    [("SFG", True), ("SGG", True), ("S G +1", False), ("SGH", False), ("edge: fall\nSG", False)],
)
def test_whether_return_can_tell_routes_apart(text, is_flat):
    problem = problem_of(f"step-reward: 0\n{text}")
    assert pays_the_same_by_any_route(problem.grid, problem.settings) == is_flat


@pytest.mark.parametrize("planning", ["0,50", "0,5,50", "0,1,5,50"])
async def test_the_dyna_race_shows_who_learns_sooner(planning):
    vary, look = {"planning-steps": planning}, Look(None, "ascii")
    async with racing("dyna-maze", vary, look=look, steps=6000, algo="dyna-q") as player:
        assert "Steps per episode" in player.text and "reward" not in player.text.lower()
        chart = player.text.partition("Steps per episode")[2].splitlines()[1:]
        chart = [
            line[max(line.rfind("│"), line.rfind("┤")) :]
            for line in chart
            if re.search("[│┤↑↓]", line)
        ]
        assert len(chart) >= 6
        slowest, fastest = (
            np.mean([y for y, line in enumerate(chart) for x in line if x == letter])
            for letter in ("*", "*o+x"[planning.count(",")])
        )
        assert slowest < fastest  # Rows count downwards, and fewer steps are lower.


async def test_a_race_of_planners_charts_the_value_of_the_start():
    async with racing(
        "dyna-maze", {"algo": "value-iteration,policy-iteration"}, steps=30
    ) as player:
        assert "Value of the start" in player.text and "mean" not in player.text
        assert f"start's value {0.95**13:.2f}" in player.text  # The gold is 14 steps away.


def test_a_short_runs_curve_climbs_as_the_robot_learns():
    trainer = trainer_on("7x17")
    trainer.advance(10**6, 200)
    curves = LaneFrame(Lane(trainer), Camera(), is_too_fast=True).curves
    look, series = Look(None, "ascii"), [Series(curves.scores, 200)]
    *rows, golds, _ = text_of(draw_curves(series, (60, 8), look, best=0, golds=curves.golds))
    first, last = (next(y for y, row in enumerate(rows) if row[x] == "*") for x in (6, -1))
    assert last < first  # Rows count downwards.
    assert golds.startswith(" gold") and golds[6] in " ." and golds[-1] in "*#"


def test_one_terrible_episode_leaves_a_single_dip():
    scores = np.zeros(200)
    scores[100] = -700
    rows = text_of(draw_curves([Series(scores, 200)], (60, 7), Look(None, "ascii")))
    assert rows[5].count("*") <= 2


def test_a_long_race_still_shows_its_first_episodes_as_they_were():
    steps = np.array([1000.0, *[10.0] * 32_767])
    series = Series(steps.reshape(1024, -1).mean(axis=1), len(steps), steps[:1024])
    assert _means_at(np.array([1, 2, 5, 32, 20_000]), series).tolist() == [1000, 10, 10, 10, 10]


@pytest.mark.parametrize(
    ("flags", "is_outdated"),
    [
        ("", False),
        ("--slip 0 --gold 3,10", False),
        ("--gold 3,7", True),
        ("--moves 8", True),
        ("--legend H=floor", True),
    ],
)
def test_a_description_is_marked_once_the_map_is_no_longer_the_one_described(
    cli, flags, is_outdated
):
    assert ("Before any changes: The gold is close" in cli(f"show 7x17 {flags}")) == is_outdated


def test_a_map_saved_with_other_rules_has_its_description_marked_once():
    save_map(load_map("7x17"), parse({"moves": "8"}), Path("first.txt"))
    save_map(load_map("first.txt", gold="3,7"), {"slip": 0.1}, Path("second.txt"))
    for name in ("first.txt", "second.txt"):
        assert load_map(name).about.startswith("Before any changes: The gold is close")


async def test_saving_a_race_as_a_run_says_whose_run_it_is():
    async with racing("cliff", {"algo": ["sarsa", "q-learning"]}) as player:
        await player.press("m", "s")
        assert "racer 1's run, .npy its table, .txt its map" in player.text
        await player.press("escape")
        player.app.watching.session.send(Game.save, Path("race.npz"))
        await player.until(lambda: re.search("(?i)the run of sarsa alone", player.text))


def test_a_tiny_rise_does_not_fill_an_axis_whose_labels_are_all_alike():
    scores = np.linspace(-2.2882, -2.2880, 50)
    rows = text_of(draw_curves([Series(scores, 50)], (60, 8), Look(None, "ascii")))
    assert float(rows[0][:5]) > float(rows[6][:5]) and "*" not in rows[6]
