"""Testing a policy by playing episodes with it, without learning."""

import numpy as np

from tui_gold.dp.evaluation import Performance, Report
from tui_gold.grid.dynamics import World
from tui_gold.jit import Array, Kernel
from tui_gold.mdp.mdp import GOES_ON, SUCCESS
from tui_gold.mdp.policy import travel_under
from tui_gold.mdp.random_bits import BITS, faces, key_for, random_start, roll, slipped
from tui_gold.mdp.search import FAR, distances

# The action is drawn with the bits that slipping does not use.
_DRAWS = 1 << 2 * BITS


def play_episodes(
    world: World,
    step_reward: float,
    probabilities: Array,
    episodes: int,
    seed: int,
    report: Report | None = None,
) -> Performance:
    """The random numbers are the test's own, so the run's are untouched."""
    # Where nothing but plain steps can ever follow, there is no need to sit out the time limit.
    eventful = (world.ending != GOES_ON) | (world.reward != step_reward)
    stuck = distances(world, travel_under(world, probabilities) > 0, eventful)[0] == FAR
    thresholds = np.rint(probabilities.cumsum(axis=1) * _DRAWS).astype(np.int64)
    totals, key, played = np.zeros(3), key_for(seed, purpose=1), 0
    while played < episodes:
        played = _play(world, thresholds, stuck, step_reward, key, played, episodes, totals)
        if report:
            report(played / episodes)
    golds, steps, reward = totals.tolist()
    return Performance(golds / episodes, steps / golds if golds else None, reward / episodes)


@Kernel
def _play(
    world: World,
    thresholds: Array,
    stuck: Array,
    step_reward: float,
    key: int,
    episode: int,
    episodes: int,
    totals: Array,
) -> int:
    assert world.successor.shape[1] == 4 and world.reward.shape[1] == 4
    end, sideways, work = len(thresholds), faces(world.slip / 2), 0
    while episode < episodes and work < 10_000_000:
        episode_key, steps, score = roll(key, episode), 0, 0.0
        state = random_start(world.starts, episode_key)
        while steps < world.max_steps:
            if stuck[state]:
                score += step_reward * (world.max_steps - steps)
                break
            dice, steps = roll(episode_key, steps), steps + 1
            draw, action = dice & (_DRAWS - 1), 0
            for earlier in range(3):
                action += draw >= thresholds[state, earlier]
            direction = slipped(action, dice, sideways)
            score += world.reward[state, direction]
            following = world.successor[state, direction]
            if following == end:
                if world.ending[state, direction] == SUCCESS:
                    totals[0] += 1
                    totals[1] += steps
                break
            state = following if following < end else random_start(world.starts, roll(dice, 1))
        totals[2] += score
        episode, work = episode + 1, work + steps + 1
    return episode
