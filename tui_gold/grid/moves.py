"""The robot's moves: what it can try, the ways in which it may really go, and their chances.

An action is a direction to try, and an outcome is a `Way`. So slip, ice, gusts and reversed cells
are nothing but the chance of each outcome.
"""

from typing import NamedTuple

import numpy as np

from tui_gold.grid.grid import Grid
from tui_gold.grid.kinds import ENDINGS, Kind
from tui_gold.jit import Array
from tui_gold.mdp.mdp import GOES_ON
from tui_gold.settings import Settings

# By direction. The first four are in FrozenLake's order, so that Q-tables pass between the two.
NAMES = ("left", "down", "right", "up", "down-left", "down-right", "up-right", "up-left", "stay")
OFFSETS = ((0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1), (0, 0))
LEFT, DOWN, RIGHT, UP, DOWN_LEFT, DOWN_RIGHT, UP_RIGHT, UP_LEFT, STAY = range(9)


class Way(NamedTuple):
    direction: int
    is_double: bool = False
    # How much stronger than usual the wind is.
    gust: int = 0


def directions_of(moves: int) -> tuple[int, ...]:
    """The direction of each action, given the `moves` setting."""
    return (LEFT, RIGHT) if moves == 2 else tuple(range(moves))


def names_of(moves: int) -> tuple[str, ...]:
    return tuple(NAMES[direction] for direction in directions_of(moves))


def opposite(direction: int) -> int:
    down, across = OFFSETS[direction]
    return OFFSETS.index((-down, -across))


def ways_of(grid: Grid, settings: Settings) -> list[Way]:
    """Every way that a move can go. The first are the actions' own."""
    directions = directions_of(settings.moves)
    ways = [Way(direction) for direction in directions]
    if settings.slip or grid.slips is not None:
        ways += [way for direction in directions for way in _slips(direction, settings)]
    gusts = (0, 1, -1) if settings.gust and any(settings.wind) else (0,)
    return [way._replace(gust=gust) for gust in gusts for way in dict.fromkeys(ways)]


def _slips(direction: int, settings: Settings) -> list[Way]:
    """The ways in which a move in this direction can go astray. All are equally likely."""
    down, across = OFFSETS[direction]
    by_name = {
        "sides": [Way(OFFSETS.index(side)) for side in ((across, -down), (-across, down))],
        "others": [Way(other) for other in directions_of(settings.moves) if other != direction],
        "back": [Way(opposite(direction))],
        "double": [Way(direction, is_double=direction != STAY)],
        "stay": [Way(STAY)],
    }
    named = (way for name in settings.slip_to.split(",") for way in by_name[name])
    return [way for way in dict.fromkeys(named) if way != Way(direction)]


def chances(grid: Grid, settings: Settings) -> tuple[Array, Array]:
    """The chance of each way by terrain and action; and each cell's terrain."""
    ways, kinds = ways_of(grid, settings), grid.kinds.ravel()
    is_gusty = any(way.gust for way in ways)
    is_special = {Kind.ICE, Kind.REVERSE, Kind.PORTAL} & set(grid.present) or settings.exit_step
    if not (is_special or is_gusty):
        table = _chances_from(ways, settings, settings.slip, is_reversed=False, is_gusty=False)
        return table[None], np.zeros(grid.size, np.uint32)

    slip = np.full(grid.size, settings.slip)
    if grid.slips is not None:
        slip = np.where(np.isnan(grid.slips.ravel()), slip, grid.slips.ravel())
    # From a portal or an exit, every move does the same.
    is_certain = (kinds == Kind.PORTAL.value) | (ENDINGS[kinds] != GOES_ON)
    slips, number = np.unique(np.where(is_certain, 0.0, slip), return_inverse=True)
    is_windy = np.tile(settings.wind, grid.rows) != 0 if is_gusty else False
    shape = (len(slips), 2, 2)
    features = number, kinds == Kind.REVERSE.value, is_windy & ~is_certain
    used, terrain = np.unique(np.ravel_multi_index(features, shape), return_inverse=True)
    tables = [
        _chances_from(ways, settings, slips[which], bool(is_reversed), bool(has_gusts))
        for which, is_reversed, has_gusts in zip(*np.unravel_index(used, shape), strict=True)
    ]
    return np.array(tables), terrain


def _chances_from(
    ways: list[Way], settings: Settings, slip: float, is_reversed: bool, is_gusty: bool
) -> Array:
    """By action and way, for one terrain."""
    gusts = {0: 1.0}
    if is_gusty:
        gusts = {0: 1 - settings.gust, 1: settings.gust / 2, -1: settings.gust / 2}
    table = np.zeros((settings.moves, len(ways)))
    for action, tried in enumerate(directions_of(settings.moves)):
        direction = opposite(tried) if is_reversed else tried
        astray = _slips(direction, settings) if slip else []
        shares = {way: slip / len(astray) for way in astray}
        shares[Way(direction)] = 1 - slip if astray else 1.0
        for way, share in shares.items():
            for gust, chance in gusts.items():
                table[action, ways.index(way._replace(gust=gust))] = share * chance
    return table
