"""The agent protocol: all that the trainer, the results and the screen may ask of a method.

`Learner` and `Planner` implement most of it, and a method's own file adds the rest. An agent
keeps all that it has learnt in named arrays, so that it can be saved and rewound. A method
describes its memory as a NamedTuple, nested if it likes, of plain parameters and of `floats`,
`integers` and `flags`. From that, the arrays are allocated, and checked when they are loaded.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tui_gold.episodes.log import Log
from tui_gold.episodes.stop_rules import EpisodeCheck, Stop
from tui_gold.jit import Array
from tui_gold.mdp.mdp import MDP
from tui_gold.mdp.policy import greedy, row_max
from tui_gold.messages import InputError, printable
from tui_gold.problem import Problem
from tui_gold.settings import Choices

Arrays = dict[str, Array]
States = Array | slice
ALL = slice(None)
MOST_TILES = 2**24
MOST_EVALUATED = 300_000


class Learns(Enum):
    """What an agent's table holds, by its name in the book."""

    Q = "Q-values"
    V = "state values"
    POLICY = "preferences"


class Spec(NamedTuple):
    """The description of one array, which starts as zeros."""

    shape: tuple[int, ...]
    dtype: type
    # Says of each entry whether it is a possible one.
    allows: Callable[[Array], Array] = np.isfinite
    # Whether older saved runs lack it.
    is_optional: bool = False


# These return `Any`, since they stand in a memory's description where its arrays will be.
def floats(*shape: int) -> Any:
    return Spec(shape, np.float64)


def integers(*shape: int, below: int | tuple[int, ...]) -> Any:
    """Whole numbers that are safe to use as indices. `below` may give a limit for each column."""
    return Spec(shape, np.uint32, lambda array: array < below)


def flags(*shape: int) -> Any:
    return Spec(shape, np.bool_)


def specs_in(memory: Any, name: str = "memory") -> dict[str, Spec]:
    """The arrays in a description, under names such as `memory.model.reward`."""
    if isinstance(memory, Spec):
        return {name: memory}
    specs: dict[str, Spec] = {}
    for field in getattr(memory, "_fields", ()):
        specs |= specs_in(getattr(memory, field), f"{name}.{field}")
    return specs


def filled_in(memory: Any, arrays: Arrays, name: str = "memory") -> Any:
    """The same NamedTuple, with each array in place of its description."""
    if isinstance(memory, Spec):
        return arrays[name]
    if not hasattr(memory, "_fields"):
        return memory
    parts = memory._asdict().items()
    return type(memory)(*(filled_in(part, arrays, f"{name}.{field}") for field, part in parts))


class Update(NamedTuple):
    """The terms of one update: new = old + step size × (target − old)."""

    state: int
    action: int
    old: float
    target: float
    step_size: float
    new: float
    # Given if the target is this reward, plus this gamma × a value.
    reward_and_gamma: tuple[float, float] | None = None
    # Given if `old` and `new` are of something else, and so do not obey that sum.
    of: str = ""
    # Then this is the TD error, which otherwise is target − old.
    error: float | None = None


class GradientUpdate(NamedTuple):
    """The change of one preference: new = old + step size × discount × signal × (1 − chance)."""

    state: int
    action: int
    old: float
    # The return, or how much better than expected it was.
    signal: float
    step_size: float
    new: float
    discount: float
    chance: float


class Comparison(NamedTuple):
    """What a student's own agent did with a step, beside what a reference method would have."""

    title: str
    reference: Update
    # Its own value for that pair, and whether that is the reference's.
    new: float
    agrees: bool
    # Its changes to other pairs, and the last line that it printed.
    others: list[Update]
    printed: str

    @property
    def is_same(self) -> bool:
        return self.agrees and not self.others


class Explanation(NamedTuple):
    """An agent's latest step, for the screen to format."""

    rule: str
    # The step's first update, and how many it made.
    update: Update | GradientUpdate | None = None
    updates: int = 0
    # The states that traces or planning reached.
    states: Array | None = None
    # What to say in place of the move, and in place of the update.
    headline: str = ""
    remark: str = ""
    # What the book calls target − old.
    error_name: str = ""
    comparison: Comparison | None = None


class Agent(ABC):
    # How the method is presented. The formula is the target of its update.
    title: ClassVar[str]
    formula: ClassVar[str]
    summary: ClassVar[str]
    # What it logs as the return and the length of an episode, and what it calls an episode.
    curve_titles: ClassVar[tuple[str, str]] = ("Reward per episode", "Steps per episode")
    episode_name: ClassVar[str] = "episode"
    # Which of alpha, gamma and epsilon it uses.
    rates: ClassVar[tuple[str, ...]] = ("alpha", "gamma", "epsilon")
    # The settings of the group Methods that it reads.
    parameters: ClassVar[tuple[str, ...]] = ()
    # Why it may fail to settle in a stochastic MDP, if there is a known reason.
    weakness: ClassVar[str] = ""

    learns: ClassVar[Learns] = Learns.Q
    # Whether it estimates values at all, and whether it can do so from features.
    has_values: ClassVar[bool] = True
    takes_features: ClassVar[bool] = False
    # Whether even its table can grow past any return.
    table_can_diverge: ClassVar[bool] = False
    # Whether it takes actions in the MDP, and so has a position, and episodes with a return.
    acts: ClassVar[bool] = True
    # Whether its values count the cost of its own exploring. If not, it is off-policy.
    on_policy: ClassVar[bool] = False
    # Whether a step can update other states than the one that it leaves.
    updates_other_states: ClassVar[bool] = False
    # A student's code may be slow, or fail to compile.
    is_built_in: ClassVar[bool] = True
    # Of a student's code: whether it has been run, and whether it is a class that acts by itself.
    is_loaded: ClassVar[bool] = False
    is_a_class: ClassVar[bool] = False
    # Whether all that it has learnt can be handed on as a table.
    keeps_table: ClassVar[bool] = True
    # What trying that out showed; and whether its past can be made again from a copy.
    notes: ClassVar[tuple[str, ...]] = ()
    can_replay: ClassVar[bool] = True
    # Settings that suit it better than the usual defaults.
    defaults: ClassVar[Choices] = {}
    # What each call of `advance` costs, however few its steps.
    pause_seconds = 0.0

    def __init__(self, problem: Problem, kept: Arrays) -> None:
        """Takes over the arrays in `kept` that it can use, and makes the others anew."""
        self.problem, self.mdp, self.settings = problem, problem.mdp, problem.settings
        if (q := kept.get("q")) is None:
            q = np.zeros((self.mdp.n_states + 1, self.n_columns(self.mdp)))
            if np.any(first := self.first_row()):
                q[:-1][self.mdp.is_active] = first
        # Everything that it needs in order to go on. Only those that `specs` names are saved.
        self.arrays = {"q": q}

        # A setting such as n-step can resize the memory. All that it held is then forgotten.
        description = self.describe_memory(problem)
        specs = specs_in(description)
        remembers = all(name in kept and kept[name].shape == specs[name].shape for name in specs)
        for name, spec in specs.items():
            self.arrays[name] = kept[name] if remembers else np.zeros(spec.shape, spec.dtype)
        self.memory = filled_in(description, self.arrays)
        if not remembers:
            self.initialize_memory()

    @staticmethod
    def describe_memory(problem: Problem) -> Any:
        """Its parameters, and what it remembers besides Q."""
        return ()

    @classmethod
    def n_columns(cls, mdp: MDP) -> int:
        return 1 if cls.learns is Learns.V else mdp.n_actions

    def first_row(self) -> float | Array:
        """What each active state's row of a new table holds."""
        return self.settings.initial_q

    @classmethod
    def check(cls, problem: Problem) -> None:
        """Raise if it cannot work under these settings."""
        settings = problem.settings
        if settings.features != "table" and not cls.takes_features:
            raise InputError(
                f"{printable(settings.algo)} keeps a table, so it needs --features table. Features "
                "work with q-learning, sarsa, expected-sarsa, td-zero and the policy gradients."
            )
        if cls.learns is not Learns.Q and problem.mdp.n_states > MOST_EVALUATED:
            raise InputError(
                f"{settings.algo} is judged by its policy's exact values, which are worked out for "
                f"up to {MOST_EVALUATED:,} states. This has {problem.mdp.n_states:,}."
            )
        if settings.features == "tiles" and problem.mdp.n_states * settings.tilings > MOST_TILES:
            raise InputError(f"States × tilings may be at most {MOST_TILES:,}. Use fewer tilings.")

    def initialize_memory(self) -> None:  # noqa: B027 (most methods need not)
        """Fill a new memory, where zeros will not do."""

    @classmethod
    def specs(cls, problem: Problem) -> dict[str, Spec]:
        """The arrays that a saved run holds."""
        mdp = problem.mdp
        memory = specs_in(cls.describe_memory(problem))
        return {"q": floats(mdp.n_states + 1, cls.n_columns(mdp)), **memory}

    @classmethod
    def defaults_for(cls, problem: Problem) -> Choices:
        """Its `defaults`, with any that depend on the problem."""
        return dict(cls.defaults)

    @property
    def q(self) -> Array:
        """Its table of what it `learns`. A method that learns the same can take it over."""
        return self.arrays["q"][:-1]

    @property
    def policy(self) -> Array:
        """The set of each state's greedy actions."""
        return greedy(self.q)

    @property
    def estimate(self) -> Array:
        """What its judge is given: the greedy policy, a stochastic policy, or V."""
        return self.policy

    def by_action(self) -> Array:
        """The number to show for each state and action: Q, or else π(a|s)."""
        return self.q

    def error_curve(self) -> tuple[Array, Array] | None:
        """Some of its iterations, from 1, and its RMS error or largest change after each."""
        return None

    @property
    @abstractmethod
    def packed_policy(self) -> Array:
        """`policy`, `packed`. The game asks for it in every frame, so it must be quick."""

    def values(self, states: States = ALL) -> Array:
        """Its estimate of each state's value."""
        return row_max(self.q[states])

    @abstractmethod
    def action_probabilities(self, epsilon: float) -> Array:
        """π(a|s) as it behaves, exploring included. `epsilon` is as far as that has decayed."""

    @abstractmethod
    def advance(
        self, log: Log, stop: Stop, check: EpisodeCheck, *, watched: bool, may_compile: bool
    ) -> int:
        """Take one or more steps, up to `stop`, and log them. Returns the rule met, or NEVER.

        Only a `watched` step can be explained. Unless it `may_compile`, it must not wait for that.
        """

    @abstractmethod
    def explain(self, log: Log) -> Explanation:
        """The latest step, if that was watched."""

    @property
    def most_steps(self) -> int:
        """The largest budget that a run with no cap is given."""
        return 4_000_000_000

    @property
    def step_cost(self) -> int:
        """Roughly how many steps of Q-learning one of its steps costs."""
        return 1

    @property
    @abstractmethod
    def quick_steps(self) -> int:
        """A number of steps that takes a few milliseconds; or one, if one takes longer."""

    @property
    def needs_compiling(self) -> bool:
        return False

    @property
    def was_never_compiled(self) -> bool:
        """If so, `compile` takes seconds. Otherwise it only loads what is on disk."""
        return False

    def compile(self) -> None:  # noqa: B027 (a planner need not)
        """Get ready to run at full speed. This touches no array, so another thread may do it."""


# A method of learning or planning is a class of agents.
Method = type[Agent]
