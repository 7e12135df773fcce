"""What a sweep finds: a row for each run, and a summary for each case."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tui_gold.agents import method_named
from tui_gold.experiments.plan import Plan
from tui_gold.jit import Array
from tui_gold.messages import InputError
from tui_gold.runs.shown import Shown
from tui_gold.settings import MAP_FIELDS, Choices, Settings

# Each is a field of `Row`, and has a mean in `Summary`.
COUNTS = ("episodes", "steps")
TEST_FIGURES = (
    "greedy_success_rate", "greedy_mean_steps", "exploring_success_rate", "exploring_mean_steps",
    "final_return",
)  # fmt: skip
LEARNING_FIGURES = ("mean_return", "rms_error")
MEASURES = (*COUNTS, *TEST_FIGURES, *LEARNING_FIGURES, "converged_at", "seconds")

# The values of `stopped_by` that are not a stop rule.
CAPS = ("episodes", "steps", "budget")
FINAL_EPISODES = 100


def has_training_return(settings: Settings) -> bool:
    """Whether `final_return` is the mean of the last training episodes, and not of the test.

    Where a rule stops a run, that mean would mostly tell how early it stopped. And a planner
    plays no episodes.
    """
    return settings.until == "never" and method_named(settings.algo).acts


@dataclass(frozen=True)
class Row:
    map: str
    varied: Choices
    seed: int
    episodes: int
    steps: int
    stopped_by: str
    optimal: bool
    greedy_success_rate: float
    greedy_mean_steps: float | None
    exploring_success_rate: float
    exploring_mean_steps: float | None
    # Over the exploring test, or the end of training: see `has_training_return`.
    final_return: float | None
    # The episode from which the verdict held; None if it did not.
    converged_at: int | None
    # Cut short before its stop rule was met, or by the budget. A chosen length is not that.
    capped: bool
    # Spent on learning alone.
    seconds: float = field(compare=False)
    # Over all of its training episodes.
    mean_return: float | None = None
    # Of a prediction, at the end.
    rms_error: float | None = None


class Estimate(NamedTuple):
    """A mean over runs, and its 95% interval. None where there are too few runs."""

    mean: float | None = None
    low: float | None = None
    high: float | None = None


class Band(NamedTuple):
    """A learning curve. Each point is a mean over all of a case's runs."""

    # Or whatever else its x axis counts.
    episodes: Array
    mean: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Summary:
    map: str
    varied: Choices
    runs: int
    # Runs that met their stop rule.
    converged: int
    # These runs do not count towards `episodes` and `steps`.
    capped: int
    optimal: Estimate
    episodes: Estimate
    steps: Estimate
    greedy_success_rate: Estimate
    greedy_mean_steps: Estimate
    exploring_success_rate: Estimate
    exploring_mean_steps: Estimate
    final_return: Estimate
    mean_return: Estimate
    rms_error: Estimate
    seconds: Estimate = field(compare=False)
    # Over the runs whose verdict held, of which there are `held`.
    converged_at: Estimate
    held: int
    # The median of the episodes to converge, with its quartiles in place of an interval.
    median_episodes: Estimate
    # How many runs each rule or cap stopped.
    stopped_by: dict[str, int]
    # As the first run had them, with every default worked out.
    settings: Settings = field(repr=False)
    # Whether the world is a map, and whether an episode can succeed in it.
    is_map: bool
    has_gold: bool
    # What `solve` says of this world.
    warnings: list[str]
    scaling: str | None
    # By the names that `--plot` takes.
    curves: dict[str, Band] = field(default_factory=dict, repr=False, compare=False)

    @property
    def curve(self) -> Band | None:
        """The return of each episode. A planner has none."""
        return self.curves.get("return")

    @property
    def steps_curve(self) -> Band | None:
        return self.curves.get("steps")

    @property
    def is_prediction(self) -> bool:
        return self.rms_error.mean is not None

    @property
    def episodes_to_converge(self) -> Estimate:
        """The `optimal` rule waits to see its verdict hold, and that wait is not counted."""
        if not self.converged:
            return Estimate()
        return self.converged_at if self.settings.until == "optimal" else self.episodes

    def setting(self, field: str) -> Any:
        """None if it does not apply, as a map's rewards do not to an environment."""
        return getattr(self.settings, field) if self.is_map or field not in MAP_FIELDS else None

    @property
    def is_skewed(self) -> bool:
        """Whether a few very slow runs make the mean episodes to converge untypical."""
        mean, median = self.episodes_to_converge.mean, self.median_episodes.mean
        return bool(mean and median and mean > 2 * median)


@dataclass(frozen=True)
class SweepResult(Shown):
    runs: int
    steps: int
    # Spent on the runs and their tests, without the figures.
    seconds: float
    summary: list[Summary]
    # Empty if they were written to a folder.
    rows: list[Row] = field(repr=False)
    interrupted: bool
    # Those of the summaries, each said once, with the cases that it applies to.
    warnings: list[str]
    scaling: list[str]
    plan: Plan = field(repr=False, compare=False)
    # Where the files are: in `out`, or below it if an earlier sweep there was not replaced.
    folder: Path | None = None
    # How any student's code failed. Its cases are then left out of the summary.
    failures: list[str] = field(default_factory=list)


class SweepError(InputError):
    """A sweep that failed once under way. `result` has the runs that finished."""

    result: SweepResult
