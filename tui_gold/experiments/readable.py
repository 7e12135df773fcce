"""A sweep's results for people: the tables and sentences of the terminal and the report."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from tui_gold.agents import method_named
from tui_gold.agents.agent import Learns
from tui_gold.dp.prediction import ACCURACY
from tui_gold.experiments.results import FINAL_EPISODES, Estimate, Summary, has_training_return
from tui_gold.experiments.tables import column_name
from tui_gold.messages import brief, count, printable
from tui_gold.settings import FIELDS, as_text

Form = Callable[[float], str]

MISSING = "–"
MEANING_OF_OPTIMAL = "the share of runs whose final policy is as good as the exact best."
_CONVERGED_AT = {
    "optimal": "the episode from which the greedy policy stayed the best",
    "stable": "the episode at which the stable rule was met",
    "settled": "the episode at which the settled rule was met",
}


class TextTable(NamedTuple):
    """Columns of text, by heading."""

    # These say which case a row is.
    cases: dict[str, list[str]]
    values: dict[str, list[str]]

    def rows(self) -> list[list[str]]:
        """The headings come first."""
        columns = self.cases | self.values
        return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def value_of(summary: Summary, factor: str) -> Any:
    """A factor is what tells cases apart: "map", or a varied field."""
    return summary.map if factor == "map" else summary.varied[factor]


def named(factor: str, value: Any) -> str:
    text = setting_text(value)
    return text if factor in ("map", "algo") else f"{column_name(factor)} {text}"


def setting_text(value: Any) -> str:
    """A number such as 2/3 is rounded. The CSV files have all of its digits."""
    text = printable(as_text(value)) or MISSING
    if not isinstance(value, float) or len(text) < 9:
        return text
    if 0 < value < 0.01 and (1 / value).is_integer():
        return f"1/{1 / value:.0f}"
    return f"{value:.6g}" if len(text) > 15 else text


def results_table(summaries: list[Summary], *, intervals: bool) -> TextTable:
    """A column with nothing to tell is left out. Episodes to converge always have an interval."""

    def column(measure: str, form: Form, with_interval: bool = intervals) -> list[str]:
        # A prediction has no greedy policy.
        estimates = (
            Estimate() if s.is_prediction and "greedy" in measure else getattr(s, measure)
            for s in summaries
        )
        return [_estimate_text(estimate, form, with_interval) for estimate in estimates]

    values = {}
    if any(s.runs != summaries[0].runs for s in summaries):
        values["runs"] = [f"{s.runs:,}" for s in summaries]
    if any(s.capped for s in summaries):
        values["capped"] = [f"{s.capped}/{s.runs}" for s in summaries]
    if any(s.is_skewed for s in summaries):
        values["median episodes"] = column("median_episodes", brief, False)
    if any(s.converged for s in summaries):
        values["episodes to converge"] = column("episodes_to_converge", brief, True)
    # If the user fixed the episodes, the steps are a result; and the other way round.
    lengths = [s.settings for s in summaries if s.settings.until == "never"]
    if any(settings.episodes is not None for settings in lengths):
        values["training steps"] = column("steps", "{:,.0f}".format)
    if any(settings.steps is not None for settings in lengths):
        values["training episodes"] = column("episodes", "{:,.0f}".format)
    if has_planner(summaries):
        values["iterations"] = [_estimate_text(_iterations(s), brief, intervals) for s in summaries]
        values["milliseconds"] = column("seconds", lambda seconds: f"{1000 * seconds:,.2f}")
    if any(s.is_prediction for s in summaries):
        values["RMS error"] = column("rms_error", lambda error: f"{error:#.3g}".rstrip("."))
    if all(s.is_prediction for s in summaries):  # The rest would tell only of the given policy.
        values["accurate"] = column("optimal", "{:.0%}".format, False)
        return TextTable(_case_columns(summaries, _factors(summaries)), values)
    values["optimal"] = column("optimal", "{:.0%}".format, False)
    if any(s.has_gold for s in summaries):
        for manner in ("greedy", "exploring"):
            values[f"{manner} success"] = column(f"{manner}_success_rate", "{:.1%}".format)
            values[f"{manner} steps"] = column(f"{manner}_mean_steps", "{:,.2f}".format)
    if any(has_training_return(s.settings) for s in summaries):
        values["mean return"] = column("mean_return", "{:z,.2f}".format)
    values["final return"] = column("final_return", "{:z,.2f}".format)
    return TextTable(_case_columns(summaries, _factors(summaries)), values)


def has_planner(summaries: list[Summary]) -> bool:
    return not all(method_named(s.settings.algo).acts for s in summaries)


def _iterations(summary: Summary) -> Estimate:
    """A planner's step is a sweep."""
    if not method_named(summary.settings.algo).acts:
        return summary.steps
    return summary.episodes_to_converge if summary.converged else summary.episodes


def differing_fields(summaries: list[Summary]) -> list[str]:
    """The settings that were not varied, and yet differ between cases."""
    first = summaries[0]
    fixed = (field for field in FIELDS if field not in first.varied)
    return [f for f in fixed if len({s.setting(f) for s in summaries}) > 1]


def differences_table(summaries: list[Summary]) -> TextTable | None:
    fields = differing_fields(summaries)
    if not fields:
        return None
    outcomes = [tuple(s.setting(field) for field in fields) for s in summaries]
    factors = _deciding_factors(summaries, outcomes)
    shown = list({_key(s, factors): s for s in summaries}.values())
    values = {column_name(f): [setting_text(s.setting(f)) for s in shown] for f in fields}
    return TextTable(_case_columns(shown, factors), values)


def with_their_cases(
    summaries: list[Summary], sentences_of: Callable[[Summary], Sequence[str]]
) -> list[str]:
    """Each sentence once. If it is not true of every case, it starts by naming its cases."""
    outcomes = [tuple(sentences_of(summary)) for summary in summaries]
    if not any(outcomes):
        return []
    factors = _deciding_factors(summaries, outcomes)
    labels = [", ".join(named(f, value_of(s, f)) for f in factors) for s in summaries]
    by_label = dict(zip(labels, outcomes, strict=True))
    cases: dict[str, list[str]] = {}
    for label, sentences in by_label.items():
        for sentence in sentences:
            cases.setdefault(sentence, []).append(label)
    return [
        sentence if len(some) == len(by_label) else f"For {'; '.join(some)}: {sentence}"
        for sentence, some in cases.items()
    ]


def explanations(summaries: list[Summary]) -> dict[str, str]:
    """By heading, what the columns mean whose meaning depends on the sweep."""
    texts = {}
    if capped := sum(s.capped for s in summaries):
        texts["Capped"] = (
            f"{count(capped, 'run')} reached a cap or the step budget without meeting a stop rule. "
            "They are left out of the episodes to converge, and are in the tests."
        )
    if any(s.is_skewed for s in summaries):
        texts["Median episodes"] = (
            "the episodes to converge of the middle run. A few very slow runs pull the mean far "
            "above it."
        )
    if rules := dict.fromkeys(s.settings.until for s in summaries if s.converged):
        text = f"{', or '.join(_CONVERGED_AT[rule] for rule in rules)} (± the 95% interval)."
        if any(method_named(s.settings.algo).learns is not Learns.Q for s in summaries):
            text = text.replace("the greedy policy stayed the best", "the verdict held")
        if explorers := [s for s in summaries if s.stopped_by.get("optimal-while-exploring")]:
            methods = " and ".join(dict.fromkeys(printable(s.settings.algo) for s in explorers))
            text += (
                f" Runs of {methods} also stopped at the best policy for a robot that keeps "
                "exploring. That is what an on-policy method learns, and it need not be optimal."
            )
        if has_planner(summaries):
            text += " A planner's figure is its rounds of sweeps, until its values converged."
        texts["Episodes to converge"] = text
    if len({(s.settings.exploration, s.settings.epsilon) for s in summaries}) > 1:
        texts["Exploring"] = "each case explores by its own settings, which differ."
    if any(s.settings.alpha_visits for s in summaries):
        texts["alpha-visits"] = (
            "after this many updates of a state and action, its step size falls as 1 / n, so that "
            "noisy values can settle. 0 keeps it constant."
        )
    if has_planner(summaries):
        texts["Iterations"] = "a planner's sweeps of every state, or a learner's episodes."
        texts["Milliseconds"] = "the wall time of one run, up to its stop. It varies a little."
    if any(s.is_prediction for s in summaries):
        texts["RMS error"] = (
            "of V against the policy's exact values, at the end. A run is accurate if that is "
            f"within {ACCURACY:.0%} of their spread."
        )
    if all(s.is_prediction for s in summaries):
        return texts
    kinds = {method_named(s.settings.algo).learns for s in summaries}
    if kinds != {Learns.Q}:
        texts["Optimal"] = MEANING_OF_OPTIMAL
        if Learns.POLICY in kinds:
            texts["Optimal"] += " A policy gradient is judged with its chances, not as greedy."
        if Learns.V in kinds:
            texts["Optimal"] += " For a prediction, it is the share that are accurate."
    if any(has_training_return(s.settings) for s in summaries):
        texts["Mean return"] = "over all of the training episodes."
    in_training = f"the mean return of the last {FINAL_EPISODES} training episodes (all, if fewer)"
    in_test = "the mean return of the final policy in the exploring test"
    sources = {has_training_return(s.settings) for s in summaries}
    if len(sources) > 1:
        texts["Final return"] = f"{in_training}; for a planner, or under a stop rule, {in_test}."
    else:
        texts["Final return"] = f"{in_training if True in sources else in_test}."
    return texts


def _estimate_text(estimate: Estimate, form: Form, with_interval: bool) -> str:
    mean, low, high = estimate
    if mean is None:
        return MISSING
    if not with_interval or low is None or high is None:
        return form(mean)
    return f"{form(mean)} ±{form(max(high - mean, mean - low))}".removesuffix("%")


def _factors(summaries: list[Summary]) -> list[str]:
    first = summaries[0]
    if first.varied and all(summary.map == first.map for summary in summaries):
        return list(first.varied)
    return ["map", *first.varied]


def _key(summary: Summary, factors: list[str]) -> tuple[Any, ...]:
    return tuple(value_of(summary, factor) for factor in factors)


def _deciding_factors(summaries: list[Summary], outcomes: Sequence[Hashable]) -> list[str]:
    """The factors without which one could not tell a case's outcome."""
    factors = _factors(summaries)
    for factor in factors.copy():
        rest = [other for other in factors if other != factor]
        keys = [_key(summary, rest) for summary in summaries]
        if len(set(zip(keys, outcomes, strict=True))) == len(set(keys)):
            factors = rest
    return factors


def _case_columns(summaries: list[Summary], factors: list[str]) -> dict[str, list[str]]:
    return {column_name(f): [setting_text(value_of(s, f)) for s in summaries] for f in factors}
