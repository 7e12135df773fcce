"""The loop in which a student's class meets the MDP, in plain Python.

It has the frame of `episodes/loop.py`, and the same step, log and stop rules. It is separate since
here Python's own overhead is the whole cost, and there that is compiled away.
"""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from tui_gold.arrays import viewed
from tui_gold.episodes.log import NONE, Log, log_episode, log_visits
from tui_gold.episodes.loop import Rates, current_state
from tui_gold.episodes.stop_rules import NEVER, Stop
from tui_gold.mdp.mdp import TIMEOUT, bits_simplifier, step
from tui_gold.mdp.random_bits import batches_of_bits
from tui_gold.problem import Problem
from tui_gold.student.instance import Instance


class QuickWorld:
    """A problem's MDP, remembering each step that it has worked out."""

    def __init__(self, problem: Problem) -> None:
        self.mdp = viewed(problem.mdp)
        self.step = lru_cache(2**17)(partial(step, self.mdp))
        self.last_observation = cache(problem.last_observation)
        self._simplified = bits_simplifier(problem.mdp)

    def bits_from(self, key: int, time: int) -> Iterator[int]:
        batches = batches_of_bits(key, time)
        return chain.from_iterable(self._simplified(batch).tolist() for batch in batches)


class Hooks(NamedTuple):
    # If given, it makes the call to `learn`, and is told the step's number and its outcome too.
    watch: Callable[[int, int, tuple[Any, ...]], None] | None
    # Given the return and the ending of an episode: the stop rule that is met, or NEVER.
    after_episode: Callable[[float, int], int]


def advance(
    instance: Instance, world: QuickWorld, log: Log, rates: Rates, stop: Stop, hooks: Hooks
) -> int:
    """Learn until `stop` says so. Returns the stop rule if that was met, or else NEVER."""
    sample, learn, watch = instance.agent.sample, instance.learner(), hooks.watch
    checked, takes_next_action = instance.actions, instance.takes_next_action
    mdp, take_step, terminal = world.mdp, world.step, world.mdp.terminal
    progress, met, left_states = log.progress[0], NEVER, list[int]()
    time = first_time = progress["steps"]
    random_bits = world.bits_from(rates.key, time)

    try:
        while time < stop.last_step and progress["episodes"] < stop.last_episode and met == NEVER:
            state, action = current_state(mdp, rates, progress), progress["action"]
            return_, began = progress["episode_return"], time - progress["episode_steps"]
            time_up = max(began + mdp.max_steps, time + 1)
            pause, done, ending = min(time_up, stop.last_step), False, TIMEOUT

            try:
                while not done and time < pause:
                    if action == NONE:
                        action = checked[sample(state)]
                    outcome, reward, next_state = take_step(state, action, next(random_bits))
                    if done := next_state == terminal:
                        ending = mdp.ending[state, outcome]
                        next_state = world.last_observation(state, outcome)
                    next_action = checked[sample(next_state)] if takes_next_action else NONE
                    if watch:
                        watch(time, outcome, (state, action, next_state, next_action, reward, done))
                    elif takes_next_action:
                        learn(state, action, next_state, next_action, reward, done)
                    else:
                        learn(state, action, next_state, reward, done)
                    left_states.append(state)
                    state, action = next_state, next_action
                    time, return_ = time + 1, return_ + reward
            finally:  # If the student's code fails, the log is of the steps that were completed.
                progress["steps"], progress["state"], progress["action"] = time, state, action
                progress["episode_return"], progress["episode_steps"] = return_, time - began

            if done or time == time_up:
                log_episode(log, time - began, return_, ending)
                progress["state"] = progress["action"] = NONE
                progress["episode_return"], progress["episode_steps"] = 0.0, 0
                met = hooks.after_episode(return_, ending)
    finally:
        log_visits(log, first_time, np.array(left_states, np.int64))
    return met
