"""The terms of one state's Bellman backup, and a planner's sweep taken one state at a time."""

from typing import NamedTuple, cast

import numpy as np

from tui_gold.agents.agent import Agent
from tui_gold.agents.planner import Planner
from tui_gold.training.trainer import Trainer


class Term(NamedTuple):
    chance: float
    reward: float
    # V of the next state; None if the episode ends there.
    value: float | None


class Backup(NamedTuple):
    """q(s, a) = Σ chance × (reward + γ value), for each action a."""

    state: int
    gamma: float
    # By action, the likeliest first.
    terms: list[list[Term]]
    # The outcomes that some action can have.
    outcomes: list[int]

    def total(self, action: int) -> float:
        return sum(p * (r + self.gamma * (v or 0.0)) for p, r, v in self.terms[action])


def backup_of(agent: Agent, state: int) -> Backup:
    """From the agent's own values, and the true chances and rewards."""
    mdp = agent.mdp

    def value(next_state: int) -> float | None:
        if next_state == mdp.terminal:
            return None
        states = mdp.starts if next_state == mdp.restart else np.array([next_state])
        return float(agent.values(states).mean())

    values, rewards = list(map(value, mdp.next_state[state].tolist())), mdp.reward[state].tolist()
    chances, terms = mdp.chance[mdp.terrain[state]], []
    for action, row in enumerate(chances.tolist()):
        order = sorted(np.flatnonzero(row), key=lambda k: (-round(row[k], 9), k != action))
        terms.append([Term(row[k], rewards[k], values[k]) for k in order])
    return Backup(state, agent.settings.gamma, terms, np.flatnonzero(chances.any(axis=0)).tolist())


class PartSweep:
    """The planner's next sweep, shown up to one state. The planner itself has not moved.

    Every backup in a sweep reads the values from before it, so showing them in turn changes none.
    """

    def __init__(self, trainer: Trainer) -> None:
        ahead = trainer.copy()
        cast(Planner, ahead.agent).look_ahead()
        sums = ahead.agent.q.copy()
        ahead.advance(1)
        self.swept = ahead.agent
        # A swept state shows the sums that gave its value, and not yet those of the next sweep.
        self.swept.q[:] = sums
        self.states = np.flatnonzero(trainer.problem.mdp.is_active)
        self.place = 0

    @property
    def state(self) -> int:
        return int(self.states[self.place])
