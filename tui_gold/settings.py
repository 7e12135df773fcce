"""Every setting, once. Flags, map headers, the options form and saved runs all derive from here."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

from tui_gold.accepts import (
    CAP,
    CHANCES,
    FRACTION,
    MOVES,
    POLICY,
    REWARD,
    SLIP_TO,
    STEP,
    STEP_SIZE,
    WIND,
    YES_OR_NO,
    Accepts,
    PolicyTable,
    SampleAverage,
    number,
    one_of,
    whole_number,
)
from tui_gold.messages import InputError, did_you_mean, exact, quoted

# Settings that someone has named, by field name. The rest come from a header, a run or a default.
Choices = dict[str, Any]

# A method is a file in a folder of `agents`. They are listed here without being imported.
METHOD_MODULES = {
    path.stem.replace("_", "-"): f"tui_gold.agents.{path.parent.name}.{path.stem}"
    for path in sorted(Path(__file__).with_name("agents").glob("*/[a-z]*.py"))
}
# In the order in which a course meets them. Any others come last.
_FIRST = (
    "q-learning", "sarsa", "expected-sarsa", "double-q", "monte-carlo", "n-step-sarsa",
    "sarsa-lambda", "q-lambda", "dyna-q", "dyna-q-plus", "prioritized-sweeping",
    "value-iteration", "policy-iteration", "td-zero", "mc-prediction", "n-step-td", "td-lambda",
    "reinforce", "reinforce-baseline", "actor-critic",
)  # fmt: skip
ALGORITHMS = tuple(dict.fromkeys([*_FIRST, *METHOD_MODULES]))
STOP_GROUP = ("until", "episodes", "steps")
MOST_VISITS = 10**9


class Setting(NamedTuple):
    default: Any
    accepts: Accepts
    meaning: str
    group: str


def _in_group(group: str) -> Callable[[Any, Accepts, str], Any]:
    """A function that declares a field of `Settings`, to be listed under that heading."""

    def declare(default: Any, accepts: Accepts, meaning: str) -> Any:
        setting = Setting(default, accepts, meaning, group)
        return field(default=default, metadata={"setting": setting})

    return declare


_learning = _in_group("Learning")
_world = _in_group("World")
_stopping = _in_group("Stopping")
_exploring = _in_group("Exploration")
_methods = _in_group("Methods")
_rules = _in_group("More rules")


@dataclass(frozen=True)
class Settings:
    """A full set of values that `parse` has checked. `defaults.py` fills in those that are None."""

    algo: str = _learning("q-learning", one_of(*ALGORITHMS, or_own_code=True), "The method")
    alpha: float = _learning(0.1, STEP_SIZE, "Step size, or learning rate; or 1/n")
    gamma: float = _learning(0.9, FRACTION, "Discount on later rewards")
    epsilon: float = _learning(0.1, FRACTION, "Chance of a random action")
    seed: int = _learning(None, whole_number(0, 2**63 - 1), "The same seed repeats a run")

    step_reward: float = _world(-2.0, REWARD, "What a plain move pays")
    hazard_reward: float = _world(-20.0, REWARD, "What a hazard, cliff or fall pays")
    gold_reward: float = _world(10.0, REWARD, "What gold pays")
    slip: float = _world(0.0, FRACTION, "Chance of going astray: 0.2, 2/3")
    edge: str = _world("block", one_of("block", "fall"), "What the edge of the grid does")
    wind: tuple[int, ...] = _world((), WIND, "Cells pushed up, by column: 0 1 2 0")
    hazard: str = _world("bomb", one_of("bomb", "pond", "hole"), "What H is called and drawn as")
    max_steps: int = _world(None, whole_number(1, 10**9), "An episode's time limit")

    until: str = _stopping(None, one_of("optimal", "stable", "settled", "never"), "The stop rule")
    episodes: int | None = _stopping(None, CAP, "Train at most this many episodes")
    steps: int | None = _stopping(None, CAP, "Train at most this many steps")
    stable_episodes: int = _stopping(5, whole_number(1, 10**9), "stable: equal wins in a row")
    settled_change: float = _stopping(0.2, number(0, 1e9), "settled: most change per episode")

    exploration: str = _exploring(
        "epsilon-greedy", one_of("epsilon-greedy", "softmax", "ucb"), "How actions are chosen"
    )
    temperature: float = _exploring(1.0, number(1e-6, 1e6), "softmax: higher explores more")
    confidence: float = _exploring(2.0, number(0, 1e9), "ucb: higher explores more")
    initial_q: float = _exploring(0.0, REWARD, "First Q-values; high is optimistic")
    epsilon_decay: float = _exploring(1.0, FRACTION, "Factor on epsilon per episode")
    epsilon_min: float = _exploring(0.0, FRACTION, "Where epsilon stops decaying")
    alpha_decay: float = _exploring(1.0, FRACTION, "Factor on alpha per episode")
    alpha_min: float = _exploring(0.0, FRACTION, "Where alpha stops decaying")
    alpha_visits: int = _exploring(
        None, whole_number(0, MOST_VISITS), "Then alpha falls as 1/visits; 0 never"
    )

    n_step: int = _methods(4, whole_number(1, 1000), "n-step methods: rewards summed")
    lambda_: float = _methods(0.8, FRACTION, "Traces: how slowly they fade")
    planning_steps: int = _methods(10, whole_number(0, 10_000), "Replayed moves per real step")
    kappa: float = _methods(0.001, number(0, 1e3), "dyna-q-plus: bonus for stale moves")
    policy: str | None = _methods(None, POLICY, "Whose values to find")
    critic_alpha: float = _methods(0.1, FRACTION, "Step size of a critic or baseline")
    initial_policy: tuple[float, ...] = _methods((), CHANCES, "Policy gradients: first chances")
    features: str = _methods(
        "table", one_of("table", "blocks", "tiles"), "What states share weights"
    )
    tile_size: int = _methods(3, whole_number(1, 2048), "Cells across a block or a tile")
    tilings: int = _methods(3, whole_number(1, 32), "tiles: overlapping grids of them")

    moves: int = _rules(4, MOVES, "8 adds diagonals; 9, staying put")
    slip_to: str = _rules("sides", SLIP_TO, "Where a slip goes; or a list")
    gust: float = _rules(0.0, FRACTION, "Chance of wind 1 stronger or weaker")
    bump_reward: float | None = _rules(None, REWARD, "What a bump pays, if not as a step")
    exit_step: bool = _rules(False, YES_OR_NO, "Exits pay on the move after entering")
    change_at: int | None = _rules(None, STEP, "The step at which two-kind cells change")


FIELDS: dict[str, Setting] = {f.name: f.metadata["setting"] for f in fields(Settings)}
# The settings that the exact answers depend on.
WORLD_FIELDS = ("gamma", *(n for n in FIELDS if FIELDS[n].group in ("World", "More rules")))
# Those of them that only a map has. A Gymnasium environment brings rules of its own.
MAP_FIELDS = tuple(name for name in WORLD_FIELDS if name not in ("gamma", "max_steps"))


def public_name(name: str) -> str:
    return name.strip("_").replace("_", "-")


def by_public_name(choices: Choices) -> dict[str, Any]:
    """As JSON can hold them."""
    return {
        public_name(name): repr(value) if isinstance(value, SampleAverage) else value
        for name, value in choices.items()
    }


_FIELD_BY_NAME = {public_name(name): name for name in FIELDS}


def find_field(name: str) -> str | None:
    """The field for a name in any usual spelling: step-reward, step_reward, Step reward."""
    return _FIELD_BY_NAME.get(public_name(name.strip().lower().replace(" ", "-")))


# What other courses and libraries call our settings. These are pointed out and never accepted,
# since the same word does not always mean the same thing.
_OTHER_NAMES = {
    "gamma": "discount discount-factor discount-rate γ",
    "alpha": "lr learning-rate learn-rate step-size eta α",
    "epsilon": "eps exploration-rate explore-rate exploration-prob epsilon-start eps-start "
    "initial-epsilon start-epsilon max-epsilon ε",
    "epsilon-decay": "eps-decay decay decay-rate exploration-decay",
    "epsilon-min": "min-epsilon eps-min eps-end epsilon-end final-epsilon",
    "lambda": "lam lmbda lambd trace-decay λ",
    "slip": "noise slip-prob slip-probability slip-chance stochasticity",
    "slip (FrozenLake's ice is slip 2/3)": "is-slippery slippery",
    "slip (the chance of not going ahead)": "success-rate success-prob",
    "step-reward": "living-reward live-reward move-reward default-reward",
    "step-reward (negative for a cost)": "step-cost step-penalty living-cost living-penalty "
    "move-cost move-penalty",
    "bump-reward": "wall-reward",
    "bump-reward (negative for a cost)": "wall-penalty bump-penalty wall-cost",
    "gold-reward": "goal-reward win-reward",
    "hazard-reward": "hole-reward pit-reward trap-reward bomb-reward cliff-reward lose-reward",
    "episodes": "num-episodes n-episodes max-episodes total-episodes num-training iterations",
    "steps": "timesteps total-timesteps total-steps",
    "max-steps": "max-episode-steps max-steps-per-episode horizon time-limit",
    "algo": "algorithm agent method",
    "temperature": "tau temp",
    "initial-q": "q-init init-q q0 initial-value",
    "critic-alpha": "critic-lr alpha-w",
    "seed": "random-seed random-state",
}
_OUR_NAME = {
    other.replace("-", ""): ours
    for ours, others in _OTHER_NAMES.items()
    for other in others.split()
}


def our_name_for(name: str) -> str | None:
    """Our name for another course's, in any spelling: --living-reward, livingReward."""
    return _OUR_NAME.get(re.sub(r"[-_ ]", "", name.lower()))


def hint_for_setting(name: str) -> str:
    """A sentence, after a space, that points from an unknown name to ours; or nothing."""
    if ours := our_name_for(name):
        return f" Here that is called {ours}."
    return did_you_mean(name.lstrip("-"), _FIELD_BY_NAME)


def parse(given: Mapping[str, Any], *, may_name_code: bool = False) -> Choices:
    """Check named values, and return them typed, by field. A None means "not named"."""
    choices: Choices = {}
    for spelling, value in given.items():
        name = find_field(spelling)
        if name is None:
            hint = hint_for_setting(spelling)
            raise InputError(f"There is no setting called {quoted(spelling)}.{hint}")
        if value is None:
            continue
        accepts = FIELDS[name].accepts
        try:
            choices[name] = accepts.read(value)
        except (ValueError, TypeError, ArithmeticError) as error:
            if name == "algo" and hasattr(value, "learn"):
                raise InputError("algo takes the class itself: Agent, not Agent(...).") from error
            hint = did_you_mean(str(value), accepts.words)
            raise InputError(
                f"{public_name(name)} must be {accepts.in_words}, not {quoted(value)}.{hint}"
            ) from error
    if not may_name_code and choices.get("algo", Settings.algo) not in ALGORITHMS:
        raise InputError("algo may name a Python file only on the command line or from Python.")
    if not may_name_code and isinstance(choices.get("policy"), PolicyTable):
        raise InputError("policy may name a file only on the command line or from Python.")
    return choices


def layered(*layers: Choices) -> Choices:
    """Later layers win. Naming any of until, episodes and steps discards the earlier three."""
    merged: Choices = {}
    for layer in layers:
        if any(name in layer for name in STOP_GROUP):
            merged = without(merged, *STOP_GROUP)
        merged |= layer
    return merged


def without(choices: Choices, *names: str) -> Choices:
    return {name: value for name, value in choices.items() if name not in names}


def as_text(value: Any) -> str:
    """A value as one would type it; `parse` reads it back unchanged."""
    if isinstance(value, SampleAverage):
        return repr(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return " ".join(map(str, value)) or "none"
    if isinstance(value, float):
        return exact(value)
    return "" if value is None else str(value)


def as_options(choices: Choices) -> str:
    return " ".join(f"--{public_name(name)} {as_text(value)}" for name, value in choices.items())
