"""What a lane has asked the analyst, and how well the latest answer still fits its run."""

import numpy as np

from tui_gold.agents.agent import Learns
from tui_gold.method_diagnosis import diagnose_weights
from tui_gold.training.trainer import Trainer
from tui_gold.tui.live.background import Analysis, Question
from tui_gold.tui.live.timeline import SOLVED_STATES


class Inquiry:
    def __init__(self, trainer: Trainer) -> None:
        self._trainer = trainer
        self._asked: Question | None = None
        self.latest: Analysis | None = None
        # The latest step at which the policy was seen to be the one that was analysed.
        self._analysed_at = 0

    @property
    def current(self) -> Analysis | None:
        """The analysis of this problem, though perhaps of a policy from a moment ago."""
        latest = self.latest
        return latest if latest and latest.question.problem is self._trainer.problem else None

    @property
    def is_answered(self) -> bool:
        return self.latest is not None and self.latest.question is self._asked

    @property
    def is_outdated(self) -> bool:
        """At speed the answer always lags a little. After a great leap, it would mislead."""
        leap = abs(self._trainer.steps - self._analysed_at)
        return not self.is_answered and leap > max(100, self._analysed_at)

    def question(self) -> Question | None:
        """What to ask, if anything has changed since the last time."""
        trainer, asked, agent = self._trainer, self._asked, self._trainer.agent
        estimate = agent.packed_policy if agent.learns is Learns.Q else agent.estimate
        warnings = diagnose_weights(trainer.problem, agent.q, trainer.steps)
        is_same = asked and asked.problem is trainer.problem and asked.warnings == warnings
        if asked and is_same and np.array_equal(asked.estimate, estimate):
            if self.is_answered:
                self._analysed_at = trainer.steps
            return None
        estimate = estimate.copy()
        self._asked = Question(trainer.problem, trainer.method, estimate, warnings, trainer.steps)
        return self._asked

    def receive(self, analysis: Analysis) -> None:
        is_current = analysis.question.problem is self._trainer.problem
        if is_current or analysis.judge.mdp.n_states <= SOLVED_STATES:
            self.latest, self._analysed_at = analysis, analysis.question.steps

    def ask_again(self) -> None:
        """Forget the last question, which may have gone unanswered."""
        self._asked = None

    def note_new_problem(self) -> None:
        """A large one's old tables are not kept for a moment more."""
        if self._trainer.problem.mdp.n_states > SOLVED_STATES:
            self.latest = self._asked = None
