"""n-step TD (Sutton and Barto, section 7.1). The state from n steps ago is the one updated:

    G ← R₁ + γ R₂ + … + γⁿ⁻¹ Rₙ + γⁿ V(Sₙ)        V(S₀) ← V(S₀) + α [G − V(S₀)]

The rule is n-step SARSA's, with one column.
"""

from tui_gold.agents.control import n_step_sarsa
from tui_gold.agents.control.n_step_sarsa import NStepSarsa, Trajectory
from tui_gold.agents.predictor import Predictor, without_actions
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table
from tui_gold.jit import inline


@inline
def learn(v: Table, waiting: Trajectory, t: TimeStep) -> None:
    n_step_sarsa.learn(v, waiting, without_actions(t))


class NStepTD(Predictor):
    title = "n-step TD"
    formula = "n rewards + γ^n V(s′)"
    summary = "Between TD(0) and Monte Carlo: n real rewards, then a guess"
    why_no_update = NStepSarsa.why_no_update
    error_name = NStepSarsa.error_name
    parameters = ("policy", "n_step")
    learn = staticmethod(learn)
    describe_own_memory = staticmethod(NStepSarsa.describe_memory)
    updates_other_states = True

    @property
    def step_cost(self) -> int:
        return 1 + self.settings.n_step // 4
