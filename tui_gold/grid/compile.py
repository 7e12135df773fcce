"""The rules of a grid, compiled to an MDP.

`moves.py` gives the chance of each outcome, and `landings.py` the cell where it lands. This adds
what it pays and where it leads: first on the bare map, and then in each layer of `layers.py`.
"""

from typing import NamedTuple

import numpy as np

from tui_gold.arrays import blocks_of, looked_up
from tui_gold.grid.checks import MOST_STATES
from tui_gold.grid.grid import Grid
from tui_gold.grid.kinds import ENDINGS, Kind
from tui_gold.grid.landings import OFF_GRID, move
from tui_gold.grid.moves import chances, ways_of
from tui_gold.jit import Array
from tui_gold.mdp.mdp import FAILURE, GOES_ON, MDP, make_mdp
from tui_gold.messages import InputError, count
from tui_gold.settings import Settings

# The most entries in a Q-table, and in a table of outcomes.
MOST_PAIRS = 4 * MOST_STATES
MOST_OUTCOMES = 12 * MOST_STATES
# Where there are layers, a cliff has an outcome for each start.
MOST_RESTARTS = 64
_RESTARTS = np.array([kind.rules.restarts for kind in Kind])


class Moves(NamedTuple):
    """By cell and outcome, before anything is picked up and with no guards."""

    landed: Array
    reward: Array
    ending: Array
    # Whether the robot ends up where it was because something was in its way.
    is_bump: Array


def compile_grid(grid: Grid, settings: Settings) -> MDP:
    _check(grid, settings)
    chance, terrain = chances(grid, settings)
    starts, layers = grid.states_of(Kind.START), grid.layers
    if not _has_layers(grid):
        landed, reward, ending = _moves(grid, settings, has_key=False)[:3]
        restart = starts[0] if len(starts) == 1 else grid.size + 1
        if _RESTARTS[grid.present].any():
            landed[looked_up(_cliffs(grid), landed)] = restart
        next_state = landed.view(np.uint32)  # A cell's number is its state's.
    else:
        next_state, reward, ending = _layered(grid, settings)
        copies = len(_restarts(grid))
        chance, terrain = np.tile(chance / copies, copies), np.tile(terrain, layers.total)

    is_active = _active_states(grid, settings)
    np.copyto(next_state, grid.n_states, where=ending != GOES_ON)
    unused = np.flatnonzero(~is_active)
    next_state[unused], reward[unused], ending[unused] = grid.n_states, 0.0, GOES_ON
    return make_mdp(
        next_state, reward, ending, chance, terrain, is_active, starts, settings.max_steps
    )


def _has_layers(grid: Grid) -> bool:
    """A guard that stands still makes just one."""
    return any(grid.layers)


def _active_states(grid: Grid, settings: Settings) -> Array:
    """For each state, whether the robot can be there between moves."""
    kinds, layers = grid.kinds.ravel(), grid.layers
    can_stand = grid.standing | (ENDINGS[kinds] != GOES_ON) if settings.exit_step else grid.standing
    has_key = layers.has_key(np.arange(layers.total))[:, None]
    return (can_stand & (has_key | (kinds != Kind.DOOR.value))).ravel()


def _moves(grid: Grid, settings: Settings, *, has_key: bool) -> Moves:
    # What entering each cell does. One extra entry, at index OFF_GRID, makes a fall a hazard.
    kinds = np.append(grid.kinds, np.uint8(Kind.HAZARD))
    pays = np.array([getattr(settings, kind.rules.reward) for kind in Kind], np.float64)[kinds]
    ends, is_portal = ENDINGS[kinds], kinds[:OFF_GRID] == Kind.PORTAL.value
    own = grid.payouts.ravel() if grid.payouts is not None else None
    # What bumping into each cell pays.
    usual = settings.step_reward if settings.bump_reward is None else settings.bump_reward
    bump_pays = np.broadcast_to(np.float64(usual), len(kinds))
    if own is not None:
        bump_pays = bump_pays.copy()
        np.copyto(pays[:OFF_GRID], own, where=~np.isnan(own) & ~is_portal)
        is_wall = kinds[:OFF_GRID] == Kind.WALL.value
        np.copyto(bump_pays[:OFF_GRID], own, where=~np.isnan(own) & is_wall)

    landed = np.empty((grid.size, len(ways_of(grid, settings))), np.int32)
    is_bump, reward = np.empty(landed.shape, np.bool_), np.empty(landed.shape)
    for block in blocks_of(grid.size):
        cells = np.arange(*block.indices(grid.size), dtype=np.int32)
        landed[block], tried = move(grid, settings, cells, has_key)
        is_bump[block] = (landed[block] == cells[:, None]) & (tried != landed[block])
        reward[block] = np.where(is_bump[block], bump_pays[tried], pays.take(landed[block]))
    ending = looked_up(ends, landed)

    if settings.exit_step:  # Entering an exit is a plain step. It pays and ends a move later.
        enters_exit = (
            (ending != GOES_ON) & (landed != OFF_GRID) & (ends[:OFF_GRID, None] == GOES_ON)
        )
        reward[enters_exit], ending[enters_exit] = settings.step_reward, GOES_ON
    if own is not None:  # A portal with a reward of its own pays that when left.
        reward[_priced_portals(grid)] = own[_priced_portals(grid), None]
    return Moves(landed, reward, ending, is_bump)


def _priced_portals(grid: Grid) -> Array:
    portals = grid.states_of(Kind.PORTAL)
    return portals[:0] if grid.payouts is None else portals[~np.isnan(grid.payouts.take(portals))]


def _cliffs(grid: Grid) -> Array:
    """For each cell, and for OFF_GRID, whether it sends the robot back to a start."""
    return np.append(_RESTARTS[grid.kinds.ravel()], False)


def _restarts(grid: Grid) -> Array:
    """The starts that a cliff can lead to, or just one if there is no cliff.

    The MDP's own `restart` leads to layer 0, but a robot that falls keeps what it carries. So in
    layers, every way is repeated for each of these.
    """
    starts = grid.states_of(Kind.START)
    return starts if _RESTARTS[grid.present].any() else starts[:1]


def _layered(grid: Grid, settings: Settings) -> tuple[Array, Array, Array]:
    """The next state, the reward and the ending, by state and outcome."""
    layers, restarts = grid.layers, _restarts(grid)
    bits, falls = layers.bits(grid.size + 1), _cliffs(grid)
    ways = len(ways_of(grid, settings))
    # By the guards' phase, whether it has a key, the coins that it has, cell and outcome.
    keys, coins = 2 if layers.keys else 1, 1 << len(layers.coins)
    shape = (layers.period, keys, coins, grid.size, ways * len(restarts))
    next_state, rewards = np.empty(shape, np.uint32), np.empty(shape)
    endings = np.empty(shape, np.uint8)
    every_layer = np.arange(layers.total, dtype=np.int32).reshape(*shape[:3], 1, 1)

    for key in range(keys):
        moves = _moves(grid, settings, has_key=bool(key))
        landed, reward, ending, is_bump = (np.tile(table, len(restarts)) for table in moves)
        arrived = np.where(falls[landed], restarts.repeat(ways), landed).astype(np.int32)
        layer = every_layer[:, key]

        # A coin or a key pays only the first time. After that its cell is floor.
        picked_up = np.where(is_bump, 0, bits[landed])
        is_gone = (layer & picked_up) > 0
        is_gone[:, :, _priced_portals(grid)] = False
        rewards[:, key], endings[:, key] = np.where(is_gone, settings.step_reward, reward), ending
        next_state[:, key] = (layers.a_step_later(layer) | picked_up) * grid.size + arrived

        if layers.guards:
            is_caught = _caught(grid, arrived)[:, None] & grid.standing[:, None]
            np.copyto(rewards[:, key], settings.hazard_reward, where=is_caught)
            np.copyto(endings[:, key], FAILURE, where=is_caught)
    by_state = (-1, shape[-1])
    return next_state.reshape(by_state), rewards.reshape(by_state), endings.reshape(by_state)


def _caught(grid: Grid, arrived: Array) -> Array:
    """By phase, cell and outcome: whether the robot meets a guard, or swaps places with one."""
    phases = np.arange(grid.layers.period)
    is_guarded = np.zeros((len(phases), grid.size + 1), np.bool_)
    has_swapped = np.zeros((len(phases), *arrived.shape), np.bool_)
    for guard in grid.guards:
        now, then = (
            np.ravel_multi_index(guard.place(p), grid.kinds.shape) for p in (phases, phases + 1)
        )
        is_guarded[phases, then] = True
        has_swapped[phases, then] |= arrived[then] == now[:, None]
    return is_guarded[:, arrived] | has_swapped


def _check(grid: Grid, settings: Settings) -> None:
    if settings.wind and len(settings.wind) != grid.columns:
        raise InputError(
            f"wind has {count(len(settings.wind), 'number')}, but the map has "
            f"{count(grid.columns, 'column')}. Give one for each column."
        )
    restarts = len(_restarts(grid)) if _has_layers(grid) else 1
    if restarts > MOST_RESTARTS:
        raise InputError(
            f"With cliffs, and coins, a key or guards, a map may have {MOST_RESTARTS} starts; "
            f"this one has {restarts:,}."
        )
    ways = len(ways_of(grid, settings)) * restarts
    most = min(MOST_PAIRS // settings.moves, MOST_OUTCOMES // ways)
    if grid.n_states > most:
        raise InputError(
            f"The map has too many states, {grid.n_states:,}: with {settings.moves} moves that can "
            f"go {ways} ways, the limit is {most:,}."
        )
