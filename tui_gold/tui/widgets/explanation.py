"""The last update, in words and numbers. The loop recorded the terms; this only formats them."""

from rich.text import Text

from tui_gold.render.look import Look
from tui_gold.tui.live.frames import LaneFrame, Move
from tui_gold.tui.widgets.lines import Line
from tui_gold.words import fitted
from tui_gold.world.dynamics import GOLD, HAZARD, TIMEOUT
from tui_gold.world.grid import ACTIONS, Kind

# These learn from several rewards at once, so their target is not "r + γ × something".
_MULTI_STEP = ("monte-carlo", "n-step-sarsa")
_BLUR = "Too fast to follow: space pauses, n steps."


def explain(lane: LaneFrame, look: Look, width: int, *, is_paused: bool) -> list[Line]:
    algorithm, move, faint = lane.algorithm, lane.move, look.palette.faint
    becomes = "=" if look.is_ascii else "←"
    if algorithm.sweep:
        return [_sweep(lane), Text(f"V(s) {becomes} {algorithm.formula}", faint), *_round(lane)]
    formula = Text(f"Q {becomes} Q + α ({algorithm.formula} − Q)", faint)
    if move is None:
        waiting = "Press n to take a step." if is_paused or not lane.steps else _BLUR
        return [waiting, formula]
    if move.update is None:
        until = "the episode ends" if algorithm.name == "monte-carlo" else "n rewards are in"
        return [_words(lane, move, look, width), formula, f"  No update until {until}."]
    return [_words(lane, move, look, width), formula, _numbers(lane, move, look, width)]


def heading(lane: LaneFrame) -> str:
    """Names the update on show when it is not simply that of the last move."""
    move = lane.move
    if move is None or move.update is None:
        return "Last step"
    pair = move.update["state"], move.update["action"]
    is_own = pair == (move.record["state"], move.record["action"])
    which = "" if is_own else f" · updates {lane.problem.grid.cell(pair[0])} {ACTIONS[pair[1]]}"
    return f"Last step{which}" + f" · {move.updates:,} updates" * (move.updates > 1)


def _words(lane: LaneFrame, move: Move, look: Look, width: int) -> Text:
    record, grid, palette = move.record, lane.problem.grid, look.palette
    origin = grid.cell(record["state"])
    manner = "driven" if move.was_driven else "exploring" if record["explored"] else "greedy"
    slip = f", slipped {ACTIONS[record['direction']]}" * int(
        record["direction"] != record["action"]
    )
    if record["outcome"] == GOLD:
        event = ("Gold! ", f"bold {palette.good}")
    elif record["outcome"] == HAZARD:
        event = (
            f"{lane.problem.settings.hazard.title() if move.landing else 'Fell off'}! ",
            f"bold {palette.bad}",
        )
    elif record["outcome"] == TIMEOUT:
        event = ("Time is up. ", "bold")
    elif move.landing and grid.kinds[move.landing] == Kind.CLIFF:
        event = ("Cliff! ", f"bold {palette.bad}")
    else:
        event = ("Bump. " * (move.landing == origin), "")
    for reward in ("Reward ", "r "):
        line = Text.assemble(
            f"{origin} {ACTIONS[record['action']]}, ",
            (manner, "" if manner == "greedy" else palette.accent),
            (slip, palette.accent),
            ". ",
            event,
            f"{reward}{record['reward']:g}",
        )
        if line.cell_len <= width:
            break
    return line


def _numbers(lane: LaneFrame, move: Move, look: Look, width: int) -> Text:
    assert move.update is not None
    old, target, new = (float(move.update[name]) for name in ("old", "target", "new"))
    alpha, reward, gamma = move.record["alpha"], move.record["reward"], move.record["gamma"]
    # Enough decimals to see the change, where there is room for them.
    decimals = next((n for n in (2, 3, 4) if round(old, n) != round(new, n)), 2)
    q, result = fitted(old, 9, decimals), (fitted(new, 9, decimals), f"bold {look.palette.good}")
    minus_q = f"+ {q[1:]}" if q.startswith("-") else f"− {q}"
    targets = [fitted(target, 9, decimals)]
    if lane.algorithm.name == "double-q":
        return Text.assemble(f"  target {targets[0]}; the mean of A, B: {q} to ", result)
    if lane.algorithm.name not in _MULTI_STEP and lane.algorithm.formula != "target" and gamma:
        targets.insert(
            0, f"{reward:g} + {gamma:.5g} × {fitted((target - reward) / gamma, 9, decimals)}"
        )
    for shown in targets:
        line = Text.assemble(f"  = {q} + {alpha:.3g} ({shown} {minus_q}) = ", result)
        if line.cell_len <= width:
            break
    return line


def _sweep(lane: LaneFrame) -> str:
    if lane.move is None:
        return "No sweep yet: n makes one."
    return f"Sweep {lane.steps:,}: the largest change was {lane.move.record['reward']:.3g}"


def _round(lane: LaneFrame) -> list[Line]:
    if lane.algorithm.name != "policy-iteration" or lane.move is None:
        return []
    ended = lane.move.record["outcome"]
    return [
        "Evaluated. The policy now turns greedy."
        if ended
        else "Evaluating the policy; e finishes that."
    ]
