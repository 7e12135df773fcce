"""The training loop. One key press, turbo and a sweep all run this, for every algorithm.

All of its state is in the arrays that it is given, so n calls of one step equal one call of n.
"""

from functools import cache
from typing import Any, NamedTuple

from tui_gold.agents.agent import Algorithm, Context, Transition, one_step
from tui_gold.agents.exploration import by_epsilon, by_softmax
from tui_gold.episodes.log import NONE, RECENT_STEPS, Log, log_episode
from tui_gold.episodes.stop_rules import NEVER, EpisodeCheck, Stop, rule_met
from tui_gold.episodes.table import UPDATES, Table
from tui_gold.jit import Kernel, as_int, inline
from tui_gold.mdp.mdp import GOES_ON, MDP, TIMEOUT, random_start, step
from tui_gold.mdp.random_bits import explores, random_bits, random_fraction
from tui_gold.settings import ALGORITHMS


class Rates(NamedTuple):
    """The settings that the loop reads."""

    key: int
    alpha: float
    gamma: float
    epsilon: float
    temperature: float
    alpha_decay: float
    alpha_min: float
    epsilon_decay: float
    epsilon_min: float
    n_step: int
    lambda_: float
    planning_steps: int
    kappa: float


@inline
def decayed(rate: float, factor: float, least: float) -> float:
    return max(rate * factor, min(rate, least))


@inline
def decay(progress: Any, rates: Rates) -> None:
    # The floor keeps clear of subnormal numbers, which are very slow.
    progress["alpha_factor"] = max(progress["alpha_factor"] * rates.alpha_decay, 1e-30)
    progress["epsilon_factor"] = max(progress["epsilon_factor"] * rates.epsilon_decay, 1e-30)


@inline
def first_state(mdp: MDP, bits: int) -> int:
    return random_start(mdp, random_bits(bits, 0))


@cache
def training_loop(algorithm: Algorithm, softmax: bool) -> Kernel[..., int]:
    """The loop compiled around one rule. What is fixed here costs nothing inside it."""
    learn = algorithm.learn or one_step(algorithm.target)  # type: ignore[arg-type]
    commits, choose = algorithm.commits, by_softmax if softmax else by_epsilon

    def advance(
        mdp: MDP,
        table: Table,
        memory: Any,
        log: Log,
        rates: Rates,
        stop: Stop,
        check: EpisodeCheck,
        last_step: int,
        last_episode: int,
    ) -> int:
        """Learn until either count is reached, or the stop rule is met, which is returned."""
        # Knowing the row length lets the compiler shift where it would multiply.
        assert table.q.shape[1] == 4 and table.read_only.shape[1] == 4
        assert (
            mdp.next_state.shape[1] == 4 and mdp.reward.shape[1] == 4 and table.best.shape[1] == 4
        )
        assert mdp.draw_order.shape[1] == 4 and mdp.draw_order.shape[2] == 4
        assert mdp.draw_thresholds.shape[1] == 4 and mdp.draw_thresholds.shape[2] == 4
        progress, end = log.progress[0], len(mdp.next_state)
        temperature = rates.temperature if softmax else 0.0
        time, met = progress["steps"], NEVER

        while time < last_step and progress["episodes"] < last_episode and met == NEVER:
            alpha = decayed(rates.alpha, progress["alpha_factor"], rates.alpha_min)
            epsilon = decayed(rates.epsilon, progress["epsilon_factor"], rates.epsilon_min)
            bits = random_bits(rates.key, time)
            state, action = as_int(progress["state"]), as_int(progress["action"])
            return_, ending = progress["episode_return"], TIMEOUT
            if state == NONE:
                state = first_state(mdp, bits)
            began = time - progress["episode_steps"]
            time_up = max(began + mdp.max_steps, time + 1)
            pause, done = min(last_step, time_up), False

            while time < pause and not done:
                if action == NONE:
                    action = choose(table, state, bits, epsilon, temperature)
                direction, reward, next_state = step(mdp, state, action, bits)
                done = next_state == end
                next_dice, next_action = random_bits(rates.key, time + 1), as_int(NONE)
                if commits:
                    next_action = choose(table, next_state, next_dice, epsilon, temperature)

                transition = Transition(
                    state,
                    action,
                    reward,
                    next_state,
                    next_action,
                    table.read_only[next_state],
                    done,
                    rates.gamma,
                    epsilon,
                    temperature,
                    random_fraction(bits),
                )
                context = Context(
                    alpha,
                    done or time + 1 == time_up,
                    time,
                    bits,
                    rates.n_step,
                    rates.lambda_,
                    rates.planning_steps,
                    rates.kappa,
                )
                if table.watched:
                    was_best = table.best[state, action]
                    explored = not was_best if softmax else explores(bits, epsilon)
                    last = log.last_step[0]
                    last["number"], last["state"], last["action"] = time + 1, state, action
                    last["outcome"], last["explored"], last["ending"] = direction, explored, GOES_ON
                    last["reward"], last["gamma"] = reward, rates.gamma
                    table.counts[UPDATES] = 0
                learn(table, memory, transition, context)

                log.trail[time & (RECENT_STEPS - 1)] = state
                log.visited[state] = True
                if done:
                    ending = as_int(mdp.ending[state, direction])
                state, action, bits = next_state, next_action, next_dice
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

    return Kernel(advance, f"{algorithm.name}_{softmax}", cached=algorithm.name in ALGORITHMS)
