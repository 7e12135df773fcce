"""The stop rules, which the training loop asks at the end of each episode.

A policy is often optimal for a few episodes by luck, while the robot still tries every other way.
So the `optimal` rule keeps the episode since which its verdict has held, and waits.
"""

from typing import NamedTuple

import numpy as np

from tui_gold.dp.optimality import OptimalRoutes, Scratch, follows_routes
from tui_gold.episodes.log import Log
from tui_gold.episodes.table import Table, take_episode_change
from tui_gold.jit import Array, inline
from tui_gold.mdp.mdp import MDP, SUCCESS

# A rule to apply, and the loop's answer when it is met. CHECK is an answer only: some policies are
# too costly to judge after every episode, so the loop returns now and then for Python to do it.
NEVER, STABLE, SETTLED, OPTIMAL, OPTIMAL_WHILE_EXPLORING, CONVERGED, CHECK = range(7)
NAMES = ("never", "stable", "settled", "optimal", "optimal-while-exploring", "converged")

# A verdict has held once it has lasted this many episodes, and this share of those it took.
HOLD_EPISODES = 20
HOLD_SHARE = 0.25


class Stop(NamedTuple):
    rule: int
    stable_episodes: int
    settled_change: float


NO_STOP = Stop(NEVER, 0, 0.0)


class EpisodeCheck(NamedTuple):
    """What the loop judges the greedy policy by. It does so under every stop rule."""

    at_intervals: bool
    # For a greedy agent and for one that explores. Empty if not yet known.
    routes: OptimalRoutes
    routes_exploring: OptimalRoutes
    scratch: Scratch


NO_ROUTES = OptimalRoutes(np.zeros((0, 0), np.bool_), np.zeros(0, np.bool_))
NO_CHECK = EpisodeCheck(False, NO_ROUTES, NO_ROUTES, Scratch.for_states(0))


@inline
def note_verdict(log: Log, verdict: int) -> None:
    """`verdict` is OPTIMAL, OPTIMAL_WHILE_EXPLORING or CONVERGED; or NEVER, for none of them."""
    latest, episodes = log.verdict[0], log.progress[0]["episodes"]
    if verdict != latest["verdict"]:
        latest["verdict"], latest["since"] = verdict, episodes
    latest["judged"] = episodes
    if verdict == OPTIMAL:
        latest["last_optimal"] = episodes


@inline
def held_verdict(log: Log) -> int:
    """The latest verdict if it has held for long enough, and otherwise NEVER."""
    latest = log.verdict[0]
    lasted, took = latest["judged"] - latest["since"], latest["since"] - latest["first_episode"]
    has_held = lasted >= HOLD_EPISODES and lasted >= HOLD_SHARE * took
    return latest["verdict"] if has_held or latest["verdict"] == CONVERGED else NEVER


def converged_at(log: Log) -> int | None:
    """The episode from which the present verdict has held; None if it has not."""
    return None if held_verdict(log) == NEVER else int(log.verdict[0]["since"])


@inline
def rule_met(
    stop: Stop, check: EpisodeCheck, mdp: MDP, table: Table, log: Log, return_: float, ending: int
) -> int:
    progress = log.progress[0]
    same_score = abs(return_ - progress["streak_return"]) <= 1e-9 * abs(return_)
    progress["streak"] = (ending == SUCCESS) * (progress["streak"] * same_score + 1)
    progress["streak_return"] = return_
    change = take_episode_change(table)
    if not check.at_intervals:
        verdict = log.verdict[0]["verdict"]
        if table.best_changed[0]:
            verdict, table.best_changed[0] = _exact_verdict(check, table.best[:-1], mdp), 0
        note_verdict(log, verdict)

    if stop.rule == STABLE and progress["streak"] >= stop.stable_episodes:
        return STABLE
    tracked_whole = progress["episodes"] > progress["tracked_from"]
    if stop.rule == SETTLED and tracked_whole and change <= stop.settled_change:
        return SETTLED
    if check.at_intervals:
        return CHECK if progress["steps"] >= progress["check_due"] else NEVER
    return held_verdict(log) if stop.rule == OPTIMAL else NEVER


@inline
def _exact_verdict(check: EpisodeCheck, policy: Array, mdp: MDP) -> int:
    for verdict in (OPTIMAL, OPTIMAL_WHILE_EXPLORING):
        routes = check.routes if verdict == OPTIMAL else check.routes_exploring
        if len(routes.succeeds) and follows_routes(policy, routes, mdp, check.scratch):
            return verdict
    return NEVER
