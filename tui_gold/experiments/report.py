"""A sweep's report, in Markdown."""

import re
from collections.abc import Sequence
from pathlib import Path

from tui_gold.experiments.plan import Plan
from tui_gold.experiments.results import SweepResult
from tui_gold.experiments.tables import readable
from tui_gold.files import replacing
from tui_gold.runs.start import pose
from tui_gold.settings import as_text, public_name
from tui_gold.words import count

_CAPTIONS = (
    "Episodes until the stop rule was met",
    "Success rate in the test",
    "Mean steps of the successful test episodes",
    "Mean return during training; each curve ends where half of its runs had stopped",
)
_MAIN_SETTINGS = (
    "algo",
    "alpha",
    "gamma",
    "epsilon",
    "step_reward",
    "hazard_reward",
    "gold_reward",
    "slip",
    "max_steps",
    "until",
)


def write_report(
    path: Path, plan: Plan, result: SweepResult, figures: Sequence[str], command: str
) -> None:
    names = ", ".join(grid.name for grid in plan.grids)
    by = f", by {' and '.join(map(public_name, plan.varied))}" if plan.varied else ""
    capped = sum(summary.capped for summary in result.summary)
    parts = [
        f"# {_escaped(names + by)}",
        f"**Interrupted: only {result.runs:,} of {plan.runs:,} runs finished.**"
        * result.interrupted,
        f"{count(result.runs, 'run')}, with {count(len(plan.seeds), 'seed')} for each case. Each "
        f"learnt policy was tested over {count(plan.test_episodes, 'episode')} twice: greedy, and "
        "exploring with the run's epsilon.",
        "## Results",
        _table(readable(result.summary, intervals=True)),
        "Each figure is a mean over seeds, ± its 95% interval (Student's t). *Optimal* is the "
        "share of runs whose greedy policy is as good as the exact best. *Steps* counts only test "
        "episodes that reached gold. *Final return* is over the last 100 episodes of training.",
        f"{count(capped, 'run')} hit a cap on steps or episodes. *Episodes* leaves them out, since "
        "they did not converge; the tests include them." * (capped > 0),
        "## Figures",
        *(f"![{text}]({name})\n\n*{text}.*" for name, text in zip(figures, _CAPTIONS, strict=True)),
        "## Settings",
        _table(_settings(plan)),
        "## To reproduce",
        "\n".join(f"    {line}" for line in command.splitlines()),
        "`runs.csv` has every run; `tui-gold train MAP --seed SEED`, with that row's settings, "
        "repeats one. `summary.csv` has the table above at full precision.",
    ]
    with replacing(path) as draft:
        draft.write_text("\n\n".join(filter(None, parts)) + "\n", encoding="utf-8")


def _settings(plan: Plan) -> list[list[str]]:
    """For each map, as they stand in its first case."""
    first = {field: values[0] for field, values in plan.varied.items()}
    problems = [pose(grid, plan.choices | first) for grid in plan.grids]
    fields = dict.fromkeys(
        [*_MAIN_SETTINGS, *(f for p in problems for f in p.choices if f != "seed")]
    )
    rows = [
        [
            public_name(f),
            *("varied" if f in first else as_text(getattr(p.settings, f)) for p in problems),
        ]
        for f in fields
    ]
    return [["setting", *(grid.name for grid in plan.grids)], *rows]


def _table(rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(map(_escaped, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&#$~])", r"\\\1", text)
