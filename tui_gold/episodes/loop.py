"""The training loop. One key press, turbo and a sweep all run this, for every algorithm.

All of its state is in the arrays that it is given, so n calls of one step equal one call of n.
"""

from functools import cache
from typing import Any, NamedTuple

from tui_gold.agents.agent import NOWHERE, UNDECIDED, Algorithm, Context, Transition, one_step
from tui_gold.agents.exploration import by_epsilon, by_softmax
from tui_gold.episodes.log import RECENT_STEPS, Records, log_episode, log_move
from tui_gold.episodes.stop_rules import NEVER, Judge, Stop, rule_met
from tui_gold.episodes.table import UPDATES, Table
from tui_gold.grid.dynamics import World
from tui_gold.jit import Kernel, inline, whole
from tui_gold.mdp.mdp import TIMEOUT
from tui_gold.mdp.random_bits import explores, faces, luck, random_start, roll, slipped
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
def first_state(world: World, dice: int) -> int:
    return random_start(world.starts, roll(dice, 0))


@cache
def training_loop(algorithm: Algorithm, softmax: bool) -> Kernel[..., int]:
    """The loop compiled around one rule. What is fixed here costs nothing inside it."""
    learn = algorithm.learn or one_step(algorithm.target)  # type: ignore[arg-type]
    commits, choose = algorithm.commits, by_softmax if softmax else by_epsilon

    def advance(
        world: World,
        table: Table,
        memory: Any,
        records: Records,
        rates: Rates,
        stop: Stop,
        judge: Judge,
        last_step: int,
        last_episode: int,
    ) -> int:
        """Learn until either count is reached, or the stop rule is met, which is returned."""
        # Knowing the row length lets the compiler shift where it would multiply.
        assert table.q.shape[1] == 4 and table.read_only.shape[1] == 4
        assert world.successor.shape[1] == 4 and world.reward.shape[1] == 4
        progress, end = records.progress[0], len(world.successor)
        temperature, sideways = rates.temperature if softmax else 0.0, faces(world.slip / 2)
        step, met = progress["steps"], NEVER

        while step < last_step and progress["episodes"] < last_episode and met == NEVER:
            alpha = decayed(rates.alpha, progress["alpha_factor"], rates.alpha_min)
            epsilon = decayed(rates.epsilon, progress["epsilon_factor"], rates.epsilon_min)
            exploring, dice = faces(epsilon), roll(rates.key, step)
            state, action = whole(progress["state"]), whole(progress["action"])
            score, outcome = progress["score"], TIMEOUT
            if state == NOWHERE:
                state = first_state(world, dice)
            began = step - progress["age"]
            time_up = max(began + world.max_steps, step + 1)
            pause, done = min(last_step, time_up), False

            while step < pause and not done:
                if action == UNDECIDED:
                    action = choose(table, state, dice, exploring, temperature)
                direction = slipped(action, dice, sideways)
                reward = world.reward[state, direction]
                next_state = whole(world.successor[state, direction])
                if next_state > end:
                    next_state = random_start(world.starts, roll(dice, 1))
                done = next_state == end
                next_dice, next_action = roll(rates.key, step + 1), whole(UNDECIDED)
                if commits:
                    next_action = choose(table, next_state, next_dice, exploring, temperature)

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
                    luck(dice),
                )
                context = Context(
                    alpha,
                    done or step + 1 == time_up,
                    step,
                    dice,
                    rates.n_step,
                    rates.lambda_,
                    rates.planning_steps,
                    rates.kappa,
                )
                if table.watched:
                    was_best = table.best[state] >> action & 1
                    explored = not was_best if softmax else explores(dice, exploring)
                    log_move(records, world, transition, context, direction, explored)
                    table.counts[UPDATES] = 0
                learn(table, memory, transition, context)

                records.trail[step & (RECENT_STEPS - 1)] = state
                records.visited[state] = True
                if done:
                    outcome = whole(world.ending[state, direction])
                state, action, dice = next_state, next_action, next_dice
                step, score = step + 1, score + reward

            progress["steps"] = step
            if done or step == time_up:
                log_episode(records, step - began, score, outcome)
                met = rule_met(stop, judge, world, table, records, score, outcome)
                decay(progress, rates)
                state, action, score, began = NOWHERE, UNDECIDED, 0.0, step
            progress["state"], progress["action"] = state, action
            progress["score"], progress["age"] = score, step - began
        return met

    return Kernel(advance, f"{algorithm.name}_{softmax}", cached=algorithm.name in ALGORITHMS)
