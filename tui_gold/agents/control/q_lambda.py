"""Watkins's Q(λ), with replacing traces (Sutton and Barto, section 12.10)."""

from tui_gold.agents.agent import Algorithm, Context, Transition
from tui_gold.agents.control.q_learning import target
from tui_gold.agents.traces import Traces, room_for_traces, share_error
from tui_gold.episodes.table import Table
from tui_gold.jit import inline


@inline
def learn(table: Table, traces: Traces, t: Transition, context: Context) -> None:
    # What follows a non-greedy move says nothing about the greedy policy, so it cuts the traces.
    stays_greedy = t.next_q[t.next_action] == max(t.next_q)
    fade = t.gamma * context.lambda_ if stays_greedy and not context.last else 0.0
    share_error(table, traces, t, target(t), context.alpha, fade)


ALGORITHM = Algorithm(
    name="q-lambda",
    title="Q(λ)",
    formula="r + γ max Q′",
    summary="Q-learning with traces, cut by any non-greedy move",
    learn=learn,
    memory=room_for_traces,
    cost=lambda settings: 10,
    commits=True,
)
