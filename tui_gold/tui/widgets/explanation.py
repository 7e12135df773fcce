"""The last update, in words and numbers. The loop recorded the terms; this only formats them."""

from collections.abc import Iterator

from rich.text import Text

from tui_gold.grid.grid import ACTIONS
from tui_gold.grid.kinds import Kind
from tui_gold.mdp.mdp import FAILURE, SUCCESS, TIMEOUT
from tui_gold.render.look import Look
from tui_gold.tui.live.frames import LaneFrame, Move
from tui_gold.tui.widgets.lines import Line
from tui_gold.words import fitted

# These learn from several rewards at once, so their target is not "r + γ × something".
_MULTI_STEP = ("monte-carlo", "n-step-sarsa")
_NO_UPDATE = {
    "monte-carlo": "No update until the episode ends.",
    "n-step-sarsa": "No update until n rewards are in.",
}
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
        reason = _NO_UPDATE.get(algorithm.name, "No update on this step.")
        return [_words(lane, move, look, width), formula, f"  {reason}"]
    return [_words(lane, move, look, width), formula, _numbers(lane, move, look, width)]


def heading(lane: LaneFrame) -> str:
    """Names the update on show when it is not simply that of the last move."""
    move = lane.move
    if move is None or move.update is None:
        return "Last step"
    title = "Last step"
    if not _updates_its_own_pair(move):
        cell = lane.problem.grid.cell(move.update["state"])
        title += f" · updates {cell} {ACTIONS[move.update['action']]}"
    return f"{title} · {move.updates:,} updates" if move.updates > 1 else title


def _updates_its_own_pair(move: Move) -> bool:
    assert move.update is not None
    return all(move.update[name] == move.record[name] for name in ("state", "action"))


def _words(lane: LaneFrame, move: Move, look: Look, width: int) -> Text:
    record, grid, palette = move.record, lane.problem.grid, look.palette
    origin = grid.cell(record["state"])
    manner = "driven" if move.was_driven else "exploring" if record["explored"] else "greedy"
    slip = f", slipped {ACTIONS[record['outcome']]}" * int(record["outcome"] != record["action"])
    if record["ending"] == SUCCESS:
        event = ("Gold! ", f"bold {palette.good}")
    elif record["ending"] == FAILURE:
        event = (
            f"{lane.problem.settings.hazard.title() if move.landing else 'Fell off'}! ",
            f"bold {palette.bad}",
        )
    elif record["ending"] == TIMEOUT:
        event = ("Time is up. ", "bold")
    elif move.landing and (kind := Kind(grid.kinds[move.landing])).rules.restarts:
        event = (f"{kind.name.title()}! ", f"bold {palette.bad}")
    else:
        event = ("Bump. " * (move.landing == origin), "")
    for reward in ("Reward ", "r "):
        line = Text.assemble(
            f"{origin} {ACTIONS[record['action']]}, ",
            (manner, "" if manner == "greedy" else palette.accent),
            (slip, palette.accent),
            ". ",
            event,
            f"{reward}{record['reward']:zg}",
        )
        if line.cell_len <= width:
            break
    return line


def _numbers(lane: LaneFrame, move: Move, look: Look, width: int) -> Text:
    assert move.update is not None
    old, target, alpha, new = move.update[["old", "target", "alpha", "new"]].tolist()
    reward, gamma = move.record[["reward", "gamma"]].tolist()
    algorithm, strong = lane.algorithm, f"bold {look.palette.good}"
    # Enough decimals to see the change, where there is room for them.
    decimals = next((n for n in (2, 3, 4) if round(old, n) != round(new, n)), 2)
    before, aim, after = (fitted(value, 9, decimals) for value in (old, target, new))
    if algorithm.name == "double-q":
        return Text.assemble(f"  target {aim}; the mean of A, B: {before} to ", (after, strong))

    is_one_step = algorithm.name not in _MULTI_STEP and algorithm.formula != "target"
    forms: list[tuple[float, float] | None] = [None]
    if is_one_step and gamma and _updates_its_own_pair(move):
        forms.insert(0, (reward, gamma))
    for fewest in range(decimals, -1, -1):
        for form in forms:
            for terms, result in _sums(old, alpha, target, new, form, fewest):
                if (spare := width - len(terms + result)) >= 0:
                    return Text.assemble(" " * min(spare, 2), terms, (result, strong))
    return Text.assemble(f"  target {aim}; {before} to ", (after, strong))


def _sums(
    old: float,
    alpha: float,
    target: float,
    new: float,
    reward_and_gamma: tuple[float, float] | None,
    fewest: int,
) -> Iterator[tuple[str, str]]:
    """Ways to print the update, as its terms and its result, with `fewest` decimals or more.

    Rounded terms need not give the rounded result, so each is worked out as a reader would work
    it out, from the printed digits. Only those that add up are offered.
    """
    for decimals in range(fewest, fewest + 4):
        q, step_size = f"{old:z.{decimals}f}", f"{alpha:.{max(decimals + 1, 3)}g}"
        if reward_and_gamma:
            reward, gamma = reward_and_gamma
            r, discount = f"{reward:zg}", f"{gamma:g}"
            future = f"{(target - reward) / gamma:z.{decimals}f}"
            aim, aim_as_read = (
                f"{r} + {discount} × {future}",
                float(r) + float(discount) * float(future),
            )
        else:
            aim = f"{target:z.{decimals}f}"
            aim_as_read = float(aim)
        total = float(q) + float(step_size) * (aim_as_read - float(q))
        minus_q = f"+ {q[1:]}" if q.startswith("-") else f"− {q}"
        for places in range(decimals, fewest - 1, -1):
            result = f"{new:z.{places}f}"
            # Just under a half, since readers round an exact half in different ways.
            if abs(total - float(result)) < 0.499 * 10**-places:
                yield f"= {q} + {step_size} ({aim} {minus_q}) = ", result


def _sweep(lane: LaneFrame) -> str:
    if lane.move is None:
        return "No sweep yet: n makes one."
    return f"Sweep {lane.steps:,}: the largest change was {lane.move.record['reward']:.3g}"


def _round(lane: LaneFrame) -> list[Line]:
    if lane.algorithm.name != "policy-iteration" or lane.move is None:
        return []
    ended = lane.move.record["ending"]
    return [
        "Evaluated. The policy now turns greedy."
        if ended
        else "Evaluating the policy; e finishes that."
    ]
