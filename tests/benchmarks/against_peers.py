"""What users call, timed whole, beside the fastest peer in the same run."""

from functools import partial
from pathlib import Path

import gymnasium
import numpy as np

import tui_gold
from tests.benchmarks import peers
from tests.benchmarks.timing import command, once, one_core, rate, report, seconds

STEPS = 600_000_000
# The seed of the lakes. Nothing has been tuned on it.
LAKE = 77
FLAGS = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in peers.SETTINGS.items())


def compare(job, ours, peer, theirs):
    report(job, rate(ours), f"{peer} {rate(theirs)}", f"{ours / theirs:,.1f}x")


def run():
    with one_core():
        for size in (8, 64, 256):
            rows = peers.lake(size, LAKE)
            Path("lake.txt").write_text("\n".join(rows))
            train = partial(command, f"train lake.txt --json --steps {STEPS} {FLAGS}")
            ours, theirs = _median_pair(
                lambda job=train: STEPS / once(job), partial(peers.jax_steps_per_second, rows)
            )
            compare(f"`train`, {size}x{size}", ours, "JAX", theirs)
        rows = peers.lake(64, LAKE)
        compare("The last", ours, "Gymnasium loop", peers.gymnasium_steps_per_second(rows))
        batched = peers.jax_many_seeds_steps_per_second(rows)
        for steps, seeds in ((1_000_000, 300), (5_000_000, 60)):
            alone = _sweep(steps, seeds)
            compare(f"`sweep`, 64x64, {steps:,} steps a run", alone, "JAX", batched)
        _solve()
        _own_loop(peers.lake(8, LAKE))
    compare("`sweep`, two cores", _sweep(steps, seeds), "one core", alone)


def _median_pair(ours, theirs):
    """Each is measured straight after the other, so that the machine's drift mostly cancels."""
    return sorted(((ours(), theirs()) for _ in range(3)), key=lambda pair: pair[0] / pair[1])[1]


def _sweep(steps, seeds):
    """Only learning counts as steps, but the time includes testing and judging each run."""
    Path("lake.txt").write_text("\n".join(peers.lake(64, LAKE)))
    words = f"sweep lake.txt --json --steps {steps} {FLAGS} --seeds"
    command(f"{words} 1")
    return seeds * steps / once(partial(command, f"{words} {seeds}"))


def _solve():
    for size in (64, 400):
        rows = peers.lake(size, LAKE)
        solve = partial(tui_gold.solve, rows, gamma=0.99, **peers.SETTINGS)
        ours, (theirs, values) = seconds(solve), peers.quantecon_solve(rows)
        assert np.abs(solve().values.ravel() - values).max() < 1e-6
        report(
            f"`solve`, {size}x{size}",
            f"{ours:.3g} s",
            f"QuantEcon {theirs:.3g} s",
            f"{theirs / ours:.1f}x",
        )


def _own_loop(rows, steps=30_000):
    ours, theirs = (
        gymnasium.make("tui_gold:TuiGold-v0", map=rows, **peers.SETTINGS),
        peers.frozen_lake(rows),
    )

    def step(env):
        env.reset(seed=0)
        for number in range(steps):
            if any(env.step(number % 4)[2:4]):
                env.reset()

    def learn(env):
        agent, (state, _) = tui_gold.QLearningAgent(len(rows) ** 2, 4, seed=0), env.reset(seed=0)
        for _ in range(steps):
            action = agent.sample(state)
            landed, reward, done, late, _ = env.step(action)
            agent.learn(state, action, landed, reward, done)
            state = env.reset()[0] if done or late else landed

    compare(
        "Environment step",
        steps / seconds(partial(step, ours)),
        "FrozenLake",
        steps / seconds(partial(step, theirs)),
    )
    usual = peers.gymnasium_steps_per_second(rows)
    compare("Agent on FrozenLake", steps / seconds(partial(learn, theirs)), "NumPy loop", usual)
    compare("Agent on our environment", steps / seconds(partial(learn, ours)), "NumPy loop", usual)
