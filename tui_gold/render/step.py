"""What happened in one step, as it is shown and told."""

from typing import Any, NamedTuple

from tui_gold.grid.kinds import Kind
from tui_gold.grid.layers import Cell
from tui_gold.grid.moves import NAMES, STAY, directions_of, opposite, ways_of
from tui_gold.mdp.mdp import FAILURE, SUCCESS
from tui_gold.problem import Problem
from tui_gold.verdict_words import cause_of_failure


class Step(NamedTuple):
    origin: Cell
    # The same cell after a bump, and None after a fall.
    landing: Cell | None
    # The direction that it chose, and the one in which it went.
    tried: int
    went: int
    explored: bool = False
    # "win", "blast" or "splash", if it ends the episode or sends the robot back.
    ending: str = ""
    # Whether it went astray by chance, and whether it went through a portal.
    has_slipped: bool = False
    is_jump: bool = False
    # Faster than a walk, the signs of what happened would only flicker, and fill a slow link.
    is_hurried: bool = False
    # Words for how it went, and for what it met: "slipped left", "Coin!".
    manner: str = ""
    event: str = ""

    @property
    def seconds(self) -> float:
        """How long it takes on screen."""
        return 0.55 if self.ending else 0.2

    @property
    def is_bump(self) -> bool:
        return self.landing == self.origin and self.went != STAY


def step_in(
    problem: Problem,
    state: int,
    action: int | None,
    outcome: int,
    ending: int,
    *,
    explored: bool = False,
) -> Step:
    """`action` is None for a step of a route, which shows only where it goes."""
    grid, settings = problem.grid, problem.settings
    origin, landing = grid.cell(state), problem.landing(state, outcome)
    ways = ways_of(grid, settings)
    way = ways[outcome % len(ways)]
    kind = Kind(grid.kinds[origin])
    tried = way.direction if action is None else directions_of(settings.moves)[action]
    step = Step(origin, landing, tried, way.direction, explored)

    if kind is Kind.PORTAL or kind.rules.ending:  # Every move does the same.
        step = step._replace(tried=STAY, went=STAY, is_jump=kind is Kind.PORTAL)
    elif action is not None:
        meant = opposite(tried) if kind is Kind.REVERSE else tried
        manners = ["reversed"] if meant != tried else []
        if way.is_double or way.direction != meant:
            how = "slid on" if way.is_double else f"slipped {NAMES[way.direction]}"
            manners.append("got stuck" if way.direction == STAY else how)
            step = step._replace(has_slipped=True)
        if way.gust:
            manners.append("a gust" if way.gust > 0 else "a lull")
        step = step._replace(manner=", ".join(manners))
    return step._replace(**_what_it_met(problem, step, grid.layer(state), ending))


def _what_it_met(problem: Problem, step: Step, layer: int, ending: int) -> dict[str, Any]:
    grid, landing = problem.grid, step.landing
    if ending == SUCCESS:
        return {"ending": "win", "event": "Gold!"}
    if ending == FAILURE or landing is None:
        cause = cause_of_failure(problem, landing)
        event = {"fall": "Fell off!", "guard": "Caught!"}.get(cause, f"{cause.title()}!")
        return {"ending": "splash" if cause in ("pond", "hole") else "blast", "event": event}
    kind = Kind(grid.kinds[landing])
    if kind.rules.restarts:
        return {"ending": "blast", "event": f"{kind.name.title()}!"}
    if step.is_bump:
        return {"event": "Bump."}
    if kind.rules.is_picked_up and grid.state(landing) not in grid.layers.emptied(layer):
        return {"event": f"{kind.name.title()}!"}
    return {"event": "Portal." if step.is_jump else ""}
