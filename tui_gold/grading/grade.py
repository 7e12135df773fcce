"""From what was observed to a grade; and grading many files at once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from tui_gold.agents.references import Reference
from tui_gold.grading.choices import judge_choices
from tui_gold.grading.observe import Observed
from tui_gold.grading.process import Unfinished, observe_in_process
from tui_gold.grading.updates import judge_updates
from tui_gold.machine import cores
from tui_gold.messages import printable
from tui_gold.student.blame import MAIN_GUARD
from tui_gold.student.choice_test import among_others
from tui_gold.student.probes import PROBE_ARGUMENTS

# What each part is worth, of 100.
PARTS = {
    "Updates within an episode": 40,
    "The last update of an episode": 20,
    "Prefers the best action": 20,
    "Explores with chance epsilon": 20,
}
# Taken off if the file's top level fails, though its agent could still be tried.
TOP_LEVEL_COST = 20
FLOOD = 10_000


@dataclass(frozen=True)
class Grade:
    file: str
    passed: bool
    # From 0 to 1.
    score: float
    # Sentences. Those that cost nothing come last, and start with "Remark:".
    findings: list[str]
    # Whether each of `PARTS` is right.
    parts: dict[str, bool] = field(default_factory=lambda: dict.fromkeys(PARTS, False), repr=False)
    # The points that its top level cost.
    penalty: int = field(default=0, repr=False)

    def __str__(self) -> str:
        heading = f"{self.file}: {'passed' if self.passed else 'failed'}, {self.score:.0%}"
        return "\n- ".join([heading, *self.findings])


def grade(name: str, seen: Observed, reference: Reference) -> Grade:
    choices = judge_choices(seen.choices)
    epsilon = (
        among_others(PROBE_ARGUMENTS.epsilon)
        if choices.explores_only_others
        else PROBE_ARGUMENTS.epsilon
    )
    updates = judge_updates(seen.updates, reference, PROBE_ARGUMENTS._replace(epsilon=epsilon))
    right = updates.within, updates.at_ends, choices.prefers_the_best, choices.explores_rightly
    parts = dict(zip(PARTS, right, strict=True))
    points = sum(PARTS[part] for part, is_right in parts.items() if is_right)
    penalty = min(TOP_LEVEL_COST, points) if "loading" in seen.errors else 0
    points -= penalty

    remarks = list(choices.remarks)
    if rates := " and ".join(seen.updates.changed_rates):
        remarks.append(f"It changes its own {rates}. For this check, that was held fixed.")
    if seen.is_ours:
        remarks.append("Its learn is tui-gold's own, and not written in this file.")
    if seen.has_script and "loading" not in seen.errors:
        remarks.append(f"It has a training script at its top level. {MAIN_GUARD}.")
    if seen.characters_printed > FLOOD:
        remarks.append(f"It printed {seen.characters_printed:,} characters of output.")
    findings = [*seen.errors.values(), *updates.findings, *choices.findings]
    findings += [f"Remark: {remark}" for remark in remarks]
    findings = list(dict.fromkeys(map(printable, findings)))
    return Grade(printable(name), points == 100, points / 100, findings, parts, penalty)


def grade_file(path: Path, reference: Reference, timeout: float, stop: Event) -> Grade:
    try:
        seen = observe_in_process(path, timeout, stop)
    except Unfinished as reason:
        return Grade(printable(str(path)), False, 0.0, [str(reason)])
    try:
        return grade(str(path), seen, reference)
    except ArithmeticError, LookupError, TypeError, ValueError:  # Whatever its table held.
        return Grade(printable(str(path)), False, 0.0, ["Its table or choices cannot be read."])


def grade_files(
    paths: Sequence[Path],
    reference: Reference,
    timeout: float,
    stop: Event,
    on_progress: Callable[[int], None] = lambda done: None,
) -> list[Grade]:
    """One on each core. Setting `stop` ends them all, and raises `KeyboardInterrupt`."""
    with ThreadPoolExecutor(cores()) as pool:
        futures = [pool.submit(grade_file, path, reference, timeout, stop) for path in paths]
        while not stop.is_set() and (left := wait(futures, timeout=0.1).not_done):
            on_progress(len(paths) - len(left))
        pool.shutdown(cancel_futures=True)
    if stop.is_set():
        raise KeyboardInterrupt
    return [future.result() for future in futures]
