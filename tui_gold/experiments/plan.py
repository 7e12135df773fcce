"""What a sweep or a race is to compare: its maps, settings and seeds, parsed and checked."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product
from numbers import Integral
from typing import Any

from tui_gold.accepts import OwnCode
from tui_gold.agents import method_named, title_of
from tui_gold.agents.agent import Method
from tui_gold.experiments.curves import parse_plot
from tui_gold.messages import InputError, quoted
from tui_gold.problem import World
from tui_gold.runs.run import Run
from tui_gold.runs.start import begin, make_problem
from tui_gold.settings import STOP_GROUP, Choices, Settings, as_text, parse, public_name
from tui_gold.training.trainer import Trainer

MOST_RUNS = 1_000_000
# A report draws what each case learnt if there are this few; otherwise, this many of its maps.
MOST_PICTURES = 6
# By setting: its values, listed or as they were typed.
Vary = Mapping[str, str | Iterable[Any]]


@dataclass(frozen=True)
class Plan:
    worlds: list[World]
    choices: Choices
    # The values of each varied setting, by field.
    varied: dict[str, list[Any]]
    seeds: Sequence[int]
    test_episodes: int
    # The curves that were asked for. If none, those that tell the cases apart are plotted.
    plot: tuple[str, ...] = ()

    @property
    def runs(self) -> int:
        return len(self.worlds) * math.prod(map(len, self.varied.values())) * len(self.seeds)

    @property
    def has_few_cases(self) -> bool:
        return self.runs <= MOST_PICTURES * len(self.seeds)

    @property
    def methods(self) -> list[Method]:
        """This runs no student's code: any that is not yet loaded has a stand-in."""
        if "algo" in self.varied:
            names = self.varied["algo"]
        elif "algo" in self.choices:
            names = [self.choices["algo"]]
        else:
            names = [world.header.get("algo", Settings.algo) for world in self.worlds]
        return [method_named(name) for name in names]

    @property
    def has_planner(self) -> bool:
        return not all(method.acts for method in self.methods)

    @property
    def curves(self) -> tuple[str, ...]:
        """The curves to measure in each run."""
        if self.plot:
            return self.plot
        names = ["return", "steps", "rms-error"]
        if "steps" in self.choices:
            names.append("cumulative-reward")
        if self.has_planner:
            names.append("change")
        return tuple(names)

    def cases(self) -> Iterator[tuple[World, Choices]]:
        """Each map, with each combination of the varied settings."""
        for world, *values in product(self.worlds, *self.varied.values()):
            yield world, dict(zip(self.varied, values, strict=True))


def plan_sweep(
    worlds: list[World],
    vary: Vary,
    choices: Choices,
    seeds: int,
    test_episodes: int,
    plot: str | Iterable[str] | None = None,
) -> Plan:
    if not worlds or not all(isinstance(n, Integral) and n >= 1 for n in (seeds, test_episodes)):
        raise InputError("A sweep needs a map, and counts of seeds and test episodes from 1 up.")
    listed = {name: _value_list(name, values) for name, values in vary.items()}
    runs = len(worlds) * math.prod(map(len, listed.values())) * (1 if "seed" in listed else seeds)
    if runs > MOST_RUNS:
        raise InputError(
            f"That is {runs:,} runs; the limit is a million. Use fewer seeds or values."
        )
    varied = parse_varied(listed, choices)
    first = choices.get("seed", 1)
    seed_list = varied.pop("seed", None) or range(first, first + seeds)
    parse({"seed": seed_list[-1]})  # Raises if the last seed is out of range.
    plan = Plan(_with_distinct_names(worlds), choices, varied, seed_list, test_episodes)
    return replace(plan, plot=parse_plot(plot, plan.methods))


def split_vary(options: Sequence[str]) -> dict[str, str]:
    """Split the `--vary NAME=VALUES` options into the text of the values, by name."""
    vary: dict[str, str] = {}
    for option in options:
        name, _, values = option.partition("=")
        if not values or name in vary:
            raise InputError(
                f"--vary takes each setting once, as NAME=A,B,C or NAME=FIRST:LAST:STEP, "
                f"not {quoted(option)}."
            )
        vary[name] = values
    return vary


def parse_varied(vary: Vary, choices: Choices) -> dict[str, list[Any]]:
    varied: dict[str, list[Any]] = {}
    for name, values in vary.items():
        parsed = [parse({name: value}, may_name_code=True) for value in _value_list(name, values)]
        if not parsed or not all(parsed):
            raise InputError(f"Give {name} at least one value to vary over.")
        (field,) = parsed[0]
        if field == "algo":
            _tell_apart(parsed)
        if field in choices or field in varied:
            raise InputError(f"{public_name(field)} is both set and varied. Keep one of the two.")
        varied[field] = list(dict.fromkeys(choice[field] for choice in parsed))
    return varied


def _tell_apart(parsed: list[Choices]) -> None:
    """Number the classes or functions that share a name, as those from one factory do."""
    seen: dict[str, list[Any]] = {}
    for choice in parsed:
        if code := getattr(choice["algo"], "code", None):
            namesakes = seen.setdefault(choice["algo"], [])
            if code not in namesakes:
                namesakes.append(code)
            if place := namesakes.index(code):
                choice["algo"] = OwnCode.of(code, f"{choice['algo']} ({place + 1})")


def _value_list(name: str, values: str | Iterable[Any]) -> list[Any]:
    if not isinstance(values, str):
        return list(islice(values, MOST_RUNS + 1)) if isinstance(values, Iterable) else [values]
    if ":" not in values or values.endswith(".py"):
        return [value.strip() for value in values.split(",") if value.strip()]
    try:
        # Fractions, so that 0.1:0.3:0.1 ends at 0.3 and not at 0.30000000000000004.
        parts = [Fraction(p if "/" in p else repr(float(p))) for p in values.split(":")]
        first, last, step = parts if len(parts) != 2 else (*parts, Fraction(1))
        size = (last - first) // step + 1
    except ValueError, ZeroDivisionError:
        size = 0
    if size < 1:
        raise InputError(
            f"The range {quoted(values)} for {name} must be FIRST:LAST:STEP, such as "
            "0.1:0.9:0.1, with a step that leads from the first to the last."
        )
    if size > MOST_RUNS:
        raise InputError(f"The range for {name} has too many values; the limit is a million runs.")
    return [float(first + place * step) for place in range(size)]


def _with_distinct_names(worlds: list[World]) -> list[World]:
    names = Counter(world.name for world in worlds)
    return [
        replace(world, name=f"{world.name} ({place})") if names[world.name] > 1 else world
        for place, world in enumerate(worlds, 1)
    ]


def line_up(
    world: World, vary: dict[str, str], choices: Choices, run: Run | None = None
) -> dict[str, Trainer]:
    """A trainer for each combination, under a name that tells it apart. They share a seed."""
    varied = parse_varied(vary, choices)
    if not 2 <= (size := math.prod(map(len, varied.values()))) <= 4:
        raise InputError(
            f"A race takes two to four learners, not {size:,}. Try --vary algo=sarsa,q-learning."
        )
    shared = {"seed": make_problem(world, choices, run).settings.seed} | choices
    if not set(STOP_GROUP) & {*choices, *varied}:
        shared["until"] = "never"
    racers = {}
    for values in product(*varied.values()):
        own = dict(zip(varied, values, strict=True))
        name = ", ".join(
            title_of(value) if field == "algo" else f"{public_name(field)} {as_text(value)}"
            for field, value in own.items()
        )
        racers[name] = begin(world, shared | own, run)
    return racers
