"""Feeding an agent chosen transitions, and noting what it does. Nothing here judges that.

Its table is only ever read. Values get into it by steps that end an episode, whose target is just
the reward, so this works however the table is kept.
"""

import math
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from tui_gold.student.instance import RATES, Arguments, Instance

# No two rates are alike, and none is a usual default.
PROBE_ARGUMENTS = Arguments(n_states=8, n_actions=4, alpha=0.3, gamma=0.8, epsilon=0.25)
# Episodes first end in BLANK. Then they end in FILLED, whose values by that time are not zero.
FILLED, BLANK = 6, 7
# Each state's first rewards. Each action is the best somewhere, one row has a zero, one is all
# below zero, and in the last two rows there are ties.
FIRST_REWARDS = (
    (25.0, -12.0, 0.0, 14.0),
    (4.0, 32.0, -21.0, 15.0),
    (-9.0, 12.0, 28.0, -25.0),
    (-35.0, -18.0, -44.0, -5.0),
    (11.0, -7.0, 36.0, 22.0),
    (-15.0, 18.0, 18.0, 4.0),
    (21.0, 21.0, 21.0, 21.0),
)
# With no table to read, first rewards are repeated until the first values are forgotten.
REPEATS = 60
# With no `predict` either, the commonest of this many samples counts as the greedy action.
VOTES = 75
EPSILONS = (0.1, 0.6)
# The states whose choices are counted, and how many of each.
CHOICE_STATES, SAMPLES = (0, 1, 2, 3, FILLED), 1200

Rows = list[list[float]]


class Probe(NamedTuple):
    obs: int
    action: int
    next_obs: int
    next_action: int
    reward: float
    done: bool


def _later_probes() -> list[Probe]:
    draw, probes = random.Random(0), [Probe(0, 1, 2, 3, -2.0, False), Probe(1, 2, 5, 0, 4.0, False)]
    probes.append(Probe(2, 0, 3, 1, 1.5, False))  # While the rows that these lead to are as given.
    while len(probes) < 300:
        obs, next_obs, done = draw.randrange(FILLED), draw.randrange(FILLED), draw.random() < 0.2
        action = draw.randrange(4)
        next_action = draw.randrange(4)
        reward = draw.randint(-30, 30) / 2
        probes.append(Probe(obs, action, FILLED if done else next_obs, next_action, reward, done))
    return probes


FIRST_PROBES = [
    Probe(obs, action, BLANK, (action + 1) % 4, reward, True)
    for obs, rewards in enumerate(FIRST_REWARDS)
    for action, reward in enumerate(rewards)
]
PROBES = FIRST_PROBES + _later_probes()


@dataclass
class Updates:
    """For each of `PROBES` that it got through. An entry that a dict lacks is NaN."""

    next_actions: list[int] = field(default_factory=list)
    before: list[Rows] = field(default_factory=list)
    after: list[Rows] = field(default_factory=list)
    # In place of those two, for an agent with no table: its greedy action in the updated state.
    best_actions: list[int] = field(default_factory=list)
    # The rates that it tried to change by itself.
    changed_rates: list[str] = field(default_factory=list)


@dataclass
class Choices:
    """At one epsilon, for each of `CHOICE_STATES`."""

    values: Rows
    counts: list[list[int]]


def observe_updates(instance: Instance, seen: Updates) -> None:
    """Fills in `seen` as it goes, so that what came before a failure is kept."""
    table, hold_rates = instance.table, _rate_holder(instance)
    if table:
        table.unseen = math.nan

    def sample(obs: int) -> int:
        """As in a real loop, which it may rely on. A failure is found with its choices."""
        with suppress(Exception):
            return instance.sample(obs)
        return 0

    with instance.drawing():
        for probe in PROBES:
            obs, _, next_obs, next_action, _, done = probe
            sample(obs)
            if instance.takes_next_action:
                sample(next_obs)
            before = table.read().tolist() if table else []
            for _ in range(REPEATS if next_obs == BLANK and not table else 1):
                seen.changed_rates = sorted({*seen.changed_rates, *hold_rates()})
                instance.learn(probe)
            after = table.read().tolist() if table else []
            if not (instance.takes_next_action or done):  # It may have chosen A′ for itself.
                next_action = sample(next_obs)
            if table:
                seen.before.append(before)
                seen.after.append(after)
            else:
                seen.best_actions.append(instance.best_action(obs, VOTES))
            seen.next_actions.append(next_action)


def observe_choices(instance: Instance) -> Choices:
    hold_rates = _rate_holder(instance)
    counts = [[0] * PROBE_ARGUMENTS.n_actions for _ in CHOICE_STATES]
    with instance.drawing():
        for probe in FIRST_PROBES * (1 if instance.table else REPEATS):
            hold_rates()
            with suppress(Exception):  # A failure to learn is found with its updates.
                instance.learn_reward(probe.obs, probe.action, probe.reward, BLANK)
        for obs, row in zip(CHOICE_STATES, counts, strict=True):
            for _ in range(SAMPLES):
                hold_rates()
                row[instance.sample(obs)] += 1
        values = instance.table.read().tolist() if instance.table else FIRST_REWARDS
    return Choices([list(values[obs]) for obs in CHOICE_STATES], counts)


def observe_play(instance: Instance) -> list[object]:
    """What it does in a short run of made-up steps, for comparing with another such run."""
    seen: list[object] = []
    with instance.drawing():
        for obs, _, next_obs, _, reward, done in PROBES:
            action = instance.sample(obs)
            next_action = instance.sample(next_obs) if instance.takes_next_action else 0
            instance.learn((obs, action, next_obs, next_action, reward, done))
            seen.append(action)
        return [*seen, instance.table and instance.table.read().tobytes()]


def _rate_holder(instance: Instance) -> Callable[[], list[str]]:
    """An agent may decay its own rates. This function puts them back, and says which had moved."""
    rates = {n: rate for rate in RATES for n in instance.names_of_rate(rate)}
    attributes = getattr(instance.agent, "__dict__", {})

    def hold() -> list[str]:
        moved = []
        for name, rate in rates.items():
            if attributes[name] != getattr(instance.arguments, rate):
                attributes[name] = getattr(instance.arguments, rate)
                moved.append(rate)
        return moved

    return hold
