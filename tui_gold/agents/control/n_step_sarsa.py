"""n-step SARSA (Sutton and Barto, section 7.2). The step from n steps ago is the one updated:

    G ← R₁ + γ R₂ + … + γⁿ⁻¹ Rₙ + γⁿ Q(Sₙ, Aₙ)        Q(S₀, A₀) ← Q(S₀, A₀) + α [G − Q(S₀, A₀)]

When an episode ends, the steps that still wait are updated with the rewards that there are.
"""

from typing import NamedTuple

from tui_gold.agents.agent import floats, integers
from tui_gold.agents.learner import Learner
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table, move_towards
from tui_gold.jit import Array, as_int, inline
from tui_gold.mdp.mdp import MDP
from tui_gold.problem import Problem


class Trajectory(NamedTuple):
    # The steps whose update is still to come, oldest first. The first `length[0]` are in use.
    state: Array
    action: Array
    reward: Array
    length: Array


@inline
def learn(q: Table, waiting: Trajectory, t: TimeStep) -> None:
    n, length = len(waiting.reward), append(waiting, t)
    bootstrap = q.values[t.next_state, t.next_action]
    while length == n or (t.is_last and length > 0):
        return_ = bootstrap
        for i in range(length - 1, -1, -1):
            return_ = waiting.reward[i] + t.gamma * return_
        move_towards(q, waiting.state[0], waiting.action[0], return_, t.alpha)
        # The oldest step is done with.
        length -= 1
        for i in range(length):
            waiting.state[i], waiting.action[i] = waiting.state[i + 1], waiting.action[i + 1]
            waiting.reward[i] = waiting.reward[i + 1]
    waiting.length[0] = length


def describe_trajectory(mdp: MDP, longest: int) -> Trajectory:
    state, action = integers(longest, below=mdp.n_states), integers(longest, below=mdp.n_actions)
    return Trajectory(state, action, reward=floats(longest), length=integers(1, below=longest))


@inline
def append(trajectory: Trajectory, t: TimeStep) -> int:
    """Add a step, and return the new length. The caller stores what is left of that."""
    last = trajectory.length[0]
    trajectory.state[last], trajectory.action[last] = t.state, t.action
    trajectory.reward[last] = t.reward
    return as_int(last) + 1


class NStepSarsa(Learner):
    title = "n-step SARSA"
    formula = "n rewards + γ^n Q(s′, a′)"
    summary = "Waits for n real rewards before it guesses the rest"
    why_no_update = "No update until n rewards are in."
    parameters = ("n_step",)
    error_name = "n-step TD error"
    learn = staticmethod(learn)
    chooses_next_action = True
    on_policy = True
    updates_other_states = True

    @staticmethod
    def describe_memory(problem: Problem) -> Trajectory:
        return describe_trajectory(problem.mdp, problem.settings.n_step)

    @property
    def step_cost(self) -> int:
        return 1 + self.settings.n_step // 4
