"""The stop rules, which the loop asks at the end of each episode.

A policy is often optimal for a few episodes by luck, while the agent still tries every other way.
So the `optimal` rule keeps the episode since which its verdict has held, and waits.
"""

from typing import NamedTuple

import numpy as np

from tui_gold.dp.judge import OptimalRoutes, Scratch, follows_routes
from tui_gold.episodes.log import Log
from tui_gold.episodes.table import POLICY_CHANGED, Table, take_episode_change
from tui_gold.jit import inline
from tui_gold.mdp.mdp import MDP, SUCCESS

# A rule to apply, a verdict, or the loop's answer when a rule is met. Saved runs store the numbers.
# VERDICT_DUE is an answer only: where a policy is too costly to judge after every episode, the loop
# returns now and then for Python to do it.
NEVER, STABLE, SETTLED, OPTIMAL, OPTIMAL_WHILE_EXPLORING, CONVERGED, VERDICT_DUE = range(7)
RULE_NAMES = ("never", "stable", "settled", "optimal", "optimal-while-exploring", "converged")

# A verdict has held once it has lasted this many episodes, and this share of those it took.
HOLD_EPISODES = 20
HOLD_SHARE = 0.25
FOREVER = 2**62


class Stop(NamedTuple):
    """When the loop returns: once the rule is met, or either count is reached."""

    rule: int = NEVER
    stable_episodes: int = 0
    settled_change: float = 0.0
    last_step: int = FOREVER
    last_episode: int = FOREVER


NO_RULE = Stop()
NO_ROUTES = OptimalRoutes(np.zeros((0, 0), np.bool_), np.zeros(0, np.bool_))


class EpisodeCheck(NamedTuple):
    """How the greedy policy is judged after an episode. That is done under every stop rule."""

    at_intervals: bool = False
    # For a greedy agent and for one that explores. Empty if not yet known.
    routes: OptimalRoutes = NO_ROUTES
    routes_exploring: OptimalRoutes = NO_ROUTES
    scratch: Scratch = Scratch.for_states(0)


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
    """Take note of the episode that has just ended. Returns the rule if it is met, or NEVER."""
    progress = log.progress[0]
    if ending != SUCCESS:
        progress["streak"] = 0
    elif abs(return_ - progress["streak_return"]) <= 1e-9 * abs(return_):
        progress["streak"] += 1
    else:
        progress["streak"] = 1
    progress["streak_return"] = return_
    change = take_episode_change(table)
    if not check.at_intervals:
        verdict = log.verdict[0]["verdict"]
        if table.counts[POLICY_CHANGED]:
            verdict, table.counts[POLICY_CHANGED] = NEVER, 0
            for each in (OPTIMAL, OPTIMAL_WHILE_EXPLORING):
                routes = check.routes if each == OPTIMAL else check.routes_exploring
                if len(routes.succeeds) and follows_routes(
                    table.values, routes, mdp, check.scratch
                ):
                    verdict = each
                    break
        note_verdict(log, verdict)

    if stop.rule == STABLE and progress["streak"] >= stop.stable_episodes:
        return STABLE
    was_tracked = progress["episodes"] > progress["tracked_from"]
    if stop.rule == SETTLED and was_tracked and change <= stop.settled_change:
        return SETTLED
    if check.at_intervals:
        return VERDICT_DUE if progress["steps"] >= progress["check_due"] else NEVER
    return held_verdict(log) if stop.rule == OPTIMAL else NEVER
