"""SARSA(λ), with replacing traces (Sutton and Barto, section 12.7)."""

from tui_gold.agents.agent import Algorithm, Context, Transition
from tui_gold.agents.control.sarsa import target
from tui_gold.agents.traces import Traces, room_for_traces, share_error
from tui_gold.episodes.table import Table
from tui_gold.jit import inline


@inline
def learn(table: Table, traces: Traces, t: Transition, context: Context) -> None:
    fade = 0.0 if context.last else t.gamma * context.lambda_
    share_error(table, traces, t, target(t), context.alpha, fade)


ALGORITHM = Algorithm(
    name="sarsa-lambda",
    title="SARSA(λ)",
    formula="r + γ Q(s′, a′)",
    summary="Shares each error with the moves that led to it",
    learn=learn,
    memory=room_for_traces,
    cost=lambda settings: 10,
    commits=True,
    on_policy=True,
)
