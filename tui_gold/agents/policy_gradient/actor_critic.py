"""One-step actor–critic (Sutton and Barto, section 13.5). The critic's TD error teaches both:

    δ ← R + γ v(S′) − v(S)        w ← w + α_w δ ∇v(S)        θ ← θ + α I δ ∇ ln π(A|S)

I is γᵗ, where t counts the steps of the episode.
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
from tui_gold.agents.agent import floats
from tui_gold.agents.linear import Linear, describe_linear
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table
from tui_gold.jit import Array, inline
from tui_gold.problem import Problem


class Memory(NamedTuple):
    actor: Linear
    critic: Critic
    # The book's I, in an array of one.
    discount: Array


@inline
def learn(h: Table, memory: Memory, t: TimeStep) -> None:
    actor, critic, discount = memory
    td_error = t.reward + t.gamma * value_of(critic, t.next_state) - value_of(critic, t.state)
    update_critic(critic, t.state, td_error)
    gradient_step(h, actor, t.state, t.action, t.alpha, discount[0], td_error)
    # The floor keeps clear of subnormal numbers, which are very slow.
    discount[0] = 1.0 if t.is_last else max(t.gamma * discount[0], 1e-100)


class ActorCritic(PolicyGradient):
    title = "Actor-critic"
    formula = "γ^t (r + γ V′ − V) ∇ ln π"
    summary = "A critic learns values, and its TD error steers the policy at every step"
    signal = "δ"
    error_name = "the critic's TD error δ"
    learn = staticmethod(learn)
    usual_alpha = 0.5

    @staticmethod
    def describe_memory(problem: Problem) -> Memory:
        actor = describe_linear(problem, problem.mdp.n_actions)
        return Memory(actor, describe_critic(problem), floats(1))

    def initialize_memory(self) -> None:
        super().initialize_memory()
        self.memory.discount[0] = 1.0
