"""Which kinds of cell a map has, and what they really pay."""

from functools import lru_cache

import numpy as np

from tui_gold.grid.grid import Grid, Kind
from tui_gold.jit import Array
from tui_gold.messages import fitted
from tui_gold.settings import Settings

# Floor, starts and walls are hatched with this where they have a reward of their own.
HATCH = "/"
_PLAIN_KINDS = [kind for kind in Kind if kind.rules.reward == "step_reward"]


@lru_cache(maxsize=2)
def own_rewards(grid: Grid) -> dict[Kind, list[float]]:
    """For each kind on the map, its cells' distinct rewards. NaN is "as the settings say"."""
    present = [kind for kind in Kind if np.any(grid.kinds == kind.value)]
    if grid.payouts is None:
        return {kind: [np.nan] for kind in present}
    return {kind: np.unique(grid.payouts[grid.kinds == kind.value]).tolist() for kind in present}


def rewards_of(kind: Kind, grid: Grid, settings: Settings) -> list[float]:
    """The distinct rewards that the map's cells of this kind pay, from low to high."""
    usual = getattr(settings, kind.rules.reward)
    return np.unique(np.nan_to_num(own_rewards(grid)[kind], nan=usual)).tolist()


def hatched_cells(kinds: Array, payouts: Array | None) -> Array:
    if payouts is None:
        return np.zeros(kinds.shape, bool)
    return np.isin(kinds, _PLAIN_KINDS) & ~np.isnan(payouts)


def has_hatching(grid: Grid) -> bool:
    own = own_rewards(grid)
    return any(not np.isnan(own[kind]).all() for kind in _PLAIN_KINDS if kind in own)


def describe_rewards(grid: Grid, settings: Settings) -> str:
    """Such as "step -0.04, bomb -1, gold 1 or 10"."""
    parts = [f"step {settings.step_reward:zg}"]
    for kind, own in own_rewards(grid).items():
        name = kind.called(settings.hazard)
        if kind not in _PLAIN_KINDS:
            parts.append(f"{name} {_listed(rewards_of(kind, grid, settings))}")
        elif rewards := [reward for reward in own if not np.isnan(reward)]:
            parts.append(f"hatched {name} {_listed(rewards)}")
    if settings.edge == "fall":
        parts.append(f"falling off the edge {settings.hazard_reward:zg}")
    return ", ".join(parts)


def _listed(rewards: list[float]) -> str:
    distinct = sorted(set(rewards))
    if len(distinct) > 3:
        return f"{distinct[0]:zg} to {distinct[-1]:zg}"
    return " or ".join(f"{reward:zg}" for reward in distinct)


def pays_the_same_by_any_route(grid: Grid, settings: Settings) -> bool:
    """Whether every episode that ends in time has one and the same return."""
    pays_otherwise = (
        own_rewards(grid).keys() - {Kind.GOLD, *_PLAIN_KINDS} or settings.edge == "fall"
    )
    if settings.step_reward or pays_otherwise or has_hatching(grid):
        return False
    return len(rewards_of(Kind.GOLD, grid, settings)) == 1


def reward_label(reward: float, width: int) -> str:
    """A reward with its sign, or nothing if `width` characters cannot give a fair idea of it."""
    sign = "+" if reward > 0 else ""
    if len(whole := f"{sign}{reward:zg}") <= width:
        return whole
    short = fitted(reward, width - len(sign))
    return sign + short if any(digit in short for digit in "123456789") else ""
