"""The exact answer to a prediction problem: a given policy's values (Sutton and Barto, 4.1)."""

import math
import time
from functools import cached_property

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.linalg import lsqr

from tui_gold.dp.evaluation import Route, find_route, policy_values
from tui_gold.dp.performance import Performance, performance
from tui_gold.dp.solver import action_values
from tui_gold.jit import Array
from tui_gold.mdp.features import Features
from tui_gold.mdp.mdp import MDP
from tui_gold.mdp.policy import greedy
from tui_gold.mdp.search import possible_outcomes, reachable

# An estimate is accurate once its RMS error is this share of the spread of the true values.
ACCURACY = 0.02


class PolicyValues:
    def __init__(self, mdp: MDP, probabilities: Array, gamma: float) -> None:
        started = time.perf_counter()
        self.mdp, self.probabilities, self.gamma = mdp, probabilities, gamma
        self.values = policy_values(mdp, probabilities, gamma)
        self.start_value = float(self.values[mdp.starts].mean())
        # Those that the policy can get to. No method could learn about the others.
        self.states = np.sort(reachable(mdp, possible_outcomes(mdp, probabilities > 0)))
        self.seconds = time.perf_counter() - started

    @cached_property
    def q(self) -> Array:
        """The value of taking each action, and following the policy from then on."""
        return action_values(self.mdp, self.values, self.gamma)

    @cached_property
    def route(self) -> Route:
        """That of its likeliest actions."""
        return find_route(self.mdp, greedy(self.probabilities))

    @cached_property
    def in_time(self) -> Performance | None:
        return performance(self.mdp, self.probabilities, success_only=True)

    @cached_property
    def horizon(self) -> float:
        """The most steps ahead that count from any state, each by its discount and its chance."""
        counting = self.mdp._replace(reward=np.ones_like(self.mdp.reward))
        steps = policy_values(counting, self.probabilities, self.gamma)[self.states]
        return float(steps.max(where=np.isfinite(steps), initial=1.0))

    @cached_property
    def error_bound(self) -> float:
        """The Bellman equation's largest residual, once for each step ahead."""
        mdp, is_finite = self.mdp, np.isfinite(self.values) & self.mdp.is_active
        q = np.where(self.probabilities > 0, self.q, 0.0)[is_finite]
        values = self.values[is_finite]
        residual = np.abs((self.probabilities[is_finite] * q).sum(axis=1) - values).max(initial=0.0)
        slack = residual + 4 * np.finfo(np.float64).eps * np.abs(values).max(initial=0.0)
        counting = mdp._replace(reward=(mdp.reward != 0).astype(np.float64) + (self.gamma < 1))
        steps = policy_values(counting, self.probabilities, self.gamma)[is_finite]
        return float(slack * max(steps.max(initial=1.0), mdp.n_states if self.gamma == 1 else 1))

    @cached_property
    def allowed_error(self) -> float:
        """The spread includes 0, which is the value of the terminal state."""
        return ACCURACY * float(np.ptp(np.append(self.values[self.states], 0.0)) or 1.0)

    def rms_error(self, estimates: Array) -> float:
        """Every state counts alike, as in example 6.2."""
        return math.sqrt(np.mean((estimates[self.states] - self.values[self.states]) ** 2))

    def least_error(self, features: Features) -> float:
        """The lowest RMS error that any weights have: that of the least-squares fit."""
        columns, n = features.of_state[self.states].ravel(), len(self.states)
        rows = np.arange(n).repeat(features.tilings)
        x = csr_array((np.ones(len(rows)), (rows, columns)), (n, features.n_features))
        weights = lsqr(x, self.values[self.states], atol=1e-10, btol=1e-10)[0]
        return self.rms_error(features.times(weights))
