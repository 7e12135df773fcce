"""The board: that everything on it can be read, moves as it should, and shows true values."""

import re
from itertools import chain, combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment

from tests.plain import LEGEND, mixtures
from tests.test_engine import trainer_on
from tui_gold.dp.solver import Solution
from tui_gold.grid.kinds import Kind
from tui_gold.render import sprites
from tui_gold.render import step as told
from tui_gold.render.board import Marks, board_image, draw
from tui_gold.render.canvas import colour_of
from tui_gold.render.colours import rgb
from tui_gold.render.framing import Framing
from tui_gold.render.look import Look
from tui_gold.render.motion import position
from tui_gold.render.patch import Patch, Window
from tui_gold.render.route_line import sides_touched
from tui_gold.render.tiles import ground_of
from tui_gold.render.views import Q_VALUES, TRAIL, VALUES, VIEWS, VISITS, heat_levels
from tui_gold.tui.live.frames import Camera, LaneFrame
from tui_gold.tui.live.lane import Lane

LEFT, DOWN, RIGHT, UP = range(4)
IN_COLOUR = list(product(("truecolor", "256", "standard"), (False, True)))
SIZES = [(2, 1), (3, 2), (4, 2), (6, 3), (8, 4), (10, 5), (14, 4), (20, 10)]
CELLS = [
    *product([(3, 2), (4, 2)], (False, True)),
    ((2, 1), False),
    ((6, 3), False),
    ((14, 4), True),
]
EVERY_KIND = ["SFFH", "F#FF", "CFFG"]
NEW_KINDS = f"legend: {LEGEND}\nguard: 1,0 1,2\nS$kD\nIFRA\nMaxG\n"
# The main colour of each emoji, judged by a model from Noto's pictures of them.
EMOJI = {
    "🤖": "#b0bec5", "💣": "#424242", "💰": "#ffca28", "🌊": "#42a5f5", "🌀": "#2196f3",
    "🎉": "#ffc107", "💥": "#ff9800", "💦": "#64b5f6", "🎲": "#f5f5f5", "💨": "#cfe3ee",
    "💫": "#fdd835", "📀": "#ffca28", "🔑": "#fdd835", "🚪": "#b5835a", "🔮": "#b388ff",
    "🔄": "#ffffff", "👮": "#ffca28",
}  # fmt: skip


def contrast(one, other):
    """As the Web Content Accessibility Guidelines define it. They ask 3 of symbols, 4.5 of text."""
    light = np.array([rgb(one), rgb(other)]) / 255
    linear = np.where(light <= 0.04045, light / 12.92, ((light + 0.055) / 1.055) ** 2.4)
    luminance = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    return luminance.max() / luminance.min()


def patch_of(trainer, layer=0):
    patch = Patch(trainer.problem, Window.whole(trainer.problem.grid), trainer.agent.q, layer)
    patch.add_run(trainer.agent, trainer.log, None)
    return patch


def step_in(problem, state, action, outcome, explored=False):
    ending = problem.mdp.ending[state, outcome]
    return told.step_in(problem, state, action, outcome, ending, explored=explored)


def text_of(lines):
    return ["".join(segment.text for segment in line) for line in lines]


def test_contrast_is_worked_out_as_the_guidelines_do():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.01)


@pytest.mark.parametrize("glyphs", ["emoji", "unicode", "ascii"])
@pytest.mark.parametrize(("depth", "light"), IN_COLOUR)
@pytest.mark.slow
def test_every_glyph_reads_against_its_ground(depth, light, glyphs):
    look, seen = Look(depth, glyphs, light), set()

    def note(lines):
        for text, style, _ in chain.from_iterable(lines):
            # The dot on bare floor is meant to be faint, and half blocks are pixels.
            for glyph in set(text) - set(" ▀▄·"):
                ink = EMOJI[glyph] if cell_len(glyph) == 2 else style.color.name
                seen.add((glyph, ink, style.bgcolor.name))

    for hazard in ("bomb", "pond", "hole"):
        trainer = trainer_on(EVERY_KIND, hazard=hazard, slip=0.2, epsilon=0.5)
        trainer.advance(400)
        problem, patch = trainer.problem, patch_of(trainer)
        best = Solution(problem.mdp, 0.9)
        patch.add_mistakes(best.optimal_actions)
        patch.add_route(*sides_touched(best.route, problem))
        moves = [(0, RIGHT, RIGHT), (1, LEFT, LEFT), (1, DOWN, DOWN), (1, UP, RIGHT), (0, UP, UP)]
        moves += [(2, RIGHT, RIGHT), (10, RIGHT, RIGHT)]
        marks = [Marks(robot=(2, 1), cursor=(0, 2), lit=((1, 2), (2, 3), (0, 3)))]
        marks += [
            Marks(step=step_in(problem, *s, explored=not s[0]), updated=(0, 1)) for s in moves
        ]
        for (size, is_shifted), view in product(CELLS, VIEWS):
            framing = Framing(patch.window, size, is_shifted=is_shifted)
            for mark in marks if view is TRAIL else marks[:2]:
                note(draw(framing, patch, view, look, mark))
    for moves, layer in ((4, 0), (9, 6)):
        trainer = trainer_on(NEW_KINDS, moves=moves, epsilon=0.9)
        trainer.advance(400)
        patch = patch_of(trainer, layer)
        for (size, is_shifted), view in product(CELLS, VIEWS):
            note(draw(Framing(patch.window, size, is_shifted=is_shifted), patch, view, look))
    is_text = re.compile(r"[\w.-]").match
    assert [s for s in seen if contrast(*s[1:]) < (4.5 if is_text(s[0]) else 3)] == []
    assert glyphs != "emoji" or {glyph for glyph, *_ in seen} >= set(EMOJI)


@pytest.mark.parametrize("hazard", ["bomb", "hole"])
@pytest.mark.parametrize(("depth", "light"), IN_COLOUR)
def test_every_sprite_and_the_route_read_against_their_ground(depth, light, hazard):
    look = Look(depth, light=light)
    colours = look.colours(hazard)

    def main_colour(name, swaps=""):
        picture = sprites.sprite(name, 14, colours, swaps)
        return colour_of(np.bincount(picture[picture > 0]).argmax())

    for kind in set(Kind) - {Kind.FLOOR, Kind.WALL, Kind.CLIFF, Kind.ICE}:
        assert contrast(main_colour(kind.called("bomb")), ground_of(kind, look, "bomb")[0]) >= 3
    for ground in (*colours.floors, *colours.trail):
        assert contrast(colours.route, ground) >= 3, ground
        is_light = colours.ink_on(ground) == colours.black
        assert contrast(main_colour("robot", "mn" if is_light else ""), ground) >= 3, ground


@pytest.mark.parametrize(("depth", "light"), IN_COLOUR)
def test_the_start_is_red_the_gold_yellow_and_a_bomb_black(depth, light):
    patch = Patch(trainer_on(["SGH"]).problem, Window(0, 0, 1, 3))
    image = board_image(patch, TRAIL, Look(depth, light=light), 16).astype(int)
    start, gold, bomb = image[1, 1], image[10, 22], image[9, 40]
    assert start[0] > 3 * max(start[1:]) and min(gold[:2]) > 200 > 4 * gold[2] and not bomb.any()


@given(
    st.sampled_from([Look(), Look("standard", "unicode"), Look(None), Look("256", "ascii")]),
    st.sampled_from(SIZES),
    st.sampled_from(VIEWS),
    st.booleans(),
    st.integers(1, 300),
    st.floats(0, 1),
)
def test_a_board_is_always_the_size_that_it_says(look, size, view, is_shifted, steps, phase):
    lane = Lane(
        trainer_on(EVERY_KIND, slip=0.3, epsilon=0.5, edge="fall" if steps % 2 else "block")
    )
    lane.forward(steps, watched=True)
    frame = LaneFrame(lane, Camera(), is_too_fast=False)
    framing = Framing(frame.patch.window, size, is_shifted=is_shifted and look.has_half_blocks)
    marks = Marks(frame.robot, frame.step, phase, (1, 2), frame.updated, ((0, 2),))
    lines = draw(framing, frame.patch, view, look, marks)
    assert (set(map(Segment.get_line_length, lines)), len(lines)) == (
        {framing.size[0]},
        framing.size[1],
    )


@pytest.mark.parametrize(
    "look", [Look(), Look("standard"), Look(None, "unicode"), Look(None, "ascii")]
)
@pytest.mark.parametrize("size", SIZES[::2])
def test_each_kind_of_step_looks_different_at_rest(look, size):
    problem = trainer_on(["FFFF", "#FFH", "SFFG"]).problem
    patch, framing = Patch(problem, Window(0, 0, 3, 4)), Framing(Window(0, 0, 3, 4), size)
    # All but the endings leave the robot on the same cell, so only their signs can differ.
    steps = [
        step_in(problem, 6, LEFT, LEFT),
        step_in(problem, 6, LEFT, LEFT, explored=True),
        step_in(problem, 6, UP, LEFT),
        step_in(problem, 5, LEFT, LEFT),
        step_in(problem, 6, RIGHT, RIGHT),
        step_in(problem, 6, RIGHT, RIGHT)._replace(ending="win"),
    ]
    pictures = [draw(framing, patch, TRAIL, look, Marks(step=step)) for step in steps]
    assert all(one != other for one, other in combinations(pictures, 2))


def test_the_robot_slides_recoils_and_swerves():
    problem = trainer_on(["FFF", "#SF", "FFG"]).problem
    phases = np.linspace(0, 1, 5)
    slide, bump, slip = (
        np.array([position(step_in(problem, 4, *moves), phase) for phase in phases])
        for moves in ((RIGHT, RIGHT), (LEFT, LEFT), (UP, RIGHT))
    )
    assert slide.tolist() == [[1, 1], [1, 1.25], [1, 1.5], [1, 1.75], [1, 2]]
    assert bump[0].tolist() == bump[-1].tolist() == [1, 1] and 0.5 < bump[2, 1] < 1
    assert slip[2, 0] < 1 and slip[-1].tolist() == [1, 2]


def test_the_route_is_one_unbroken_line_even_in_the_wind():
    problem = trainer_on(["FFFG", "FFFF", "SFFF"], wind="0 2 0 0").problem
    patch = Patch(problem, Window(0, 0, 3, 4))
    patch.add_route(*sides_touched(Solution(problem.mdp, 0.9).route, problem))
    lines = text_of(draw(Framing(patch.window, (2, 1)), patch, TRAIL, Look(None, "unicode")))
    assert lines[:3] == ["· · ┏━◆ ", "· · ┃ · ", "S━━━┛ · "]


def test_each_wedge_has_its_own_actions_colour_and_number():
    problem, look = trainer_on(["SG"]).problem, Look("truecolor")
    q = np.array([[-8.0, -3.0, 10.0, 2.0], [0, 0, 0, 0]])
    patch, colours = Patch(problem, Window(0, 0, 1, 2), q), look.colours("bomb")
    image = board_image(patch, Q_VALUES, look, 20)
    left, down, right, up = (tuple(image[y, x]) for y, x in ((6, 2), (16, 5), (6, 17), (1, 6)))
    dim = [rgb(colour) for colour in colours.dim]
    assert right == rgb(colours.heat[-1]) and 0 == dim.index(left) < dim.index(down) < dim.index(up)
    lines = text_of(draw(Framing(patch.window, (14, 4)), patch, Q_VALUES, look))
    numbers = [re.findall(r"-?[\d.]+", line) for line in lines[1:]]
    assert numbers == [["2.00"], ["-8.00", "10.00"], ["-3.00"]]


@pytest.mark.parametrize("initial_q", [0, 50])
@pytest.mark.parametrize("view", [VALUES, Q_VALUES])
def test_a_first_guess_does_not_look_like_a_good_value(view, initial_q):
    trainer, look = trainer_on(["FSFFG"], initial_q=initial_q), Look("truecolor")
    trainer.steer(LEFT)
    trainer.advance(1)
    colours = look.colours("bomb")
    cell = board_image(patch_of(trainer), view, look, 20)[:, 20:40]
    assert tuple(cell[10, 17]) == rgb(colours.first_guess)  # To the right, which is untried.
    assert np.ptp(rgb(colours.first_guess)) < 24  # Grey.


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=30), st.floats(-1e6, 1e6))
def test_a_higher_value_never_has_a_lower_colour(values, gold):
    ordered = np.sort(values)
    levels = heat_levels(ordered, np.ones(len(ordered), bool), gold, 21)
    assert np.all(np.diff(levels) >= 0) and 0 <= levels[0] <= levels[-1] <= 20


def test_visits_are_counted_over_the_whole_run():
    trainer, left = trainer_on(EVERY_KIND, epsilon=0.5), []
    for _ in range(5000):  # More than the trail remembers.
        left.append(trainer.position)
        trainer.advance(1)
    patch = patch_of(trainer)
    assert patch.visits.ravel().tolist() == np.bincount(left, minlength=12).tolist()
    shown = " ".join(text_of(draw(Framing(patch.window, (8, 4)), patch, VISITS, Look())))
    assert f"{left.count(0):,}" in shown


def test_the_sixteen_colours_are_only_those():
    for light, hazard in product((False, True), ("bomb", "hole")):
        colours = vars(Look("standard", light=light).colours(hazard))
        named = re.findall(r"'([a-z_]*|#\w+|color\(\d+\))'(?!:)", str(list(colours.values())))
        assert all(Color.parse(name).number < 16 for name in named if name)


@pytest.mark.parametrize("look", [Look(None), Look("256", "ascii")])
def test_brackets_round_a_cell_leave_its_number_whole(look):
    trainer = trainer_on(["SFG"])
    patch = Patch(trainer.problem, Window(0, 0, 1, 3), np.full((3, 4), -12.25))
    marks = Marks(cursor=(0, 1), lit=((0, 0), (0, 1)))
    text = "\n".join(text_of(draw(Framing(patch.window, (7, 3)), patch, VALUES, look, marks)))
    assert text.count("-12.25") == 2 and "(" in text and "[" in text


def test_a_small_value_beside_a_large_one_does_not_read_as_zero():
    trainer = trainer_on(["SFG"])
    q = np.array([[0.0031] * 4, [0.9] * 4, [0] * 4])
    patch = Patch(trainer.problem, Window(0, 0, 1, 3), q)
    for view in (VALUES, Q_VALUES):
        text = " ".join(text_of(draw(Framing(patch.window, (20, 10)), patch, view, Look())))
        assert set(re.findall(r"\d\.\d+", text)) == {"0.003", "0.90"}


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    "look", [Look(), Look("standard", "unicode"), Look(None), Look(None, "ascii")]
)
def test_every_kind_of_cell_looks_unlike_every_other(look, size):
    def drawn(symbol, guard=""):
        problem = trainer_on(f"legend: {LEGEND}\n{guard}\n{symbol}SGa\n").problem
        patch = Patch(problem, Window(0, 0, 1, 1))
        return draw(Framing(patch.window, size), patch, TRAIL, look)

    pictures = {symbol: drawn(symbol) for symbol in "FS#CHG$kDIARMx"}
    pictures["guard"] = drawn("F", "guard: 0,0 0,0")
    assert [(a, b) for a, b in combinations(pictures, 2) if pictures[a] == pictures[b]] == []


@pytest.mark.usefixtures("uncompiled")
@settings(max_examples=150)
@given(
    mixtures(changes=(None, 5)),
    st.sampled_from([Look(), Look("standard", "unicode"), Look(None), Look("256", "ascii")]),
    st.sampled_from([*SIZES, (24, 7), None]),
    st.integers(1, 60),
    st.floats(0, 1),
)
@pytest.mark.slow
def test_any_world_is_drawn_in_every_view_at_the_size_that_it_says(plain, look, size, steps, phase):
    lane = Lane(trainer_on(plain.text, epsilon=0.5, **plain.settings))
    while lane.trainer.steps < steps:
        lane.forward(1, watched=True)
    frame, problem = LaneFrame(lane, Camera(), is_too_fast=False), lane.trainer.problem
    frame.patch.add_route(*sides_touched(Solution(problem.mdp, 0.8).route, problem))
    framing = Framing(frame.patch.window, size, 2)
    for view in VIEWS:
        lines = draw(framing, frame.patch, view, look, Marks(frame.robot, frame.step, phase))
        assert set(map(Segment.get_line_length, lines[: framing.size[1]])) == {framing.size[0]}


def test_the_route_goes_diagonally_but_not_through_a_portal():
    def drawn(text, **settings):
        problem = trainer_on(text, **settings).problem
        patch = Patch(problem, Window.whole(problem.grid))
        patch.add_route(*sides_touched(Solution(problem.mdp, 0.9).route, problem))
        return text_of(draw(Framing(patch.window, (2, 1)), patch, TRAIL, Look(None, "unicode")))

    assert drawn(["FFG", "FFF", "SFF"], moves=8)[1] == "· ╱ · "
    assert drawn(f"legend: {LEGEND}\nSFAFFFaFG\n")[0][6:12] == "· · · "


@pytest.mark.parametrize("size", [(14, 4), (16, 8), (18, 9), (20, 10)])
def test_the_robot_never_covers_part_of_a_number(size):
    problem = trainer_on(["SG"]).problem
    patch = Patch(problem, Window(0, 0, 1, 1), np.array([[-12.25, -3, -10.5, -4], [0, 0, 0, 0]]))
    with_robot, bare = (
        re.findall(
            r"[-.\d]+",
            "".join(text_of(draw(Framing(patch.window, size), patch, Q_VALUES, Look(), marks))),
        )
        for marks in (Marks(robot=(0, 0)), Marks())
    )
    assert with_robot == bare and len(bare) == 4


@pytest.mark.parametrize("moves", [8, 9])
def test_q_values_have_arrows_in_cells_too_low_for_wedges(moves):
    trainer = trainer_on(["SFF", "FFG"], moves=moves)
    trainer.advance(2000)
    patch = patch_of(trainer)
    lines = draw(Framing(patch.window, (12, 3)), patch, Q_VALUES, Look("truecolor"))
    assert "→" in "".join(segment.text for line in lines for segment in line)
