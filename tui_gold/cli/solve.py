from functools import partial
from typing import Annotated

from typer import Option
lazy import numpy as np

from tui_gold.cli.options import Figure, Glyphs, Json, Layer, World, with_settings
from tui_gold.messages import count, finite
from tui_gold.settings import Choices
lazy from tui_gold import api
lazy from tui_gold.cli.boards import (
    check_figure,
    check_layer,
    print_board,
    print_heading,
    print_rules,
)
lazy from tui_gold.cli.output import Printer, print_json, progress_bar
lazy from tui_gold.dp.prediction import PolicyValues
lazy from tui_gold.render import pictured, q_table
lazy from tui_gold.render.picture import draw_picture
lazy from tui_gold.runs.wording import route_name
lazy from tui_gold.verdict_words import ending_of


@with_settings("World", "More rules", "gamma", "policy")
def command(
    choices: Choices,
    reading: Choices,
    map: World,
    q_values: Annotated[bool, Option("--q-values", help="Print the Q-values too.")] = False,
    figure: Figure = None,
    layer: Layer = 0,
    json: Json = False,
    glyphs: Glyphs = None,
) -> None:
    """The exact best values and route, and what is odd about this world.

    With --policy, the exact values of that policy.
    """
    with progress_bar("Solving") as update:
        best = api.solve(map, report=partial(update, "Solving"), **reading, **choices)
        check_layer(best.problem, layer)
        if figure:
            check_figure(figure, best.problem)
            update("Drawing", None)
            draw_picture(pictured.of_solution(best.problem, best.solution, layer), figure)
        update("Following the best policy", None)
        names = "shortest_path route outcome success_rate mean_steps error_bound seconds warnings"
        result = {name: getattr(best, name) for name in names.split()}

    problem, route = best.problem, best.solution.route
    if json:
        for name in ("values", "q") if q_values else ("values",):
            table = getattr(best, name)
            result[name] = np.ma.masked_invalid(table).tolist()
        scaled = {"gamma": problem.settings.gamma, "scaling": problem.scaling_note}
        print_json(result | {"start_value": finite(best.start_value)} | scaled)
        return

    out = Printer(glyphs)
    took = f"solved in {best.seconds:.2f} s"
    print_heading(out, problem, f"gamma {problem.settings.gamma:g}", took)
    is_best = not isinstance(best.solution, PolicyValues)
    whose = "best policy" if is_best else problem.policy_name
    if is_best:
        print_board(out, problem, "Best values", q=best.q, layer=layer)
        print_board(out, problem, "Best route", route=route)
    else:
        title = f"Values of the {whose}; greedy arrows"
        print_board(out, problem, title, q=best.q, values=best.solution.values, layer=layer)
    if q_values:
        out.lines(q_table.draw_table(problem, best.q, out.look))
    worth = f"{best.start_value:z.6g}" if finite(best.start_value) is not None else "unbounded"
    print_rules(out, problem)
    starts = "the start" if len(problem.mdp.starts) == 1 else "the starts, on average"
    out.show(f"Value of {starts}: {worth}. Every value is within {best.error_bound:.1g}.")
    if is_best:
        adjective = "Best" if route.is_certain else "Likeliest"
        nearest = ""
        if best.shortest_path and problem.is_map:
            nearest = f"; the nearest gold is {count(best.shortest_path, 'step')} away"
        out.show(f"{adjective} {route_name(problem, route)}: {ending_of(route, problem)}{nearest}.")
    if best.success_rate is not None and problem.has_gold:
        limit, rate = count(problem.settings.max_steps, "step"), best.success_rate
        out.show(f"The {whose} reaches {problem.reaching} within {limit} {rate:.1%} of the time.")
    out.warnings(best.warnings)
