"""One case of a sweep (a map and its settings), and what is measured in each of its runs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_gold.agents import load_method
from tui_gold.dp.performance import Performance, play_episodes
from tui_gold.episodes.log import MOST_KEPT, latest_episodes
from tui_gold.experiments.results import CAPS, FINAL_EPISODES, Row, has_training_return
from tui_gold.jit import Array
from tui_gold.mdp.policy import epsilon_greedy_probabilities
from tui_gold.problem import Problem
from tui_gold.settings import Choices
from tui_gold.training.judging import judge_for, still_converged_at
from tui_gold.training.stopping import StopRule, learn
from tui_gold.training.trainer import Trainer

# A run that met its rule is carried on, for the curves only, to twice its episodes or to this many.
SHORTEST_CURVE = 100
# But for no more than the work of this many steps of Q-learning: a long run has a long curve.
MOST_EXTRA_STEPS = 100_000
# The edges of a learning curve's bins: one bin per episode at first, then edges 2% apart.
EDGES = np.unique(np.append(np.arange(100), np.geomspace(100, MOST_KEPT, 466).round()).astype(int))


class Measured(NamedTuple):
    row: Row
    # The return and the steps of its episodes, in the bins of the curves.
    returns: Array
    steps: Array


class Case:
    """One map and its settings, solved once. Several threads may run its seeds at once."""

    def __init__(
        self, problem: Problem, varied: Choices, check: Callable[..., bool], *, with_curves: bool
    ) -> None:
        """`check` is called often during all of the work. It raises to give that work up."""
        self.problem, self.varied, self._check = problem, varied, check
        self.method = load_method(problem.settings.algo)
        self.judge = judge_for(problem, self.method.on_policy)
        self.judge.report = check
        self.judge.prepare()
        self.warnings: list[str] = []
        # The curves end with the shortest run, so no later run need be carried on beyond it.
        self._curve_length = MOST_KEPT if with_curves and self.method.acts else 0

    def run(self, seed: int, test_episodes: int) -> Measured:
        self._check()
        problem = self.problem.with_seed(seed)
        trainer = Trainer(problem, method=self.method)
        trainer.agent.compile()
        stop_rule = StopRule(trainer, budgeted=True)
        trainer.judge_by(self.judge)
        stopped_by, seconds = learn(trainer, stop_rule, carry_on=self._check)
        agent = trainer.agent

        def test(policy: Array) -> Performance:
            usual = problem.settings.step_reward
            return play_episodes(problem.mdp, usual, policy, test_episodes, seed, self._check)

        greedy = test(epsilon_greedy_probabilities(agent.policy))
        exploring = test(agent.action_probabilities(trainer.alpha_and_epsilon[1]))
        final_return: float | None = exploring.mean_return
        if has_training_return(problem.settings):
            returns = latest_episodes(trainer.log, FINAL_EPISODES)["return"]
            final_return = float(returns.mean()) if len(returns) else None
        has_chosen_length = problem.settings.until == "never" and stopped_by != "budget"
        row = Row(
            problem.grid.name,
            self.varied,
            seed,
            trainer.episodes,
            trainer.steps,
            stopped_by,
            self.judge.is_optimal(agent.policy),
            greedy.success_rate,
            greedy.mean_steps,
            exploring.success_rate,
            exploring.mean_steps,
            final_return,
            still_converged_at(self.judge, agent.policy, trainer.log),
            stopped_by in CAPS and not has_chosen_length,
            seconds,
        )
        if stopped_by not in CAPS:
            self._carry_on(trainer)
        self._curve_length = min(self._curve_length, trainer.history.kept)
        episodes = trainer.history.episodes[: self._curve_length]
        return Measured(row, binned(episodes["return"]), binned(episodes["steps"]))

    def _carry_on(self, trainer: Trainer) -> None:
        wanted = min(max(2 * trainer.episodes, SHORTEST_CURVE), self._curve_length)
        if wanted <= trainer.episodes:
            return
        if not trainer.problem.mdp.is_deterministic:
            trainer.judge_by(None)  # Such verdicts are slow, and the curves need none.
        trainer.advance(MOST_EXTRA_STEPS // trainer.agent.step_cost, wanted - trainer.episodes)


def binned(by_episode: Array) -> Array:
    """The mean of the per-episode values in each bin of EDGES that the run completed."""
    edges = EDGES[: np.searchsorted(EDGES, len(by_episode), side="right")]
    if len(edges) < 2:
        return np.zeros(0)
    return np.add.reduceat(by_episode[: edges[-1]], edges[:-1]) / np.diff(edges)
