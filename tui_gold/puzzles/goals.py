"""A puzzle's `solved-when` lines: who must do what."""

import re
from enum import Enum
from typing import NamedTuple

from tui_gold.accepts import FRACTION, REWARD, Accepts
from tui_gold.grid.layers import Cell
from tui_gold.grid.moves import NAMES
from tui_gold.messages import InputError, did_you_mean, quoted
from tui_gold.problem import Problem

USUAL_SHARE = 0.9
MOST_MOVES = 10_000
_GOAL = re.compile(
    r"(?:the )?(?P<who>\w+)(?: policy)? "
    r"(?:reaches (?:the )?(?:gold|\(?(?P<row>\d{1,9})[, ]+(?P<column>\d{1,9})\)?)"
    r"(?: (?:with)?in (?P<steps>[1-9]\d{0,8}) steps?)?|(?P<verb>earns|is optimal))"
    r",? ?(?:(?P<side>>=|≥|at least|<=|≤|at most) ?(?P<bound>\S+)(?: of the time)?)?"
)
_GUESS = re.compile(r"(?:the )?guess is right after (.+)")
_FORMS = (
    "best reaches 2,4; learner reaches gold in 20 steps at least 80%; learner is optimal; "
    "driver earns at least 5; guess is right after right down"
)


class Who(Enum):
    BEST = "best"
    LEARNER = "learner"
    DRIVER = "driver"
    GUESS = "guess"


class Goal(NamedTuple):
    who: Who
    # One of: reaches, earns, is optimal, is right.
    verb: str
    bound: float = USUAL_SHARE
    is_upper_bound: bool = False
    # What is to be reached, which by default is any gold; and in how many steps.
    cell: Cell | None = None
    steps: int | None = None
    # For a guess: the actions taken. The last one's update is to be guessed.
    actions: tuple[int, ...] = ()

    def is_met_by(self, figure: float) -> bool:
        slack = 1e-9 * max(abs(self.bound), 1)
        return figure <= self.bound + slack if self.is_upper_bound else figure >= self.bound - slack


def read_goal(text: str, problem: Problem) -> Goal:
    text = text.lower().rstrip(".")
    if guess := _GUESS.fullmatch(text):
        return Goal(Who.GUESS, "is right", actions=read_moves(guess[1], problem))
    match, names = _GOAL.fullmatch(text), [who.value for who in Who if who is not Who.GUESS]
    if not match:
        raise InputError(
            f"{quoted(text)} is no goal. Each needs a line of its own, such as: {_FORMS}."
        )
    if match["who"] not in names:
        hint = did_you_mean(match["who"], names)
        raise InputError(
            f"A goal is of the {', '.join(names)} or guess, not {match['who']!r}.{hint}"
        )
    goal = Goal(Who(match["who"]), match["verb"] or "reaches")
    if goal.verb == "is optimal" and goal.who is not Who.LEARNER:
        raise InputError("Only a learner can be asked to be optimal.")
    if match["bound"]:
        bound = _number(match["bound"], REWARD if goal.verb == "earns" else FRACTION)
        goal = goal._replace(bound=bound, is_upper_bound=match["side"] in ("<=", "≤", "at most"))
    elif goal.verb == "earns":
        raise InputError("Say how much, as in: earns at least -30.")
    if match["row"]:
        cell = int(match["row"]), int(match["column"])
        problem.grid.check_cell(cell)
        goal = goal._replace(cell=cell)
    return goal._replace(steps=int(match["steps"])) if match["steps"] else goal


def read_moves(text: str, problem: Problem) -> tuple[int, ...]:
    """Names such as right or down-left; or the first letters of the usual four, as in RRD."""
    words = re.findall(r"[^\s,;]+", text.lower())
    initials = {name[0]: name for name in NAMES[:4]}
    names = [
        name
        for word in words
        for name in (map(initials.__getitem__, word) if set(word) <= set(initials) else [word])
    ]
    known = problem.action_names
    for name in names:
        if name not in known:
            raise InputError(f"There is no move {quoted(name)}. The moves are {', '.join(known)}.")
    if not 0 < len(names) <= MOST_MOVES:
        raise InputError(f"Give from 1 to {MOST_MOVES:,} moves, such as right,right,down.")
    return tuple(map(known.index, names))


def _number(text: str, accepts: Accepts) -> float:
    try:
        return float(accepts.read(text))
    except (ValueError, ArithmeticError) as error:
        also = ", or a percentage" if accepts is FRACTION else ""
        raise InputError(f"{quoted(text)} must be {accepts.in_words}{also}.") from error
