"""Where the board and the panels go, for a window of any size.

The board takes the largest square cells that leave room for a chart, and the panels take the rest.
"""

import math
from typing import NamedTuple

from textual.geometry import Region, Size

from tui_gold.grid.grid import Grid
from tui_gold.render.framing import Framing, fits, whole, zoomed_out

# A heading and four lines, which is a line for each action.
STEP_LINES = 5
# The fewest columns for: a strip of figures; a chart or a paragraph; a worked update.
STRIP = 10
NARROWEST_CHART = 25
NARROWEST_STEP = 51
# A race's chart, with its heading and its axis.
SHORTEST_RACE_CHART = 8


class Needs(NamedTuple):
    # Lines under the board that are not for cells, as for the wind.
    under_board: int = 0
    status_lines: int = 1
    wide_cells: bool = False
    # Whether the sums in the step's panel have several terms.
    wide_step: bool = False
    one_curve: bool = False


class GameLayout(NamedTuple):
    board: Region
    status: Region
    step: Region
    run: Region
    q: Region
    # The largest first.
    curves: list[Region]
    about: list[Region]


def game_layout(size: Size, grid: Grid, needs: Needs) -> GameLayout:
    # The lines that are left by the top line, the line of keys and the status.
    room = size.height - 2 - needs.status_lines
    framing = _largest(size, room, grid, needs)
    if tall := _tall_layout(size, room, grid, needs, framing):
        return tall
    if framing:
        width, height = framing.size[0], framing.size[1] + needs.under_board
    else:
        width = min(_beside_chart(size) // 2, grid.columns) * 2
        height = min(room - STEP_LINES, grid.rows + needs.under_board)
    upper = max(height, min(10, room - STEP_LINES))
    board = Region(1, 1 + (upper - height) // 2, width, height)
    status = Region(1, 1 + upper, size.width - 2, needs.status_lines)
    gap = 1 if size.width - width < 2 * STRIP else 2
    side = Region.from_corners(board.right + gap, 1, size.width - gap + 1, status.y)
    below = Region.from_corners(1, status.bottom, size.width - 1, size.height - 1)
    if below.height > 2 * STEP_LINES - 2:  # Room for a blank line under the status.
        below = below.shrink((1, 0, 0, 0))

    run, q, beside = _side_panels(side)
    step_width = max(NARROWEST_STEP, min(below.width * 2 // 5, 72))
    if needs.wide_step:
        step_width = 96 if below.width >= 98 + NARROWEST_CHART else below.width
    left, right = _split_across(below, step_width)
    step, under_step = _split_down(left, STEP_LINES)
    if under_step.height >= max(STEP_LINES, size.height // 6):
        charts = [Region(below.x, under_step.y, below.width, under_step.height)]
        texts = [Region(right.x, right.y, right.width, STEP_LINES), beside]
    else:
        charts, texts = [right, beside], [under_step]

    too_small = [r for r in charts if r.width < NARROWEST_CHART or r.height < STEP_LINES]
    charts = sorted((r for r in charts if r not in too_small), key=_worth_as_chart, reverse=True)
    texts += too_small
    if len(charts) == 2 and (needs.one_curve or charts[0].height >= 3 * charts[1].height):
        texts.append(charts.pop())
    if len(charts) == 1 and not needs.one_curve:
        charts = _halved(charts[0])
    about = [region for region in texts if region.width >= STRIP and region.height >= 3]
    return GameLayout(board, status, step, run, q, charts, about)


def _beside_chart(size: Size) -> int:
    """The columns that are left for the board, with a chart beside it."""
    return size.width - max(NARROWEST_CHART, size.width // 5) - 4


def _largest(size: Size, room: int, grid: Grid, needs: Needs) -> Framing | None:
    """The chart may be beside the board or below it, whichever leaves the larger cells."""
    beside = (_beside_chart(size), room - STEP_LINES)
    below = (size.width - STRIP - 2, room - max(STEP_LINES, size.height // 4 - 1))
    framings = [
        whole(grid, width, height - needs.under_board, wide=needs.wide_cells)
        for width, height in (beside, below)
        if fits(grid, width, height - needs.under_board)
    ]
    return max(framings, key=lambda framing: (_lines(framing), _columns(framing)), default=None)


def _lines(framing: Framing | None) -> int:
    return framing.cell_size[1] if framing and framing.cell_size else 0


def _columns(framing: Framing) -> int:
    """Those of a square cell. A cell that is stretched for its numbers counts as no larger."""
    return min(framing.size[0] // framing.window.columns, 2 * _lines(framing))


def _tall_layout(
    size: Size, room: int, grid: Grid, needs: Needs, usual: Framing | None
) -> GameLayout | None:
    """Every panel beside the board, if its cells would otherwise be too small for sprites."""
    if needs.wide_step:
        side_width = 76
    elif size.width >= 110:
        side_width = NARROWEST_STEP
    else:
        side_width = 37
    width, height = size.width - side_width - 3, room - needs.under_board
    if _lines(usual) >= 3 or not fits(grid, width, height):
        return None
    framing = whole(grid, width, height)
    if _lines(framing) <= _lines(usual) or _columns(framing) % 2:
        return None
    board = Region(1, 1, framing.size[0], room)
    side = Region.from_corners(board.right + 2, 1, size.width, 1 + room)
    step, rest = _split_down(side, 6, gap=0)
    run, q, chart = _side_panels(rest)
    status = Region(1, 1 + room, size.width - 2, needs.status_lines)
    charts = [chart] if needs.one_curve else _halved(chart)
    return GameLayout(board, status, step, run, q, charts if chart.height >= 4 else [], [])


def _side_panels(side: Region) -> tuple[Region, Region, Region]:
    """The run's counts, the Q-values, and what is left."""
    if side.width < 20:
        run, rest = _split_down(side, 5 if side.width >= 17 else 3, gap=int(side.height > 16))
        if rest.height < 5:  # No line can be spared between the two.
            run, rest = _split_down(side, side.height - 5, gap=0)
        return run, *_split_down(rest, 6)
    if side.width >= 48:
        row, rest = _split_down(side, 5 if side.height < 22 else 8)
        return *_split_across(row, side.width // 2 - 1), rest
    run, rest = _split_down(side, 4 if side.height < 22 else 6, gap=int(side.height > 16))
    return run, *_split_down(rest, 4 if side.height < 26 else 8, gap=int(side.height > 16))


def _worth_as_chart(region: Region) -> int:
    """Its area, less any that would make a chart too flat or too tall."""
    return min(region.width, 8 * region.height) * min(region.height, region.width // 3)


def _halved(region: Region) -> list[Region]:
    if region.width >= 64 and region.width >= 5 * region.height:
        return list(_split_across(region, region.width // 2 - 1))
    if region.height >= 13:
        return list(_split_down(region, region.height // 2))
    return [region]


def _split_across(region: Region, width: int) -> tuple[Region, Region]:
    x, y, total, height = region
    return Region(x, y, width, height), Region(x + width + 2, y, max(total - width - 2, 0), height)


def _split_down(region: Region, height: int, gap: int = 1) -> tuple[Region, Region]:
    x, y, width, total = region
    rest = Region(x, y + height + gap, width, max(total - height - gap, 0))
    return Region(x, y, width, min(height, total)), rest


class RaceLayout(NamedTuple):
    # Each has a heading, then the board, then `lines_under` of figures.
    lanes: list[Region]
    lines_under: int
    # Whether the cells had to shrink to plain colours, for the sake of the chart.
    is_zoomed_out: bool
    chart: Region
    status: Region


def race_layout(size: Size, grid: Grid, lanes: int, needs: Needs) -> RaceLayout:
    """Tries each way to lay out the boards and the chart, for the largest cells."""
    status = Region(1, size.height - 1 - needs.status_lines, size.width - 2, needs.status_lines)
    room = Region.from_corners(1, 1, size.width - 1, status.y)
    above = room.height - max(SHORTEST_RACE_CHART, size.height // 4)
    # Boards across, the area that they share, and where the chart goes.
    ways = [(across, room.width, above, "below") for across in {lanes, 2}]
    ways += [(across, room.width * 3 // 5, room.height, "beside") for across in (1, 2)]
    if lanes == 3:
        ways.append((2, room.width, room.height, "fourth"))

    options = []
    for across, total_width, total_height, place in ways:
        down = math.ceil(lanes / across)
        width, height = (total_width + 2) // across - 2, total_height // down
        under = 1 if width >= 36 else 2
        lines = height - 1 - under - needs.under_board
        if width < 17 or lines < 2:
            continue
        is_zoomed_out = not fits(grid, width, lines)
        if is_zoomed_out:
            framing = zoomed_out(grid, width, lines)
            pixels = framing.scale / framing.window.stride / 2
        else:
            framing = whole(grid, width, lines, wide=needs.wide_cells)
            pixels = framing.size[0] / grid.columns
        height = framing.size[1] + 1 + under + needs.under_board
        if down > 1 and (height + 1) * down <= total_height:
            height += 1
        if place == "beside":
            width = min(width, max(framing.size[0], 36))
        regions = [
            Region(1 + n % across * (width + 2), 1 + n // across * height, width, height)
            for n in range(lanes)
        ]
        if place == "below":
            left, top = 1, regions[-1].bottom
        elif place == "beside":
            left, top = regions[across - 1].right + 2, 1
        else:  # Where a fourth board would be.
            left, top = regions[-1].right + 2, regions[-1].y
        chart = Region.from_corners(left, top, room.right, room.bottom)
        layout = RaceLayout(regions, under, is_zoomed_out, chart, status)
        options.append(((pixels, _worth_as_chart(chart)), layout))
    return max(options, key=lambda option: option[0])[1]
