"""Whether an answer solves a puzzle, with the reasons in words."""

import math
from typing import NamedTuple

from tui_gold.agents.agent import Update
from tui_gold.dp.judge import optimal_routes
from tui_gold.dp.solver import Solution
from tui_gold.grid.kinds import Kind
from tui_gold.grid.layers import Cell
from tui_gold.mdp.mdp import FAILURE, GOES_ON, SUCCESS, TIMEOUT
from tui_gold.mdp.policy import epsilon_greedy_probabilities
from tui_gold.messages import count
from tui_gold.problem import Problem
from tui_gold.puzzles import measures
from tui_gold.puzzles.goals import Goal, Who
from tui_gold.puzzles.measures import SEEDS, Pause
from tui_gold.puzzles.puzzle import Answer, Forbidden, Puzzle
from tui_gold.training.trainer import Trainer
from tui_gold.verdict_words import ending_of

# A guess may be rounded to two decimals.
ROUNDING = 0.0051


class Reason(NamedTuple):
    is_met: bool
    text: str


class PuzzleVerdict(NamedTuple):
    reasons: list[Reason]

    @property
    def solved(self) -> bool:
        return all(reason.is_met for reason in self.reasons)

    @property
    def text(self) -> str:
        """What is wrong; or if nothing is, all that is right."""
        text = " ".join(text for is_met, text in self.reasons if self.solved or not is_met)
        return text.replace(". The best policy ", ". It ")


def judge(puzzle: Puzzle, answer: Answer, pause: Pause = lambda *_: None) -> PuzzleVerdict:
    try:
        problem = puzzle.problem_for(answer)
    except Forbidden as error:
        return PuzzleVerdict([Reason(False, str(error))])
    if puzzle.asks(Who.GUESS):
        return PuzzleVerdict([_of_guess(puzzle, answer.guess)])
    if puzzle.asks(Who.DRIVER):
        return PuzzleVerdict(_of_driver(puzzle.goals, problem, answer.route))
    reasons = []
    if of_best := [goal for goal in puzzle.goals if goal.who is Who.BEST]:
        reasons += _of_best(of_best, problem, pause)
    if of_learner := [goal for goal in puzzle.goals if goal.who is Who.LEARNER]:
        figures = measures.of_learners(of_learner, problem, pause)
        reasons += [_of_learner(*each, problem) for each in zip(of_learner, figures, strict=True)]
    return PuzzleVerdict(reasons)


def _of_best(goals: list[Goal], problem: Problem, pause: Pause) -> list[Reason]:
    best = Solution(problem.mdp, problem.settings.gamma, report=pause)
    # Of best routes that tie, each is as likely to be taken.
    policy = epsilon_greedy_probabilities(optimal_routes(best).actions)
    reasons: list[Reason] = []
    for goal in goals:
        figure = measures.of_policy(goal, measures.mdp_for(goal, problem), policy, pause)
        is_met, place = goal.is_met_by(figure), _place(goal, problem)
        if goal.verb == "earns":
            text = f"earns {_amount(figure, goal)} an episode{_needed(goal, figure)}"
        elif figure == 0 or math.isclose(figure, 1):
            text = f"{'reaches' if figure else 'never reaches'} {place}"
            text += ", and it must not" if figure and not is_met else ""
        else:
            text = f"reaches {place} {_share(figure, goal)} of the time{_needed(goal, figure)}"
        is_first_failing = not is_met and all(reason.is_met for reason in reasons)
        if is_first_failing and figure == 0 and goal.verb == "reaches":
            text += f". {_instead(best, problem)}"
        reasons.append(Reason(is_met, f"The best policy {text}."))
    return reasons


def _instead(best: Solution, problem: Problem) -> str:
    route = best.route
    doing = ending_of(route, problem)
    if route.succeeds:
        gold = problem.landing(route.states[-1], route.outcomes[-1])
        doing = f"takes {_thing_at(gold, problem) if gold else 'the gold'}"
    if route.ending != GOES_ON:
        doing += f" after {count(route.steps, 'step')}"
    likely = "" if route.is_certain else "most likely "
    kind = "a discounted return" if best.gamma < 1 else "a return"
    return f"It {likely}{doing}, for {kind} of {best.start_value:z.3g}"


def _of_learner(goal: Goal, figure: float, problem: Problem) -> Reason:
    if goal.verb == "earns":
        text = f"it earns {_amount(figure, goal)} an episode while it learns"
    elif goal.verb == "is optimal":
        text = f"it learns the best route {_share(figure, goal)} of the time"
    else:
        text = (
            f"its greedy route reaches {_place(goal, problem)} {_share(figure, goal)} of the time"
        )
    return Reason(goal.is_met_by(figure), f"Over {len(SEEDS)} runs, {text}{_needed(goal, figure)}.")


def _of_driver(goals: tuple[Goal, ...], problem: Problem, route: tuple[int, ...]) -> list[Reason]:
    whole, reasons = measures.drive(problem.mdp, route), []
    if whole.ending == GOES_ON:
        return [Reason(False, f"The episode has not ended, after {count(whole.steps, 'move')}.")]
    ended = {FAILURE: f" You met a {problem.settings.hazard}.", TIMEOUT: " Time ran out."}
    for goal in goals:
        if goal.verb == "earns":
            figure = whole.return_
            text = f"You earned {figure:zg} in {count(whole.steps, 'step')}{_needed(goal, figure)}."
        else:
            figure = measures.drive(measures.mdp_for(goal, problem), route).ending == SUCCESS
            text = f"You {'reached' if figure else 'did not reach'} {_place(goal, problem)}."
            text += "" if figure else ended.get(whole.ending, "")
        reasons.append(Reason(goal.is_met_by(figure), text))
    return reasons


def update_to_guess(puzzle: Puzzle) -> Update:
    trainer = Trainer(puzzle.opening)
    trainer.may_compile = False
    for action in puzzle.goals[0].actions:
        trainer.steer(action)
        trainer.advance(1, watched=True)
    update = trainer.agent.explain(trainer.log).update
    assert isinstance(update, Update)
    return update


def _of_guess(puzzle: Puzzle, guess: float | None) -> Reason:
    """A wrong one is told why, where that can be seen, but is not given the answer."""
    if guess is None:
        return Reason(False, "The guess must be a number.")
    _, _, old, target, alpha, new, reward_and_gamma, *_ = update_to_guess(puzzle)
    if abs(guess - new) <= ROUNDING:
        way = f"{alpha:g} of the way from {old:z.4g} to the target, {target:z.4g}"
        return Reason(True, f"Q goes {way}: to {new:z.4g}.")
    reward, gamma = reward_and_gamma or (target, 1.0)
    undiscounted = reward + (target - reward) / (gamma or 1)
    mistakes = [
        (target, "is the target. Q goes only a share of the way there, alpha"),
        (target - old, "is the TD error. Q changes by alpha times that"),
        (new - old, "is the change. Add it to the old Q"),
        (old + alpha * (undiscounted - old), "leaves out gamma, which discounts the next value"),
        (old + alpha * (reward - old), "leaves out the value of the cell that it lands on"),
        (old + alpha * target, "forgets to subtract the old Q from the target"),
        (old + alpha * (target - reward - old), "leaves out the reward"),
    ]
    side = "is too high" if guess > new else "is too low"
    why = next((text for value, text in mistakes if abs(guess - value) <= ROUNDING), side)
    return Reason(False, f"{guess:zg} {why}.")


def _place(goal: Goal, problem: Problem) -> str:
    where = "the gold" if goal.cell is None else _thing_at(goal.cell, problem)
    return where if goal.steps is None else f"{where} within {count(goal.steps, 'step')}"


def _thing_at(cell: Cell, problem: Problem) -> str:
    """As a player would point to it: by its kind or its reward, if no other cell has that."""
    grid = problem.grid
    kind = Kind(grid.kinds[cell])
    alike, name = grid.kinds == kind.value, kind.called(problem.settings.hazard)
    if alike.sum() > 1 and grid.payouts is not None and not math.isnan(grid.payouts[cell]):
        alike &= grid.payouts == grid.payouts[cell]
        name = f"{grid.payouts[cell]:+g} {name}"
    if alike.sum() == 1:
        return f"the {name}"
    return f"cell {cell}" if kind is Kind.FLOOR else f"the {name} at {cell}"


def _needed(goal: Goal, figure: float) -> str:
    if goal.is_met_by(figure):
        return ""
    bound = f"{goal.bound:zg}" if goal.verb == "earns" else f"{100 * goal.bound:g}%"
    return f"; the goal is {bound} or {'less' if goal.is_upper_bound else 'more'}"


def _amount(figure: float, goal: Goal) -> str:
    """With enough decimals to show on which side of the goal it is."""
    places = next((n for n in range(1, 9) if _is_faithful(figure, n, goal)), 9)
    return f"{figure:z.{places}f}"


def _share(figure: float, goal: Goal) -> str:
    places = next((n for n in range(8) if _is_faithful(figure, n + 2, goal)), 8)
    return f"{figure:.{places}%}"


def _is_faithful(figure: float, places: int, goal: Goal) -> bool:
    return goal.is_met_by(round(figure, places)) == goal.is_met_by(figure)
