"""MDPs with no grid: solved, judged and learnt by the code that serves the maps."""

import random
from collections import Counter
from itertools import cycle, product

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tui_gold
from tests.test_algorithms import OF_Q
from tui_gold import InputError
from tui_gold.dp.evaluation import policy_values
from tui_gold.dp.judge import Judge
from tui_gold.dp.performance import performance, play_episodes
from tui_gold.dp.solver import Solution
from tui_gold.mdp.environment import Environment, from_transitions
from tui_gold.mdp.mdp import bits_simplifier, step
from tui_gold.mdp.policy import unpacked
from tui_gold.mdp.random_bits import batches_of_bits, random_bits
from tui_gold.runs.start import resolve
from tui_gold.training.stopping import StopRule, learn
from tui_gold.training.trainer import Trainer, judge_for

# The recycling robot of Sutton and Barto's example 3.3, with numbers of our own.
HIGH, LOW = range(2)
SEARCH, WAIT, RECHARGE = range(3)
RECYCLING = {
    HIGH: {
        SEARCH: [(0.8, HIGH, 3, False), (0.2, LOW, 3, False)],
        WAIT: [(1.0, HIGH, 1, False)],
        RECHARGE: [(1.0, HIGH, 0, False)],
    },
    LOW: {
        SEARCH: [(0.4, LOW, 3, False), (0.6, HIGH, -3, False)],
        WAIT: [(1.0, LOW, 1, False)],
        RECHARGE: [(1.0, HIGH, 0, False)],
    },
}
# On paper, with gamma 0.9, searching when high and recharging when low:
#   v(low) = 0.9 v(high), and v(high) = 3 + 0.9 (0.8 v(high) + 0.2 v(low)), so v(high) = 3 / 0.118.
# Every other action is worth less, so that policy is optimal.
V_HIGH, V_LOW = 3 / 0.118, 2.7 / 0.118
Q_STAR = np.array(
    [
        [V_HIGH, 1 + 0.9 * V_HIGH, 0.9 * V_HIGH],
        [0.4 * (3 + 0.9 * V_LOW) + 0.6 * (-3 + 0.9 * V_HIGH), 1 + 0.9 * V_LOW, V_LOW],
    ]
)

# Quit for 1, study at a cost of 1, or sit the exam, which pays 10 after two lessons and else -5.
QUIT, STUDY, SIT = range(3)
EXAM = [
    [[(1, 0, 1, True)], [(1, min(lessons + 1, 2), -1, False)], [(1, 0, mark, True)]]
    for lessons, mark in enumerate([-5, -5, 10])
]


def trained(mdp, **settings):
    trainer = Trainer(resolve(Environment(mdp), {"seed": 1} | settings))
    trainer.judge_by(judge_for(trainer.problem, trainer.agent.on_policy))
    stopped_by, _ = learn(trainer, StopRule(trainer, budgeted=True))
    return trainer, stopped_by


def test_the_recycling_robot_is_solved_as_on_paper():
    best = Solution(from_transitions(RECYCLING, starts=[HIGH]), gamma=0.9)
    assert best.q == pytest.approx(Q_STAR)
    assert best.policy.argmax(axis=1).tolist() == [SEARCH, RECHARGE]


@pytest.mark.parametrize("algo", ["q-learning", "value-iteration", "policy-iteration"])
def test_the_recycling_robot_is_learnt_as_on_paper(algo):
    mdp = from_transitions(RECYCLING, starts=[HIGH])
    steps = 10_000_000 if algo == "q-learning" else 1000
    trainer, _ = trained(mdp, algo=algo, epsilon=0.5, alpha_visits=500, steps=steps)
    assert trainer.agent.q == pytest.approx(Q_STAR, abs=0.07)
    assert Judge(mdp, 0.9).is_optimal(trainer.agent.policy)


def test_a_policy_of_the_recycling_robot_is_evaluated_as_on_paper():
    mdp = from_transitions(RECYCLING, starts=[HIGH], max_steps=2)
    # Half waiting and half recharging, v(high) = 0.5 / 0.1, and v(low) = 2.75 / 0.55.
    assert policy_values(mdp, np.array([[0, 0.5, 0.5]] * 2), 0.9) == pytest.approx([5, 5])
    always_search, two_steps = np.eye(3)[[SEARCH, SEARCH]], 3 + 0.8 * 3 + 0.2 * (1.2 - 1.8)
    assert performance(mdp, always_search).mean_return == pytest.approx(two_steps)
    sampled = play_episodes(mdp, 0.0, always_search, 100_000, seed=1)
    assert sampled.mean_return == pytest.approx(two_steps, abs=0.03)
    assert not Judge(mdp, 0.9).is_optimal(always_search > 0)


@pytest.mark.parametrize("algo", OF_Q)
def test_every_method_learns_to_study_for_the_exam(algo):
    trainer, stopped_by = trained(from_transitions(EXAM, starts=[0]), algo=algo, initial_q=10.0)
    assert stopped_by in ("optimal", "converged")
    assert trainer.agent.policy.tolist() == np.eye(3, dtype=bool)[[STUDY, STUDY, SIT]].tolist()
    assert trainer.agent.action_probabilities(0.3)[2] == pytest.approx([0.1, 0.1, 0.8])


def test_the_gambler_has_more_actions_than_a_word_has_bits():
    """Example 4.3. Bold play wins from 50 with chance 0.4, from 25 with 0.4², from 75 with 0.64."""

    def bet(capital, stake):
        stake = max(min(stake, capital, 100 - capital), 1)
        won, lost = capital + stake, capital - stake
        return [(0.4, won, float(won == 100), won == 100), (0.6, lost, 0.0, lost <= 0)]

    transitions = [[bet(capital, stake) for stake in range(1, 71)] for capital in range(100)]
    best = Solution(from_transitions(transitions, starts=[50]), gamma=1.0)
    assert best.values[[25, 50, 75]] == pytest.approx([0.16, 0.4, 0.64])


def test_gymnasiums_own_tables_give_the_known_answers():
    lake = from_transitions(gymnasium.make("FrozenLake-v1").unwrapped.P, [0], max_steps=100)
    best = Solution(lake, 0.99)
    assert best.values == pytest.approx(tui_gold.solve("frozen-lake").values.ravel())
    assert best.in_time.success_rate == pytest.approx(0.74, abs=0.001)
    taxi = gymnasium.make(next(name for name in gymnasium.registry if name.startswith("Taxi")))
    starts = np.flatnonzero(taxi.unwrapped.initial_state_distrib)
    assert Solution(from_transitions(taxi.unwrapped.P, starts), 1.0).start_value == pytest.approx(
        7.93
    )


def random_transitions(chance, n_states, n_actions):
    def transitions():
        weights = [chance.randint(1, 4) for _ in range(chance.randint(1, 3))]
        return [
            (
                w / sum(weights),
                chance.randrange(n_states),
                chance.randint(-3, 3),
                chance.random() < 0.2,
            )
            for w in weights
        ]

    return [[transitions() for _ in range(n_actions)] for _ in range(n_states)]


@pytest.mark.usefixtures("uncompiled")
@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 6))
def test_any_mdp_is_solved_as_a_plain_loop_would(seed, n_states, n_actions):
    transitions = random_transitions(random.Random(seed), n_states, n_actions)
    values = [0.0] * n_states
    for _ in range(60):
        values = [
            max(
                sum(p * (r + (0 if done else 0.6 * values[s])) for p, s, r, done in listed)
                for listed in actions
            )
            for actions in transitions
        ]
    mdp = from_transitions(transitions, starts=[0])
    best = Solution(mdp, 0.6)
    assert best.values == pytest.approx(values, abs=1e-8)
    assert policy_values(mdp, best.probabilities, 0.6) == pytest.approx(values, abs=1e-8)
    assert Judge(mdp, 0.6).is_optimal(best.policy)


def test_a_step_draws_each_transition_with_its_chance():
    chance = random.Random(1)
    transitions = random_transitions(chance, 3, 5)
    mdp = from_transitions(transitions, starts=[0])
    for state, action in np.ndindex(3, 5):
        expected = Counter()
        for p, next_state, reward, done in transitions[state][action]:
            expected[reward, mdp.terminal if done else next_state] += p
        drawn = Counter(step(mdp, state, action, chance.getrandbits(63))[1:] for _ in range(3000))
        assert {key: n / 3000 for key, n in drawn.items()} == pytest.approx(expected, abs=0.035)


@pytest.mark.parametrize(("arms", "tied"), [(3, 2), (11, 9)])
@pytest.mark.slow
def test_ties_and_exploring_are_fair_among_any_number_of_actions(arms, tied):
    """The first pull of each of the first arms lowers it, so that the last ones tie for best."""
    bandit = from_transitions([[[(1, 0, arm, True)] for arm in range(arms)]], starts=[0])
    trainer = Trainer(resolve(Environment(bandit), {"seed": 1, "alpha": 1.0, "initial_q": 99.0}))
    for arm in range(arms - tied):
        trainer.steer(arm)
        trainer.advance(1)
    assert unpacked(trainer.agent.packed_policy, arms).tolist() == trainer.agent.policy.tolist()
    trainer.change(
        resolve(Environment(bandit), {"seed": 1, "alpha": 0.0, "epsilon": 0.33}), trainer.method
    )
    trainer.advance(50_000)
    shares = np.bincount(trainer.history.episodes["return"].astype(int)) / 50_000
    expected = [0.33 / arms] * (arms - tied) + [0.33 / arms + 0.67 / tied] * tied
    assert shares == pytest.approx(expected, abs=0.007)


@pytest.mark.parametrize(
    ("transitions", "starts", "message"),
    [
        ([[[(0.5, 0, 0, True)]]], [0], "State 0, action 0: the chances"),
        ([[[(1, 1, 0, False)]]], [0], "there is no state 1"),
        ([[[(1, 0, np.nan, True)]]], [0], "finite"),
        ([[[(1, 0, 0, True)]], []], [0], "State 1 must have 1 action"),
        ([[[(1, 0, 0, True)]]], [1], "starts"),
    ],
)
def test_a_mistake_in_the_transitions_is_named(transitions, starts, message):
    with pytest.raises(InputError, match=message):
        from_transitions(transitions, starts)


@pytest.mark.parametrize("world", ["frozen-lake", "coin-run", "cliff", "windy"])
def test_simplified_bits_give_the_same_steps(world):
    mdp = tui_gold.solve(world, gust=0.3).problem.mdp
    bits = next(batches_of_bits(7, 100))
    with np.errstate(over="ignore"):
        assert bits[:3].tolist() == [random_bits(7, time) for time in (100, 101, 102)]
        simplified = bits_simplifier(mdp)(bits).tolist()
        assert len(set(simplified)) < 100
        pairs = cycle(product(np.flatnonzero(mdp.is_active).tolist(), range(mdp.n_actions)))
        for pair, full, simple in zip(pairs, bits.tolist(), simplified, strict=False):
            assert step(mdp, *pair, full) == step(mdp, *pair, simple)
