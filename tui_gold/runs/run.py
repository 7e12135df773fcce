"""The result of training: what was learnt, how good it is, and everything needed to go on."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tui_gold.agents import method_named
from tui_gold.agents.agent import Agent, Learns
from tui_gold.agents.copying import copy_arrays
from tui_gold.diagnosis import diagnose_run
from tui_gold.dp.judge import Judge, Verdict
from tui_gold.dp.other_judges import PredictionVerdict
from tui_gold.episodes.log import Curves, Log, curves
from tui_gold.episodes.loop import Rates, alpha_and_epsilon
from tui_gold.grid.grid import ENDING_NAMES
from tui_gold.grid.layers import Cell
from tui_gold.grid.moves import names_of
from tui_gold.jit import Array
from tui_gold.mdp.mdp import SUCCESS
from tui_gold.mdp.policy import epsilon_greedy_probabilities
from tui_gold.messages import count
from tui_gold.method_diagnosis import diagnose_task, diagnose_weights
from tui_gold.problem import Problem, outcome_of
from tui_gold.runs import review, storage
from tui_gold.runs.shown import Shown
from tui_gold.runs.storage import SavedRun
from tui_gold.runs.table_file import save_table
from tui_gold.settings import Settings, without
from tui_gold.training.carry_over import adjusted, carried_table, counts_alike, is_numbered_alike
from tui_gold.training.stopping import StopRule, has_room
from tui_gold.training.trainer import Trainer, judge_for, still_converged_at


@dataclass(frozen=True, eq=False, repr=False)
class Run(SavedRun, Shown):
    # Spent on learning alone, since the run was last started or continued.
    seconds: float = 0.0
    known_judge: Judge | None = None
    # The table that it began from, if one was loaded without saying how its columns lie.
    loaded_table: Array | None = None

    @classmethod
    def of(cls, trainer: Trainer, rule: StopRule, stopped_by: str | None, **more: Any) -> Run:
        """Shares the trainer's arrays, so it is good only until the trainer next advances."""
        left = rule.left_to_do() if stopped_by in (None, "interrupted") else {}
        # A user may write to `run.q`, so the greedy policy is worked out again from that.
        arrays = without(trainer.arrays, "greedy")
        history = trainer.history.episodes
        on_policy = trainer.method.on_policy
        return cls(trainer.problem, arrays, history, on_policy, left, stopped_by, **more)

    @classmethod
    def load(cls, path: str | Path) -> Run:
        return cls(**vars(storage.load(Path(path))))

    def __repr__(self) -> str:
        return (
            f"Run(map={self.problem.world.name!r}, algo={self.settings.algo!r}, seed={self.seed}, "
            f"episodes={self.episodes}, steps={self.steps}, stopped_by={self.stopped_by!r})"
        )

    @property
    def settings(self) -> Settings:
        return self.problem.settings

    @property
    def seed(self) -> int:
        return self.settings.seed

    @property
    def q(self) -> Array:
        return self.arrays["q"][:-1]

    @cached_property
    def agent(self) -> Agent:
        return method_named(self.settings.algo)(self.problem, self.arrays)

    @property
    def values(self) -> Array:
        """The agent's own estimates, laid out as the map is."""
        return self.problem.laid_out(self.agent.values())

    @property
    def log(self) -> Log:
        return Log.among(self.arrays)

    @property
    def episodes(self) -> int:
        return int(self.arrays["progress"]["episodes"][0])

    @property
    def steps(self) -> int:
        return int(self.arrays["progress"]["steps"][0])

    @property
    def epsilon(self) -> float:
        """The exploration rate that the run has reached, after its decay."""
        return float(alpha_and_epsilon(Rates.of(self.settings), self.log.progress[0])[1])

    @property
    def returns(self) -> Array:
        """Each episode's undiscounted return."""
        return self._column("return")

    @property
    def lengths(self) -> Array:
        return self._column("steps").astype(np.int64)

    @property
    def outcomes(self) -> Array:
        return np.array(ENDING_NAMES)[self._column("ending")]

    @property
    def curves(self) -> Curves:
        return curves(self.log)

    @property
    def policy(self) -> Array:
        """By state, the greedy action: the first of any that tie."""
        return self.agent.policy.argmax(axis=1)

    @property
    def probabilities(self) -> Array:
        """π(a|s) as it behaves, exploring included."""
        return self.agent.action_probabilities(self.epsilon)

    @property
    def rms_error(self) -> float | None:
        """Of a prediction, against the exact values of its policy."""
        return self.verdict.rms_error if isinstance(self.verdict, PredictionVerdict) else None

    @property
    def rms_errors(self) -> Array | None:
        """A prediction's, after each episode. A long run keeps evenly spaced ones."""
        curve = self.agent.error_curve()
        return curve[1] if curve and self.agent.acts else None

    @property
    def changes(self) -> Array | None:
        """A planner's largest change in each sweep, thinned out in the same way."""
        curve = self.agent.error_curve()
        return curve[1] if curve and not self.agent.acts else None

    @cached_property
    def judge(self) -> Judge:
        return self.known_judge or judge_for(self.problem, self.on_policy)

    @cached_property
    def verdict(self) -> Verdict:
        return self.judge.verdict(self.agent.estimate)

    @property
    def route(self) -> list[Cell]:
        return self.problem.cells_of(self.verdict.route)

    @property
    def outcome(self) -> str:
        return outcome_of(self.verdict.route)

    @property
    def optimal(self) -> bool:
        return self.verdict.optimal

    @cached_property
    def converged_at(self) -> int | None:
        """The episode from which the verdict has held; None if it has not."""
        return still_converged_at(self.judge, self.agent.estimate, self.log)

    @property
    def is_unproven(self) -> bool:
        """Whether it has played episodes, but no verdict has held over them."""
        return self.agent.acts and self.episodes > 0 and self.converged_at is None

    @property
    def length(self) -> str:
        """In words."""
        if not self.agent.acts:
            return count(self.steps, "sweep")
        return f"{count(self.episodes, 'episode')}, {count(self.steps, 'step')}"

    @property
    def verdict_word(self) -> str:
        """The word for a run that passes its verdict."""
        return "accurate" if self.agent.learns is Learns.V else "optimal"

    @property
    def headline(self) -> str:
        if not self.optimal:
            return f"Not {self.verdict_word}"
        return self.verdict_word.capitalize() + (" for now" if self.is_unproven else "")

    @cached_property
    def shortfall(self) -> review.Shortfall | None:
        if self.agent.learns is Learns.POLICY:
            return review.find_shortfall(self.judge, self.probabilities)
        if self.agent.learns is Learns.V or not self.problem.is_stochastic:
            return None  # The error, or the route, says it all.
        return review.find_shortfall(self.judge, epsilon_greedy_probabilities(self.agent.policy))

    @cached_property
    def table_warnings(self) -> list[str]:
        if self.loaded_table is None or self.problem.action_names != names_of(4):
            return []
        advice = review.better_action_order(self.judge, self.loaded_table)
        return [advice] if advice else []

    @cached_property
    def warnings(self) -> list[str]:
        obstacles = diagnose_task(self.problem, self.judge, is_solved=self.optimal)
        obstacles += diagnose_weights(self.problem, self.agent.q, self.steps)
        found = obstacles + diagnose_run(self.problem, self.verdict, self.stopped_by)
        is_control = self.agent.learns is not Learns.V
        if self.is_unproven and is_control:
            found += review.passing_through(self.log, self.optimal)
        found += [*self.table_warnings, *self.agent.notes]
        if is_control and "policy" in self.problem.choices:
            found.append("This method makes no use of policy. To learn its values: --algo td-zero.")
        if self.stopped_by == "budget" and self.settings.until != "never":
            seeks_gold = is_control and self.agent.acts and self.problem.has_gold
            has_succeeded = self.log.progress[0]["endings"][SUCCESS] > 0
            if seeks_gold and not has_succeeded and not obstacles:
                found.append(review.advice_for_no_gold(self.problem, self.steps))
            else:
                found.append(review.out_of_budget(self.problem))
        if not has_room(self.snapshots, self.q):
            found.append(
                f"There was no room for snapshots after episode {max(self.snapshots):,}. "
                "Use a larger --snapshot-every."
            )
        return found

    def judged_on(self, problem: Problem) -> Run:
        """The same table in another world, where the verdicts so far do not count."""
        arrays = self.arrays
        if not is_numbered_alike(self.problem, problem):
            renumbered = adjusted(copy_arrays(arrays, {}), self.problem, problem)
            arrays = renumbered | method_named(self.settings.algo)(problem, renumbered).arrays
        arrays = arrays | {"verdict": np.zeros_like(arrays["verdict"])}
        snapshots = self.snapshots_for(problem)
        return replace(self, problem=problem, arrays=arrays, snapshots=snapshots, known_judge=None)

    def snapshots_for(self, problem: Problem) -> dict[int, Array]:
        if not counts_alike(self.problem, problem):
            return {}
        return {n: carried_table(q, self.problem, problem) for n, q in self.snapshots.items()}

    def save(self, path: str | Path) -> None:
        """The whole run to a .npz file, or just the table to a .npy file."""
        path = Path(path)
        storage.check_destination(path, actions=self.q.shape[1])
        if storage.is_run_file(path):
            storage.save(self, path)
        else:
            save_table(path, self.q)

    def _column(self, name: str) -> Array:
        if len(self.history) < self.episodes:
            warnings.warn(
                f"Only the first {len(self.history):,} of {self.episodes:,} episodes are kept "
                "one by one; run.curves covers them all.",
                stacklevel=3,
            )
        return self.history[name].copy()
