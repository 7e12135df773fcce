"""What the policy gradients share (Sutton and Barto, chapter 13): a softmax in preferences.

    h(s, a) = x(s)ᵀθ_a        π(a|s) = exp h(s, a) / Σ exp h(s, b)

So ∇ ln π(A|S) is x(S) (1 − π(A|S)) for the action taken, and −x(S) π(b|S) for each other action b.
A method supplies the signal that this is multiplied by. Without features, x(s) is one-hot.
"""

import math
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tui_gold.accepts import SampleAverage
from tui_gold.agents.agent import ALL, Arrays, Explanation, GradientUpdate, Learns, States
from tui_gold.agents.learner import Learner
from tui_gold.agents.linear import Linear, describe_linear, feature_cost, fit, tabulate
from tui_gold.episodes.log import Log
from tui_gold.episodes.table import UPDATES, Table, assign, max_value
from tui_gold.jit import Array, Kernel, as_int, inline
from tui_gold.mdp.features import add_to_weights, weighted_sum
from tui_gold.messages import InputError, count
from tui_gold.problem import Problem
from tui_gold.settings import Choices


class Critic(NamedTuple):
    """Learnt state values, v(s) = x(s)ᵀw, and their own step size."""

    linear: Linear
    alpha: float


def describe_critic(problem: Problem) -> Critic:
    return Critic(describe_linear(problem, 1), problem.settings.critic_alpha)


@inline
def value_of(critic: Critic, state: int) -> float:
    return weighted_sum(critic.linear.features, critic.linear.weights, state, 0)


@inline
def update_critic(critic: Critic, state: int, error: float) -> None:
    """w ← w + α_w δ x(S)"""
    add_to_weights(critic.linear.features, critic.linear.weights, state, 0, critic.alpha * error)


@inline
def gradient_step(
    h: Table, actor: Linear, state: int, action: int, alpha: float, discount: float, signal: float
) -> None:
    """θ ← θ + α γᵗ signal ∇ ln π(A|S)"""
    features, theta = actor
    size, chance = alpha * discount * signal, h.policy[state, action]
    for other in range(len(h.actions)):
        gradient = (1.0 if other == action else 0.0) - h.policy[state, other]
        add_to_weights(features, theta, state, other, size * gradient)

    if h.watched:
        assign(h, state, action, weighted_sum(features, theta, state, action), signal, alpha)
        if h.counts[UPDATES] == 1:
            h.updates[0]["discount"], h.updates[0]["chance"] = discount, chance
    # That changes the policy in every state that shares a feature with S.
    for tiling in range(features.of_state.shape[1]):
        feature = as_int(features.of_state[state, tiling])
        for place in range(features.first[feature], features.first[feature + 1]):
            _refresh(h, actor, as_int(features.members[place]))


@inline
def _refresh(h: Table, actor: Linear, state: int) -> None:
    """Bring a state's preferences, and so its chances, up to date with θ."""
    for action in range(len(h.actions)):
        preference = weighted_sum(actor.features, actor.weights, state, action)
        if h.watched and preference != h.values[state, action]:
            assign(h, state, action, preference, 0.0, 0.0)
        h.values[state, action] = preference
    _softmax(h, state)


@inline
def _softmax(h: Table, state: int) -> None:
    best, total = max_value(h, state), 0.0
    for action in range(len(h.actions)):
        # Measured from the best, so that exp cannot overflow; nor round a chance down to 0.
        h.policy[state, action] = math.exp(max(h.values[state, action] - best, -300.0))
        total += h.policy[state, action]
    for action in range(len(h.actions)):
        h.policy[state, action] /= total


@Kernel
def _every_softmax(values: Array, actions: Any, policy: Array) -> None:
    for state in range(len(policy)):
        _softmax(_Rows(values, actions, policy), state)  # type: ignore[arg-type]


class _Rows(NamedTuple):
    """As much of a `Table` as `_softmax` reads."""

    values: Array
    actions: Any
    policy: Array


class PolicyGradient(Learner):
    """Its memory must have `actor`, and may have `critic`."""

    # What its update multiplies the gradient by.
    signal: ClassVar[str]
    learns = Learns.POLICY
    rates = ("alpha", "gamma")
    parameters: ClassVar[tuple[str, ...]] = ("initial_policy", "critic_alpha")
    takes_features = True
    on_policy = True
    # Its default step size, for rewards of size 1.
    usual_alpha: ClassVar[float]

    def __init__(self, problem: Problem, kept: Arrays) -> None:
        super().__init__(problem, kept)
        table = self.table
        tabulate(self.memory.actor, table.values, self.mdp.is_active)
        _every_softmax.for_work(len(table.policy))(table.values, table.actions, table.policy)

    def policy_table(self) -> Array:
        return np.empty((self.mdp.n_states, self.mdp.n_actions))

    def first_row(self) -> float | Array:
        chances = self.settings.initial_policy
        return np.log(chances) - np.log(chances).mean() if chances else 0.0

    def initialize_memory(self) -> None:
        fit(self.memory.actor, self.q)
        if self.has_values:
            fit(self.memory.critic.linear, np.full((self.mdp.n_states, 1), self.settings.initial_q))

    @classmethod
    def defaults_for(cls, problem: Problem) -> Choices:
        """An update grows with its signal, so the step size must shrink with that."""
        mdp, gamma = problem.mdp, problem.settings.gamma
        sizes = np.abs(mdp.reward[mdp.is_active])
        scale = float(sizes.max(initial=0.0)) or 1.0
        if cls.updates_other_states:  # Its signal is a whole return.
            horizon = min(1 / (1 - gamma), mdp.max_steps) if gamma < 1 else mdp.max_steps
            scale = max(scale, float(np.median(sizes)) * horizon)
        return {"alpha": min(float(f"{cls.usual_alpha / scale:.1g}"), 1.0)}

    @classmethod
    def check(cls, problem: Problem) -> None:
        super().check(problem)
        settings, n_actions = problem.settings, problem.mdp.n_actions
        if isinstance(settings.alpha, SampleAverage) or settings.alpha_visits:
            raise InputError(
                f"{settings.algo} averages nothing: use alpha-decay for a falling alpha."
            )
        if len(settings.initial_policy) not in (0, n_actions):
            raise InputError(
                f"initial-policy has {count(len(settings.initial_policy), 'chance')}, but there "
                f"are {n_actions} actions. Give one for each, or none."
            )

    def by_action(self) -> Array:
        return self.table.policy

    def action_probabilities(self, epsilon: float) -> Array:
        return self.table.policy

    @property
    def estimate(self) -> Array:
        return self.table.policy

    def values(self, states: States = ALL) -> Array:
        """The critic's; or NaN, if it has none."""
        if not self.has_values:
            return np.full(self.mdp.n_states, np.nan)[states]
        features, weights = self.memory.critic.linear
        return weights[:, 0][features.of_state[:-1][states]].sum(axis=-1)

    def explain(self, log: Log) -> Explanation:
        rule, updates = f"h ← h + α γ^t {self.signal} (1 − π)", int(self.table.counts[UPDATES])
        if not log.has_last_step:
            return Explanation(rule)
        if not updates:
            return Explanation(rule, remark=self.why_no_update)
        update = GradientUpdate(*self.table.updates[0].tolist())
        states = np.unique(self.table.updates["state"][:updates])
        reached = states if len(states) > 1 else None
        return Explanation(rule, update, len(states), reached, error_name=self.error_name)

    @cached_property
    def step_cost(self) -> int:
        return 4 * feature_cost(self.problem)
