"""Every setting, once. Flags, map headers, the options form and saved runs all derive from here."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from tui_gold.errors import InputError, did_you_mean
from tui_gold.words import exact, quoted

# Settings that someone has named, by field name. What is absent is left to an earlier layer.
Choices = dict[str, Any]

ALGORITHMS = (
    "q-learning", "sarsa", "expected-sarsa", "double-q", "monte-carlo", "n-step-sarsa",
    "sarsa-lambda", "q-lambda", "dyna-q", "dyna-q-plus", "prioritized-sweeping",
    "value-iteration", "policy-iteration",
)  # fmt: skip
STOP_GROUP = ("until", "episodes", "steps")
LONGEST_N_STEP = 1000
LARGEST_REWARD = 1e9


def _number(value: Any) -> Any:
    """Numbers as people type them: 2/3, 10%, 0,5. A comma before three digits is ambiguous."""
    if not isinstance(value, str):
        return value
    text = re.sub(r"^([-+]?0),|,(?!\d{3}$)", r"\1.", value.strip().replace("−", "-"))
    if text.endswith("%"):
        return float(text[:-1]) / 100
    above, slash, below = text.partition("/")
    return float(above) / float(below) if slash and float(below) else text


def _whole(value: Any) -> Any:
    """Whole numbers as people type them: 1e6, 10,000."""
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}(,\d{3})+", value):
        return value.replace(",", "")
    return float(value) if isinstance(value, str) and "e" in value.lower() else value


def _word(value: Any) -> Any:
    return value.strip().lower().replace("_", "-") if isinstance(value, str) else value


def _algorithm(value: Any) -> str:
    if str(value).endswith(".py"):
        return str(value)
    if _word(value) not in ALGORITHMS:
        raise ValueError
    return str(_word(value))


def _winds(value: Any) -> Any:
    if isinstance(value, str):
        return () if _word(value) == "none" else re.findall(r"[^\s,;\[\]]+", value)
    return value


Number = Annotated[float, BeforeValidator(_number)]
Whole = Annotated[int, BeforeValidator(_whole)]
Word = BeforeValidator(_word)
Gust = Annotated[int, Field(ge=-20, le=20)]


def _setting(default: Any, group: str, meaning: str, low: Any = None, high: Any = None) -> Any:
    return Field(default, title=group, description=meaning, ge=low, le=high)


def _reward(default: float, meaning: str) -> Any:
    return _setting(default, "World", meaning, -LARGEST_REWARD, LARGEST_REWARD)


class Settings(BaseModel):
    """A full set of settings. Where a default is None, `Problem` works it out."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    algo: Annotated[str, BeforeValidator(_algorithm)] = _setting(
        "q-learning", "Learning", "The method: see `tui-gold algorithms`"
    )
    alpha: Number = _setting(0.1, "Learning", "Learning rate", 0, 1)
    gamma: Number = _setting(0.9, "Learning", "Discount on later rewards", 0, 1)
    epsilon: Number = _setting(0.1, "Learning", "Chance of a random action", 0, 1)
    seed: Whole = _setting(None, "Learning", "The same seed repeats a run", 0, 2**63 - 1)

    step_reward: Number = _reward(-2.0, "What a plain move pays")
    hazard_reward: Number = _reward(-20.0, "What a hazard, cliff or fall pays")
    gold_reward: Number = _reward(10.0, "What gold pays")
    slip: Number = _setting(0.0, "World", "Chance of going sideways: 0.2, 2/3", 0, 1)
    edge: Annotated[Literal["block", "fall"], Word] = _setting(
        "block", "World", "What the edge of the grid does"
    )
    wind: Annotated[tuple[Gust, ...], BeforeValidator(_winds)] = _setting(
        (), "World", "Cells pushed up, by column: 0 1 2 0"
    )
    hazard: Annotated[Literal["bomb", "pond", "hole"], Word] = _setting(
        "bomb", "World", "What H is called and drawn as"
    )
    max_steps: Whole = _setting(None, "World", "An episode's time limit", 1, 10**9)

    until: Annotated[Literal["optimal", "stable", "settled", "never"], Word] = _setting(
        None, "Stopping", "The stop rule"
    )
    episodes: Whole = _setting(None, "Stopping", "Train at most this many episodes", 0, 10**15)
    steps: Whole = _setting(None, "Stopping", "Train at most this many steps", 0, 10**15)
    stable_episodes: Whole = _setting(5, "Stopping", "stable: equal wins in a row", 1, 10**9)
    settled_change: Number = _setting(0.2, "Stopping", "settled: most change per episode", 0, 1e9)

    exploration: Annotated[Literal["epsilon-greedy", "softmax"], Word] = _setting(
        "epsilon-greedy", "Exploration", "How actions are chosen"
    )
    temperature: Number = _setting(1.0, "Exploration", "softmax: higher explores more", 1e-6, 1e6)
    initial_q: Number = _setting(
        0.0, "Exploration", "Q-values at first; high is optimistic", -1e9, 1e9
    )
    epsilon_decay: Number = _setting(1.0, "Exploration", "Factor on epsilon per episode", 0, 1)
    epsilon_min: Number = _setting(0.0, "Exploration", "Where epsilon stops decaying", 0, 1)
    alpha_decay: Number = _setting(1.0, "Exploration", "Factor on alpha per episode", 0, 1)
    alpha_min: Number = _setting(0.0, "Exploration", "Where alpha stops decaying", 0, 1)

    n_step: Whole = _setting(4, "Methods", "n-step-sarsa: rewards summed", 1, LONGEST_N_STEP)
    lambda_: Number = _setting(0.8, "Methods", "Traces: how slowly they fade", 0, 1)
    planning_steps: Whole = _setting(10, "Methods", "Replayed moves per real step", 0, 10_000)
    kappa: Number = _setting(0.001, "Methods", "dyna-q-plus: bonus for stale moves", 0, 1e3)


FIELDS = Settings.model_fields


def public_name(field: str) -> str:
    return field.strip("_").replace("_", "-")


_FIELD_BY_NAME = {public_name(field): field for field in FIELDS}


def find_field(name: str) -> str | None:
    """The field for a name in any usual spelling: step-reward, step_reward, Step reward."""
    return _FIELD_BY_NAME.get(public_name(name.strip().lower().replace(" ", "-")))


def options_of(field: str) -> tuple[str, ...]:
    """The words that a setting accepts, or nothing if it takes numbers."""
    annotation = FIELDS[field].annotation
    if field == "algo":
        return ALGORITHMS
    return get_args(annotation) if get_origin(annotation) is Literal else ()


def allowed(field: str) -> str:
    """What a setting accepts, in words."""
    if options := options_of(field):
        return "one of " + ", ".join(options)
    if field == "wind":
        return "a whole number from -20 to 20 for each column"
    low, high = (
        next(getattr(rule, bound) for rule in FIELDS[field].metadata if hasattr(rule, bound))
        for bound in ("ge", "le")
    )
    kind = "a whole number" if FIELDS[field].annotation is int else "a number"
    return f"{kind} from {low:,.10g} to {high:,.10g}"


def parse(given: Mapping[str, Any], *, may_name_code: bool = False) -> Choices:
    """Check named values, and return them typed, by field. A None means "not named"."""
    choices: Choices = {}
    for name, value in given.items():
        field = find_field(name)
        if field is None:
            hint = did_you_mean(name, _FIELD_BY_NAME)
            raise InputError(f"There is no setting called {quoted(name)}.{hint}")
        if value is None:
            continue
        try:
            choices[field] = getattr(Settings(**{field: value}), field)
        except ValidationError as error:
            hint = did_you_mean(str(value), options_of(field))
            raise InputError(
                f"{public_name(field)} must be {allowed(field)}, not {quoted(value)}.{hint}"
            ) from error
    if not may_name_code and choices.get("algo", "").endswith(".py"):
        raise InputError("algo may name a Python file only on the command line or from Python.")
    return choices


def layered(*layers: Choices) -> Choices:
    """Later layers win. Naming any of until, episodes and steps discards the earlier three."""
    merged: Choices = {}
    for layer in layers:
        if any(field in layer for field in STOP_GROUP):
            merged = without(merged, *STOP_GROUP)
        merged |= layer
    return merged


def without(choices: Choices, *fields: str) -> Choices:
    return {field: value for field, value in choices.items() if field not in fields}


def as_text(value: Any) -> str:
    """A value as one would type it; `parse` reads it back unchanged."""
    if isinstance(value, tuple):
        return " ".join(map(str, value)) or "none"
    return "" if value is None else exact(value) if isinstance(value, float) else str(value)
