"""What the views become for a method that does not learn Q: a prediction, or a policy gradient."""

import numpy as np
from rich.text import Text

from tui_gold.agents.agent import Learns
from tui_gold.jit import Array
from tui_gold.mdp.policy import row_max
from tui_gold.messages import decimals_for, fitted, fitted_nonzero
from tui_gold.render.canvas import Canvas
from tui_gold.render.colours import Colours, Ramp
from tui_gold.render.look import Look
from tui_gold.render.patch import Patch
from tui_gold.render.views import (
    MISTAKES,
    Q_VALUES,
    UNSHADED,
    VALUES,
    View,
    legend_values,
    shade_values,
    swatches,
    write_arrows,
)
from tui_gold.render.wedges import can_draw_wedges, draw_wedges


def _write(canvas: Canvas, where: Array, values: Array, line: int, name: str = "") -> None:
    is_learnt = not name
    room, decimals = min(canvas.width - 1, 8), decimals_for(values[where])
    numbers = [fitted_nonzero(value, room, decimals) for value in values[where].tolist()]
    if numbers and len(name) + max(map(len, numbers)) >= canvas.width:
        name = ""
    canvas.label(where, [name + number for number in numbers], line, gap=1, bold=is_learnt)


def _detail_v(canvas: Canvas, patch: Patch) -> None:
    if canvas.width >= 5:
        _write(canvas, patch.known, patch.values, canvas.middle)


def _detail_predicted(canvas: Canvas, patch: Patch) -> None:
    """V, and under it the true value."""
    if canvas.width < 5:
        return
    clear = 1 + canvas.side // 8  # Of the robot, which stands in the middle.
    _write(canvas, patch.known, patch.values, max(canvas.middle - clear, 0))
    if canvas.text_lines >= 2:
        below = min(canvas.middle + clear, canvas.text_lines - 1)
        _write(canvas, patch.known, patch.exact, below, "true ")


def _legend_predicted(patch: Patch, look: Look) -> list[Text]:
    scale, *others = legend_values(patch, look)
    return [scale, Text("V above, true below"), *others]


def _shade_errors(patch: Patch, colours: Colours) -> tuple[Ramp, Array]:
    is_wrong = ~(np.abs(patch.values - patch.exact) <= patch.allowed_error)
    return (colours.right, colours.wrong), np.where(patch.known, is_wrong, UNSHADED)


def _detail_errors(canvas: Canvas, patch: Patch) -> None:
    errors = patch.values - patch.exact
    if canvas.width >= 5:
        _write(canvas, patch.known, errors, canvas.middle)
    else:
        wrong = patch.known & (np.abs(errors) > patch.allowed_error)
        canvas.label(wrong, ["+" if error > 0 else "-" for error in errors[wrong].tolist()])


def _legend_errors(patch: Patch, look: Look) -> list[Text]:
    colours, allowed = look.colours(patch.hazard), fitted(patch.allowed_error, 6, 3)
    good, bad = (swatches((colour, colour), look) for colour in (colours.right, colours.wrong))
    return [Text.assemble(good, f" within {allowed}"), Text.assemble(bad, " not"), Text("V − true")]


def chance_levels(chances: Array, colours: Colours) -> Array:
    return np.round(chances * (len(colours.heat) - 1)).astype(int)


def _shade_policy(patch: Patch, colours: Colours) -> tuple[Ramp, Array]:
    levels = chance_levels(row_max(patch.q), colours)
    return colours.heat, np.where(patch.known, levels, UNSHADED)


def _detail_policy(canvas: Canvas, patch: Patch) -> None:
    where, chances = patch.known, patch.q[patch.known]
    has_wedges = can_draw_wedges(canvas, patch.moves)
    if has_wedges:
        levels = chance_levels(chances, canvas.colours)
        draw_wedges(canvas, where, chances.round(2), levels, patch.best[where])
    if not has_wedges or canvas.width < 6:
        write_arrows(canvas, where, patch.best, 1)


def _legend_policy(patch: Patch, look: Look) -> list[Text]:
    return [Text.assemble("0 ", swatches(look.colours(patch.hazard).heat, look), " 1")]


def _shade_nothing(patch: Patch, colours: Colours) -> tuple[Ramp, Array]:
    return colours.heat, np.full(patch.known.shape, UNSHADED)


PREDICTED = View("Values", shade_values, _detail_predicted, _legend_predicted)
ONLY_V = View("Values", shade_values, _detail_v, legend_values)
ERRORS = View("Errors", _shade_errors, _detail_errors, _legend_errors)
POLICY = View("Policy", _shade_policy, _detail_policy, _legend_policy)
NO_VALUES = View("Values", _shade_nothing, lambda *_: None, lambda *_: [Text("it learns none")])


def adapted(view: View, patch: Patch) -> View:
    """The view that takes this one's place, for the method whose patch it is."""
    if patch.learns is Learns.V:
        return {VALUES: PREDICTED, Q_VALUES: POLICY, MISTAKES: ERRORS}.get(view, view)
    if patch.learns is Learns.POLICY and view is Q_VALUES:
        return POLICY
    return NO_VALUES if view is VALUES and np.isnan(patch.values).all() else view
