"""Watkins's Q(λ), with replacing traces (Sutton and Barto, section 12.10).

It is SARSA(λ) with Q-learning's TD error. What follows an action that is not greedy says nothing
about the greedy policy, so such an action cuts the traces.
"""

from tui_gold.agents.control import sarsa_lambda
from tui_gold.agents.learner import Learner
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table, is_greedy, max_value
from tui_gold.jit import inline


@inline
def learn(q: Table, z: sarsa_lambda.Traces, t: TimeStep) -> None:
    # δ ← R + γ max Q(S′, a) − Q(S, A)
    td_error = t.reward + t.gamma * max_value(q, t.next_state) - q.values[t.state, t.action]
    keeps_traces = is_greedy(q, t.next_state, t.next_action) and not t.is_last
    sarsa_lambda.replace_trace(z, t.state, t.action)
    sarsa_lambda.update_by_traces(q, z, td_error, t.alpha)
    sarsa_lambda.decay_traces(z, t.gamma * z.lambda_ if keeps_traces else 0.0)


class QLambda(Learner):
    title = "Q(λ)"
    formula = "r + γ max Q′"
    summary = "Q-learning with traces, cut by any non-greedy move"
    parameters = ("lambda_",)
    learn = staticmethod(learn)
    has_one_step_target = True
    describe_memory = staticmethod(sarsa_lambda.describe_traces)
    chooses_next_action = True
    updates_other_states = True
    step_cost = 10
