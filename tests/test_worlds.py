"""Coins, keys, portals, guards and the other rules: against known answers and the plain world."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tui_gold
from tests.plain import Plain, mixtures
from tests.test_engine import trainer_on
from tui_gold import InputError
from tui_gold.dp.evaluation import policy_values
from tui_gold.grid.library import BUNDLED, bundled_names

KEY_AND_COIN = "key-and-coin"


def values_of(name, chances, **settings):
    """Those of the policy that has these chances in every state."""
    problem = tui_gold.solve(name, **settings).problem
    policy = np.tile(chances, (problem.mdp.n_states, 1))
    return problem.laid_out(policy_values(problem.mdp, policy, problem.settings.gamma))


def test_the_portals_of_figures_3_2_and_3_5():
    at_random = values_of("portals", [0.25] * 4)[0]
    assert at_random == pytest.approx([3.31, 8.79, 4.43, 5.32, 1.49], abs=0.005)
    best = tui_gold.solve("portals")
    assert best.values[0] == pytest.approx([21.98, 24.42, 21.98, 19.42, 17.48], abs=0.005)
    assert best.warnings == [] and best.outcome == "loop"


@pytest.mark.parametrize(
    ("moves", "steady", "gusty"), [(4, -15, -20.6283), (8, -7, -10.9646), (9, -7, -10.9646)]
)
@pytest.mark.slow
def test_the_windy_world_of_exercises_6_9_and_6_10(moves, steady, gusty):
    assert tui_gold.solve("windy", moves=moves).start_value == steady
    found = tui_gold.solve("windy", moves=moves, gust="2/3").start_value
    assert found == pytest.approx(gusty, abs=5e-5)


def test_the_random_walk_of_example_6_2():
    assert values_of("random-walk", [0.5, 0.5])[0, 1:6] == pytest.approx(np.arange(1, 6) / 6)


def test_the_short_corridor_of_example_13_1():
    def worth(right):
        return values_of("short-corridor", [1 - right, right])[0, 0]

    assert worth(0.586) == pytest.approx(-11.657, abs=5e-4)
    assert worth(0.586) > max(worth(0.58), worth(0.59))
    assert [worth(0.95), worth(0.05)] == pytest.approx([-44.2, -82.1], abs=0.05)


def test_berkeleys_grids():
    book = [
        [0.6450, 0.7444, 0.8478, 1],
        [0.5663, np.nan, 0.5719, -1],
        [0.4907, 0.4308, 0.4755, 0.2773],
    ]
    np.testing.assert_allclose(tui_gold.solve("book-grid").values, book, atol=5e-5)
    assert tui_gold.solve("bridge").start_value == pytest.approx(-17.28)
    assert tui_gold.solve("bridge", slip=0.01).route[-1] == (1, 6)


@pytest.mark.parametrize(
    ("gamma", "slip", "column", "goes_round"),
    [(0.3, 0, 2, False), (0.3, 0.2, 2, True), (0.9, 0, 4, False), (0.9, 0.2, 4, True)],
)
def test_the_discount_grid_has_each_of_its_four_routes(gamma, slip, column, goes_round):
    route = tui_gold.solve("discount-grid", gamma=gamma, slip=slip).route
    assert (route[-1], (0, 1) in route) == ((2, column), goes_round)


@pytest.mark.parametrize(("slip_to", "worth"), [("others", 0.6646), ("back,double", 0.8103)])
@pytest.mark.slow
def test_other_slips_on_the_four_by_three(slip_to, worth):
    best = tui_gold.solve("four-by-three", slip=0.3, slip_to=slip_to)
    assert best.start_value == pytest.approx(worth, abs=5e-5)


def test_a_key_a_door_and_a_coin():
    best = tui_gold.solve(KEY_AND_COIN)
    assert best.start_value == pytest.approx(3.4693, abs=5e-5)
    assert best.values.shape == (2, 6) and best.q.shape == (4 * 12, 4)
    assert np.isnan(best.values[0, 4]) and {(0, 0), (1, 0)} < set(best.route)
    run = tui_gold.train(KEY_AND_COIN, seed=1)
    assert run.optimal and len(run.route) == len(best.route) == 10


def test_with_gamma_1_a_coin_counts_once_but_a_gain_that_repeats_is_refused():
    # Three steps to the coin, which pays 5 in place of the third; then five more, and the gold.
    assert tui_gold.solve(KEY_AND_COIN, gamma=1).start_value == -2 + 5 - 5 + 10
    with pytest.raises(InputError, match="no total"):
        tui_gold.solve("portals", gamma=1)


@pytest.mark.usefixtures("uncompiled")
@settings(max_examples=150)
@given(mixtures(changes=(None, 0)))
def test_the_solver_agrees_with_the_plain_world(plain):
    best, plain = tui_gold.solve(plain.text, **plain.settings), plain.at_step(0)
    for state, value in plain.values(100).items():
        assert best.q[plain.number(state)].max() == pytest.approx(value, abs=1e-6), state


@pytest.mark.usefixtures("uncompiled")
@settings(max_examples=80)
@given(
    mixtures(gammas=[1.0]).filter(
        lambda plain: plain.step_reward < 0 and "A" not in "".join(plain.rows)
    )
)
def test_undiscounted_values_with_coins_obey_the_bellman_equation(plain):
    values = tui_gold.solve(plain.text, **plain.settings).solution.values
    for state, actions in plain.table.items():
        looked_ahead = max(
            sum(
                p * (reward + sum(values[plain.number(s)] / len(after) for s in after))
                for p, reward, after, _ in outcomes
            )
            for outcomes in actions
        )
        assert values[plain.number(state)] == pytest.approx(looked_ahead, rel=1e-6, abs=1e-5)


def possible_steps(plain, step, state, action):
    """Each (reward, next state) that the plain world allows, by the next state's number."""
    before, after_step, found = plain.at_step(step), plain.at_step(step + 1), {}
    for _, reward, after, _ in before.outcomes(state, action):
        for following in after or [None]:
            was_moved = following and after_step.symbol(following) == "H" and not plain.exit_step
            for now in plain.cells("S") if was_moved else [following]:
                found[reward, now and plain.number(now)] = following, now
    return found


@pytest.mark.usefixtures("uncompiled")
@settings(max_examples=150)
@given(mixtures(changes=(None, 9, 20)), st.integers(0, 99))
def test_a_plain_learner_given_the_same_moves_learns_the_same_table(plain, seed):
    trainer = trainer_on(plain.text, seed=seed, alpha=0.5, max_steps=999, **plain.settings)
    q, starts = trainer.agent.q.copy(), {plain.number(s): s for s in plain.cells("S")}
    state = starts[trainer.position]
    for step in range(40):
        episodes = trainer.episodes
        trainer.advance(1, watched=True)
        move, has_ended = trainer.log.last_step[0], trainer.episodes > episodes
        allowed = possible_steps(plain, step, state, move["action"])
        following, now = allowed[move["reward"], None if has_ended else trainer.position]
        future = 0 if has_ended else q[plain.number(following)].max()
        pair = plain.number(state), move["action"]
        if following != now:  # Several outcomes may have put it back at this start.
            q[pair] = trainer.agent.q[pair]
        else:
            q[pair] += 0.5 * (move["reward"] + plain.gamma * future - q[pair])
        state = now or starts[trainer.position]
    assert np.array_equal(trainer.agent.q, q)


@settings(max_examples=150)
@given(mixtures(changes=(None, 9, 20)), st.randoms())
@pytest.mark.slow
def test_the_gymnasium_environment_steps_as_the_plain_world_does(plain, dice):
    env = tui_gold.TuiGoldEnv(plain.text, "ansi", max_steps=999, **plain.settings)
    starts, state = {plain.number(s): s for s in plain.cells("S")}, None
    assert env.action_space.n == plain.moves
    for step in range(40):
        state = state or starts[env.reset(seed=dice.randrange(99))[0]]
        action = dice.randrange(plain.moves)
        obs, reward, terminated, _, _ = env.step(action)
        assert obs in env.observation_space and env.render()
        _, state = possible_steps(plain, step, state, action)[reward, None if terminated else obs]


def test_the_environment_draws_slips_and_gusts_with_their_chances():
    rows, wind = ["FFFFF", "FFFFF", "FFFFF", "FFSFF", "FFFFG"], (0, 0, 1, 0, 0)
    plain = Plain(rows, slip=0.4, slip_to="back,double", gust=0.5, wind=wind, moves=8)
    env, drawn, expected = tui_gold.TuiGoldEnv(rows, **plain.settings), Counter(), Counter()
    env.reset(seed=1)
    for _ in range(20_000):
        drawn[env.step(7)[0]] += 1 / 20_000
        env.reset()
    for chance, _, (cell,), _ in plain.outcomes((3, 2), 7):
        expected[plain.number(cell)] += chance
    assert drawn == pytest.approx(expected, abs=0.012)


def test_a_guard_is_met_or_swapped_with_but_can_be_followed():
    def first_two_steps(guard):
        env = tui_gold.TuiGoldEnv(f"guard: {guard}\nS...G\n")
        env.reset()
        first = env.step(2)[1:3]
        return first if first[1] else (first, env.step(2)[1:3])

    assert first_two_steps("0,2 0,0") == (-20, True)
    assert first_two_steps("0,1 0,0") == (-20, True)
    assert first_two_steps("0,1 0,3") == ((-2, False), (-2, False))


def test_the_shortcut_maze_opens_by_itself_and_only_dyna_q_plus_notices():
    common = {"alpha": 0.5, "planning_steps": 50, "kappa": 0.001, "change_at": 3000, "steps": 6000}
    for algo, steps in (("dyna-q-plus", 10), ("dyna-q", 16)):
        runs = [tui_gold.train("shortcut-maze", algo=algo, seed=n, **common) for n in range(20)]
        shortest = [run.lengths[-20:].min() for run in runs]
        assert np.median(shortest) == steps and (min(shortest) < 16) == (steps < 16)
        assert {run.judge.best.route.steps for run in runs} == {10}
    assert tui_gold.solve("shortcut-maze").shortest_path == 16


def test_a_run_waits_for_the_change_and_is_judged_on_the_changed_map():
    assert tui_gold.solve("blocking-maze").shortest_path == 10
    assert tui_gold.solve("blocking-maze", change_at=0).shortest_path == 16
    run = tui_gold.train("blocking-maze", seed=1, change_at=20_000)
    assert run.steps > 20_000 and run.stopped_by == "optimal" and len(run.route) == 17
    (row,) = tui_gold.sweep("blocking-maze", seeds=1, change_at=20_000).rows
    assert (row.steps, row.optimal, row.greedy_mean_steps) == (run.steps, True, 16)


@pytest.mark.parametrize("saved_at", [400, 1000, 1300])
def test_a_saved_run_meets_the_change_at_the_same_step(saved_at):
    whole = tui_gold.train("blocking-maze", seed=2, steps=2000)
    tui_gold.train("blocking-maze", seed=2, steps=saved_at).save("run.npz")
    assert tui_gold.load("run.npz").problem.shortest_path == (10 if saved_at < 1000 else 16)
    assert np.array_equal(tui_gold.train("run.npz", steps=2000 - saved_at).q, whole.q)


@pytest.mark.usefixtures("uncompiled")
@settings(max_examples=40)
@given(mixtures(changes=(None, 30)), st.sampled_from(["sarsa-lambda", "dyna-q", "value-iteration"]))
def test_a_saved_run_of_any_world_goes_on_as_it_would_have(plain, algo):
    def trained(source, steps, **more):
        return tui_gold.train(source, steps=steps, **more)

    trained(plain.text, 20, algo=algo, seed=1, **plain.settings).save("run.npz")
    whole = trained(plain.text, 50, algo=algo, seed=1, **plain.settings)
    assert np.array_equal(trained("run.npz", 30).q, whole.q)


def test_a_run_keeps_what_it_learnt_when_it_gets_more_moves():
    run = tui_gold.train("6x6", seed=1, algo="sarsa-lambda", episodes=20, snapshot_every=10)
    more = tui_gold.train(run, moves=8, steps=0)
    assert np.array_equal(more.q[:, :4], run.q) and not more.q[:, 4:].any()
    more.save("run.npz")
    assert np.array_equal(tui_gold.load("run.npz").snapshots[10][:, :4], run.snapshots[10])
    assert np.array_equal(tui_gold.evaluate(run, 1, moves=2).run.q, run.q[:, [0, 2]])


@pytest.mark.parametrize("name", ["vault", "patrol", "coin-run", "portals", "book-grid"])
def test_the_new_levels_are_learnt_with_their_own_settings(name):
    runs = [tui_gold.train(name, seed=seed) for seed in range(5)]
    assert all(run.optimal and run.warnings == [] for run in runs)


def test_each_level_teaches_what_it_says():
    vault = tui_gold.solve("vault")
    key, gold = vault.route.index((0, 0)), vault.route[-1]
    away = [abs(row - gold[0]) + abs(column - gold[1]) for row, column in vault.route]
    assert away[0] == 3 and away[key] == max(away) > 9

    patrol = tui_gold.solve("patrol")
    assert any(row != 2 for row, _ in patrol.route)  # It leaves the straight hall.

    def coins_fetched(gamma):
        best = tui_gold.solve("coin-run", gamma=gamma)
        return len(
            set(map(best.problem.grid.state, best.route)) & set(best.problem.grid.layers.coins)
        )

    assert coins_fetched(0.8) == 0 and coins_fetched(0.98) >= 3


def test_every_bundled_map_has_a_topic():
    assert sorted(bundled_names()) == sorted(path.stem for path in BUNDLED.glob("*.txt"))
