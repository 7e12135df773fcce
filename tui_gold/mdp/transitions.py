"""An MDP from a list of its transitions, written by hand or taken from Gymnasium."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tui_gold.errors import InputError
from tui_gold.mdp.mdp import FAILURE, MDP, SUCCESS, make_mdp
from tui_gold.words import count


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
    is_done = (next_states == n_states) & chances.any(axis=1)
    is_best = rewards == rewards.max(where=is_done, initial=-math.inf)
    ending = np.select([is_done & is_best, is_done], [SUCCESS, FAILURE])
    chances, terrain = np.unique(chances, axis=0, return_inverse=True)
    tables = next_states, rewards, ending, chances, terrain.ravel()
    return make_mdp(*tables, np.ones(n_states, np.bool_), np.unique(starts), max_steps)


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
