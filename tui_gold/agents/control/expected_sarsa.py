"""Expected SARSA (Sutton and Barto, section 6.6): it averages over A′, where SARSA samples it.

Q(S, A) ← Q(S, A) + α [R + γ Σ π(a | S′) Q(S′, a) − Q(S, A)]
"""

from tui_gold.agents.exploration import expected_value
from tui_gold.agents.one_step import OneStep, Transition
from tui_gold.jit import inline
from tui_gold.messages import InputError
from tui_gold.problem import Problem


@inline
def target(t: Transition) -> float:
    return t.reward + t.gamma * expected_value(t.next_q, t.epsilon, t.temperature)


class ExpectedSarsa(OneStep):
    title = "Expected SARSA"
    formula = "r + γ Σ π(a) Q(s′, a)"
    summary = "SARSA without the noise of the next action"
    target = staticmethod(target)
    on_policy = True

    @classmethod
    def check(cls, problem: Problem) -> None:
        super().check(problem)
        if problem.settings.exploration == "ucb":
            raise InputError("UCB gives expected-sarsa no chances to average over. Use sarsa.")
