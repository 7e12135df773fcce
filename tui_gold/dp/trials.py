"""Testing a policy by playing episodes with it, without learning."""

import numpy as np

from tui_gold.dp.evaluation import Report
from tui_gold.dp.performance import Performance
from tui_gold.jit import Array, Kernel
from tui_gold.mdp.mdp import GOES_ON, GUIDE_RANGES, MDP, SUCCESS, random_start, step
from tui_gold.mdp.policy import outcome_chances
from tui_gold.mdp.random_bits import DRAWS, key_for, random_bits
from tui_gold.mdp.search import can_reach

# The action is drawn with all of the bits that the outcome does not use.
_ACTION_DRAWS = DRAWS**2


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
    eventful = (mdp.ending != GOES_ON) | (mdp.reward != usual_reward)
    is_stuck = ~can_reach(mdp, outcome_chances(mdp, probabilities) > 0, eventful)
    thresholds = np.rint(probabilities.cumsum(axis=1) * _ACTION_DRAWS).astype(np.int64)
    totals, key, played = np.zeros(3), key_for(seed, purpose=1), 0
    while played < episodes:
        played = _play(mdp, (thresholds, is_stuck, totals), usual_reward, key, played, episodes)
        if report:
            report(played / episodes)
    successes, steps, reward = totals.tolist()
    mean_steps = steps / successes if successes else None
    return Performance(successes / episodes, mean_steps, reward / episodes)


@Kernel
def _play(
    mdp: MDP, arrays: tuple[Array, ...], usual_reward: float, key: int, episode: int, episodes: int
) -> int:
    thresholds, is_stuck, totals = arrays
    # Told the lengths of the rows, the compiler shifts where it would multiply.
    assert mdp.next_state.shape[1] == len(mdp.outcomes) and thresholds.shape[1] == len(mdp.actions)
    assert mdp.draw_guide.shape[1] == GUIDE_RANGES and mdp.draw_guide.shape[2] == len(mdp.actions)
    terminal, work = len(thresholds), 0
    while episode < episodes and work < 10_000_000:
        episode_key, steps, return_ = random_bits(key, episode), 0, 0.0
        state = random_start(mdp, episode_key)
        while state != terminal and steps < mdp.max_steps:
            if is_stuck[state]:
                return_ += usual_reward * (mdp.max_steps - steps)
                break
            bits, action = random_bits(episode_key, steps), 0
            for earlier in range(len(mdp.actions) - 1):
                action += bits & (_ACTION_DRAWS - 1) >= thresholds[state, earlier]
            outcome, reward, next_state = step(mdp, state, action, bits)
            steps, return_ = steps + 1, return_ + reward
            if next_state == terminal and mdp.ending[state, outcome] == SUCCESS:
                totals[0] += 1
                totals[1] += steps
            state = next_state
        totals[2] += return_
        episode, work = episode + 1, work + steps + 1
    return episode
