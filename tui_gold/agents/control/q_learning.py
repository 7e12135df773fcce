"""Q-learning (Sutton and Barto, section 6.5)."""

from tui_gold.agents.agent import Algorithm, Transition
from tui_gold.jit import inline


@inline
def target(t: Transition) -> float:
    return t.reward + t.gamma * max(t.next_q)


ALGORITHM = Algorithm(
    name="q-learning",
    title="Q-learning",
    formula="r + γ max Q′",
    summary="Learns the best route, however much it explores",
    target=target,
)
