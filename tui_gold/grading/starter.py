"""The skeleton that a student fills in. It is ASCII, so that any shell can write it to a file."""

from tui_gold.agents.references import Reference, name_of

_SKELETON = '''\
"""{title} (Sutton and Barto, section {section}). Fill in `sample` and `learn`.

Check it:  tui-gold check agent.py --as {name}
Watch it:  tui-gold play 4x4 --algo agent.py --paused
"""

import numpy as np


class Agent:
    def __init__(self, n_states, n_actions, alpha, gamma, epsilon):
        self.n_actions = n_actions
        self.alpha = alpha  # The step size.
        self.gamma = gamma  # The discount.
        self.epsilon = epsilon  # The chance of exploring.
        self.q = np.zeros((n_states, n_actions))

    def sample(self, obs):
        """Return the action to take in state `obs`: a whole number from 0 to n_actions - 1.

        With chance epsilon, any action at random. Otherwise, one with the highest value.
        Draw from `np.random` or `random`: they are seeded for you, so that runs repeat.
        """
        raise NotImplementedError("sample is still to be written")

    def learn(self, obs, action, next_obs, {next_action}reward, done):
        """Update self.q[obs, action] from one step.{about_next}

        If `done` is true, the episode has ended in `next_obs`, and no more reward will follow.
        """
        raise NotImplementedError("learn is still to be written")
'''
_SECTIONS = {"q-learning": "6.5", "sarsa": "6.4", "expected-sarsa": "6.6"}


def starter(reference: Reference) -> str:
    name, is_sarsa = name_of(reference), reference.chooses_next_action
    return _SKELETON.format(
        title=reference.title,
        section=_SECTIONS[name],
        name=name,
        next_action="next_action, " if is_sarsa else "",
        about_next=" The robot will take `next_action` next." if is_sarsa else "",
    )
