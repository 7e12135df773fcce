"""Which kinds of cell a map has, and what they really pay."""

from functools import lru_cache

import numpy as np

from tui_gold.grid.grid import Grid
from tui_gold.grid.kinds import Kind
from tui_gold.jit import Array
from tui_gold.messages import count, fitted
from tui_gold.settings import Settings

# Floor, starts and walls are hatched with this where they have a reward of their own.
HATCH = "/"
_PLAIN_KINDS = [
    kind
    for kind in Kind
    if kind.rules.reward == "step_reward"
    and not kind.rules.is_picked_up
    and kind is not Kind.PORTAL
]


@lru_cache(maxsize=2)
def own_rewards(grid: Grid) -> dict[Kind, list[float]]:
    """For each kind on the map, its cells' distinct rewards. NaN is "as the settings say"."""
    present = grid.present
    if grid.payouts is None:
        return {kind: [np.nan] for kind in present}
    return {kind: np.unique(grid.payouts[grid.kinds == kind.value]).tolist() for kind in present}


def rewards_of(kind: Kind, grid: Grid, settings: Settings) -> list[float]:
    """The distinct rewards that the map's cells of this kind pay, from low to high."""
    usual = getattr(settings, kind.rules.reward)
    # Not `np.unique`, which would import NumPy's masked arrays before the first frame.
    return sorted(set(np.nan_to_num(own_rewards(grid)[kind], nan=usual).tolist()))


def top_reward(grid: Grid, settings: Settings) -> float:
    """The most that any gold pays; or on a map without gold, that anything does."""
    kinds = [Kind.GOLD] if Kind.GOLD in grid.present else grid.present
    return max(max(rewards_of(kind, grid, settings)) for kind in kinds)


def is_mud(kinds: Array, payouts: Array, settings: Settings) -> Array:
    """Mud is floor that pays less than a step does."""
    return (kinds == Kind.FLOOR.value) & (payouts < settings.step_reward)


def has_mud(grid: Grid, settings: Settings) -> bool:
    return any(reward < settings.step_reward for reward in own_rewards(grid).get(Kind.FLOOR, ()))


def hatched_cells(kinds: Array, payouts: Array | None) -> Array:
    if payouts is None:
        return np.zeros(kinds.shape, bool)
    return np.isin(kinds, _PLAIN_KINDS) & ~np.isnan(payouts)


def has_hatching(grid: Grid, mud_below: float = -np.inf) -> bool:
    """Floor that pays less than `mud_below` is drawn as mud, and does not count."""
    own = own_rewards(grid)
    floors = (reward >= mud_below for reward in own.get(Kind.FLOOR, ()))
    others = (kind for kind in _PLAIN_KINDS if kind in own and kind is not Kind.FLOOR)
    return any(floors) or any(not np.isnan(own[kind]).all() for kind in others)


def describe_rewards(grid: Grid, settings: Settings) -> str:
    """Such as "step -0.04, bomb -1, gold 1 or 10"."""
    parts = [f"step {settings.step_reward:zg}"]
    for kind, own in own_rewards(grid).items():
        name = kind.called(settings.hazard)
        if kind.rules.reward == "step_reward" and np.isnan(own).all():
            continue
        if kind not in _PLAIN_KINDS:
            parts.append(f"{name} {_listed(rewards_of(kind, grid, settings))}")
        elif rewards := [reward for reward in own if not np.isnan(reward)]:
            is_all_mud = kind is Kind.FLOOR and max(rewards) < settings.step_reward
            parts.append(f"{'mud' if is_all_mud else f'hatched {name}'} {_listed(rewards)}")
    if settings.bump_reward is not None:
        parts.append(f"bump {settings.bump_reward:zg}")
    if grid.guards:
        parts.append(f"guard {settings.hazard_reward:zg}")
    if settings.edge == "fall":
        parts.append(f"falling off the edge {settings.hazard_reward:zg}")
    return ", ".join(parts)


def describe_rules(grid: Grid, settings: Settings) -> list[str]:
    """Such as "slip 0.2" and "8 moves": those that are not as usual."""
    rules = [f"slip {settings.slip:.3g}"] if settings.slip else []
    if grid.slips is not None:
        chances = np.unique(grid.slips[~np.isnan(grid.slips)]).round(3).tolist()
        rules.append(f"slip on ice {_listed(chances)}")
    if rules and settings.slip_to != Settings.slip_to:
        rules.append(f"slip-to {settings.slip_to}")
    if settings.gust and any(settings.wind):
        rules.append(f"gust {settings.gust:.3g}")
    if settings.moves != Settings.moves:
        rules.append(f"{settings.moves} moves")
    if settings.exit_step:
        rules.append("an exit pays on the next move")
    return rules


def describe_layer(grid: Grid, layer: int) -> str:
    """Such as "layer 3 (the key, 1 of 2 coins)"."""
    layers, parts = grid.layers, []
    if layers.keys:
        parts.append("the key" if layers.has_key(layer) else "no key")
    if layers.coins:
        parts.append(f"{len(layers.coins_taken(layer))} of {count(len(layers.coins), 'coin')}")
    if layers.guards:
        parts.append(f"guards at step {layer // layers.n_inventories}")
    return f"layer {layer} ({', '.join(parts)})"


def _listed(rewards: list[float]) -> str:
    distinct = sorted(set(rewards))
    if len(distinct) > 3:
        return f"{distinct[0]:zg} to {distinct[-1]:zg}"
    return " or ".join(f"{reward:zg}" for reward in distinct)


def pays_the_same_by_any_route(grid: Grid, settings: Settings) -> bool:
    """Whether every episode that ends in time has one and the same return."""
    if settings.step_reward or settings.bump_reward or settings.edge == "fall" or grid.guards:
        return False
    others = (kind for kind in grid.present if kind is not Kind.GOLD)
    if any(k.rules.ending or any(rewards_of(k, grid, settings)) for k in others):
        return False
    return Kind.GOLD in grid.present and len(rewards_of(Kind.GOLD, grid, settings)) == 1


def reward_label(reward: float, width: int) -> str:
    """A reward with its sign, or nothing if `width` characters cannot give a fair idea of it."""
    sign = "+" if reward > 0 else ""
    if len(whole := f"{sign}{reward:zg}") <= width:
        return whole
    short = fitted(reward, width - len(sign))
    return sign + short if any(digit in short for digit in "123456789") else ""
