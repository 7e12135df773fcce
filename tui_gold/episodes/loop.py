"""The loop in which a learner meets the MDP. A key press, turbo and a sweep all run this.

It is the frame that the book's boxes share, as in sections 6.4 and 6.5:

    Loop for each episode:
        Initialize S
        Loop for each step of the episode:
            Choose A from S
            Take action A, observe R, S′
            Learn, by the method's own rule
            S ← S′

All of its state is in the arrays that it is given, so it can pause after any step and go on later.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from tui_gold.episodes.log import NONE, Log, log_episode, log_visit
from tui_gold.episodes.stop_rules import NEVER, EpisodeCheck, Stop, rule_met
from tui_gold.episodes.table import UPDATES, Table, is_greedy
from tui_gold.jit import Kernel, as_int, inline
from tui_gold.mdp.mdp import GOES_ON, GUIDE_RANGES, MDP, TIMEOUT, random_start, step
from tui_gold.mdp.random_bits import explores, key_for, random_bits
from tui_gold.settings import Settings


class TimeStep(NamedTuple):
    """What a method is told about each step."""

    # S, A, R, S′, A′. A′ is NONE unless the method `chooses_next_action`.
    state: int
    action: int
    reward: float
    next_state: int
    next_action: int
    # Whether S′ is terminal. Its values are 0, so a target needs no special case for it.
    done: bool
    # Whether the episode ends here, which it also does at the time limit.
    is_last: bool
    # The run's steps before this one, and random bits for whatever the method draws itself.
    time: int
    bits: int
    # Alpha and epsilon are as decayed so far. The temperature is 0 except under softmax.
    alpha: float
    gamma: float
    epsilon: float
    temperature: float


# Given the table, the state, random bits, epsilon and the temperature, returns an action.
Act = Callable[[Table, int, int, float, float], int]
# Given the table, the method's own memory and a step, updates the first two.
Learn = Callable[[Table, Any, TimeStep], None]


class Rates(NamedTuple):
    """The settings that the loop reads."""

    key: int
    temperature: float
    gamma: float
    alpha: float
    alpha_decay: float
    alpha_min: float
    epsilon: float
    epsilon_decay: float
    epsilon_min: float

    @classmethod
    def of(cls, settings: Settings) -> Rates:
        temperature = settings.temperature if settings.exploration == "softmax" else 0.0
        others = (float(getattr(settings, name)) for name in cls._fields[2:])
        rates = cls(key_for(settings.seed), temperature, *others)
        return rates._replace(epsilon=0.0) if settings.exploration == "ucb" else rates


@inline
def alpha_and_epsilon(rates: Rates, progress: Any) -> tuple[float, float]:
    """The step size and the exploration rate of this episode, after their decay."""
    alpha = max(rates.alpha * progress["alpha_factor"], min(rates.alpha, rates.alpha_min))
    floor = min(rates.epsilon, rates.epsilon_min)
    return alpha, max(rates.epsilon * progress["epsilon_factor"], floor)


@inline
def current_state(mdp: MDP, rates: Rates, progress: Any) -> int:
    """The state that the next step leaves. Between episodes, that is a start."""
    if progress["state"] != NONE:
        return as_int(progress["state"])
    if len(mdp.starts) == 1:
        return as_int(mdp.starts[0])
    return random_start(mdp, random_bits(random_bits(rates.key, progress["steps"]), 0))


@cache
def training_loop(
    act: Act,
    learn: Learn,
    chooses_next_action: bool,
    counts_tries: bool,
    shape: tuple[int, int, int],
    name: str,
) -> Kernel[..., int]:
    """The loop, compiled round one method. It is kept on disk under `name`, if that is given."""
    n_actions, n_outcomes, n_columns = shape

    def advance(
        mdp: MDP, table: Table, memory: Any, log: Log, rates: Rates, stop: Stop, check: EpisodeCheck
    ) -> int:
        """Learn until `stop` says so. Returns the stop rule if that was met, or else NEVER."""
        # Told the lengths of the rows, the compiler unrolls every loop over them.
        assert table.values.shape[1] == n_columns and table.read_only.shape[1] == n_columns
        assert table.greedy.shape[1] == (n_columns + 7) // 8 and table.policy.shape[1] == n_actions
        assert mdp.next_state.shape[1] == n_outcomes and mdp.reward.shape[1] == n_outcomes
        assert mdp.draw_guide.shape[1] == GUIDE_RANGES and mdp.draw_guide.shape[2] == n_actions
        progress, terminal, met = log.progress[0], len(mdp.next_state), NEVER
        time, temperature = progress["steps"], rates.temperature

        # Loop for each episode. The first may be one that an earlier call left unfinished.
        while time < stop.last_step and progress["episodes"] < stop.last_episode and met == NEVER:
            alpha, epsilon = alpha_and_epsilon(rates, progress)
            # Initialize S, or take it up where it was.
            state, action = current_state(mdp, rates, progress), as_int(progress["action"])
            return_, began = progress["episode_return"], time - progress["episode_steps"]
            time_up = max(began + mdp.max_steps, time + 1)  # The limit may have just been cut.
            bits, ending, done = random_bits(rates.key, time), TIMEOUT, False

            # Loop for each step of the episode.
            while not done and time < min(time_up, stop.last_step):
                # Choose A from S, unless it was chosen as A′ in the step before.
                if action == NONE:
                    action = act(table, state, bits, epsilon, temperature)
                # Take action A, observe R, S′.
                outcome, reward, next_state = step(mdp, state, action, bits)
                done = next_state == terminal
                if counts_tries:
                    table.tries[state, action] += 1
                # Choose A′ from S′, if the method learns from that. A terminal S′ has zeros.
                next_bits, next_action = random_bits(rates.key, time + 1), as_int(NONE)
                if chooses_next_action:
                    next_action = act(table, next_state, next_bits, epsilon, temperature)

                is_last = done or time + 1 == time_up
                t = TimeStep(
                    state, action, reward, next_state, next_action, done, is_last, time, bits,
                    alpha, rates.gamma, epsilon, temperature,
                )  # fmt: skip
                if table.watched:
                    log_step(log, table, t, outcome)
                learn(table, memory, t)

                log_visit(log, time, state)
                if done:
                    ending = as_int(mdp.ending[state, outcome])
                # S ← S′; A ← A′.
                state, action, bits = next_state, next_action, next_bits
                time, return_ = time + 1, return_ + reward

            progress["steps"] = time
            if done or time == time_up:
                log_episode(log, time - began, return_, ending)
                met = rule_met(stop, check, mdp, table, log, return_, ending)
                decay(progress, rates)
                state, action, return_, began = NONE, NONE, 0.0, time
            progress["state"], progress["action"] = state, action
            progress["episode_return"], progress["episode_steps"] = return_, time - began
        return met

    return Kernel(advance, f"{name}_{act.__name__}_{n_actions}_{n_outcomes}", cached=bool(name))


@inline
def log_step(log: Log, table: Table, t: TimeStep, outcome: int) -> None:
    last = log.last_step[0]
    last["number"], last["state"], last["action"] = t.time + 1, t.state, t.action
    last["outcome"], last["ending"] = outcome, GOES_ON
    last["reward"], last["gamma"] = t.reward, t.gamma
    if t.temperature or len(table.tries):
        last["explored"] = not is_greedy(table, t.state, t.action)
    else:
        last["explored"] = explores(t.bits, t.epsilon)
    table.counts[UPDATES] = 0


@inline
def decay(progress: Any, rates: Rates) -> None:
    # The floor keeps clear of subnormal numbers, which are very slow.
    progress["alpha_factor"] = max(progress["alpha_factor"] * rates.alpha_decay, 1e-30)
    progress["epsilon_factor"] = max(progress["epsilon_factor"] * rates.epsilon_decay, 1e-30)
