"""Expected SARSA (Sutton and Barto, section 6.6): it averages over A′, where SARSA samples it.

Q(S, A) ← Q(S, A) + α [R + γ Σ π(a | S′) Q(S′, a) − Q(S, A)]
"""

from tui_gold.agents.exploration import expected_value
from tui_gold.agents.learner import Learner, Transition, one_step
from tui_gold.jit import inline


@inline
def target(t: Transition) -> float:
    return t.reward + t.gamma * expected_value(t.next_q, t.epsilon, t.temperature)


class ExpectedSarsa(Learner):
    title = "Expected SARSA"
    formula = "r + γ Σ π(a) Q(s′, a)"
    summary = "SARSA without the noise of the next action"
    learn = staticmethod(one_step(target))
    has_one_step_target = True
    on_policy = True
