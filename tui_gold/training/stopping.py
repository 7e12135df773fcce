"""When a run is finished: its stop rule, its caps, and the budget that every headless run has."""

from tui_gold.episodes.stop_rules import FOREVER, NEVER, RULE_NAMES, Stop
from tui_gold.mdp.mdp import SUCCESS
from tui_gold.settings import Choices
from tui_gold.training.trainer import Trainer


def budget(trainer: Trainer) -> int:
    """The most steps for a run that has no cap."""
    steps = max(10_000_000, 50_000 * trainer.problem.mdp.n_states)
    has_succeeded = trainer.progress["endings"][SUCCESS] > 0
    if has_succeeded and trainer.problem.settings.until == "optimal":
        # An agent that has found one route finds a better one only by rare runs of exploring.
        steps = max(steps, 200_000_000 // trainer.agent.step_cost)
    return min(steps, trainer.agent.most_steps)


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
