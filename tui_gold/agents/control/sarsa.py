"""SARSA (Sutton and Barto, section 6.4)."""

from tui_gold.agents.agent import Algorithm, Transition
from tui_gold.jit import inline


@inline
def target(t: Transition) -> float:
    return t.reward + t.gamma * t.next_q[t.next_action]


ALGORITHM = Algorithm(
    name="sarsa",
    title="SARSA",
    formula="r + γ Q(s′, a′)",
    summary="Learns the route that is best for a robot that explores",
    target=target,
    commits=True,
    on_policy=True,
)
