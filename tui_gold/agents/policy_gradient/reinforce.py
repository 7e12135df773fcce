"""REINFORCE (Sutton and Barto, section 13.3): the Monte Carlo policy gradient.

When an episode ends, each of its actions is made likelier in proportion to its return G:

    θ ← θ + α γᵗ G ∇ ln π(A|S)
"""

from typing import NamedTuple

from tui_gold.agents.actor import PolicyGradient, gradient_step
from tui_gold.agents.control.monte_carlo import describe_episode
from tui_gold.agents.control.n_step_sarsa import Trajectory, append
from tui_gold.agents.linear import Linear, describe_linear
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table
from tui_gold.jit import as_int, inline
from tui_gold.problem import Problem


class Memory(NamedTuple):
    actor: Linear
    episode: Trajectory


@inline
def learn(h: Table, memory: Memory, t: TimeStep) -> None:
    actor, episode = memory
    # With no values to guess from, a time-out is as if nothing more were to come.
    steps, discount = finished_steps(episode, t, 0.0), 1.0
    for i in range(steps):
        state, action = as_int(episode.state[i]), as_int(episode.action[i])
        return_ = episode.reward[i]
        gradient_step(h, actor, state, action, t.alpha, discount, return_)
        discount *= t.gamma


@inline
def finished_steps(episode: Trajectory, t: TimeStep, still_to_come: float) -> int:
    """Add a step. If it is the last, turn each reward into its return, and count them."""
    length = append(episode, t)
    if not t.is_last and length < len(episode.reward):
        episode.length[0] = length
        return as_int(0)
    return_, episode.length[0] = still_to_come, 0
    for i in range(length - 1, -1, -1):
        return_ = episode.reward[i] + t.gamma * return_
        episode.reward[i] = return_
    return length


class Reinforce(PolicyGradient):
    title = "REINFORCE"
    formula = "γ^t G ∇ ln π"
    summary = "Makes each move likelier by the return that followed it"
    why_no_update = "No update until the episode ends."
    signal = "G"
    error_name = "return G"
    parameters = ("initial_policy",)
    learn = staticmethod(learn)
    has_values = False
    updates_other_states = True
    usual_alpha = 0.05

    @staticmethod
    def describe_memory(problem: Problem) -> Memory:
        return Memory(describe_linear(problem, problem.mdp.n_actions), describe_episode(problem))
