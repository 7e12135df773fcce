"""The results of `solve` and `evaluate`, in rows and columns and plain numbers."""

from dataclasses import dataclass, field
from functools import cached_property

from tui_gold.agents.agent import Learns
from tui_gold.diagnosis import diagnose_world
from tui_gold.dp.evaluation import start_value
from tui_gold.dp.performance import Performance, Report, performance, play_episodes
from tui_gold.dp.prediction import PolicyValues
from tui_gold.dp.solver import Solution
from tui_gold.grid.layers import Cell
from tui_gold.jit import Array
from tui_gold.mdp.policy import epsilon_greedy_probabilities
from tui_gold.problem import Problem, outcome_of
from tui_gold.runs.run import Run
from tui_gold.runs.shown import Shown


class SolveResult(Shown):
    """The exact answers for one world. The slower ones are worked out when first read."""

    def __init__(self, problem: Problem, solution: Solution | PolicyValues) -> None:
        """`solution` is the best policy's, unless the `policy` setting names another."""
        self.problem, self.solution = problem, solution
        self.q = solution.q
        self.start_value = solution.start_value
        self.seconds = solution.seconds

    def __repr__(self) -> str:
        return f"SolveResult(map={self.problem.world.name!r}, start_value={self.start_value:.6g})"

    @cached_property
    def values(self) -> Array:
        """By row and column: 0 at exits and cliffs, NaN for walls, infinite if unbounded."""
        return self.problem.laid_out(self.solution.values)

    @property
    def policy(self) -> Array:
        """By state, a best action; or for a given policy, its likeliest."""
        solution = self.solution
        chosen = solution.policy if isinstance(solution, Solution) else solution.probabilities
        return chosen.argmax(axis=1)

    @property
    def error_bound(self) -> float:
        return self.solution.error_bound

    @property
    def shortest_path(self) -> int | None:
        return self.problem.shortest_path

    @property
    def route(self) -> list[Cell]:
        return self.problem.cells_of(self.solution.route)

    @property
    def outcome(self) -> str:
        return outcome_of(self.solution.route)

    @property
    def success_rate(self) -> float | None:
        """Within the time limit. None only if there are too many ways to follow them all."""
        return self.solution.in_time.success_rate if self.solution.in_time else None

    @property
    def mean_steps(self) -> float | None:
        return self.solution.in_time.mean_steps if self.solution.in_time else None

    @cached_property
    def warnings(self) -> list[str]:
        if isinstance(self.solution, Solution):
            return diagnose_world(self.problem, self.solution)
        return []


@dataclass(frozen=True)
class Tested(Performance):
    """Sampled figures, with the exact ones beside them."""

    # The one that it did not explore by is None. Both are, if it followed a policy of its own.
    epsilon: float | None
    temperature: float | None
    # The expected discounted return from the start, with no time limit.
    value: float
    exact: Performance | None


@dataclass(frozen=True)
class Evaluation:
    episodes: int
    seed: int
    greedy: Tested
    exploring: Tested
    # What was tested.
    run: Run = field(repr=False, compare=False)


def evaluate_run(run: Run, episodes: int, seed: int, report: Report | None = None) -> Evaluation:
    mdp, settings = run.problem.mdp, run.settings

    def tested(probabilities: Array, epsilon: float | None, temperature: float | None) -> Tested:
        sampled = play_episodes(mdp, settings.step_reward, probabilities, episodes, seed, report)
        value = start_value(mdp, probabilities, settings.gamma)
        exact = performance(mdp, probabilities, report=report)
        figures = sampled.success_rate, sampled.mean_steps, sampled.mean_return
        return Tested(*figures, epsilon, temperature, value, exact)

    greedy = tested(epsilon_greedy_probabilities(run.agent.policy), 0.0, None)
    behaviour = run.agent.action_probabilities(run.epsilon)
    if run.agent.learns is not Learns.Q:
        exploring = tested(behaviour, None, None)
    elif settings.exploration == "softmax":
        exploring = tested(behaviour, None, settings.temperature)
    else:
        exploring = tested(behaviour, run.epsilon, None)
    return Evaluation(episodes, seed, greedy, exploring, run)
