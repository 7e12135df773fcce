"""SARSA(λ), with replacing traces (Sutton and Barto, section 12.7).

Each TD error δ updates every recent pair, in proportion to its eligibility trace z. The book's box
is written for binary features. With a table, each pair is one feature, and the weights w are Q.
"""

import math
from typing import NamedTuple

from tui_gold.agents.agent import floats, integers
from tui_gold.agents.learner import Learner
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table, assign, step_size
from tui_gold.jit import Array, as_int, inline
from tui_gold.problem import Problem

# A trace that has decayed below this is dropped.
SMALLEST = 1e-6


class Traces(NamedTuple):
    """Nearly all of z is zero, so only the traces that are not are kept, in a list."""

    # z(state[i], action[i]) = value[i], for the first `length[0]` entries.
    state: Array
    action: Array
    value: Array
    length: Array
    lambda_: float


@inline
def learn(q: Table, z: Traces, t: TimeStep) -> None:
    # δ ← R + γ Q(S′, A′) − Q(S, A), where Q of a terminal state is 0.
    target = t.reward + t.gamma * q.values[t.next_state, t.next_action]
    td_error = target - q.values[t.state, t.action]
    # z(S, A) ← 1
    replace_trace(z, t.state, t.action)
    # Q ← Q + α δ z
    update_by_traces(q, z, td_error, t.alpha)
    # z ← γ λ z; and z ← 0 for the next episode.
    decay_traces(z, 0.0 if t.is_last else t.gamma * z.lambda_)


@inline
def replace_trace(z: Traces, state: int, action: int) -> float:
    """z(S, A) ← 1. It goes last in the list. Returns what it was."""
    length, earlier = as_int(z.length[0]), 0.0
    for i in range(length):
        if z.state[i] == state and z.action[i] == action:
            # Take it out of the list, by moving the last entry into its place.
            earlier = z.value[i]
            length -= 1
            z.state[i], z.action[i], z.value[i] = z.state[length], z.action[length], z.value[length]
            break
    last = min(length, len(z.value) - 1)  # There is always room, unless a file was damaged.
    z.state[last], z.action[last], z.value[last] = state, action, 1.0
    z.length[0] = last + 1
    return earlier


@inline
def update_by_traces(q: Table, z: Traces, td_error: float, alpha: float) -> None:
    """Q(s, a) ← Q(s, a) + α δ z(s, a), for every s and a. The newest comes first."""
    for i in range(as_int(z.length[0]) - 1, -1, -1):
        state, action = z.state[i], z.action[i]
        old, rate = q.values[state, action], step_size(q, state, action, alpha)
        new = old + rate * td_error * z.value[i]
        # The last two are for the screen.
        assign(q, state, action, new, old + td_error, rate * z.value[i])
        if q.alpha_visits and i < z.length[0] - 1:  # A trace's update is no new visit.
            q.visits[state, action] -= 1


@inline
def decay_traces(z: Traces, factor: float) -> None:
    """z ← factor × z"""
    kept = 0
    for i in range(z.length[0]):
        if z.value[i] * factor > SMALLEST:
            z.state[kept], z.action[kept] = z.state[i], z.action[i]
            z.value[kept] = z.value[i] * factor
            kept += 1
    z.length[0] = kept


def describe_traces(problem: Problem, highest: float = 1.0) -> Traces:
    """`highest` is the most that a trace can be."""
    mdp, settings = problem.mdp, problem.settings
    decay, most = settings.gamma * settings.lambda_, mdp.n_states * mdp.n_actions
    if decay < 1:  # A trace then lasts only so many steps.
        most = min(most, 2 + int(math.log(SMALLEST / highest) / math.log(max(decay, SMALLEST))))
    state, action = integers(most, below=mdp.n_states), integers(most, below=mdp.n_actions)
    return Traces(state, action, floats(most), integers(1, below=most + 1), settings.lambda_)


class SarsaLambda(Learner):
    title = "SARSA(λ)"
    formula = "r + γ Q(s′, a′)"
    summary = "Shares each error with the moves that led to it"
    parameters = ("lambda_",)
    learn = staticmethod(learn)
    has_one_step_target = True
    describe_memory = staticmethod(describe_traces)
    chooses_next_action = True
    on_policy = True
    updates_other_states = True
    step_cost = 10
