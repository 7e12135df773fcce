"""How a policy does within the time limit: exactly, or by playing episodes with it.

For the exact figures, all possible episodes are followed at once: the chance of being in each state
is carried forward, step by step, until every episode has ended or the time is up.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_gold.jit import Array, Kernel
from tui_gold.mdp.mdp import GOES_ON, GUIDE_RANGES, MDP, SUCCESS, random_start, step
from tui_gold.mdp.policy import outcome_chances
from tui_gold.mdp.random_bits import DRAWS, key_for, random_bits
from tui_gold.mdp.search import can_reach, distances

# Told how far along a long job is, from 0 to 1.
Report = Callable[[float], object]

# Chances this small are dropped. All of them together could not change the seventh decimal, and
# on a 512x512 field they change the eleventh.
NEGLIGIBLE = 1e-17
# State visits after which following every possible episode is given up: about twenty seconds.
MOST_WORK = 2_000_000_000
# The same for a figure that no one asked for, and so should not wait for: about a second.
QUICK_WORK = 100_000_000
# The action is drawn with all of the bits that the outcome does not use.
_ACTION_DRAWS = DRAWS**2
# The most steps of the episodes that are played together, between two reports.
BATCH_STEPS = 50_000_000
_EPISODE = np.dtype(
    [("key", "i8"), ("return", "f8"), ("steps", "i8"), ("state", "u4"), ("ending", "u1")],
    align=True,
)


@dataclass(frozen=True)
class Performance:
    """A policy over whole episodes, with the time limit."""

    success_rate: float
    # Of the episodes that succeed; None if none does.
    mean_steps: float | None
    # Undiscounted.
    mean_return: float


class Totals(NamedTuple):
    """Sums over all possible episodes up to `time`, each weighted by its chance."""

    time: int
    success: float
    steps_to_success: float
    reward: float
    unfinished: float


def performance(
    mdp: MDP,
    probabilities: Array,
    *,
    success_only: bool = False,
    most_work: int = MOST_WORK,
    report: Report | None = None,
) -> Performance | None:
    """The policy's exact performance, or None if that would take too long to work out.

    `success_only` is quicker: it drops episodes that cannot succeed in time, and so the return.
    """
    *_, end = _follow(mdp, probabilities, success_only, most_work, report)
    if end.unfinished:
        return None
    mean_steps = end.steps_to_success / end.success if end.success else None
    return Performance(min(end.success, 1.0), mean_steps, np.nan if success_only else end.reward)


def does_as_well(
    mdp: MDP, probabilities: Array, success_rate: float, mean_steps: float, report: Report | None
) -> bool:
    """Whether the policy has at least this success rate, above 0, in at most these mean steps.

    It stops as soon as the unfinished episodes could no longer change the answer.
    """
    for time, success, steps, _, unfinished in _follow(mdp, probabilities, True, MOST_WORK, report):
        lacking = max(success_rate - success, 0.0)
        if lacking > unfinished or steps + lacking * time > mean_steps * (success + lacking):
            return False
        at_worst = (steps + unfinished * mdp.max_steps) / (success + unfinished)
        if not lacking and at_worst <= mean_steps:
            return True
    return False


def _follow(
    mdp: MDP, probabilities: Array, success_only: bool, most_work: int, report: Report | None
) -> Iterator[Totals]:
    chances = outcome_chances(mdp, probabilities)
    needs = np.zeros(mdp.n_states, np.int32)
    if success_only:
        needs = distances(mdp, chances > 0, mdp.ending == SUCCESS)[0]
    # For this step and the next: the chance of being in each state, and the states that have any.
    mass, occupied = np.zeros((2, mdp.restart + 1)), np.zeros((2, mdp.restart + 1), np.uint32)
    mass[0, mdp.starts], occupied[0, : len(mdp.starts)] = 1 / len(mdp.starts), mdp.starts
    totals = np.zeros(3)
    time, alive, work = 0, len(mdp.starts), 0
    while alive and time < mdp.max_steps and work <= most_work:
        time, alive, done = _flow(mdp, (chances, needs, mass, occupied, totals), time, alive)
        work += done
        unfinished = float(mass.sum()) if time < mdp.max_steps else 0.0
        if report:
            report(max(time / mdp.max_steps, work / most_work, 1 - unfinished))
        success, steps_to_success, reward = totals.tolist()
        yield Totals(time, success, steps_to_success, reward, unfinished)


@Kernel
def _flow(mdp: MDP, arrays: tuple[Array, ...], time: int, alive: int) -> tuple[int, int, int]:
    chances, needs, mass, occupied, totals = arrays
    restart, work = len(chances) + 1, 0
    while alive and time < mdp.max_steps and work < 200_000 + 10 * len(chances):
        now, then, arrived = time & 1, 1 - (time & 1), 0
        success = reward = 0.0
        for state in occupied[now, :alive]:
            here, mass[now, state] = mass[now, state], 0.0
            if here < NEGLIGIBLE or needs[state] > mdp.max_steps - time:
                continue
            for outcome in range(len(mdp.outcomes)):
                share, following = here * chances[state, outcome], mdp.next_state[state, outcome]
                reward += share * mdp.reward[state, outcome]
                if mdp.ending[state, outcome] == SUCCESS:
                    success += share
                if share > 0 and mdp.ending[state, outcome] == GOES_ON:
                    occupied[then, arrived] = following
                    arrived += mass[then, following] == 0 and following != restart
                    mass[then, following] += share
        if mass[then, restart] > 0:
            for start in mdp.starts:
                occupied[then, arrived] = start
                arrived += mass[then, start] == 0
                mass[then, start] += mass[then, restart] / len(mdp.starts)
            mass[then, restart] = 0.0
        time, work, alive = time + 1, work + alive, arrived
        totals[0] += success
        totals[1] += success * time
        totals[2] += reward
    return time, alive, work


def play_episodes(
    mdp: MDP,
    usual_reward: float,
    probabilities: Array,
    episodes: int,
    seed: int,
    report: Report | None = None,
) -> Performance:
    """The policy's sampled performance. The random bits are the test's own, not a run's.

    Where every later step must pay `usual_reward`, the rest of the episode is not played out.
    """
    successes, steps, reward = 0, 0, 0.0
    for batch in _batches(mdp, usual_reward, probabilities, episodes, seed, report):
        succeeds = batch["ending"] == SUCCESS
        successes += int(succeeds.sum())
        steps += int(batch["steps"][succeeds].sum())
        reward += float(batch["return"].sum())
    mean_steps = steps / successes if successes else None
    return Performance(successes / episodes, mean_steps, reward / episodes)


def sample_endings(mdp: MDP, probabilities: Array, episodes: int, report: Report | None) -> Array:
    """By ending: how many of these episodes have it. Those that run out of time have GOES_ON."""
    batches = _batches(mdp, 0.0, probabilities, episodes, 0, report)
    return np.bincount(np.concatenate([batch["ending"] for batch in batches]), minlength=3)


def _batches(
    mdp: MDP,
    usual_reward: float,
    probabilities: Array,
    episodes: int,
    seed: int,
    report: Report | None,
) -> Iterator[Array]:
    eventful = (mdp.ending != GOES_ON) | (mdp.reward != usual_reward)
    is_stuck = ~can_reach(mdp, outcome_chances(mdp, probabilities) > 0, eventful)
    thresholds = np.rint(probabilities.cumsum(axis=1) * _ACTION_DRAWS).astype(np.int64)
    key = key_for(seed, purpose=1)
    batch_size = min(max(BATCH_STEPS // mdp.max_steps, 1), 4096)
    for first in range(0, episodes, batch_size):
        batch = np.zeros(min(batch_size, episodes - first), _EPISODE)
        playing = np.arange(len(batch), dtype=np.uint32)
        _play(mdp, (thresholds, is_stuck, playing), usual_reward, key, first, batch)
        yield batch
        if report:
            report((first + len(batch)) / episodes)


@Kernel
def _play(
    mdp: MDP, arrays: tuple[Array, ...], usual_reward: float, key: int, first: int, batch: Array
) -> None:
    """All of the episodes take each step together, so the processor can overlap their work."""
    thresholds, is_stuck, playing = arrays
    assert mdp.draw_guide.shape[1] == GUIDE_RANGES and mdp.draw_guide.shape[2] == len(mdp.actions)
    assert mdp.next_state.shape[1] == len(mdp.outcomes) == mdp.reward.shape[1]
    assert thresholds.shape[1] == len(mdp.actions)
    for number in range(len(batch)):
        batch[number]["key"] = random_bits(key, first + number)
        batch[number]["state"] = random_start(mdp, batch[number]["key"])
    terminal, time, left = len(thresholds), 0, len(batch)
    while left and time < mdp.max_steps:
        were_playing, left = left, 0
        for place in range(were_playing):
            episode = batch[playing[place]]
            state = episode["state"]
            if is_stuck[state]:
                episode["return"] += usual_reward * (mdp.max_steps - time)
                continue
            bits, action = random_bits(episode["key"], time), 0
            for earlier in range(len(mdp.actions) - 1):
                action += bits & (_ACTION_DRAWS - 1) >= thresholds[state, earlier]
            outcome, reward, next_state = step(mdp, state, action, bits)
            episode["return"] += reward
            if next_state == terminal:
                episode["steps"] = time + 1
                episode["ending"] = mdp.ending[state, outcome]
            else:
                episode["state"], playing[left] = next_state, playing[place]
                left += 1
        time += 1
