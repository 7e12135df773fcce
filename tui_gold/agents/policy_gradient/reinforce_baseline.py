"""REINFORCE with a baseline (Sutton and Barto, section 13.4).

Subtracting a learnt value from the return keeps the mean update, and lowers its variance:

    δ ← G − v(S)        w ← w + α_w δ ∇v(S)        θ ← θ + α γᵗ δ ∇ ln π(A|S)
"""

from typing import NamedTuple

from tui_gold.agents.actor import (
    Critic,
    PolicyGradient,
    describe_critic,
    gradient_step,
    update_critic,
    value_of,
)
from tui_gold.agents.control.monte_carlo import describe_episode
from tui_gold.agents.control.n_step_sarsa import Trajectory
from tui_gold.agents.linear import Linear, describe_linear
from tui_gold.agents.policy_gradient.reinforce import finished_steps
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table
from tui_gold.jit import as_int, inline
from tui_gold.problem import Problem


class Memory(NamedTuple):
    actor: Linear
    critic: Critic
    episode: Trajectory


@inline
def learn(h: Table, memory: Memory, t: TimeStep) -> None:
    actor, baseline, episode = memory
    # The value of a terminal state is 0. After a time-out, it stands for what was to come.
    steps, discount = finished_steps(episode, t, value_of(baseline, t.next_state)), 1.0
    for i in range(steps):
        state, action = as_int(episode.state[i]), as_int(episode.action[i])
        return_ = episode.reward[i]
        error = return_ - value_of(baseline, state)
        update_critic(baseline, state, error)
        gradient_step(h, actor, state, action, t.alpha, discount, error)
        discount *= t.gamma


class ReinforceWithBaseline(PolicyGradient):
    title = "REINFORCE + baseline"
    formula = "γ^t (G − V) ∇ ln π"
    summary = "Makes each move likelier by how far its return beat the usual"
    why_no_update = "No update until the episode ends."
    signal = "δ"
    error_name = "δ = G − V"
    learn = staticmethod(learn)
    updates_other_states = True
    usual_alpha = 0.1

    @staticmethod
    def describe_memory(problem: Problem) -> Memory:
        actor = describe_linear(problem, problem.mdp.n_actions)
        return Memory(actor, describe_critic(problem), describe_episode(problem))
