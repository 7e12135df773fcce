"""Training until the stop rule, a cap or the budget says that a run is finished."""

import time
from collections.abc import Callable

from tui_gold.agents.agent import Learns
from tui_gold.episodes.stop_rules import FOREVER, NEVER, RULE_NAMES, Stop
from tui_gold.interrupts import Abandoned
from tui_gold.jit import SMALL_JOB, Array
from tui_gold.mdp.mdp import SUCCESS
from tui_gold.settings import Choices
from tui_gold.training.trainer import Trainer

MOST_SNAPSHOT_BYTES = 256 * 2**20
MOST_SNAPSHOTS = 10_000


def budget(trainer: Trainer) -> int:
    """The most steps for a run that has no cap."""
    steps = max(10_000_000, 50_000 * trainer.problem.mdp.n_states)
    needs_no_gold = trainer.agent.learns is Learns.V or not trainer.problem.has_gold
    has_succeeded = trainer.progress["endings"][SUCCESS] > 0 or needs_no_gold
    if has_succeeded and trainer.problem.settings.until == "optimal":
        # An agent that has found one route finds a better one only by rare runs of exploring.
        steps = max(steps, 200_000_000 // trainer.agent.step_cost)
    return min(steps, trainer.agent.most_steps) + (trainer.problem.change_step or 0)


class StopRule:
    """The stop settings, counted from where the trainer is now."""

    def __init__(self, trainer: Trainer, *, budgeted: bool) -> None:
        settings = trainer.problem.settings
        self._trainer = trainer
        self.first_step, self.first_episode = trainer.steps, trainer.episodes
        self.last_episode = FOREVER
        self.last_step, self._step_cap = FOREVER, "steps"
        if settings.episodes is not None:
            self.last_episode = trainer.episodes + settings.episodes
        if settings.steps is not None:
            self.last_step = trainer.steps + settings.steps
        elif settings.episodes is None and budgeted:
            self._step_cap = "budget"
            self.last_step = self.first_step + budget(trainer)
        rule = RULE_NAMES.index(settings.until)
        self._stop = Stop(rule, settings.stable_episodes, settings.settled_change)

    def advance(
        self, steps: int = FOREVER, episodes: int = FOREVER, *, watched: bool = False
    ) -> str | None:
        """Advance the trainer by at most this much. Returns what stopped it, if anything has."""
        trainer = self._trainer
        steps = min(steps, self.last_step - trainer.steps)
        episodes = min(episodes, self.last_episode - trainer.episodes)
        met = trainer.advance(steps, episodes, stop=self._stop, watched=watched)
        if self._step_cap == "budget":
            self.last_step = self.first_step + budget(trainer)
        if met != NEVER:
            return RULE_NAMES[met]
        if trainer.episodes >= self.last_episode:
            return "episodes"
        return self._step_cap if trainer.steps >= self.last_step else None

    @property
    def share_done(self) -> float:
        trainer = self._trainer
        steps, episodes = self.last_step - self.first_step, self.last_episode - self.first_episode
        share_of_steps = (trainer.steps - self.first_step) / max(steps, 1)
        return max(share_of_steps, (trainer.episodes - self.first_episode) / max(episodes, 1))

    def left_to_do(self) -> Choices:
        """The stop settings that were named, with the caps cut down to what remains of them."""
        trainer, named = self._trainer, self._trainer.problem.choices
        left = {
            "until": named.get("until"),
            "steps": max(self.last_step - trainer.steps, 0),
            "episodes": max(self.last_episode - trainer.episodes, 0),
        }
        return {name: value for name, value in left.items() if name in named}


def has_room(snapshots: dict[int, Array], q: Array) -> bool:
    return len(snapshots) < min(MOST_SNAPSHOTS, max(1, MOST_SNAPSHOT_BYTES // q.nbytes))


def learn(
    trainer: Trainer,
    stop_rule: StopRule,
    *,
    carry_on: Callable[[], bool] = lambda: True,
    snapshot_every: int | None = None,
    snapshots: dict[int, Array] | None = None,
) -> tuple[str, float]:
    """Train until the stop rule says so. Returns what stopped it, and the seconds of learning.

    It works in short chunks, and asks `carry_on` after each. A no counts as an interruption.
    """
    snapshots = {} if snapshots is None else snapshots
    in_python = _steps_worth_not_compiling(trainer)
    seconds, stopped_by, chunk = 0.0, None, 1
    while stopped_by is None:
        agent = trainer.agent  # A change of the map makes another.
        if agent.needs_compiling:
            left = stop_rule.first_step + in_python - trainer.steps
            if left <= 0:
                agent.compile()
        if agent.is_built_in:  # Nothing says how slow a student's rule will be.
            chunk = max(chunk, agent.quick_steps)
        if agent.needs_compiling:
            chunk = min(chunk, left)
        episodes, before = FOREVER, trainer.episodes
        if snapshot_every and has_room(snapshots, trainer.agent.q):
            episodes = snapshot_every - before % snapshot_every
        started = time.perf_counter()
        try:
            stopped_by = stop_rule.advance(chunk, episodes)
        except Abandoned:  # In the middle of a verdict.
            stopped_by = "interrupted"
        elapsed = time.perf_counter() - started
        seconds += elapsed
        if trainer.episodes == before + episodes:
            snapshots[trainer.episodes] = trainer.agent.q.copy()
        elif elapsed < 0.02 + 10 * agent.pause_seconds:
            chunk = min(4 * chunk, 10_000_000)
        if stopped_by is None and not carry_on():
            stopped_by = "interrupted"
    return stopped_by, seconds


def _steps_worth_not_compiling(trainer: Trainer) -> int:
    """A job that looks small may be over before Numba could load. Others should start at speed."""
    settings = trainer.problem.settings
    cap = settings.steps if settings.steps is not None else 30 * (settings.episodes or SMALL_JOB)
    may_stop_soon = settings.until != "never" and trainer.problem.mdp.n_states <= 200
    # A student's rule that will not compile should fail on a short run too.
    if trainer.agent.is_built_in and (cap < SMALL_JOB or may_stop_soon):
        return SMALL_JOB // trainer.agent.step_cost
    return 0
