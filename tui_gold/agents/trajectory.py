"""The steps whose update is still to come, for methods that wait for several rewards."""

from typing import NamedTuple

from tui_gold.agents.arrays import floats, integers
from tui_gold.episodes.loop import TimeStep
from tui_gold.jit import Array, as_int, inline
from tui_gold.mdp.mdp import MDP


class Trajectory(NamedTuple):
    # Oldest first. Only the first `length[0]` entries are in use.
    state: Array
    action: Array
    reward: Array
    length: Array


def describe_trajectory(mdp: MDP, longest: int) -> Trajectory:
    state, action = integers(longest, below=mdp.n_states), integers(longest, below=mdp.n_actions)
    return Trajectory(state, action, reward=floats(longest), length=integers(1, below=longest))


@inline
def append(trajectory: Trajectory, t: TimeStep) -> int:
    """Add a step, and return the new length. The caller stores what is left of that."""
    last = trajectory.length[0]
    trajectory.state[last], trajectory.action[last] = t.state, t.action
    trajectory.reward[last] = t.reward
    return as_int(last) + 1
