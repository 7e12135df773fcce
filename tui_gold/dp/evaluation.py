"""What a policy leads to, with no time limit: its values, endings and route.

Its Bellman equation (Sutton and Barto, section 4.1), v = r + γ P v, is linear, and solved as such.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
lazy from scipy.sparse import csr_array, eye_array
lazy from scipy.sparse.csgraph import dijkstra
lazy from scipy.sparse.linalg import spsolve

from tui_gold.dp.bellman import WORST, Sweeper
from tui_gold.dp.performance import Report, sample_endings
from tui_gold.jit import Array, Kernel
from tui_gold.mdp.mdp import FAILURE, GOES_ON, MDP, SUCCESS
from tui_gold.mdp.policy import epsilon_greedy_probabilities, first_of_ties, outcome_chances
from tui_gold.mdp.search import FAR, can_reach, distances, possible_outcomes, reachable

# On more than this, a few episodes are far quicker than sweeps at finding the likeliest ending.
MANY_STATES = 20_000
# Backups of a state after which sweeps are given up, and the most states for which the equations
# are then solved. With more, an estimate is left as it stands.
MOST_BACKUPS = 100_000_000
MOST_SOLVED = 1_000_000
# A chance below the first is rare. An episode of more steps than the second counts as endless.
RARE, ENDLESS = 1e-3, 1e7


def policy_values(
    mdp: MDP, probabilities: Array, gamma: float, *, from_starts: bool = False
) -> Array:
    """Each state's expected discounted return. With gamma 1, it may be infinite.

    With `from_starts`, the states that the policy cannot get to are left out.
    """
    if gamma == 1 and np.any((probabilities > 0) & (probabilities < RARE)):
        # Such a policy may take so long to end that rounding would swamp its equations.
        values = policy_values(mdp, probabilities, 1 - 1e-12, from_starts=from_starts)
        is_endless = np.abs(values) > ENDLESS * np.abs(mdp.reward).max()
        return np.where(is_endless, np.copysign(np.inf, values), values)
    chances = outcome_chances(mdp, probabilities) * mdp.is_active[:, None]
    values, unknown = np.zeros(mdp.n_states), mdp.is_active.copy()
    if from_starts:
        unknown[:] = False
        unknown[reachable(mdp, chances > 0)] = True
    if gamma == 1:
        values, is_known = _values_of_endless_episodes(mdp, chances > 0)
        unknown &= ~is_known

    # A restart is one more state, from which the starts are reached at no cost and no discount.
    sources = np.repeat(np.arange(mdp.n_states), mdp.n_outcomes)
    sources = np.append(sources, np.full(len(mdp.starts), mdp.restart))
    weights = np.append(gamma * chances, np.full(len(mdp.starts), 1 / len(mdp.starts)))
    targets = np.append(mdp.next_state, mdp.starts)
    transition = csr_array((weights, (sources, targets)), (mdp.restart + 1,) * 2)
    transition.eliminate_zeros()
    reward = np.append((chances * mdp.reward).sum(axis=1), [0.0, 0.0])
    solved = np.append(unknown, [False, True])
    system = eye_array(int(solved.sum())) - transition[solved][:, solved]
    values[unknown] = spsolve(system.tocsc(), reward[solved])[:-1]
    return values


def start_value(mdp: MDP, probabilities: Array, gamma: float) -> float:
    """A policy's expected discounted return from the starts, on average."""
    return float(policy_values(mdp, probabilities, gamma, from_starts=True)[mdp.starts].mean())


def most_mean_steps(mdp: MDP, probabilities: Array) -> float:
    """An upper bound on the mean steps of the episodes that succeed within the time limit.

    The limit only cuts off the longest episodes, so their mean without one is such a bound.
    """
    # A slight discount keeps the equations well-behaved where episodes all but never end.
    gamma = 1 - 0.001 / mdp.max_steps
    chance = policy_values(_paying_only_for(mdp, SUCCESS), probabilities, gamma, from_starts=True)
    success = float(chance[mdp.starts].mean())
    if success < RARE:
        return mdp.max_steps
    # Each step counts by the chance that its episode goes on to succeed.
    timing = mdp._replace(reward=np.broadcast_to(chance[:, None], mdp.reward.shape))
    return start_value(timing, probabilities, gamma) / success / gamma**mdp.max_steps


def _paying_only_for(mdp: MDP, ending: int) -> MDP:
    """It pays 1 for that ending, and nothing else. A state's value is then that ending's chance."""
    return mdp._replace(reward=(mdp.ending == ending).astype(np.float64))


def _values_of_endless_episodes(mdp: MDP, usable: Array) -> tuple[Array, Array]:
    """With gamma 1: the values that no linear system gives (infinite, or 0), and where they are."""
    values = np.zeros(mdp.n_states)
    is_endless = ~can_reach(mdp, usable, mdp.ending != GOES_ON)
    for sign in (-1, 1):
        paid = is_endless[:, None] & (np.sign(mdp.reward) == sign)
        # An endless state that can pay, but then never again, is finite all the same.
        is_quiet = ~can_reach(mdp, usable, paid)
        falls_quiet = can_reach(mdp, usable, mdp.at_next_state(is_quiet, True, np.all))
        values[can_reach(mdp, usable, paid & ~falls_quiet[:, None])] = sign * np.inf
    never_pays = is_endless & ~can_reach(mdp, usable, mdp.reward != 0)
    return values, (values != 0) | never_pays


def chance_of_success(
    mdp: MDP, actions: Array, enough: float = 1.0, report: Report | None = None
) -> float:
    """The chance under the least helpful of each state's `actions`. It stops early at `enough`."""
    for chance in _rising_estimates(mdp, actions, SUCCESS, report):
        if chance >= enough:
            break
    return chance


def likeliest_ending(mdp: MDP, actions: Array, report: Report | None = None) -> int:
    """SUCCESS, FAILURE, or GOES_ON if most episodes would never end."""
    if mdp.n_states > MANY_STATES and (plain := _plain_ending(mdp, actions, report)) is not None:
        return plain
    estimates = [_rising_estimates(mdp, actions, ending, report) for ending in (SUCCESS, FAILURE)]
    success = failure = 0.0
    for latest_success, latest_failure in zip_longest(*estimates):
        success, failure = latest_success or success, latest_failure or failure
        if max(success, failure) > 0.5:
            break
    return (SUCCESS, FAILURE, GOES_ON)[int(np.argmax([success, failure, 1 - success - failure]))]


def _plain_ending(mdp: MDP, actions: Array, report: Report | None) -> int | None:
    """The ending of 112 or more of 128 episodes. A less likely one gets that many once in 10¹⁸."""
    way = distances(mdp, possible_outcomes(mdp, actions), mdp.ending == SUCCESS)[0][mdp.starts]
    ample = mdp._replace(max_steps=100_000 + 100 * int(way.max(where=way != FAR, initial=0)))
    counts = sample_endings(ample, epsilon_greedy_probabilities(actions), 128, report)
    return int(counts.argmax()) if counts.max() >= 112 else None


def _rising_estimates(
    mdp: MDP, actions: Array, ending: int, report: Report | None
) -> Iterator[float]:
    """Estimates of the chance of that ending, which approach it from below."""
    usable, finishing = possible_outcomes(mdp, actions), mdp.ending == ending
    on_the_way = np.zeros(mdp.n_states, np.bool_)
    on_the_way[reachable(mdp, usable)] = True
    _, states = distances(mdp, usable & on_the_way[:, None], finishing)
    counting = _paying_only_for(mdp, ending)
    sweeper = Sweeper(counting, states, actions, 1.0, np.zeros(mdp.n_states), WORST)
    most_sweeps = max(3000, MOST_BACKUPS // max(len(states), 1))
    change = 1.0
    while sweeper.sweeps < most_sweeps and change > 1e-9:
        change = sweeper.sweep(32, 1e-9)
        if report:
            report(sweeper.sweeps / most_sweeps)
        yield sweeper.start_value
    has_no_ties = np.count_nonzero(actions[states]) == len(states)
    if change > 1e-9 and has_no_ties and len(states) <= MOST_SOLVED:
        yield start_value(counting, epsilon_greedy_probabilities(actions), 1.0)


@dataclass(frozen=True, eq=False)
class Route:
    # The state that each step leaves, and that step's outcome. A loop stops before it repeats.
    states: Array
    outcomes: Array
    # GOES_ON for a loop.
    ending: int
    reward: float
    # Whether no step of it is left to chance.
    is_certain: bool

    @property
    def steps(self) -> int:
        return len(self.states)

    @property
    def succeeds(self) -> bool:
        return self.ending == SUCCESS


def find_route(mdp: MDP, actions: Array, report: Report | None = None) -> Route:
    """The route from the first start, taking the first of each state's `actions`.

    Where outcomes are left to chance, it is the likeliest way to the likeliest ending.
    """
    start, first_action = int(mdp.starts[0]), actions.argmax(axis=1)
    outcomes = mdp.chance.argmax(axis=2)[mdp.terrain, first_action]
    ending = None
    if not mdp.is_deterministic:
        ending = likeliest_ending(mdp, first_of_ties(actions), report)
        if ending != GOES_ON:
            start = _steer_along_likeliest_path(mdp, first_action, ending, outcomes)

    states, seen = np.empty(mdp.n_states, np.int32), np.zeros(mdp.n_states, np.bool_)
    steps = _follow.for_work(mdp.n_states // 4)(mdp.next_state, outcomes, start, seen, states)
    taken = (states[:steps].copy(), outcomes[states[:steps]])
    ending = int(mdp.ending[taken][-1]) if ending is None else ending
    chances = mdp.chance[mdp.terrain[taken[0]], first_action[taken[0]], taken[1]]
    return Route(*taken, ending, float(mdp.reward[taken].sum()), bool(np.all(chances == 1)))


@Kernel
def _follow(next_state: Array, outcomes: Array, start: int, seen: Array, states: Array) -> int:
    state, steps = start, 0
    while state < len(next_state) and not seen[state]:
        seen[state], states[steps] = True, state
        state, steps = next_state[state, outcomes[state]], steps + 1
    return steps


def _steer_along_likeliest_path(mdp: MDP, action: Array, ending: int, outcomes: Array) -> int:
    """Overwrite `outcomes` along the likeliest path to that ending, and return its start."""
    chances = mdp.chance[mdp.terrain, action]
    chances[(mdp.next_state == mdp.terminal) & (mdp.ending != ending)] = 0.0
    # 32-bit indices take half the memory, which counts on the largest maps.
    sources = np.repeat(np.arange(mdp.n_states), mdp.n_outcomes)
    edges = np.array([sources, mdp.next_state.ravel()], np.int32)
    graph = csr_array((chances.ravel(), tuple(edges)), (mdp.restart + 1,) * 2)
    graph.eliminate_zeros()
    # The likeliest path has the least sum of -log(chance). A weight of zero would be no edge.
    graph.data = 1e-9 - np.log(np.minimum(graph.data, 1.0))
    came_from = dijkstra(graph, indices=mdp.starts, return_predecessors=True, min_only=True)[1]
    state = mdp.terminal
    while (earlier := int(came_from[state])) >= 0:
        leads_there = mdp.next_state[earlier] == state
        outcomes[earlier] = np.argmax(chances[earlier] * leads_there)
        state = earlier
    return state if state != mdp.terminal else int(mdp.starts[0])
