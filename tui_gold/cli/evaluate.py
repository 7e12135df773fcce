import math
from dataclasses import asdict
from functools import partial
from typing import Annotated

from typer import Argument, Option

from tui_gold.cli.options import ActionOrder, Json, Load, with_settings
from tui_gold.messages import finite
from tui_gold.settings import Choices
lazy from tui_gold import api
lazy from tui_gold.cli.boards import print_rules, print_shortfall
lazy from tui_gold.cli.output import Printer, print_json, progress_bar
lazy from tui_gold.runs.wording import describe_verdict


@with_settings("World", "More rules", "gamma", "epsilon", "exploration", "temperature")
def command(
    choices: Choices,
    reading: Choices,
    run: Annotated[str, Argument(metavar="RUN", help="A saved run; with --load, a map.")],
    load: Load = None,
    action_order: ActionOrder = None,
    episodes: Annotated[int, Option(min=1, help="Test episodes of each kind.")] = 1000,
    seed: Annotated[int | None, Option(help="By default, the run's own.")] = None,
    json: Json = False,
) -> None:
    """Test a saved run or a table, greedy and exploring: sampled figures beside exact ones."""
    with progress_bar("Testing") as update:
        table: Choices = {"load": load, "action_order": action_order}
        report = partial(update, "Testing")
        found = api.evaluate(run, episodes, seed, report, **table, **reading, **choices)
        loaded = found.run
        # These may be slow, so they are worked out while the bar still shows.
        _ = loaded.verdict
        shortfall = loaded.shortfall
        warnings = loaded.table_warnings
    tests = {"greedy": found.greedy, "exploring": found.exploring}
    if json:
        result: Choices = {"episodes": found.episodes, "seed": found.seed}
        result |= {name: asdict(t) | {"value": finite(t.value)} for name, t in tests.items()}
        result |= {"outcome": loaded.outcome, "optimal": loaded.optimal}
        print_json(result | {"shortfall": shortfall and asdict(shortfall), "warnings": warnings})
        return

    columns = [found.greedy, found.greedy.exact, found.exploring, found.exploring.exact]
    rows = [["", "greedy sampled", "greedy exact", "exploring sampled", "exploring exact"]]
    forms = {"success_rate": "{:.2%}", "mean_steps": "{:,.3f}", "mean_return": "{:z,.3f}"}
    if not loaded.problem.has_gold:
        del forms["success_rate"], forms["mean_steps"]
    for name, form in forms.items():
        numbers = (getattr(column, name, None) for column in columns)
        cells = ("–" if number is None else form.format(number) for number in numbers)
        rows.append([name.replace("_", " "), *cells])
    values = [f"{t.value:z,.3f}" if math.isfinite(t.value) else "unbounded" for t in tests.values()]
    rows.append(["discounted value", "", values[0], "", values[1]])

    if found.exploring.epsilon is None and found.exploring.temperature is None:
        manner = "by its own policy"
    elif found.exploring.epsilon is None:
        manner = f"by softmax at temperature {found.exploring.temperature:g}"
    else:
        manner = f"with epsilon {found.exploring.epsilon:g}"
    out, problem = Printer(), loaded.problem
    test = f"{found.episodes:,} test episodes · seed {found.seed} · exploring {manner}"
    out.show(f"{problem.world.name} · gamma {problem.settings.gamma:g} · {test}")
    print_rules(out, problem)
    out.table(rows)
    counted = " Mean steps counts successes only." if problem.has_gold else ""
    out.show(f"{describe_verdict(loaded)}.{counted}")
    print_shortfall(out, loaded)
    out.warnings(warnings)
