"""One-step TD methods (Sutton and Barto, chapter 6), which differ only in their target.

    Q(S, A) ← Q(S, A) + α [target − Q(S, A)]

The term in brackets is the TD error, and α is the step size.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from tui_gold.episodes.loop import Learn, TimeStep
from tui_gold.episodes.table import Table, move_towards
from tui_gold.jit import Array, inline
from tui_gold.mdp.random_bits import random_fraction


class Transition(NamedTuple):
    """What a target is a function of. Students' rules get this too, so its names are public."""

    state: int
    action: int
    reward: float
    next_state: int
    # The action that will be taken next, if the method `chooses_next_action`.
    next_action: int
    # The Q-values of the next state: all zero if it is terminal.
    next_q: Array
    # Whether it is. A time-out is not `done`, so it bootstraps.
    done: bool
    gamma: float
    epsilon: float
    # Above 0 if the agent explores by softmax and not by epsilon.
    temperature: float
    # From 0 to 1, for a rule that needs chance. Unlike `random`, it repeats with the seed.
    luck: float


Target = Callable[[Transition], float]


def one_step(target: Target) -> Learn:
    """The update rule that moves Q(S, A) towards this target."""

    @inline
    def learn(q: Table, memory: Any, t: TimeStep) -> None:
        transition = Transition(
            t.state, t.action, t.reward, t.next_state, t.next_action, q.read_only[t.next_state],
            t.done, t.gamma, t.epsilon, t.temperature, random_fraction(t.bits),
        )  # fmt: skip
        move_towards(q, t.state, t.action, target(transition), t.alpha)

    return learn
