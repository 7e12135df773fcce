"""Expected SARSA (Sutton and Barto, section 6.6)."""

from tui_gold.jit import inline
from tui_gold.learning.exploration import expected_value
from tui_gold.learning.rule import Algorithm, Transition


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
