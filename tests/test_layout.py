"""Where things go on screen, the line of keys, and the charts' scales."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from textual.geometry import Size

from tests.test_screens import playing
from tests.test_truthful import text_of
from tui_gold.grid.grid import Grid
from tui_gold.grid.library import bundled, bundled_names
from tui_gold.render.curve import Series, draw_curves
from tui_gold.render.framing import whole
from tui_gold.render.look import Look
from tui_gold.tui.layout import Needs, game_layout, race_layout

sizes = st.builds(Size, st.integers(80, 260), st.integers(22, 70))
sides = st.one_of(st.integers(1, 24), st.integers(1, 300))
grids = st.builds(lambda rows, columns: Grid(np.zeros((rows, columns), np.uint8)), sides, sides)
needs = st.builds(Needs, st.integers(0, 1), st.integers(1, 5), *[st.booleans()] * 3)


def assert_apart(regions, size):
    between_the_bars = size.region.shrink((1, 0, 1, 0))
    assert all(region.area and region in between_the_bars for region in regions), regions
    assert not any(one.overlaps(other) for one, other in combinations(regions, 2)), regions


@settings(max_examples=600)
@given(sizes, grids, needs)
def test_the_games_panels_never_overlap_or_leave_the_screen(size, grid, needs):
    layout = game_layout(size, grid, needs)
    assert_apart([*layout[:5], *layout.curves, *layout.about], size)
    assert layout.step.height >= 5 and layout.q.height >= 4
    assert layout.curves or needs.wide_step or needs.status_lines > 1


@settings(max_examples=300)
@given(sizes, grids, st.integers(2, 4), needs)
def test_a_race_always_has_a_real_chart(size, grid, lanes, needs):
    layout = race_layout(size, grid, lanes, needs)
    assert_apart([*layout.lanes, layout.chart, layout.status], size)
    assert layout.chart.height >= 8 or needs.status_lines > 1
    assert layout.chart.width >= 28


@pytest.mark.parametrize("size", [Size(80, 24), Size(120, 36), Size(200, 50)])
def test_the_board_fills_its_panel_with_square_cells(size):
    for grid in map(bundled, bundled_names()):
        region = game_layout(size, grid, Needs()).board
        framing = whole(grid, *region.size)
        columns, lines = framing.cell_size
        assert framing.size[0] == region.width and region.height - framing.size[1] < grid.rows
        assert columns == 2 * lines or (columns, lines) == (3, 2)
        assert region.width > size.width / 2 or framing.size[1] >= size.height / 2, grid.name


async def test_the_line_of_keys_follows_what_is_happening():
    async with playing() as player:

        def keys():
            return player.text.splitlines()[-1]

        assert "n step" in keys() and "turbo" not in keys() and "zoom" not in keys()
        await player.press("space")
        await player.until(lambda: "t turbo" in keys())
        assert "n step" not in keys() and keys().endswith("? help  q quit")


async def test_a_constant_is_never_drawn_as_a_curve():
    async with playing("dyna-maze", algo="dyna-q") as player:
        await player.press(*"eeee")
        assert (
            "Steps ─" in player.text
            and "┄ best 14" in player.text
            and "Reward ─" not in player.text
        )
    async with playing(["SG"], epsilon=0, initial_q=-50) as player:
        await player.press("d", "right", "right")
        assert "10 every time so far" in player.text


def test_a_dreadful_start_does_not_flatten_the_curve():
    returns = np.concatenate([[-9000.0] * 3, np.linspace(-60, -20, 297)])
    rows = text_of(draw_curves([Series(returns, 300)], (60, 9), Look(None, "ascii"), x_axis=False))
    later = {y for y, row in enumerate(rows) if "*" in row[20:]}
    assert len(later) >= 3 and rows[-1][5] == "↓"


def test_single_episodes_are_faint_behind_the_mean():
    returns, look = np.resize([0.0, 10.0], 100), Look()
    lines = draw_curves([Series(returns, 100, samples=returns)], (60, 9), look, x_axis=False)
    inks = [{s.style.color.name for s in line[1:] if s.text.strip()} for line in lines]
    assert inks[0] == inks[-1] == {look.palette.border} and look.palette.series[0] in inks[4]
