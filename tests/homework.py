"""Agents as students write them: right ones in many styles, and one with each usual mistake."""

from pathlib import Path

PLAIN = """\
import random
import numpy as np

class Agent:
    def __init__(self, n_states, n_actions, alpha, gamma, epsilon):
        self.n, self.alpha, self.gamma, self.epsilon = n_actions, alpha, gamma, epsilon
        self.q = np.zeros((n_states, n_actions))

    def sample(self, obs):
        if random.random() < self.epsilon:
            return np.random.randint(self.n)
        return np.argmax(self.q[obs])

    def learn(self, obs, action, next_obs, reward, done):
        future = 0 if done else max(self.q[next_obs])
        target = reward + self.gamma * future
        self.q[obs][action] += self.alpha * (target - self.q[obs][action])
"""


def edited(source, *changes):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return source


def saved(source, name="agent.py"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(source, encoding="utf-8")
    return name


def class_in(source):
    namespace = {}
    exec(source, namespace)
    return namespace["Agent"]


TABLE, MAX, EXPLORE = (
    "np.zeros((n_states, n_actions))",
    "max(self.q[next_obs])",
    "random.random() < self.epsilon",
)
UPDATE = "self.q[obs][action] += self.alpha * (target - self.q[obs][action])"
LEARN = "        future = 0 if done"
SARSA = edited(
    PLAIN, "next_obs, reward", "next_obs, next_action, reward", MAX, "self.q[next_obs][next_action]"
)
EXPECTED = edited(
    PLAIN, MAX, f"(1 - self.epsilon) * {MAX} + self.epsilon * self.q[next_obs].mean()"
)
NO_TABLE = edited(PLAIN, "self.q", "self.weights")
PREDICTS = (
    NO_TABLE + "\n    def predict(self, obs):\n        return int(self.weights[obs].argmax())\n"
)


def late(line, source=PLAIN):
    """It does this on the real map, having got through its trial, which has only eight states."""
    return edited(source, LEARN, f"        if obs == 58:\n            {line}\n{LEARN}")


BY_PAIR = """\
from random import Random

class MyLearner:
    def __init__(self, states, actions, lr=0.1, discount=0.9, eps=0.1, seed=None):
        self.actions, self.lr, self.discount, self.eps = range(actions), lr, discount, eps
        self.Q, self.dice = {}, Random(seed)

    def value(self, s, a):
        return self.Q.get((s, a), 0.0)

    def sample(self, s):
        best = max(self.value(s, a) for a in self.actions)
        ties = [a for a in self.actions if self.value(s, a) == best]
        return self.dice.choice(self.actions if self.dice.random() < self.eps else ties)

    def learn(self, s, a, r, s2, terminated):
        ahead = max(self.value(s2, b) for b in self.actions) * (not terminated)
        self.Q[s, a] = (1 - self.lr) * self.value(s, a) + self.lr * (r + self.discount * ahead)

Agent = MyLearner
"""
NESTED = """\
import secrets
from collections import defaultdict
from dataclasses import dataclass

@dataclass
class Agent:
    n_states: int
    n_actions: int
    alpha: float
    gamma: float
    epsilon: float

    def __post_init__(self):
        self.q = defaultdict(lambda: defaultdict(lambda: 5.0))

    def sample(self, obs):
        if secrets.randbelow(10**6) < self.epsilon * 10**6:
            return secrets.randbelow(self.n_actions)
        return max(range(self.n_actions), key=lambda a: self.q[obs][a])

    def learn(self, obs, action, next_obs, reward, done):
        if done:
            self.q[next_obs] = defaultdict(float, dict.fromkeys(range(self.n_actions), 0.0))
        best = max(self.q[next_obs][a] for a in range(self.n_actions))
        self.q[obs][action] += self.alpha * (reward + self.gamma * best - self.q[obs][action])
"""
BY_CHANCES = edited(
    PLAIN,
    TABLE, "np.random.normal(size=(n_states, n_actions)).astype(np.float32)",
    f"        if {EXPLORE}:\n            return np.random.randint(self.n)\n",
    "        p = np.full(self.n, self.epsilon / self.n)\n"
    "        p[self.q[obs].argmax()] += 1 - self.epsilon\n",
    "return np.argmax(self.q[obs])", "return np.random.default_rng().choice(self.n, p=p)",
)  # fmt: skip
ROWS_ON_DEMAND = edited(
    PLAIN,
    TABLE, "{}",
    "        if random", "        self.q.setdefault(obs, [1.0] * self.n)\n        if random",
    MAX, "max(self.q.setdefault(next_obs, [1.0] * self.n))",
)  # fmt: skip
LISTS = edited(PLAIN, TABLE, "[[0] * n_actions for _ in range(n_states)]")
DECAYS = edited(PLAIN, LEARN, "        self.epsilon *= 0.99 if done else 1\n" + LEARN)
OTHERS_ONLY = "random.choice([a for a in range(self.n) if a != np.argmax(self.q[obs])])"
CHOOSES_AHEAD = edited(
    PLAIN,
    "    def sample(self, obs):\n",
    "    chosen = None\n\n"
    "    def sample(self, obs):\n"
    "        chosen, self.chosen = self.chosen, None\n"
    "        return self.choose(obs) if chosen is None else chosen\n\n"
    "    def choose(self, obs):\n",
    LEARN, "        self.chosen = None if done else self.choose(next_obs)\n" + LEARN,
    MAX, "self.q[next_obs][self.chosen]",
)  # fmt: skip


def with_parameters(source, theirs, ours):
    """`learn` takes `theirs`, which stand for `ours` in that order."""
    head = source[source.index("def learn") : source.index(LEARN)]
    return edited(source, head, f"def learn(self, {theirs}):\n        {ours} = {theirs}\n")


BOOKS = "obs, action, reward, next_obs, next_action, done"
RIGHT = {
    "rates in another order": (
        "q-learning",
        edited(
            PLAIN, "alpha, gamma, epsilon):", "gamma, alpha, p):", "gamma, epsilon\n", "gamma, p\n"
        ),
    ),
    "the book's order": ("sarsa", with_parameters(SARSA, "s0, a0, r, s1, a1, over", BOOKS)),
    "previous and present": (
        "sarsa",
        with_parameters(SARSA, "prev_state, prev_act, rew, state, act, flag", BOOKS),
    ),
    "with truncated": (
        "q-learning",
        with_parameters(
            PLAIN, "s, a, r, s_, terminated, truncated", "obs, action, reward, next_obs, done, _"
        ),
    ),
    "names that say nothing": (
        "q-learning",
        with_parameters(PLAIN, "v, w, x, y, z", "obs, action, next_obs, reward, done"),
    ),
    "annotated with types that it never imports": (
        "q-learning",
        edited(
            PLAIN, "self, n_states,", "self, n_states: Size,", "obs, action,", "obs: S, action,"
        ),
    ),
    "plain": ("q-learning", PLAIN),
    "lists": ("q-learning", LISTS),
    "a dict by pair, and other names": ("q-learning", BY_PAIR),
    "optimistic, sparse": ("q-learning", edited(BY_PAIR, "(s, a), 0.0", "(s, a), 3.0")),
    "nested dicts that clear the last row": ("q-learning", NESTED),
    "random single-precision values": ("q-learning", BY_CHANCES),
    "rows on demand": ("q-learning", ROWS_ON_DEMAND),
    "decays epsilon": ("q-learning", DECAYS),
    "explores among the others": (
        "q-learning",
        edited(PLAIN, "np.random.randint(self.n)", OTHERS_ONLY),
    ),
    "only predict": ("q-learning", PREDICTS),
    "neither table nor predict": ("q-learning", NO_TABLE),
    "our own": ("q-learning", "from tui_gold import QLearningAgent as Agent"),
    "sarsa": ("sarsa", SARSA),
    "sarsa that chooses ahead": ("sarsa", CHOOSES_AHEAD),
    "expected": ("expected-sarsa", EXPECTED),
}

# The method, the source, and words that the first finding must have.
WRONG = {
    "max from zero": ("q-learning", edited(PLAIN, MAX, "max(0, *self.q[next_obs])"), "starts at 0"),
    "draws again": (
        "sarsa",
        edited(SARSA, "[next_action]", "[self.sample(next_obs)]"),
        "another action",
    ),
    "lost at a zero": (
        "q-learning",
        edited(PLAIN, EXPLORE, f"{EXPLORE} or not self.q[obs].all()"),
        "",
    ),
    "no discount": ("q-learning", edited(PLAIN, "self.gamma * ", ""), "No discount"),
    "its own gamma": ("q-learning", edited(PLAIN, "self.gamma * ", "0.9 * "), "ignores the gamma"),
    "past the end": ("q-learning", edited(PLAIN, "0 if done else ", ""), "past the end"),
    "max in sarsa": ("sarsa", edited(SARSA, "self.q[next_obs][next_action]", MAX), "uses the max"),
    "sarsa for max": ("q-learning", SARSA, "as SARSA does"),
    "max in expected": ("expected-sarsa", PLAIN, "uses the max"),
    "argmax for max": ("q-learning", edited(PLAIN, MAX, "self.q[next_obs].argmax()"), "argmax"),
    "wrong state": (
        "q-learning",
        edited(PLAIN, "q[obs][action]", "q[next_obs][action]"),
        "wrong state",
    ),
    "wrong action": (
        "sarsa",
        edited(SARSA, "q[obs][action]", "q[obs][next_action]"),
        "wrong action",
    ),
    "swapped": ("q-learning", edited(PLAIN, "q[obs][action]", "q[action][obs]"), "IndexError"),
    "looks at obs": ("q-learning", edited(PLAIN, MAX, "max(self.q[obs])"), "from the wrong state"),
    "alpha bracket": (
        "q-learning",
        edited(PLAIN, "(target - self.q[obs][action])", "target - self.q[obs][action]"),
        "Alpha is misplaced",
    ),
    "alpha on old": (
        "q-learning",
        edited(PLAIN, "+= self.alpha", "+= (1 - self.alpha)"),
        "Alpha is misplaced",
    ),
    "no old value": ("sarsa", edited(SARSA, " - self.q[obs][action]", ""), "Alpha is misplaced"),
    "integers": (
        "q-learning",
        edited(PLAIN, TABLE, "np.full((n_states, n_actions), 0)"),
        "integers",
    ),
    "shared rows": (
        "q-learning",
        edited(PLAIN, TABLE, "[[0.0] * n_actions] * n_states"),
        "one shared list",
    ),
    "never stores": ("q-learning", edited(PLAIN, UPDATE, "pass"), "never changes"),
    "inverted": ("q-learning", edited(PLAIN, "() < self", "() > self"), "Epsilon is inverted"),
    "never explores": ("q-learning", edited(PLAIN, EXPLORE, "False"), "Epsilon is ignored"),
    "its own epsilon": (
        "q-learning",
        edited(PLAIN, "< self.epsilon", "< 0.1"),
        "Epsilon is ignored",
    ),
    "one action short": (
        "q-learning",
        edited(PLAIN, "randint(self.n)", "randint(0, self.n - 1)"),
        "never picks action 3",
    ),
    "argmin": ("q-learning", edited(PLAIN, "np.argmax", "np.argmin"), "lowest value"),
    "unseen discount": ("q-learning", edited(PREDICTS, "self.gamma * ", ""), "No discount"),
    "unseen end": ("q-learning", edited(PREDICTS, "0 if done else ", ""), "past the end"),
}
