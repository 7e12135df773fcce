"""What an algorithm is made of, and what it is told about each step."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tui_gold.agents.memory import NoMemory
from tui_gold.episodes.table import Table, move_towards
from tui_gold.jit import Array, inline
from tui_gold.problem import Problem
from tui_gold.settings import Choices, Settings


class Transition(NamedTuple):
    """One move, and the rates in force. A one-step rule is a function of this alone."""

    state: int
    action: int
    reward: float
    next_state: int
    # The action that the robot will take next, if the algorithm `commits` to it.
    next_action: int
    # The Q-values of the next state: all zero if the move reached gold or a hazard.
    next_q: Array
    # Whether it did. A time-out is not `done`, so it bootstraps.
    done: bool
    gamma: float
    epsilon: float
    # Above 0 if the robot explores by softmax and not by epsilon.
    temperature: float
    # From 0 to 1, for a rule that needs chance. Unlike `random`, it repeats with the seed.
    luck: float


class Context(NamedTuple):
    """What the methods with a memory need besides."""

    alpha: float
    # Whether the episode ends here, by a time-out too.
    last: bool
    # Steps before this one, and a key for rolls of the rule's own.
    clock: int
    bits: int
    n_step: int
    lambda_: float
    planning_steps: int
    kappa: float


class Swept(NamedTuple):
    """What a planner reports after each sweep. Its rounds count as episodes."""

    change: float
    round_over: bool
    converged: bool


Target = Callable[[Transition], float]
Learn = Callable[[Table, Any, Transition, Context], None]


@dataclass(frozen=True, eq=False)
class Algorithm:
    name: str
    title: str
    # What Q moves towards, and what is special about that.
    formula: str
    summary: str
    # A one-step rule gives only its `target`. Others give `learn`; planners give `sweep`.
    target: Target | None = None
    learn: Learn | None = None
    sweep: Callable[[Any, Array, Array], Swept] | None = None
    # A NamedTuple of `Slot`s, given the number of cells. `learn` gets it with arrays in them.
    memory: Callable[[int, Settings], Any] = lambda cells, settings: NoMemory()
    # Fills a new memory from the table, where zeros will not do.
    prepare: Callable[[Any, Array], None] | None = None
    # Whether it chooses its next action before it learns, and then takes that very action.
    commits: bool = False
    # Whether its values count the cost of its own exploring.
    on_policy: bool = False
    # Whether it plans from each move's latest outcome, as if the world had no chance in it.
    has_deterministic_model: bool = False
    # Roughly how many steps of Q-learning one of its steps costs, for sizing chunks and budgets.
    cost: Callable[[Settings], int] = lambda settings: 1
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # Further defaults, which depend on the map.
    defaults_for: Callable[[Problem], Choices] = lambda problem: {}


def one_step(target: Target) -> Learn:
    @inline
    def learn(table: Table, memory: Any, t: Transition, context: Context) -> None:
        move_towards(table, t.state, t.action, target(t), context.alpha)

    return learn
