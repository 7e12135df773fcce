"""Every-visit Monte Carlo prediction (Sutton and Barto, sections 5.1 and 6.1).

When an episode ends, each of its states is updated towards the return G that followed:

    V(S) ← V(S) + α [G − V(S)]

With α = 1/n, V is the mean of the returns. The rule is Monte Carlo control's, with one column.
"""

from typing import ClassVar

from tui_gold.agents.control import monte_carlo
from tui_gold.agents.control.n_step_sarsa import Trajectory
from tui_gold.agents.predictor import Predictor, without_actions
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table
from tui_gold.jit import inline
from tui_gold.settings import Choices


@inline
def learn(v: Table, episode: Trajectory, t: TimeStep) -> None:
    monte_carlo.learn(v, episode, without_actions(t))


class MonteCarloPrediction(Predictor):
    title = "MC prediction"
    formula = "the return G"
    summary = "Learns a policy's values from whole episodes"
    why_no_update = monte_carlo.MonteCarlo.why_no_update
    error_name = "Monte Carlo error"
    learn = staticmethod(learn)
    describe_own_memory = staticmethod(monte_carlo.describe_episode)
    updates_other_states = True
    step_cost = 2
    # Whole returns are noisy, so it averages over more of them.
    defaults: ClassVar[Choices] = Predictor.defaults | {"alpha": 0.01}
