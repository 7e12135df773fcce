"""SARSA(λ), with replacing traces (Sutton and Barto, section 12.7).

Each TD error δ updates every recent pair, in proportion to its eligibility trace z. The book's box
is written for binary features. With a table, each pair is one feature, and the weights w are Q.
"""

from tui_gold.agents.learner import Learner
from tui_gold.agents.traces import (
    Traces,
    decay_traces,
    describe_traces,
    replace_trace,
    update_by_traces,
)
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table
from tui_gold.jit import inline


@inline
def learn(q: Table, z: Traces, t: TimeStep) -> None:
    # δ ← R + γ Q(S′, A′) − Q(S, A), where Q of a terminal state is 0.
    target = t.reward + t.gamma * q.values[t.next_state, t.next_action]
    td_error = target - q.values[t.state, t.action]
    # z(S, A) ← 1
    replace_trace(z, t.state, t.action)
    # Q ← Q + α δ z
    update_by_traces(q, z, td_error, t.alpha)
    # z ← γ λ z; and z ← 0 for the next episode.
    decay_traces(z, 0.0 if t.is_last else t.gamma * z.lambda_)


class SarsaLambda(Learner):
    title = "SARSA(λ)"
    formula = "r + γ Q(s′, a′)"
    summary = "Shares each error with the moves that led to it"
    learn = staticmethod(learn)
    describe_memory = staticmethod(describe_traces)
    chooses_next_action = True
    on_policy = True
    updates_other_states = True
    step_cost = 10
