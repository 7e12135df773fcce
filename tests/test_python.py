"""The Gymnasium environment, the agents, and importing."""

import copy
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

import tui_gold
from tests.plain import worlds
from tui_gold import InputError


def python(code, **env):
    return subprocess.check_output(
        [sys.executable, "-c", code], text=True, env=os.environ | env
    ).strip()


def test_the_import_is_light_and_registers_in_either_order():
    heavy = "{'numpy', 'numba', 'textual', 'rich', 'gymnasium'}"
    make = "print(gymnasium.make('tui_gold:TuiGold-v0').reset()[0])"
    assert (
        python(
            f"import sys, tui_gold; assert not {heavy} & set(sys.modules); import gymnasium; {make}"
        )
        == "57"
    )
    assert python(f"import gymnasium; {make}") == "57"


@pytest.mark.slow
def test_a_damaged_or_unwritable_compile_cache_costs_only_time():
    code = (
        "import tui_gold; print(tui_gold.solve(['S' + 'F' * 2000 + 'G'] * 4, gamma=1).start_value)"
    )
    assert python(code, NUMBA_CACHE_DIR="cache") == "-3990.0"
    cached = sorted(Path("cache").rglob("*.nb?"))
    assert len(cached) >= 4
    for path in cached[::3]:
        path.write_bytes(path.read_bytes()[:40])
    assert python(code, NUMBA_CACHE_DIR="cache") == "-3990.0"
    nowhere = {
        "NUMBA_CACHE_DIR": f"{cached[0]}/x",
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    assert python(code, **nowhere) == "-3990.0"


@pytest.mark.parametrize("name", ["7x17", "frozen-lake", "two-corners"])
@pytest.mark.filterwarnings("error")
def test_the_environment_passes_gymnasiums_checks(name):
    check_env(gymnasium.make("tui_gold:TuiGold-v0", map=name, render_mode="ansi").unwrapped)


@given(worlds(slips=[0]), st.lists(st.integers(0, 3), min_size=9, max_size=9))
def test_the_environment_follows_the_rules(plain, actions):
    env = tui_gold.TuiGoldEnv(plain.rows, max_steps=9, **plain.settings)
    state, _ = env.reset(seed=1)
    for age, action in enumerate(actions, 1):
        reward, after, _ = plain.travel(env.problem.grid.cell(state), action)
        state, *result, _ = env.step(action)
        assert result == [reward, not after, bool(after) and age == 9]
        if not after:
            break
        assert env.problem.grid.cell(state) in after


def test_rendering_keeps_rows_and_columns():
    text, image = (
        tui_gold.TuiGoldEnv(["FFFFG", "SFFFF"], mode).render() for mode in ("ansi", "rgb_array")
    )
    assert text == "FFFFG\n\x1b[41mS\x1b[0mFFFF\n"
    assert image.shape == (64, 160, 3)


def learn(agent, env, episodes):
    env.reset(seed=1)
    for _ in range(episodes):
        state, over = env.reset()[0], False
        action = agent.sample(state)
        while not over:
            following, reward, done, late, _ = env.step(action)
            next_action = agent.sample(following)
            extra = [next_action] * isinstance(agent, tui_gold.SarsaAgent)
            agent.learn(state, action, following, *extra, reward, done)
            state, action, over = following, next_action, done or late


def mean_return(env, policy, episodes):
    total = 0
    for seed in range(episodes):
        state, over = env.reset(seed=seed)[0], False
        while not over:
            state, reward, done, late, _ = env.step(policy(state))
            total, over = total + reward, done or late
    return total / episodes


@pytest.mark.parametrize("kind", [tui_gold.QLearningAgent, tui_gold.SarsaAgent])
@pytest.mark.slow
def test_the_agents_learn_gymnasiums_own_worlds(kind):
    lake, agent = gymnasium.make("FrozenLake-v1"), kind(16, 4, alpha=0.05, gamma=0.99, seed=1)
    learn(agent, lake, 6000)
    assert mean_return(lake, agent.predict, 400) > 0.6
    cliff, agent = (
        gymnasium.make("CliffWalking-v1", max_episode_steps=500),
        kind(48, 4, gamma=1, seed=1),
    )
    learn(agent, cliff, 1000)
    assert mean_return(cliff, agent.predict, 1) in (
        (-13,) if kind is tui_gold.QLearningAgent else (-15, -17)
    )


def test_a_table_trained_here_plays_gymnasiums_lake():
    q = tui_gold.train("frozen-lake", seed=1).q
    assert (
        mean_return(gymnasium.make("FrozenLake-v1"), lambda state: q[state].argmax(), 1000) > 0.68
    )


def test_an_agent_on_paper_and_on_disk():
    agent = tui_gold.SarsaAgent(2, 3, alpha=0.5, gamma=0.5)
    agent.q[1] = [8, 4, 0]
    agent.learn(0, 2, 1, 1, 1, False)
    agent.learn(0, 0, 1, None, 1, True)
    agent.save("q.npy")
    other = tui_gold.QLearningAgent(2, 3)
    other.restore("q.npy")
    assert other.q[0].tolist() == [0.5, 0, 1.5]


def test_an_agent_breaks_ties_evenly():
    agent = tui_gold.QLearningAgent(1, 4, epsilon=0, seed=1)
    assert all(
        900 < times < 1100 for times in Counter(agent.sample(0) for _ in range(4000)).values()
    )


@pytest.mark.parametrize("bad", [-1, 4, 1.5, None, np.int64(4)])
def test_out_of_range_is_a_clear_error(bad):
    agent, env = tui_gold.QLearningAgent(4, 4), tui_gold.TuiGoldEnv()
    env.reset()
    for call in (
        agent.sample,
        agent.predict,
        env.step,
        lambda x: agent.learn(0, x, 0, 0, False),
        lambda x: agent.learn(0, 0, x, 0, False),
    ):
        with pytest.raises(InputError, match="from 0 to 3"):
            call(bad)


def test_a_copy_of_the_environment_goes_on_as_the_original_does():
    env = tui_gold.TuiGoldEnv(["SCS", "FFG"], slip=0.3)
    env.reset(seed=1)
    twin = copy.deepcopy(env)
    for action in [2, 0, 3, 2, 0, 3]:
        step = env.step(action)
        assert twin.step(action) == step
        if step[2]:
            assert env.reset() == twin.reset()


@pytest.mark.parametrize("rates", [{"alpha": "1/n"}, {"gamma": None}])
def test_an_agent_refuses_a_rate_that_it_cannot_use(rates):
    with pytest.raises(InputError, match="must be numbers"):
        tui_gold.QLearningAgent(2, 2, **rates)
