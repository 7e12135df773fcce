"""A student's own class in train, sweep and Python."""

import csv
import json
import random
import sys
import threading
from itertools import pairwise
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import tui_gold
from tests.homework import (
    BY_CHANCES,
    BY_PAIR,
    DECAYS,
    EXPECTED,
    LISTS,
    MAX,
    NESTED,
    NO_TABLE,
    PLAIN,
    PREDICTS,
    ROWS_ON_DEMAND,
    SARSA,
    TABLE,
    WRONG,
    class_in,
    edited,
    late,
    saved,
)
from tui_gold import InputError
from tui_gold.student import guard


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(guard, "LOOK_SECONDS", 0.005)
    monkeypatch.setattr(guard.guarded, "__defaults__", (None, 0.3))


SWALLOWING = "while True:\n                try: random.random()\n                except: pass"


@pytest.mark.parametrize("source", [PLAIN, SARSA])
@pytest.mark.parametrize("world", ["7x17", "gold-hunt", "cliff", "key-and-coin", "patrol"])
def test_it_is_given_just_what_the_usual_loop_would_give_it(source, world):
    given = []

    class Noted(class_in(source)):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            given.clear()
            learn = self.learn

            def noted(*step):
                given.append(step)
                learn(*step)

            noted.__wrapped__, self.learn = learn, noted

    run = tui_gold.train(world, algo=Noted, steps=1500, seed=4, max_steps=30)
    env, returns = tui_gold.TuiGoldEnv(world, max_steps=30), [0]
    obs, _ = env.reset()
    for step, following in pairwise(given):
        next_obs, reward, done, late, _ = env.step(step[1])
        assert (*step[:3], *step[-2:]) == (obs, step[1], next_obs, reward, done)
        assert len(step) == 5 or done or late or step[3] == following[1]
        returns[-1] += reward
        obs = next_obs
        if done or late:
            obs, returns = env.reset()[0], [*returns, 0]
    assert len(given) == run.steps == run.log.visit_counts.sum() == 1500
    assert run.returns[: len(returns) - 1].tolist() == returns[:-1]


@pytest.mark.parametrize("source", [PLAIN, LISTS, BY_PAIR, NESTED, BY_CHANCES, ROWS_ON_DEMAND])
def test_any_form_of_table_learns_the_exact_values_and_is_taken_up_again(source):
    world, agent = ["SFF", "FHG"], class_in(source)
    exact = tui_gold.solve(world).q[:4]
    run = tui_gold.train(world, algo=agent, epsilon=1, alpha=0.5, steps=4000, seed=1)
    assert run.q[:4] == pytest.approx(exact, abs=1e-3) and run.optimal
    run.save("run.npz")
    again = tui_gold.train("run.npz", algo=agent, steps=1)
    assert again.steps == 4001 and again.q == pytest.approx(run.q, abs=1e-3)


@pytest.mark.parametrize("source", [PLAIN, BY_PAIR, PREDICTS, DECAYS, SARSA])
def test_a_run_repeats_with_its_seed_in_any_chunks(source):
    def trained(world, **settings):
        return tui_gold.train(world, **settings)

    agent, outside = class_in(source), (random.getstate(), np.random.get_state()[1].tolist())
    whole = trained("frozen-lake", algo=agent, steps=2000, seed=5)
    part = trained("frozen-lake", algo=agent, steps=777, seed=5)
    for _ in range(2):  # Going on leaves the earlier run as it was.
        rest = trained(part, steps=2000 - 777)
        assert np.array_equal(whole.q, rest.q) and np.array_equal(whole.lengths, rest.lengths)
    other = trained("frozen-lake", algo=agent, steps=2000, seed=6)
    assert not np.array_equal(whole.lengths, other.lengths)
    assert outside == (random.getstate(), np.random.get_state()[1].tolist())
    assert "repeat" not in " ".join(whole.warnings)


def test_converged_at_is_the_episode_since_which_the_table_has_been_optimal():
    run = tui_gold.train("4x4", algo=class_in(BY_PAIR), seed=2, snapshot_every=1)
    optimal = [tui_gold.train("4x4", load=q, steps=0).optimal for q in run.snapshots.values()]
    assert run.stopped_by == "optimal"
    assert optimal[run.converged_at - 2 :] == [False] + [True] * (
        run.episodes - run.converged_at + 1
    )


def test_the_other_stop_rules():
    settled = tui_gold.train("4x4", algo=class_in(LISTS), seed=2, until="settled", snapshot_every=1)
    changes = np.abs(np.diff(list(settled.snapshots.values()), axis=0)).sum(axis=(1, 2))
    assert changes[-1] <= 0.2 < changes[:-1].min()
    stable = tui_gold.train("4x4", algo=class_in(PLAIN), seed=2, until="stable")
    assert stable.stopped_by == "stable" and len(set(stable.returns[-5:])) == 1


@pytest.mark.parametrize(
    ("source", "note"),
    [
        (NESTED, "does not repeat with the seed"),
        (edited(BY_PAIR, "Random(seed)", "Random(42)"), "whatever the seed"),
        (WRONG["no discount"][1], "tui-gold check agent.py --as q-learning"),
        (WRONG["max in sarsa"][1], "updates are not SARSA's"),
        (PLAIN + "# --as expected-sarsa", "updates are not Expected SARSA's"),
        (WRONG["no old value"][1], "updates are not SARSA's"),
        (WRONG["argmin"][1], "choices are not Q-learning's"),
        (EXPECTED, None),
        (edited(PLAIN, "        self.q =", "        random.seed(0)\n        self.q ="), None),
    ],
)
def test_what_is_amiss_with_it_is_said(source, note):
    run = tui_gold.train("2x2", algo=saved(source), steps=5, seed=1)
    assert [note in text for text in run.agent.notes] == ([True] if note else [])
    assert set(run.agent.notes) <= set(run.warnings)


def test_a_table_kept_in_the_class_does_not_pass_from_run_to_run():
    source = edited(
        BY_PAIR, "self.Q, self.dice = {}, ", "self.dice = ", "MyLearner:", "MyLearner:\n    Q = {}"
    )
    shared, own = (
        tui_gold.sweep("4x4", algo=saved(text, name), seeds=3)
        for text, name in ((source, "shared.py"), (BY_PAIR, "own.py"))
    )
    assert shared.rows == own.rows and not shared.warnings


@pytest.mark.parametrize("source", [PREDICTS, NO_TABLE])
def test_with_no_table_its_policy_is_judged_and_no_values_are_made_up(source, cli):
    run = tui_gold.train("4x4", algo=saved(source), seed=1)
    assert len(run.route) - 1 == tui_gold.solve("4x4").shortest_path
    run.save("run.npz")
    for each in (run, tui_gold.load("run.npz")):
        assert each.optimal and not np.any(np.nan_to_num(each.values))
    with_table = tui_gold.train("4x4", algo=class_in(PLAIN), seed=1, steps=run.steps)
    assert np.array_equal(run.lengths, with_table.lengths)  # Asking for it disturbs nothing.
    assert tui_gold.evaluate("run.npz").greedy.success_rate == 1
    assert "no table" in cli("train run.npz --algo agent.py", status=2)


def test_epsilon_decays_by_a_setting_or_by_the_agent_itself():
    by_itself = tui_gold.train("4x4", algo=class_in(DECAYS), episodes=50, seed=1)
    by_setting = tui_gold.train(
        "4x4", algo=class_in(PLAIN), episodes=50, seed=1, epsilon_decay=0.99
    )
    assert by_itself.epsilon == pytest.approx(0.1 * 0.99**50) == by_setting.epsilon
    assert np.array_equal(by_itself.q, by_setting.q)
    with pytest.raises(InputError, match="cannot use exploration softmax"):
        tui_gold.train("4x4", algo=class_in(PLAIN), exploration="softmax")


def test_it_learns_a_gymnasium_environment():
    env = gymnasium.make("CliffWalking-v1")
    careless = class_in(
        WRONG["past the end"][1]
    )  # That is harmless where the last state is unused.
    assert tui_gold.train(env, algo=careless, alpha=0.5, gamma=1, seed=1).optimal


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (late("self.q[999]"), r"line 16: IndexError.*The line is: self\.q\[999\]"),
        (late("input()"), "line 16: it waits for input"),
        (late("exit()"), "line 16: it calls sys.exit"),
        (late("while True: pass"), "line 16: stuck in learn"),
        (late("import time; time.sleep(2)"), "line 16: stuck in learn"),
        (late(SWALLOWING), "stuck"),
        (late("self.q[0] = np.nan"), "infinity or NaN"),
        (edited(PLAIN, "randint(self.n)", "randint(self.n) - 1"), "from 0 to 3, not -1"),
        (edited(PLAIN, "reward, done", "reward"), "learn must take"),
        (edited(PLAIN, ", epsilon):", "):"), "__init__ must take"),
        (edited(PLAIN, "def sample", "def act"), "has no method sample"),
        (
            edited(PLAIN, TABLE, "np.zeros((n_states, n_actions, 1))"),
            "self.q must hold a number for each",
        ),
        (edited(PLAIN, "Agent", "A") + edited(PLAIN, "Agent", "B"), "several agents: A, B"),
        (PLAIN + "while True: pass", "line 18: its top level was still running"),
    ],
)
def test_a_failure_is_a_short_message_with_its_own_line(source, message, impatient):
    streams = sys.stdin, sys.stdout, sys.stderr
    threads = set(threading.enumerate())
    with pytest.raises(InputError, match=rf"^agent\.py.*{message}"):
        tui_gold.train("7x17", algo=saved(source), seed=1)
    assert streams == (sys.stdin, sys.stdout, sys.stderr)
    assert "sleep" in source or set(threading.enumerate()) <= threads


def test_prints_stay_out_of_the_json_and_a_saved_run_loads_no_code(cli):
    printed = cli("train 7x17 --seed 1 --json --save run.npz --algo", saved(late("print('hi')")))
    assert json.loads(printed)["optimal"]
    saved("open('ran', 'w')")
    assert "agent.py" in cli("show run.npz")
    assert "never loads code" in cli("train run.npz", status=2)
    Path("map.txt").write_text("algo: agent.py\nSG")
    assert "only on the command line" in cli("train map.txt", status=2)
    assert not Path("ran").exists()


@pytest.mark.slow
def test_a_broken_file_costs_the_others_nothing(cli, impatient):
    broken = {"a.py": "def (", "b.py": late("1 / 0"), "c.py": late("while True: pass")}
    names = [saved(source, name) for name, source in broken.items()]
    every = f"algo=sarsa,{','.join(names)},{saved(PLAIN)}"
    result = json.loads(cli("sweep 7x17 --seeds 3 --json --out all --vary", every, status=1))
    assert [text[:4] for text in result["failures"]] == names and not result["interrupted"]
    cli("sweep 7x17 --seeds 3 --out good --vary algo=sarsa,agent.py")
    assert Path("all/summary.csv").read_text() == Path("good/summary.csv").read_text()
    assert "ZeroDivisionError" in Path("all/report.md").read_text(encoding="utf-8")
    assert len(list(csv.DictReader(Path("all/runs.csv").read_text().splitlines()))) == 6
    assert "ZeroDivisionError" in cli("sweep 7x17 --vary algo=a.py,b.py", status=2)


def test_classes_that_share_a_name_are_separate_cases():
    agents = [class_in(PLAIN), class_in(edited(PLAIN, MAX, "-99"))]
    study = tui_gold.sweep("2x2", {"algo": agents}, seeds=2, episodes=30)
    assert [case.varied["algo"] for case in study.summary] == ["Agent", "Agent (2)"]


WEIGHT = 1.0


@pytest.mark.slow
def test_a_function_is_a_rule_with_its_globals_as_they_are_now(monkeypatch):
    def best(values):
        return WEIGHT * max(values)

    def sarsa(t):
        return t.reward + t.gamma * best(t.next_q)

    def endless(t):
        x = 0.0
        while t.state == 58:
            x += 1
        return x

    own = tui_gold.train("cliff", algo=sarsa, steps=5000, seed=1)
    assert np.array_equal(own.q, tui_gold.train("cliff", algo="q-learning", steps=5000, seed=1).q)
    own.save("run.npz")
    assert tui_gold.load("run.npz").settings.algo == "own sarsa"
    monkeypatch.setitem(globals(), "WEIGHT", 0.0)
    myopic = tui_gold.train("cliff", algo=sarsa, steps=5000, seed=1)
    assert np.array_equal(myopic.q, tui_gold.train("cliff", gamma=0, steps=5000, seed=1).q)
    with pytest.raises(InputError, match=r"endless, line \d+: stuck in this loop"):
        tui_gold.train("7x17", algo=endless, seed=1)


def test_each_student_gets_their_own_helpers_and_keeps_their_own_constants():
    source = "from util import FIRST\n" + edited(
        PLAIN, TABLE, f"{TABLE} + FIRST; self.bonus = 0.25"
    )
    for first in (1, 2):
        saved(f"FIRST = {first}", f"{first}/util/__init__.py")
        run = tui_gold.train("2x2", algo=saved(source, f"{first}/agent.py"), steps=0)
        assert np.all(run.q == first) and run.agent.tried.rate_names["epsilon"] == ["epsilon"]


def test_the_advised_check_quotes_a_name_with_a_space():
    run = tui_gold.train("4x4", algo=saved(WRONG["no discount"][1], "my agent.py"), steps=9)
    assert "tui-gold check 'my agent.py' --as" in " ".join(run.warnings).replace('"', "'")
