"""One contract for every learner, each rule on paper, and the textbook's figures."""

from pathlib import Path
from statistics import mean

import numpy as np
import pytest

import tui_gold
from tests.test_engine import trainer_on
from tui_gold import InputError
from tui_gold.agents import method_named
from tui_gold.agents.agent import Learns
from tui_gold.grid.kinds import Kind
from tui_gold.jit import Kernel
from tui_gold.runs.start import resolve
from tui_gold.settings import ALGORITHMS

LEFT, DOWN, RIGHT, UP = range(4)
CONTROL = [name for name in ALGORITHMS if method_named(name).learns is not Learns.V]
OF_Q = [name for name in ALGORITHMS if method_named(name).learns is Learns.Q]
LEARNERS = [name for name in OF_Q if method_named(name).acts]
ROUGH = {"slip": 0.2, "max_steps": 30, "epsilon_decay": 0.99, "start": [(3, 0), (0, 5)], "seed": 5}


@pytest.mark.parametrize("algo", ALGORITHMS)
class TestContract:
    @pytest.mark.slow
    def test_neither_chunks_nor_compiling_change_the_result(self, algo, monkeypatch):
        whole, pieces = (trainer_on("cliff", algo=algo, slip=0.2, max_steps=40) for _ in range(2))
        whole.agent.compile()
        whole.advance(600)
        monkeypatch.setattr(Kernel, "for_work", lambda kernel, work: kernel.in_python)
        for size in [1] * 100 + [7, 193, 300]:
            pieces.advance(size, watched=size == 1)
        assert whole.agent.q.tobytes() == pieces.agent.q.tobytes()
        assert np.array_equal(whole.history.episodes, pieces.history.episodes)

    @pytest.mark.slow
    def test_saving_and_continuing_is_exact(self, algo):
        tui_gold.train("cliff", algo=algo, steps=1000, **ROUGH).save("half.npz")
        continued = tui_gold.train("half.npz", steps=1000)
        whole = tui_gold.train("cliff", algo=algo, steps=2000, **ROUGH)
        assert continued.q.tobytes() == whole.q.tobytes()
        assert np.array_equal(continued.returns, whole.returns)


@pytest.mark.parametrize("algo", CONTROL)
def test_it_learns_the_main_map(algo):
    for seed in range(3):
        run = tui_gold.train("7x17", algo=algo, seed=seed)
        assert run.optimal and len(run.route) == 7


def driven(algo, actions, q=None, rows=("SFFG",), **settings):
    """The table after these moves, with alpha 0.5 and gamma 0.9, and no exploring."""
    settings = {"alpha": 0.5, "epsilon": 0, "planning_steps": 0, "alpha_decay": 1} | settings
    trainer = trainer_on(rows, q, algo=algo, **settings)
    for action in actions:
        trainer.steer(action)
        trainer.advance(1)
    return trainer


def table(*rows):
    return np.array([*rows, *[[0, 0, 0, 0]] * (4 - len(rows))], float)


@pytest.mark.parametrize("algo", LEARNERS)
def test_a_time_out_bootstraps_and_gold_on_the_last_step_counts(algo):
    late = driven(algo, [RIGHT], table([0] * 4, [10] * 4), max_steps=1)
    # The target is -2 + 0.9 × 10 = 7. Double Q moves only one of its two tables.
    assert late.agent.q[0, RIGHT] == (1.75 if algo == "double-q" else 3.5)
    assert late.progress["endings"].tolist() == [0, 0, 0, 1]
    assert driven(algo, [RIGHT] * 3, max_steps=3).progress["endings"].tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize("algo", LEARNERS)
def test_nothing_carries_over_a_time_out(algo):
    trainer = driven(algo, [RIGHT], max_steps=1)
    before = trainer.agent.q[0, RIGHT]
    trainer.steer(LEFT)
    trainer.advance(1)
    assert trainer.agent.q[0, RIGHT] == before


def test_one_step_rules_on_paper():
    q = table([0] * 4, [1, 2, 5, 4])
    assert driven("q-learning", [RIGHT], q).agent.q[0, RIGHT] == 0.5 * (-2 + 0.9 * 5)
    expected = 0.6 * 5 + 0.4 * (1 + 2 + 5 + 4) / 4
    assert driven("expected-sarsa", [RIGHT], q, epsilon=0.4).agent.q[0, RIGHT] == pytest.approx(
        0.5 * (-2 + 0.9 * expected)
    )
    sarsa = driven("sarsa", [RIGHT], q, epsilon=1)
    assert sarsa.agent.q[0, RIGHT] == 0.5 * (-2 + 0.9 * q[1, sarsa.progress["action"]])


def test_double_q_on_paper():
    trainer = driven("double-q", [])
    trainer.agent.memory.q[:, 1] = [[9, 0, 1, 0], [2, 0, 8, 0]]
    trainer.steer(RIGHT)
    trainer.advance(1)
    # A picks left, which B values at 2; or B picks right, which A values at 1.
    assert trainer.agent.memory.q[:, 0, RIGHT].round(9).tolist() in ([-0.1, 0], [0, -0.55])


def test_multi_step_rules_on_paper():
    whole = [0.5 * (-2 - 1.8 + 8.1), 0.5 * (-2 + 9), 5]
    assert driven("monte-carlo", [RIGHT] * 2).agent.q.any() == False  # noqa: E712
    assert driven("monte-carlo", [RIGHT] * 3).agent.q[:3, RIGHT] == pytest.approx(whole)
    assert driven("n-step-sarsa", [RIGHT] * 3, n_step=2).agent.q[:3, RIGHT] == pytest.approx(
        [0.5 * (-2 - 1.8), *whole[1:]]
    )


@pytest.mark.parametrize("algo", ["sarsa-lambda", "q-lambda"])
def test_traces_on_paper(algo):
    # The errors are -2, -2 and 10, and traces fade by 0.9 × 0.5.
    expected = [0.5 * (-2 - 2 * 0.45 + 10 * 0.45**2), 0.5 * (-2 + 10 * 0.45), 5]
    assert driven(algo, [RIGHT] * 3, lambda_=0.5).agent.q[:3, RIGHT] == pytest.approx(expected)


def test_watkins_cuts_traces_on_a_move_that_is_not_greedy():
    """Every move here is an exploring one. Those that happen to be greedy cut nothing."""
    q, cut = table([0] * 4, [0, 0, 1, 0]), set()
    for seed in range(20):
        trainer = driven("q-lambda", [RIGHT], q, epsilon=1, seed=seed)
        is_other, before = trainer.progress["action"] != RIGHT, trainer.agent.q[0, RIGHT]
        trainer.advance(1)
        assert (trainer.agent.q[0, RIGHT] == before) == is_other
        cut.add(is_other)
    assert cut == {True, False}


def test_planning_on_paper():
    # With one move known, each of three replays halves the gap to 10 again.
    assert driven("dyna-q", [RIGHT], rows=["SG"], planning_steps=3).agent.q[0, RIGHT] == 10 * (
        1 - 0.5**4
    )
    swept = driven("prioritized-sweeping", [RIGHT] * 3, alpha=1, planning_steps=2)
    assert swept.agent.q[:3, RIGHT] == pytest.approx([4.3, 7, 10])
    # After five steps, a move never tried is worth kappa √4 with gamma 0.
    curious = driven(
        "dyna-q-plus", [RIGHT] * 5, rows=["SG"], alpha=1, gamma=0, planning_steps=60, kappa=0.5
    )
    assert curious.agent.q[0] == pytest.approx([1, 1, 10, 1])


@pytest.mark.parametrize(
    ("algo", "setting", "same_as"),
    [
        ("sarsa-lambda", {"lambda_": 0}, "sarsa"),
        ("n-step-sarsa", {"n_step": 1}, "sarsa"),
        ("dyna-q", {"planning_steps": 0}, "q-learning"),
        ("dyna-q-plus", {"planning_steps": 0}, "q-learning"),
        ("prioritized-sweeping", {"planning_steps": 0}, "q-learning"),
        ("expected-sarsa", {"epsilon": 0}, "q-learning"),
    ],
)
def test_identities(algo, setting, same_as):
    special, plain = (
        tui_gold.train("cliff", algo=a, steps=20_000, **ROUGH | setting) for a in (algo, same_as)
    )
    assert np.array_equal(special.q, plain.q)


def test_windy_gridworld():
    episodes = [tui_gold.train("windy", steps=8000, seed=seed).episodes for seed in range(100)]
    assert 136 <= np.percentile(episodes, 10) < np.percentile(episodes, 90) <= 175


@pytest.mark.parametrize(("planning", "about"), [(0, 25), (5, 5), (50, 3)])
def test_dyna_maze(planning, about):
    runs = (
        tui_gold.train("dyna-maze", algo="dyna-q", planning_steps=planning, episodes=50, seed=s)
        for s in range(100)
    )
    lengths = np.mean([run.lengths for run in runs], axis=0)
    assert 1 + np.argmax(lengths < 25) == pytest.approx(about, rel=0.25)


@pytest.mark.parametrize(("algo", "share"), [("dyna-q-plus", 1), ("dyna-q", 0)])
def test_shortcut_maze(algo, share):
    def takes_shortcut(seed):
        trainer = trainer_on("shortcut-maze", algo=algo, alpha=0.5, planning_steps=50, seed=seed)
        trainer.advance(3000)
        opened = trainer.problem.grid.painted([(3, 8)], Kind.FLOOR)
        trainer.change(resolve(opened, trainer.problem.choices), trainer.method)
        trainer.advance(3000)
        return bool(trainer.history.episodes["steps"][-20:].min() < 16)

    assert mean(map(takes_shortcut, range(40))) == share


def test_policy_iteration_begins_with_example_4_1_and_ends_despite_ties():
    trainer = trainer_on("two-corners")
    trainer.advance(2)
    assert trainer.agent.memory.values[:4].tolist() == [0, -1.75, -2, -2]
    trainer.advance(episodes=1)
    assert trainer.agent.memory.values[:8] == pytest.approx(
        [0, -14, -20, -22, -14, -18, -20, -20], abs=0.001
    )
    one_round = tui_gold.train("two-corners", episodes=1)
    assert one_round.values[0] == pytest.approx([0, -14, -20, -22], abs=0.001)
    run = tui_gold.train("two-corners")
    assert run.stopped_by == "converged" and run.values[1].tolist() == pytest.approx(
        [-1, -2, -3, -2]
    )


@pytest.mark.parametrize("algo", ["value-iteration", "policy-iteration"])
def test_train_and_solve_agree_on_every_cell(algo):
    rows = ["SF#G", "FCFF", "HFFF"]
    planned, solved = tui_gold.train(rows, algo=algo).values, tui_gold.solve(rows).values
    assert planned == pytest.approx(solved, nan_ok=True)


def test_value_iteration_spreads_one_cell_a_sweep():
    settings = {"algo": "value-iteration", "step_reward": 0, "gamma": 0.5}
    assert tui_gold.train(["SFFFG"], steps=2, **settings).values[0, :4].tolist() == [0, 0, 5, 10]
    assert tui_gold.train("four-by-three", algo="value-iteration").values[2, 0] == pytest.approx(
        0.7453, abs=5e-5
    )


def rule(body, name="rule.py"):
    Path(name).write_text(
        "import numpy as np\n\ndef helper(q):\n    return np.max(q * 1.0)\n\n"
        f"def target(t):\n    {body}\n"
    )
    return name


@pytest.mark.parametrize(
    ("future", "same_as"),
    [
        ("helper(t.next_q)", "q-learning"),
        ("t.next_q[t.next_action]", "sarsa"),
        ("sum([t.next_q[a] for a in range(4) if a == t.next_action])", "sarsa"),
        ("t.next_q[t[4]]", "sarsa"),
    ],
)
def test_a_students_rule_equals_the_built_in_one(future, same_as):
    own = rule(f"return t.reward + t.gamma * {future}")
    theirs, ours = (
        tui_gold.train("cliff", algo=algo, steps=20_000, **ROUGH) for algo in (own, same_as)
    )
    assert np.array_equal(theirs.q, ours.q)
    theirs.save("run.npz")
    assert tui_gold.load("run.npz").on_policy == ours.on_policy


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return t.reward +", "line 7: SyntaxError"),
        ("return t.next_q[4]", "line 7: IndexError"),
        ("return t.next_q[t.state]", "IndexError.*an entry for each action"),
        ("return t.rewad", "line 7.*A transition has state"),
        ("t.next_q[0] = 1; return 0", "line 7.*read-only"),
        ("t.reward", "must return one number"),
        ("return t.next_q", "must return one number"),
        ("return 1 / (t.state - 57)", "ZeroDivisionError"),
        ("return np.random.random()", "Use t.luck"),
        ("return np.inf", "infinity or NaN"),
        ("return len(open(__file__).name)", "line 7: this cannot be compiled"),
    ],
)
def test_a_students_mistake_is_a_short_message_about_their_file(body, message):
    with pytest.raises(InputError, match=rf"^rule\.py.*{message}") as caught:
        tui_gold.train("7x17", algo=rule(body), steps=100_000, seed=1)
    assert len(str(caught.value)) < 300


def test_a_rule_may_have_lazy_imports_and_annotations_that_name_nothing():
    Path("mine.py").write_text("def best(q):\n    return max(q)\n")
    Path("rule.py").write_text(
        "lazy import not_installed\nlazy from mine import best\n\n"
        "def target(t: Transition) -> float:\n    for _ in range(2):\n"
        "        future = best(t.next_q)\n    return t.reward + t.gamma * future\n"
    )
    theirs, ours = (
        tui_gold.train("cliff", algo=algo, steps=20_000, **ROUGH)
        for algo in ("rule.py", "q-learning")
    )
    assert np.array_equal(theirs.q, ours.q)


def test_a_students_expected_sarsa_is_judged_as_the_built_in_one_is():
    future = "(1 - t.epsilon) * max(t.next_q) + t.epsilon * sum(t.next_q) / 4"
    own = rule(f"return t.reward + t.gamma * ({future})")
    theirs, ours = (tui_gold.train("cliff", algo=algo, seed=1) for algo in (own, "expected-sarsa"))
    assert theirs.stopped_by == ours.stopped_by == "optimal-while-exploring"
    assert theirs.converged_at == ours.converged_at


@pytest.mark.parametrize("when", ["True", "t.state == 58"])
def test_an_endless_loop_stops_and_is_named(when):
    """The first is met while the rule is tried out, and the second only in compiled code."""
    own = rule(f"x = 0.0\n    while {when}:\n        x += 1\n    return x")
    with pytest.raises(InputError, match=r"rule\.py, line 8: stuck in this loop"):
        tui_gold.train("7x17", algo=own, seed=1)


def test_luck_is_uniform_and_repeats_with_the_seed():
    settings = {"algo": rule("return t.luck"), "alpha": 0.001, "epsilon": 1, "steps": 100_000}
    first, second = (tui_gold.train(["SG"], seed=1, **settings).q[0] for _ in range(2))
    assert first.tolist() == second.tolist() == pytest.approx([0.5] * 4, abs=0.03)


def test_a_rule_that_cannot_compile_spares_an_earlier_sweep(cli):
    Path("out").mkdir()
    Path("out/report.md").write_text("precious")
    broken = rule("return sum(q for q in t.next_q)")
    assert "generator" in cli("sweep 2x2 --out out --overwrite --algo", broken, status=2)
    assert Path("out/report.md").read_text() == "precious"


def test_a_saved_run_never_loads_the_rule(cli):
    cli("train 2x2 --steps 50 --save run.npz --algo", rule("return t.reward"))
    Path("rule.py").write_text("open('ran', 'w')")
    assert "rule.py" in cli("show run.npz")
    cli("evaluate run.npz")
    assert "never loads code" in cli("train run.npz", status=2)
    assert not Path("ran").exists()
