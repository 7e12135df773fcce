"""Agents for people who write their own loop. They learn by the engine's own rules."""

import operator
import random
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from tui_gold.accepts import SampleAverage
from tui_gold.agents.control import q_learning, sarsa
from tui_gold.agents.one_step import Transition
from tui_gold.episodes.table import towards
from tui_gold.jit import Array
from tui_gold.messages import InputError, quoted
from tui_gold.runs.table_file import load_table, save_table
from tui_gold.settings import parse


def checked_index(value: Any, limit: int, what: str) -> int:
    """The value as an index. NumPy alone would let a negative one wrap round."""
    try:
        if 0 <= (index := operator.index(value)) < limit:
            return index
    except TypeError:
        pass
    raise InputError(f"{what} must be a whole number from 0 to {limit - 1}, not {quoted(value)}.")


class StandaloneAgent:
    target: ClassVar[staticmethod[[Transition], float]]

    def __init__(
        self,
        n_states: int,
        n_actions: int,
        alpha: float = 0.1,
        gamma: float = 0.9,
        epsilon: float = 0.1,
        seed: int | None = None,
    ) -> None:
        rates = parse({"alpha": alpha, "gamma": gamma, "epsilon": epsilon, "seed": seed})
        if None in (alpha, gamma, epsilon) or isinstance(rates["alpha"], SampleAverage):
            raise InputError(
                "alpha, gamma and epsilon must be numbers here. For a step size that falls, "
                "set agent.alpha as you go."
            )
        if min(n_states, n_actions) < 1:
            raise InputError("n_states and n_actions must be at least 1.")
        self.n_states, self.n_actions = operator.index(n_states), operator.index(n_actions)
        self.alpha, self.gamma, self.epsilon = rates["alpha"], rates["gamma"], rates["epsilon"]
        self.q: Array = np.zeros((self.n_states, self.n_actions))
        self._random = random.Random(rates.get("seed"))
        # Testing the agent now and then must not change what it goes on to learn.
        self._test_random = random.Random(self._random.random())

    def sample(self, obs: int) -> int:
        """An action to learn from: random with chance epsilon, otherwise the best."""
        state = checked_index(obs, self.n_states, "obs")
        if self._random.random() < self.epsilon:
            return self._random.randrange(self.n_actions)
        return self._best(state, self._random)

    def predict(self, obs: int) -> int:
        """The best action; any one of them, if several tie."""
        return self._best(checked_index(obs, self.n_states, "obs"), self._test_random)

    def save(self, path: str | Path) -> None:
        save_table(Path(path), self.q)

    def restore(self, path: str | Path) -> None:
        self.q = load_table(Path(path), (self.n_states, self.n_actions))

    def _best(self, state: int, generator: random.Random) -> int:
        row = self.q[state].tolist()
        best = max(row)
        if row.count(best) == 1:
            return int(row.index(best))
        return generator.choice([action for action, value in enumerate(row) if value == best])

    def _learn(
        self, obs: int, action: int, next_obs: int, next_action: int, reward: float, done: bool
    ) -> None:
        state = checked_index(obs, self.n_states, "obs")
        action = checked_index(action, self.n_actions, "action")
        next_state = checked_index(next_obs, self.n_states, "next_obs")
        next_q = self._values_of(None if done else next_state)
        t = Transition(
            state, action, float(reward), next_state, next_action, next_q, done, self.gamma,
            self.epsilon, temperature=0.0, luck=0.0,
        )  # fmt: skip
        self.q[state, action] = towards(self.q.item(state, action), self.target(t), self.alpha)

    def _values_of(self, state: int | None) -> Any:
        """As a list, which Python goes through faster than an array. None is a terminal state.

        `check` overrides this, since a student's rule expects an array.
        """
        return [0.0] * self.n_actions if state is None else self.q[state].tolist()


class QLearningAgent(StandaloneAgent):
    target = staticmethod(q_learning.target)

    def learn(self, obs: int, action: int, next_obs: int, reward: float, done: bool) -> None:
        """`done` is Gymnasium's `terminated`. A time-out is not done: it should bootstrap."""
        self._learn(obs, action, next_obs, next_action=0, reward=reward, done=done)


class SarsaAgent(StandaloneAgent):
    target = staticmethod(sarsa.target)

    def learn(
        self, obs: int, action: int, next_obs: int, next_action: int, reward: float, done: bool
    ) -> None:
        """`done` is Gymnasium's `terminated`. When it is true, `next_action` may be None."""
        if done and next_action is None:
            next_action = 0
        next_action = checked_index(next_action, self.n_actions, "next_action")
        self._learn(obs, action, next_obs, next_action, reward, done)
