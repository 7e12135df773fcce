"""What users call, timed whole, beside the fastest peer in the same run."""

from functools import partial

import gymnasium
import numpy as np

import tui_gold
from tests.benchmarks import peers
from tests.benchmarks.timing import one_core, rate, report, seconds

STEPS = 20_000_000
SEEDS = 20


def compare(job, ours, peer, theirs):
    report(job, rate(ours), f"{peer} {rate(theirs)}", f"{ours / theirs:,.1f}x")


def run():
    with one_core():
        for size in (8, 64, 512):
            rows = peers.lake(size, seed=1 if size == 64 else 11)
            ours = STEPS / seconds(partial(tui_gold.train, rows, steps=STEPS, **peers.SETTINGS))
            compare(f"`train`, {size}x{size}", ours, "JAX", peers.jax_steps_per_second(rows))
            if size == 64:
                compare(
                    "`train`, 64x64", ours, "Gymnasium loop", peers.gymnasium_steps_per_second(rows)
                )
        batched = peers.jax_many_seeds_steps_per_second(peers.lake(64))
        for steps in (1_000_000, 5_000_000):
            alone = _sweep(steps, jobs=1)
            compare(f"`sweep`, 64x64, {steps:,} steps a run", alone, "JAX", batched)
        _solve()
        _own_loop(peers.lake(8))
    compare("`sweep`, two cores", _sweep(steps, jobs=2), "one core", alone)


def _sweep(steps, jobs):
    """Only learning counts as steps, but the time includes testing and judging each run."""
    job = partial(tui_gold.sweep, [peers.lake(64)], seeds=SEEDS, steps=steps, jobs=jobs)
    return SEEDS * steps / seconds(partial(job, **peers.SETTINGS))


def _solve():
    for size in (64, 512):
        rows = peers.lake(size)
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
