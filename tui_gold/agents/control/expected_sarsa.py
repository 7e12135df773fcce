"""Expected SARSA (Sutton and Barto, section 6.6)."""

from tui_gold.agents.agent import Algorithm, Transition
from tui_gold.agents.exploration import expected_value
from tui_gold.jit import inline


@inline
def target(t: Transition) -> float:
    return t.reward + t.gamma * expected_value(t.next_q, t.epsilon, t.temperature)


ALGORITHM = Algorithm(
    name="expected-sarsa",
    title="Expected SARSA",
    formula="r + γ Σ π(a) Q(s′, a)",
    summary="SARSA without the noise of the next action",
    target=target,
    on_policy=True,
)
