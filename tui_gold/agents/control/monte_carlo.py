"""Every-visit, constant-α Monte Carlo control (Sutton and Barto, sections 5.4 and 6.1).

When an episode ends, each of its steps is updated towards the return G that followed, last first:

    G ← γ G + R        Q(S, A) ← Q(S, A) + α [G − Q(S, A)]
"""

from typing import ClassVar

from tui_gold.agents.control.n_step_sarsa import Trajectory, append, describe_trajectory
from tui_gold.agents.learner import Learner
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table, move_towards
from tui_gold.jit import inline
from tui_gold.problem import Problem
from tui_gold.settings import Choices

# A longer episode is learnt from in pieces of this length, each bootstrapped like a time-out.
LONGEST_EPISODE = 1_000_000


@inline
def learn(q: Table, episode: Trajectory, t: TimeStep) -> None:
    length = append(episode, t)
    if t.is_last or length == len(episode.reward):
        # Zero at a terminal state. After a time-out, Q's estimate of what was to come.
        return_ = q.values[t.next_state, t.next_action]
        for i in range(length - 1, -1, -1):
            return_ = t.gamma * return_ + episode.reward[i]
            move_towards(q, episode.state[i], episode.action[i], return_, t.alpha)
        length = 0
    episode.length[0] = length


def describe_episode(problem: Problem) -> Trajectory:
    return describe_trajectory(problem.mdp, min(problem.mdp.max_steps, LONGEST_EPISODE))


class MonteCarlo(Learner):
    title = "Monte Carlo"
    formula = "the return G"
    summary = "Learns only from whole episodes"
    why_no_update = "No update until the episode ends."
    error_name = "Monte Carlo error"
    learn = staticmethod(learn)
    describe_memory = staticmethod(describe_episode)
    chooses_next_action = True
    on_policy = True
    updates_other_states = True
    step_cost = 2
    # Whole returns are noisy, so it averages over more of them. And since its policy does not
    # change during an episode, only exploring gets it out of a circle.
    defaults: ClassVar[Choices] = {"alpha": 0.01, "epsilon": 0.3}
