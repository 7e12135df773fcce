"""TD(λ), with accumulating traces (Sutton and Barto, section 12.2).

Each TD error δ updates every recent state, in proportion to its eligibility trace z.
"""

from tui_gold.agents.control.sarsa_lambda import (
    Traces,
    decay_traces,
    describe_traces,
    replace_trace,
    update_by_traces,
)
from tui_gold.agents.predictor import Predictor, V
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table
from tui_gold.jit import inline
from tui_gold.mdp.features import LARGEST_WEIGHT
from tui_gold.problem import Problem


@inline
def learn(v: Table, z: Traces, t: TimeStep) -> None:
    # z(S) ← z(S) + 1
    earlier = replace_trace(z, t.state, V)
    z.value[z.length[0] - 1] += earlier
    # δ ← R + γ V(S′) − V(S)
    td_error = t.reward + t.gamma * v.values[t.next_state, V] - v.values[t.state, V]
    # With a large α, accumulating traces diverge. This keeps every figure a number.
    td_error = min(max(td_error, -LARGEST_WEIGHT), LARGEST_WEIGHT)
    # V ← V + α δ z
    update_by_traces(v, z, td_error, t.alpha)
    # z ← γ λ z; and z ← 0 for the next episode.
    decay_traces(z, 0.0 if t.is_last else t.gamma * z.lambda_)


class TDLambda(Predictor):
    title = "TD(λ)"
    formula = "r + γ V′"
    summary = "Shares each error with the states that led to it"
    parameters = ("policy", "lambda_")
    learn = staticmethod(learn)
    has_one_step_target = True
    updates_other_states = True
    table_can_diverge = True
    step_cost = 10

    @staticmethod
    def describe_own_memory(problem: Problem) -> Traces:
        decay = problem.settings.gamma * problem.settings.lambda_
        return describe_traces(problem, highest=1 / (1 - decay) if decay < 1 else 1.0)
