"""What a sweep finds: a row for each run, and a summary for each case."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tui_gold.jit import Array
from tui_gold.settings import Choices

# Each is a field of `Row`, and has a mean in `Summary`.
COUNTS = ("episodes", "steps")
SCORES = (
    "greedy_success_rate",
    "greedy_mean_steps",
    "exploring_success_rate",
    "exploring_mean_steps",
    "final_return",
)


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
    # The mean return of the last hundred episodes of training.
    final_return: float | None

    @property
    def capped(self) -> bool:
        return self.stopped_by in ("episodes", "steps", "budget")


class Estimate(NamedTuple):
    """A mean over runs, and its 95% interval. None where there are too few runs."""

    mean: float | None = None
    low: float | None = None
    high: float | None = None


class Band(NamedTuple):
    episodes: Array
    mean: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Summary:
    map: str
    varied: Choices
    runs: int
    # Runs that met their stop rule. Only these count towards `episodes` and `steps`.
    converged: int
    capped: int
    optimal: Estimate
    episodes: Estimate
    steps: Estimate
    greedy_success_rate: Estimate
    greedy_mean_steps: Estimate
    exploring_success_rate: Estimate
    exploring_mean_steps: Estimate
    final_return: Estimate
    curve: Band | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class SweepResult:
    runs: int
    steps: int
    # Spent on the runs and their tests, without the figures.
    seconds: float
    summary: list[Summary]
    # Empty if they were written to a folder.
    rows: list[Row] = field(repr=False)
    interrupted: bool
