"""SARSA (Sutton and Barto, section 6.4): on-policy TD control.

Q(S, A) ← Q(S, A) + α [R + γ Q(S′, A′) − Q(S, A)]
"""

from tui_gold.agents.one_step import OneStep, Transition
from tui_gold.jit import inline


@inline
def target(t: Transition) -> float:
    return t.reward + t.gamma * t.next_q[t.next_action]


class Sarsa(OneStep):
    title = "SARSA"
    formula = "r + γ Q(s′, a′)"
    summary = "Learns the route that is best for a robot that explores"
    target = staticmethod(target)
    chooses_next_action = True
    on_policy = True
