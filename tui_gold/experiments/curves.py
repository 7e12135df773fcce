"""The curves that an experiment can plot, and how each is measured in one run."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from tui_gold.agents.agent import Learns, Method
from tui_gold.episodes.log import MOST_KEPT
from tui_gold.jit import Array
from tui_gold.messages import InputError, quoted
from tui_gold.settings import Settings
from tui_gold.training.trainer import Trainer

# The edges of a learning curve's bins: one bin per episode at first, then edges 2% apart.
EDGES = np.unique(np.append(np.arange(100), np.geomspace(100, MOST_KEPT, 466).round()).astype(int))
_STEPS_OF_ANY_RUN = np.unique(np.geomspace(1, 10**10, 1200).round())


class Curve(NamedTuple):
    title: str
    # What its x axis counts.
    unit: str
    applies_to: Callable[[Method], bool]


CURVES = {
    "return": Curve("return", "episode", lambda method: method.acts),
    "steps": Curve("steps per episode", "episode", lambda method: method.acts),
    "cumulative-reward": Curve("cumulative reward", "step", lambda method: method.acts),
    "episodes": Curve("episodes finished", "step", lambda method: method.acts),
    "rms-error": Curve("RMS error", "episode", lambda method: method.learns is Learns.V),
    "change": Curve("largest change of V", "iteration", lambda method: method.has_values),
}


def parse_plot(plot: str | Iterable[str] | None, methods: list[Method]) -> tuple[str, ...]:
    """The curves that `--plot` names. Each must apply to some of the methods."""
    words = plot.split(",") if isinstance(plot, str) else plot or ()
    names = tuple(dict.fromkeys(str(word).strip().lower().replace("_", "-") for word in words))
    for name in names:
        if name not in CURVES:
            raise InputError(f"plot takes some of {', '.join(CURVES)}; not {quoted(name)}.")
        if not any(map(CURVES[name].applies_to, methods)):
            hint = " It is for prediction, such as --algo td-zero." if name == "rms-error" else ""
            raise InputError(f"No method here has a curve of {name}.{hint}")
    return names


def places(name: str, settings: Settings) -> Array:
    """Where on its x axis a curve is measured. A run covers those up to its own length."""
    if CURVES[name].unit == "step":
        cap = settings.steps
        return np.unique(np.linspace(0, cap, 301).round()) if cap else _STEPS_OF_ANY_RUN
    return (EDGES[:-1] + EDGES[1:] + 1) / 2 if name in ("return", "steps") else EDGES[1:]


def measure(name: str, trainer: Trainer, most_episodes: int, at: Array) -> Array:
    """A finished run's curve, `at` its places."""
    episodes = trainer.history.episodes
    if name in ("return", "steps"):
        return binned(episodes[name][:most_episodes])
    if CURVES[name].unit == "step":
        # An episode's reward counts from the step on which it ends.
        ends = np.cumsum(episodes["steps"], dtype=np.int64)
        last = trainer.steps if len(ends) == trainer.episodes else ends[-1]
        finished = ends.searchsorted(at[at <= last], side="right")
        totals = np.append(0.0, episodes["return"].cumsum())
        return finished.astype(np.float64) if name == "episodes" else totals[finished]
    if name == "change" and trainer.agent.acts:
        return _changes_by_episode(trainer, at[at <= min(trainer.episodes, most_episodes)])
    iterations, values = trainer.agent.error_curve() or (np.zeros(0), np.zeros(0))
    if not len(values):
        return values
    return np.interp(at[at <= iterations[-1]], iterations, values, left=np.nan)


def binned(by_episode: Array) -> Array:
    """The mean of the per-episode values in each bin of EDGES that the run completed."""
    edges = EDGES[: np.searchsorted(EDGES, len(by_episode), side="right")]
    if len(edges) < 2:
        return np.zeros(0)
    return np.add.reduceat(by_episode[: edges[-1]], edges[:-1]) / np.diff(edges)


def _changes_by_episode(finished: Trainer, episodes: Array) -> Array:
    """The run is made again, since stopping to measure it would spoil its wall time."""
    trainer = Trainer(finished.problem.at_step(0), finished.method)
    changes = []
    for episode in episodes.tolist():
        trainer.advance(episodes=episode - 1 - trainer.episodes)
        before = trainer.agent.values().copy()
        trainer.advance(episodes=1)
        changes.append(np.abs(trainer.agent.values() - before).max())
    return np.array(changes)
