"""Prediction, policy gradients and linear features, as the book's boxes have them: dense and slow.

Each is given whole episodes of (state, action, reward, next state), where a terminal state is None.
"""

import numpy as np


class Weights:
    """`x` has a row of features for each state. Steps are scaled as section 9.6 advises."""

    def __init__(self, x, columns):
        self.x, self.w = x, np.zeros((x.shape[1], columns))

    def __call__(self, state):
        return np.zeros(self.w.shape[1]) if state is None else self.x[state] @ self.w

    def add(self, state, change):
        self.w += np.outer(self.x[state], change) / self.x[state].sum()

    @property
    def table(self):
        return self.x @ self.w


def features(rows, columns, size, offsets):
    """A column for each tile of each tiling. `offsets` shift the tilings up and to the left."""
    cells = list(np.ndindex(rows, columns))
    tiles = [
        [(n, (r + down) // size, (c + across) // size) for n, (down, across) in enumerate(offsets)]
        for r, c in cells
    ]
    every = sorted({tile for own in tiles for tile in own})
    return np.array([[tile in own for tile in every] for own in tiles], float)


def discounted(steps, gamma, afterwards):
    rewards = [reward for _, _, reward, _ in steps]
    return sum(gamma**k * r for k, r in enumerate(rewards)) + gamma ** len(rewards) * afterwards


def q_learning(episodes, q, alpha, gamma):
    for state, action, reward, following in (step for steps in episodes for step in steps):
        error = reward + gamma * q(following).max() - q(state)[action]
        q.add(state, alpha * error * np.eye(q.w.shape[1])[action])


def n_step_td(episodes, v, alpha, gamma, n):
    for steps in episodes:
        for t, (state, *_) in enumerate(steps):
            ahead = steps[t : t + n]
            if t == 0 or len(ahead) == n:  # After a time-out, the last state's value is read once.
                afterwards = v(ahead[-1][3])
            v.add(state, alpha * (discounted(ahead, gamma, afterwards) - v(state)))


def monte_carlo(episodes, v, alpha, gamma):
    for steps in episodes:
        afterwards = v(steps[-1][3])
        for t in reversed(range(len(steps))):
            state = steps[t][0]
            v.add(state, alpha * (discounted(steps[t:], gamma, afterwards) - v(state)))


def td_lambda(episodes, v, alpha, gamma, lambda_):
    for steps in episodes:
        z = np.zeros(len(v.w))
        for state, _, reward, following in steps:
            z = gamma * lambda_ * z + v.x[state]
            v.w += alpha * np.outer(z, reward + gamma * v(following) - v(state))


def ascend(h, state, action, size):
    """The gradient of ln π is taken numerically, so that no formula for it is shared."""

    def log_chance(preferences):
        return preferences[action] - np.logaddexp.reduce(preferences)

    nudges = 1e-5 * np.eye(h.w.shape[1])
    slopes = [(log_chance(h(state) + d) - log_chance(h(state) - d)) / 2e-5 for d in nudges]
    h.add(state, size * np.array(slopes))


def reinforce(episodes, h, v, alpha, critic_alpha, gamma):
    """With a `critic_alpha` of 0, it has no baseline."""
    for steps in episodes:
        afterwards = v(steps[-1][3])
        for t, (state, action, *_) in enumerate(steps):
            error = discounted(steps[t:], gamma, afterwards) - v(state)
            v.add(state, critic_alpha * error)
            ascend(h, state, action, alpha * gamma**t * error)


def actor_critic(episodes, h, v, alpha, critic_alpha, gamma):
    for steps in episodes:
        for t, (state, action, reward, following) in enumerate(steps):
            error = reward + gamma * v(following) - v(state)
            v.add(state, critic_alpha * error)
            ascend(h, state, action, alpha * gamma**t * error)
