"""Testing a policy by playing episodes with it, without learning."""

import numpy as np

from tui_gold.jit import Array, Kernel
from tui_gold.planning.evaluation import Performance, Report
from tui_gold.planning.policy import moves_under
from tui_gold.world.dice import epsilon_greedy, faces, key_for, random_start, roll, slipped
from tui_gold.world.dynamics import GOES_ON, GOLD, World
from tui_gold.world.problem import Problem
from tui_gold.world.search import FAR, distances


def play_episodes(
    problem: Problem,
    policy: Array,
    epsilon: float,
    episodes: int,
    seed: int,
    report: Report | None = None,
) -> Performance:
    """Ties are broken at random. The dice are the test's own, so the run's are untouched."""
    world, step_reward = problem.world, problem.settings.step_reward
    # Where nothing but plain steps can ever follow, there is no need to sit out the time limit.
    stuck = np.zeros(len(policy) + 2, np.bool_)
    if not epsilon:
        eventful = (world.ending != GOES_ON) | (world.reward != step_reward)
        stuck = distances(world, moves_under(world, policy), eventful)[0] == FAR
    totals, key, played = np.zeros(3), key_for(seed, purpose=1 + (epsilon > 0)), 0
    while played < episodes:
        played = _play(
            world, policy, stuck, step_reward, faces(epsilon), key, played, episodes, totals
        )
        if report:
            report(played / episodes)
    golds, steps, reward = totals.tolist()
    return Performance(golds / episodes, steps / golds if golds else None, reward / episodes)


@Kernel
def _play(
    world: World,
    policy: Array,
    stuck: Array,
    step_reward: float,
    exploring: int,
    key: int,
    episode: int,
    episodes: int,
    totals: Array,
) -> int:
    assert world.successor.shape[1] == 4 and world.reward.shape[1] == 4
    end, sideways, work = len(policy), faces(world.slip / 2), 0
    while episode < episodes and work < 10_000_000:
        episode_key, steps, score = roll(key, episode), 0, 0.0
        state = random_start(world.starts, episode_key)
        while steps < world.max_steps:
            if stuck[state]:
                score += step_reward * (world.max_steps - steps)
                break
            dice, steps = roll(episode_key, steps), steps + 1
            direction = slipped(epsilon_greedy(policy[state], dice, exploring), dice, sideways)
            score += world.reward[state, direction]
            following = world.successor[state, direction]
            if following == end:
                if world.ending[state, direction] == GOLD:
                    totals[0] += 1
                    totals[1] += steps
                break
            state = following if following < end else random_start(world.starts, roll(dice, 1))
        totals[2] += score
        episode, work = episode + 1, work + steps + 1
    return episode
