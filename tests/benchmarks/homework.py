"""A student's class under `train`, against the usual loop; and grading a class."""

import subprocess
import sys
from functools import partial
from tempfile import TemporaryDirectory

import gymnasium

import tui_gold
from tests import homework
from tests.benchmarks.against_peers import compare
from tests.benchmarks.timing import once, one_core, report, side_by_side
from tests.homework import LEARN, MAX, PLAIN, class_in, edited

STEPS = 200_000
STYLES = {
    "lists": edited(
        homework.LISTS,
        *("np.argmax(self.q[obs])", "self.q[obs].index(max(self.q[obs]))"),
        *("np.random.randint", "random.randrange"),
    ),
    "a dict": homework.BY_PAIR,
    "an array": PLAIN,
    "an array, with `np.random.choice` for ties": edited(
        PLAIN,
        *(MAX, "np.max(self.q[next_obs])", "np.argmax(self.q[obs])"),
        "np.random.choice(np.flatnonzero(self.q[obs] == self.q[obs].max()))",
    ),
}


def usual_loop(agent_class):
    env, agent = gymnasium.make("FrozenLake-v1"), agent_class(16, 4, 0.1, 0.99, 0.1)
    obs, _ = env.reset(seed=0)
    for _ in range(STEPS):
        action = agent.sample(obs)
        next_obs, reward, done, late, _ = env.step(action)
        agent.learn(obs, action, next_obs, reward, done)
        obs = env.reset()[0] if done or late else next_obs


def run():
    with one_core():
        for style, source in STYLES.items():
            agent = class_in(source)
            train = partial(tui_gold.train, "frozen-lake", algo=agent, steps=STEPS, seed=1)
            ours, theirs = side_by_side(train, partial(usual_loop, agent), pairs=5)
            compare(f"A class with {style}", STEPS / ours, "FrozenLake loop", STEPS / theirs)
    sources = [source for _, source, *_ in (*homework.RIGHT.values(), *homework.WRONG.values())]
    hanging = [edited(PLAIN, LEARN, f"        while True: pass\n{LEARN}")] * 2
    hanging += [PLAIN + "while True: pass", PLAIN + "sum(range(10**15))"]
    with TemporaryDirectory() as folder:
        for number, source in enumerate(sources[:26] + hanging):
            homework.saved(source, f"{folder}/{number}.py")
        command = [sys.executable, "-m", "tui_gold", "check", folder]
        took = once(partial(subprocess.run, command, capture_output=True))
    report("`check`, thirty files, of which four hang", f"{took:.1f} s")
