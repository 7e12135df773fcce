"""A learnt model for planning (Sutton and Barto, section 8.2): what each pair led to last time."""

from typing import NamedTuple

from tui_gold.agents.arrays import flags, floats, integers
from tui_gold.jit import Array, as_int, inline
from tui_gold.mdp.mdp import MDP
from tui_gold.mdp.random_bits import random_bits, random_index


class Model(NamedTuple):
    # By state and action.
    reward: Array
    next_state: Array
    is_observed: Array
    # The observed pairs, as rows of state and action. The first `length[0]` are in use.
    observed: Array
    length: Array


def describe_model(mdp: MDP) -> Model:
    shape, pairs = (mdp.n_states, mdp.n_actions), mdp.n_states * mdp.n_actions
    return Model(
        reward=floats(*shape),
        next_state=integers(*shape, below=mdp.terminal + 1),
        is_observed=flags(*shape),
        observed=integers(pairs, 2, below=shape),
        length=integers(1, below=pairs + 1),
    )


@inline
def record(model: Model, state: int, action: int, reward: float, next_state: int) -> None:
    """Model(S, A) ← R, S′"""
    model.reward[state, action], model.next_state[state, action] = reward, next_state
    if not model.is_observed[state, action] and model.length[0] < len(model.observed):
        model.is_observed[state, action] = True
        model.observed[model.length[0], 0], model.observed[model.length[0], 1] = state, action
        model.length[0] += 1


@inline
def sample(model: Model, bits: int, draw: int) -> tuple[int, int, float, int]:
    """A random, previously observed S and A, with the R and S′ that the model gives for them."""
    # The loop itself uses entries 0 and 1 of a step's bits.
    i = random_index(as_int(model.length[0]), random_bits(bits, 2 + draw))
    state, action = as_int(model.observed[i, 0]), as_int(model.observed[i, 1])
    return state, action, model.reward[state, action], as_int(model.next_state[state, action])
