"""One object of a student's class, with all that it needs in order to repeat or to be copied."""

import copy
import random
import reprlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np

from tui_gold.jit import Array
from tui_gold.student.arguments import construct, learn_in_our_order
from tui_gold.student.blame import Misfit
from tui_gold.student.table import OwnTable

# Those that may decay.
RATES = ("alpha", "epsilon")


class Arguments(NamedTuple):
    """What the class is given."""

    n_states: int
    n_actions: int
    alpha: float
    gamma: float
    epsilon: float


class Actions(dict[Any, int]):
    """Indexed by what an agent returns, it gives that as an int, or says why it is no action."""

    def __missing__(self, given: Any) -> int:
        raise self.misfit(given, "sample")

    def misfit(self, given: Any, method: str) -> Misfit:
        last, given = len(self) - 1, given.item() if isinstance(given, np.generic) else given
        return Misfit(
            f"{method} must return a whole number from 0 to {last}, not {reprlib.repr(given)}"
        )


class Instance:
    """Its methods call the student's code, so they belong inside `guarded`."""

    def __init__(self, agent_class: type, arguments: Arguments, seed: int) -> None:
        self.arguments, self.actions = arguments, Actions(enumerate(range(arguments.n_actions)))
        self._generators = _seeded(seed)
        with self.drawing():
            self.agent = construct(agent_class, arguments._asdict(), seed)
            self.table = OwnTable.of(self.agent, (arguments.n_states, arguments.n_actions))
        # Again, in case it has seeded them itself: each seed must give a run of its own.
        self._generators = _seeded(seed + 1)
        self.takes_next_action = learn_in_our_order(self.agent.learn)[1]
        self._learn: Callable[..., Any] | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> Instance:
        """What cannot be copied, such as a module or an open file, is shared."""
        for generator in (random.choice.__self__, np.random.rand.__self__):  # type: ignore[attr-defined]
            memo[id(generator)] = generator
        twin = copy.copy(self)
        twin._learn = None
        try:
            twin.agent, twin.table = copy.deepcopy((self.agent, self.table), dict(memo))
        except Exception:
            twin.agent = memo[id(self.agent)] = copy.copy(self.agent)
            for name, value in getattr(self.agent, "__dict__", {}).items():
                with suppress(Exception):
                    vars(twin.agent)[name] = copy.deepcopy(value, memo)
            twin.table = copy.deepcopy(self.table, memo)
        return twin

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """Within this block, `random` and NumPy's global generator are this agent's alone."""
        others = _swap_generators(self._generators)
        try:
            yield
        finally:
            self._generators = _swap_generators(others)

    def learner(self) -> Callable[..., Any]:
        """Its `learn`, taking our order of arguments."""
        return learn_in_our_order(self.agent.learn)[0]

    def checked(self, action: Any, method: str = "sample") -> int:
        if isinstance(action, Hashable) and action in self.actions:
            return self.actions[action]
        raise self.actions.misfit(action, method)

    def sample(self, obs: int) -> int:
        return self.checked(self.agent.sample(obs))

    def best_action(self, obs: int, samples: int) -> int:
        """For an agent with no table: what it predicts, or else what it most often samples."""
        if hasattr(self.agent, "predict"):
            return self.checked(self.agent.predict(obs), "predict")
        return Counter(self.sample(obs) for _ in range(samples)).most_common(1)[0][0]

    def take_over(self, q: Array) -> None:
        """Make its table equal `q`."""
        if self.table and not np.array_equal(self.table.read(), q):
            if self.table.is_empty:
                self.learn_reward(0, 0, 0.0, 0)
            self.table.write(q)

    def learn(self, step: tuple[int, int, int, int, float, bool]) -> None:
        """`step` has SARSA's six parts. A′ is left out if it takes five."""
        self._learn = self._learn or self.learner()
        self._learn(*(step if self.takes_next_action else step[:3] + step[4:]))

    def learn_reward(self, obs: int, action: int, reward: float, terminal: int) -> None:
        """Tell it of a step that ends an episode."""
        self.sample(obs)  # This may be where it adds a row for a new state.
        next_action = self.sample(terminal) if self.takes_next_action else 0
        self.learn((obs, action, terminal, next_action, reward, True))

    def names_of_rate(self, rate: str) -> list[str]:
        """The attributes that hold alpha or epsilon. They are known by their values."""
        attributes, given = getattr(self.agent, "__dict__", {}), getattr(self.arguments, rate)
        return [n for n, value in attributes.items() if isinstance(value, float) and value == given]


def _seeded(seed: int) -> tuple[Any, Any]:
    return random.Random(seed).getstate(), np.random.RandomState(seed % 2**32).get_state()


def _swap_generators(states: tuple[Any, Any]) -> tuple[Any, Any]:
    before = random.getstate(), np.random.get_state()
    random.setstate(states[0])
    np.random.set_state(states[1])
    return before
