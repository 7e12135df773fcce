"""Writing a sweep's report.md: its results, figures, settings and the command to repeat it."""

from collections.abc import Mapping
from pathlib import Path

from tui_gold.experiments import readable
from tui_gold.experiments.plan import Plan
from tui_gold.experiments.results import Summary, SweepResult
from tui_gold.experiments.tables import column_name
from tui_gold.files import replacing
from tui_gold.messages import count, printable
from tui_gold.plain_text import escaped_for_markdown
from tui_gold.settings import FIELDS, public_name

# The report lists these, and the methods' own. It lists others if they were given or are unusual.
_MAIN_SETTINGS = (
    "algo", "alpha", "gamma", "epsilon", "step_reward", "hazard_reward", "gold_reward", "slip",
    "max_steps", "until",
)  # fmt: skip


def write_report(
    path: Path, plan: Plan, result: SweepResult, captions: Mapping[str, str], command: str
) -> None:
    """Write the report to `path`. `captions` has each figure's caption, by file name."""
    title = ", ".join(world.name for world in plan.worlds)
    if plan.varied:
        title += f", by {' and '.join(map(public_name, plan.varied))}"
    parts = [f"# {escaped_for_markdown(title)}"]
    if result.interrupted:
        parts.append(f"**Interrupted: only {result.runs:,} of {plan.runs:,} runs finished.**")
    parts += _results_section(plan, result)
    parts.append("## Figures")
    for name, caption in captions.items():
        parts += [f"![{caption.partition('. ')[0]}]({name})", f"*{caption}.*"]
    parts += _settings_section(plan, result)
    parts += [
        "## To reproduce",
        "\n".join(f"    {printable(line)}" for line in command.splitlines()),
        # `folder.py` knows a report by how this sentence starts.
        "`runs.csv` has every run; `tui-gold train MAP --seed SEED`, with this command's settings "
        "and that row's, repeats one. `summary.csv` has each case's results at full precision, "
        "and all of its settings. `curves.csv` has the points of any curves.",
    ]
    with replacing(path) as draft:
        draft.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def _results_section(plan: Plan, result: SweepResult) -> list[str]:
    meanings = {
        "Optimal": readable.MEANING_OF_OPTIMAL,
        "Success": "the share of test episodes that reached gold, or an environment's goal.",
        "Greedy and exploring steps": "the mean length of those episodes.",
    }
    tests = (
        f" Each learnt policy was tested over {count(plan.test_episodes, 'episode')} twice: "
        "greedy, and exploring as it did at the end of training."
    )
    if all(summary.is_prediction for summary in result.summary):
        meanings, tests = {}, ""
    meanings |= readable.explanations(result.summary)
    seeds = f"{count(len(plan.seeds), 'seed')} for each case"
    if result.interrupted:
        seeds = f"up to {seeds}. A case with no finished run is left out"
    return [
        f"{count(result.runs, 'run')}, with {seeds}.{tests}",
        "## Results",
        _markdown_table(readable.results_table(result.summary, intervals=True).rows()),
        *(f"> **Note.** {escaped_for_markdown(warning)}" for warning in result.warnings),
        "Each number is a mean over seeds, ± its 95% interval (Student's t). Returns are not "
        "discounted.",
        "\n".join(f"- *{heading}*: {text}" for heading, text in meanings.items()),
    ]


def _settings_section(plan: Plan, result: SweepResult) -> list[str]:
    parts = ["## Settings", _markdown_table(_shared_settings(plan, result.summary))]
    if differences := readable.differences_table(result.summary):
        parts.append("These were not varied, but differ between cases:")
        parts.append(_markdown_table(differences.rows()))
    return parts + [escaped_for_markdown(note) for note in result.scaling]


def _shared_settings(plan: Plan, summaries: list[Summary]) -> list[list[str]]:
    not_shared = {"seed", *plan.varied, *readable.differing_fields(summaries)}
    methods = plan.methods
    main = {*_MAIN_SETTINGS, *(name for method in methods for name in method.parameters)}
    used_rates = {rate for method in methods for rate in method.rates}
    main -= {"alpha", "epsilon"} - used_rates
    if features := {summary.settings.features for summary in summaries} - {"table"}:
        main |= {"tile_size", "tilings"} if "tiles" in features else {"tile_size"}
    rows = [["setting", "in every case"]]
    for field, about in FIELDS.items():
        if (value := summaries[0].setting(field)) is None and field not in plan.choices:
            continue
        is_unusual = field in plan.choices or (value or None) != (about.default or None)
        if field not in not_shared and (field in main or is_unusual):
            rows.append([column_name(field), readable.setting_text(value)])
    return rows


def _markdown_table(rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(map(escaped_for_markdown, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])
