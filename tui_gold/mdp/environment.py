"""An MDP from outside: the table of transitions `P` that Gymnasium's discrete environments have."""

import copy
import math
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
lazy import gymnasium

from tui_gold.jit import Array
from tui_gold.mdp.mdp import FAILURE, MDP, SUCCESS, make_mdp
from tui_gold.mdp.search import possible_outcomes, reachable
from tui_gold.messages import InputError, count, printable, quoted
from tui_gold.settings import Choices

PREFIX = "gym:"
# For an environment that does not list its starts.
RESETS = 5000
# Random steps, on which `P` is checked.
TRIAL_STEPS = 5000


@dataclass(frozen=True, eq=False)
class Environment:
    mdp: MDP
    name: str = "environment"
    # Always empty. It lets an environment be used wherever a map is.
    header: Choices = field(default_factory=dict)

    @property
    def n_states(self) -> int:
        return self.mdp.n_states


def is_environment(source: object) -> bool:
    return source.startswith(PREFIX) if isinstance(source, str) else hasattr(source, "unwrapped")


def load_environment(source: Any) -> Environment:
    """`source` is an environment, or `gym:` and its name."""
    env = _make(source.removeprefix(PREFIX)) if isinstance(source, str) else source
    name = printable(PREFIX + env.spec.id if env.spec else type(env.unwrapped).__name__)
    transitions = getattr(env.unwrapped, "P", None)
    if transitions is None:
        raise InputError(
            f"{name} has no table of transitions, `unwrapped.P`. That takes discrete states and "
            "actions, as in gym:Taxi-v4, gym:FrozenLake-v1 and gym:CliffWalking-v1."
        )
    try:
        limit = _time_limit(env) or max(100, 4 * len(transitions))
        mdp = from_transitions(transitions, _starts(env).tolist(), limit)
        _check_against_steps(env, mdp.n_actions)
        return Environment(mdp, name)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{name}: P[state][action] must be a list of (chance, next state, reward, done), with "
            "states and actions numbered from 0, and reset() must return such a state."
        ) from error


def _make(name: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(name)
    except Exception as error:  # Making one runs its own code, which may fail in any way.
        raise InputError(f"Gymnasium cannot make {quoted(name)}: {error}") from error


def _time_limit(env: Any) -> int | None:
    """The lowest limit in its spec or its wrappers. One made without `make` has no spec."""
    limits = [env.spec.max_episode_steps] if env.spec else []
    while True:
        limits.append(getattr(env, "_max_episode_steps", None))
        if env is env.unwrapped:
            break
        env = env.env
    return min(filter(None, limits), default=None)


def _starts(env: Any) -> Array:
    """Those that it lists, as Gymnasium's own do; or else those that `reset` gives."""
    weights = getattr(env.unwrapped, "initial_state_distrib", None)
    if weights is not None:
        starts = np.flatnonzero(weights)
        are_even = np.allclose(np.take(weights, starts), np.max(weights))
    else:
        spare = _spare_copy(env)
        drawn = [int(spare.reset(seed=seed)[0]) for seed in range(RESETS)]
        starts, counts = np.unique(drawn, return_counts=True)
        # By chance alone, no count strays seven standard deviations from the mean.
        are_even = np.abs(counts - counts.mean()).max() < 7 * math.sqrt(counts.mean())
    if not are_even:
        raise InputError("Its starts are not equally likely, and here they must be.")
    return starts


def _spare_copy(env: Any) -> Any:
    """One to play with, which leaves the caller's episode as it is and draws no window."""
    inner = env.unwrapped
    try:
        spare = copy.deepcopy(inner, {id(inner.P): inner.P})  # The table is only read.
    except TypeError:  # It has a window open.
        spare = copy.copy(inner)
    spare.render_mode = None
    return spare


def _check_against_steps(env: Any, n_actions: int) -> None:
    """Some options, such as Taxi's fickle passenger, change `step` and leave `P` as it was."""
    spare = _spare_copy(env)
    actions = np.random.default_rng(0).integers(n_actions, size=TRIAL_STEPS)
    state, _ = spare.reset(seed=0)
    with suppress(NotImplementedError):  # It may be no more than its table.
        for time, action in enumerate(actions.tolist(), 1):
            next_state, reward, done, truncated, _ = spare.step(action)
            if not any(
                math.isclose(r, reward) and bool(d) == bool(done) and (done or s == next_state)
                for _, s, r, d in spare.P[state][action]
            ):
                raise InputError(
                    f"Its P is not how it behaves: action {action} in state {state} led to state "
                    f"{next_state} and paid {reward}, which P does not list."
                )
            state = spare.reset()[0] if done or truncated or time % 500 == 0 else next_state


def from_transitions(transitions: Any, starts: Sequence[int], max_steps: int = 1000) -> MDP:
    """`transitions[s][a]` is a list of (chance, next state, reward, done), as Gymnasium's `P` is.

    Of the transitions that are done, those with the highest reward count as successes.
    """
    n_states, n_actions = len(transitions), len(transitions[0])
    if not len(starts) or not all(0 <= start < n_states for start in starts):
        raise InputError(f"An MDP needs one or more starts, each from 0 to {n_states - 1}.")
    # For each state: the chance under each action of each distinct (next state, reward).
    outcomes: list[dict[tuple[int, float], list[float]]] = [{} for _ in range(n_states)]
    for state in range(n_states):
        if len(transitions[state]) != n_actions:
            raise InputError(f"State {state} must have {count(n_actions, 'action')}, like state 0.")
        for action in range(n_actions):
            _check(transitions[state][action], n_states, f"State {state}, action {action}")
            for chance, next_state, reward, done in transitions[state][action]:
                outcome = (n_states if done else next_state, reward)
                outcomes[state].setdefault(outcome, [0.0] * n_actions)[action] += chance

    shape = (n_states, max(map(len, outcomes)))
    next_states, rewards = np.full(shape, n_states), np.zeros(shape)
    chances = np.zeros((n_states, n_actions, shape[1]))
    for state, distinct in enumerate(outcomes):
        for k, (outcome, by_action) in enumerate(distinct.items()):
            next_states[state, k], rewards[state, k] = outcome
            chances[state, :, k] = by_action
    distinct_chances, terrain = np.unique(chances, axis=0, return_inverse=True)
    is_done = (next_states == n_states) & chances.any(axis=1)
    mdp = make_mdp(
        next_states,
        rewards,
        ending=is_done * FAILURE,
        chance=distinct_chances,
        terrain=terrain.ravel(),
        is_active=np.ones(n_states, np.bool_),
        starts=np.unique(starts),
        max_steps=max_steps,
    )
    # States that no episode gets to, such as those after its end, say nothing about success.
    met = reachable(mdp, possible_outcomes(mdp))
    best_last_reward = rewards[met].max(where=is_done[met], initial=-math.inf)
    mdp.ending[is_done & (rewards >= best_last_reward)] = SUCCESS
    return mdp


def _check(listed: Sequence[tuple[float, int, float, bool]], n_states: int, where: str) -> None:
    """Compiled code checks no bounds, so a mistake must be found here."""
    chances = [chance for chance, *_ in listed]
    if not math.isclose(sum(chances), 1) or min(chances) < 0:
        raise InputError(f"{where}: the chances must each be 0 or more, and add up to 1.")
    for _, next_state, reward, done in listed:
        if not (done or next_state in range(n_states)):
            raise InputError(f"{where}: there is no state {next_state}.")
        if not math.isfinite(reward):
            raise InputError(f"{where}: the reward must be a finite number.")
