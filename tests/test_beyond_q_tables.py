"""Prediction, policy gradients, features, sample averages and UCB."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

import tui_gold
from tests import plain_learners as book
from tests.plain import worlds
from tests.test_algorithms import LEFT, RIGHT, driven
from tests.test_engine import moves, trainer_on
from tui_gold import InputError
from tui_gold.mdp.mdp import GOES_ON, TIMEOUT

# For tiles of 3 cells. Tiling n is shifted by n down and 5n across, round the tile.
OFFSETS = {"table": [(0, 0)], "blocks": [(0, 0)], "tiles": [(0, 0), (1, 2), (2, 1)]}
GRADIENTS = ("reinforce", "reinforce-baseline", "actor-critic")
CASES = [
    *((algo, "table") for algo in ("mc-prediction", "n-step-td", "td-lambda")),
    *((algo, kind) for algo in ("td-zero", "q-learning", *GRADIENTS) for kind in OFFSETS),
]


def played(trainer, count):
    """The trainer's next episodes. One that timed out ends in a state, and any other in None."""
    episodes, steps, mdp = [], [], trainer.problem.mdp
    while len(episodes) < count:
        (move,) = moves(trainer, 1)
        state, ending = int(move["state"]), move["ending"]
        following = int(mdp.next_state[state, move["outcome"]])
        following = int(mdp.starts[0]) if following == mdp.restart else following
        goes_on = ending in (GOES_ON, TIMEOUT)
        steps.append((state, int(move["action"]), move["reward"], following if goes_on else None))
        if ending != GOES_ON:
            episodes, steps = [*episodes, steps], []
    return episodes


@pytest.mark.usefixtures("uncompiled")
@pytest.mark.parametrize(("algo", "kind"), CASES)
@settings(max_examples=12)
@given(worlds(gammas=(0.5, 0.9)), st.integers(0, 99))
def test_a_plain_learner_given_the_same_moves_agrees(algo, kind, plain, seed):
    rates = {"alpha": 0.05, "critic_alpha": 0.3, "n_step": 3, "lambda_": 0.7, "alpha_visits": 0}
    named = {"algo": algo, "features": kind, "seed": seed, "max_steps": 12}
    # With one start, it is known where a cliff sends the robot.
    rows = "\n".join(plain.rows).replace("S", "s", 1).replace("S", "F").upper().split()
    trainer = trainer_on(rows, **named, **rates, **plain.settings)
    episodes, gamma = played(trainer, 6), plain.gamma
    shape, size = (len(plain.rows), len(plain.rows[0])), 1 if kind == "table" else 3
    x = book.features(*shape, size, OFFSETS[kind])
    v, h = book.Weights(x, 1), book.Weights(x, 4)
    {
        "q-learning": lambda: book.q_learning(episodes, h, 0.05, gamma),
        "td-zero": lambda: book.n_step_td(episodes, v, 0.05, gamma, 1),
        "n-step-td": lambda: book.n_step_td(episodes, v, 0.05, gamma, 3),
        "mc-prediction": lambda: book.monte_carlo(episodes, v, 0.05, gamma),
        "td-lambda": lambda: book.td_lambda(episodes, v, 0.05, gamma, 0.7),
        "reinforce": lambda: book.reinforce(episodes, h, v, 0.05, 0.0, gamma),
        "reinforce-baseline": lambda: book.reinforce(episodes, h, v, 0.05, 0.3, gamma),
        "actor-critic": lambda: book.actor_critic(episodes, h, v, 0.05, 0.3, gamma),
    }[algo]()
    agent, active = trainer.agent, trainer.problem.mdp.is_active
    expected = v if agent.q.shape[1] == 1 else h
    assert agent.q[active] == pytest.approx(expected.table[active], abs=1e-4)
    if algo in GRADIENTS[1:]:
        assert agent.values()[active] == pytest.approx(v.table[active, 0], abs=1e-4)


def test_prediction_on_paper():
    """The rewards are -2, -2 and 10, with alpha 0.5 and gamma 0.9."""

    def values(algo, **more):
        return driven(algo, [RIGHT] * 3, **more).agent.values()[:3]

    assert values("td-zero") == pytest.approx([-1, -1, 5])
    assert values("mc-prediction") == pytest.approx([4.3 / 2, 7 / 2, 5])
    assert values("n-step-td", n_step=2) == pytest.approx([-3.8 / 2, 7 / 2, 5])
    assert values("td-lambda", lambda_=0.5) == pytest.approx([(-2.9 + 2.025) / 2, 2.5 / 2, 5])
    # A second visit adds to the trace: it is 1.45 when the error -2 + 0.9 × -1 + 1 comes.
    twice = driven("td-lambda", [LEFT] * 2, lambda_=0.5).agent.values()[0]
    assert twice == pytest.approx(-1 + 0.5 * 1.45 * -1.9)


def test_policy_gradients_on_paper():
    """Each preference moves by α γᵗ signal × 3/4 for the move taken, and × -1/4 for the others."""
    returns, errors = np.array([4.3, 7, 10]), np.array([-2, -2, 10])
    for algo, signals in zip(GRADIENTS, (returns, returns, errors), strict=True):
        agent = driven(algo, [RIGHT] * 3).agent
        sizes = 0.5 * np.array([1, 0.9, 0.81]) * signals
        assert agent.q[:3] == pytest.approx(np.outer(sizes, [-0.25, -0.25, 0.75, -0.25]))
        assert agent.by_action()[0, RIGHT] == pytest.approx(1 / (1 + 3 * math.exp(-sizes[0])))
        if algo != "reinforce":
            assert agent.values()[:3] == pytest.approx(0.1 * signals)
    # The second time, the baseline of 1 is taken from the return of 10.
    agent = driven("reinforce-baseline", [RIGHT] * 2, rows=["SG"], alpha=0.1).agent
    chance = 1 / (1 + 3 * math.exp(-1))
    assert agent.q[0, RIGHT] == pytest.approx(0.75 + 0.1 * 9 * (1 - chance))


@pytest.mark.parametrize("algo", ["q-learning", "sarsa", "expected-sarsa"])
def test_features_on_paper(algo):
    rows = ["SFFFFFG"]
    blocks = driven(algo, [RIGHT], rows=rows, features="blocks").agent.q[:6, RIGHT]
    assert blocks.tolist() == [-1, -1, -1, 0, 0, 0]
    # The next cell shares two of the start's three tiles, and the one after shares one.
    tiles = driven(algo, [RIGHT], rows=rows, features="tiles").agent.q[:6, RIGHT]
    assert tiles == pytest.approx([-1, -2 / 3, -1 / 3, 0, 0, 0])


def test_alpha_1_over_n_gives_the_mean_of_the_returns():
    run = tui_gold.train(["SG"], algo="mc-prediction", alpha="1/n", gamma=1, episodes=50, seed=1)
    # An episode of n steps has the returns 10, 8, 6, … from its n visits.
    returns = [10 - 2 * k for length in run.lengths for k in range(length)]
    assert run.values[0, 0] == pytest.approx(np.mean(returns))


def test_ucb_takes_the_highest_bound():
    trainer = trainer_on("4x4", exploration="ucb", confidence=3, slip=0.2)
    tries = np.zeros((16, 4))
    for _ in range(400):
        q = trainer.agent.q.copy()
        (move,) = moves(trainer, 1)
        state, action, n = move["state"], move["action"], tries[move["state"]]
        with np.errstate(all="ignore"):
            bounds = np.where(n, q[state] + 3 * np.sqrt(np.log(n.sum() + 1) / n), np.inf)
        assert bounds[action] == pytest.approx(bounds.max())
        tries[state, action] += 1


@pytest.mark.parametrize(
    ("algo", "alphas", "errors"),
    [
        ("td-zero", [0.05, 0.1, 0.15], [0.035, 0.055, 0.070]),
        ("mc-prediction", [0.01, 0.04], [0.097, 0.108]),
    ],
)
@pytest.mark.slow
def test_the_random_walk(algo, alphas, errors):
    assert tui_gold.solve("random-walk", policy="random").values[0, 1:6] == pytest.approx(
        np.arange(1, 6) / 6
    )
    study = tui_gold.sweep(
        "random-walk", {"alpha": alphas}, algo=algo, episodes=100, seeds=1000, test_episodes=1
    )
    assert [case.rms_error.mean for case in study.summary] == pytest.approx(errors, abs=0.004)


@pytest.mark.slow
def test_the_short_corridor():
    def worth(right):
        run = tui_gold.train("short-corridor", initial_policy=[1 - right, right], episodes=0)
        return run.verdict.value

    assert [worth(0.95), worth(0.05)] == pytest.approx([-44.2, -82.1], abs=0.05)
    best = minimize_scalar(lambda right: -worth(right), bounds=(0.1, 0.9))
    assert (best.x, -best.fun) == pytest.approx((0.586, -11.657), abs=0.001)
    run = tui_gold.train("short-corridor", episodes=20_000, seed=1)
    assert run.probabilities[0, 1] == pytest.approx(0.586, abs=0.05)
    assert not run.optimal and "cannot represent" in run.warnings[0]


def test_a_policy_is_judged_with_every_chance_that_it_takes():
    def run(chance):
        first = [1 - chance, chance]
        return tui_gold.train(["SFG"], algo="reinforce", moves=2, initial_policy=first, steps=0)

    assert run(0.9).route == [(0, 0), (0, 1), (0, 2)] and not run(0.9).optimal
    assert run(0.999).optimal


def test_a_policy_that_hardly_ever_ends_is_given_no_value_that_rounding_made():
    stuck = tui_gold.train(
        ["SFFFFG"], algo="reinforce", moves=2, gamma=1, initial_policy=[1 - 1e-7, 1e-7], steps=0
    )
    assert stuck.verdict.value == -math.inf and not stuck.optimal


def test_a_headers_alpha_is_only_for_its_kind_of_method():
    assert tui_gold.train("cliff", algo="td-zero", steps=0).settings.alpha == 0.5
    assert tui_gold.train("cliff", algo="actor-critic", steps=0).settings.alpha == 0.5 / 100
    assert tui_gold.train("short-corridor", algo="sarsa", steps=0).settings.alpha == 0.1


def test_features_that_cannot_do_the_job_are_named():
    def warnings(rows, **more):
        return " ".join(tui_gold.train(rows, features="blocks", steps=1, **more).warnings)

    assert "cannot represent the best policy" in warnings(["SFF", "##F", "GFF"])
    assert not warnings(["SFFFFG"])
    assert "cannot represent the true values" in warnings("random-walk")
    with pytest.raises(InputError, match="keeps a table"):
        tui_gold.train("4x4", algo="dyna-q", features="tiles")


def test_never_exploring_loses_near_and_far_but_wins_on_the_main_map():
    def returns(name):
        study = tui_gold.sweep(name, {"epsilon": [0, 0.3]}, steps=50_000, test_episodes=1)
        return [case.final_return.mean for case in study.summary]

    never, exploring = returns("near-and-far")
    assert never < 3 and exploring > 9
    never, exploring = returns("7x17")
    assert never == 0 > exploring + 2


def test_a_policys_table_is_kept_in_the_saved_run(cli):
    np.save("right.npy", np.tile([0.25, 0.75], (7, 1)))
    # A gambler's ruin from the middle of six stakes, at odds of three to one.
    exact = (1 - 3.0**-3) / (1 - 3.0**-6)
    solved = json.loads(cli("solve random-walk --policy right.npy --json"))
    assert solved["start_value"] == pytest.approx(exact)
    cli("train random-walk --policy right.npy --episodes 10 --seed 1 --save run.npz")
    Path("right.npy").unlink()
    result = json.loads(cli("train run.npz --until optimal --save run.npz --json"))
    assert result["optimal"] and result["rms_error"] < 0.02
    assert tui_gold.load("run.npz").values[0, 3] == pytest.approx(exact, abs=0.03)
    assert "cannot go on" in cli("train run.npz --algo sarsa", status=2)


@pytest.mark.parametrize("algo", ["td-zero", "reinforce", "actor-critic"])
def test_every_command_takes_each_kind_of_run(cli, algo):
    printed = cli(f"train 4x4 --algo {algo} --episodes 30 --save r.npz --gif r.gif --figure r.png")
    subject = "RMS error:" if algo == "td-zero" else "Policy: worth"
    assert subject in printed and subject in cli("show r.npz")
    assert subject in cli("evaluate r.npz") and Path("r.png").exists()
    heading, first, *_ = cli("show r.npz --csv -").splitlines()
    assert heading.count(",") == first.count(",")
    assert subject in cli(f"train gym:FrozenLake-v1 --algo {algo} --episodes 30")


@pytest.mark.slow
def test_the_deadly_triad_is_named():
    def run(algo):
        tiles = {"features": "tiles", "tile_size": 2, "tilings": 2}
        return tui_gold.train(
            "7x17", algo=algo, gamma=0.99, epsilon=1, steps=300_000, seed=1, **tiles
        )

    off_policy, on_policy = run("q-learning"), run("sarsa")
    assert np.abs(off_policy.q).max() > 1e9 and "diverged" in off_policy.warnings[0]
    assert np.abs(on_policy.q).max() < 200 and "diverged" not in " ".join(on_policy.warnings)
    off_policy.save("run.npz")
    assert "diverged" in tui_gold.load("run.npz").warnings[0]


def test_traces_that_diverge_are_named_and_stay_numbers(cli):
    words = "two-corners --algo td-lambda --lambda 1 --alpha 1 --episodes 2000"
    assert "diverged" in json.loads(cli(f"train {words} --json --save r.npz"))["warnings"][0]
    assert "In 2 of 2 runs" in json.loads(cli(f"sweep {words} --seeds 2 --json"))["warnings"][0]


def test_a_traces_update_is_not_counted_as_a_visit():
    run = tui_gold.train("random-walk", algo="td-lambda", alpha="1/n", episodes=5000, seed=1)
    assert run.arrays["visits"].sum() == run.steps and run.rms_error < 0.02


def test_a_policy_typed_by_hand(cli):
    def solve(row):
        Path("pi.txt").write_text("\n".join([row] * 4))
        return cli("solve 2x2 --policy pi.txt")

    assert "policy in pi.txt" in solve("0.25 0.25 0.25 0.24")
    assert "greedy policy of pi.txt" in solve("0 5 3 0")
    Path("line.txt").write_text("SFFG")
    Path("pi.txt").write_text("0 0 1 0\n0.1 0 0.8 0\n0 0 1 0\n0 0 1 0")
    assert "state 1 sum to 0.9" in cli("solve line.txt --policy pi.txt", status=2)
    assert "no use of policy" in cli("train line.txt --policy random")


def test_printed_chances_are_whole(cli):
    printed = cli("train short-corridor --initial-policy 0.56,0.44 --episodes 0")
    assert printed.count("0.56") == printed.count("0.44") == 3


def test_train_prints_v_and_then_the_true_values(cli):
    learnt, _, true = cli("train random-walk --episodes 0").partition("True values")
    assert learnt.count("0.50") == 5
    assert all(f"{sixths / 6:.2f}" in true for sixths in range(1, 6))


def test_the_error_after_each_episode_is_kept():
    run = tui_gold.train("random-walk", episodes=5, seed=1)
    shorter = (tui_gold.train("random-walk", episodes=n, seed=1) for n in range(1, 6))
    errors = [
        np.sqrt(np.mean((each.values[0, 1:6] - np.arange(1, 6) / 6) ** 2)) for each in shorter
    ]
    assert run.rms_errors == pytest.approx(errors)
