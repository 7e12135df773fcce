from typing import Annotated

import typer

from tui_gold.cli.options import ActionOrder, Gold, Json, Legend, Load, Start, with_settings
from tui_gold.settings import Choices


@with_settings("World", "gamma", "epsilon", "exploration", "temperature")
def command(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A saved run; with --load, a map.")],
    load: Load = None,
    action_order: ActionOrder = None,
    episodes: Annotated[int, typer.Option(min=1, help="Test episodes of each kind.")] = 1000,
    seed: Annotated[int | None, typer.Option(help="By default, the run's own.")] = None,
    json: Json = False,
    legend: Legend = None,
    start: Start = None,
    gold: Gold = None,
    *,
    choices: Choices,
) -> None:
    """Test a saved run or a table, greedy and exploring: sampled figures beside exact ones."""
    from dataclasses import asdict

    from tui_gold import api
    from tui_gold.cli.output import Printer, finite, print_json
    from tui_gold.cli.progress import progress_bar
    from tui_gold.diagnosis.world import describe
    from tui_gold.render.rewards import describe_rewards

    with progress_bar("Testing") as update:
        found = api.evaluate(
            run,
            episodes,
            seed,
            lambda share: update("Testing", share),
            load=load,
            action_order=action_order,
            legend=legend,
            start=start,
            gold=gold,
            **choices,
        )
        loaded = found.run
        verdict, shortfall, warnings = loaded.verdict, loaded.shortfall, loaded.table_warnings
    tests = {"greedy": found.greedy, "exploring": found.exploring}
    if json:
        results = {
            name: asdict(test) | {"value": finite(test.value)} for name, test in tests.items()
        }
        judged = {
            "outcome": loaded.outcome,
            "optimal": loaded.optimal,
            "shortfall": shortfall and asdict(shortfall),
            "warnings": warnings,
        }
        print_json({"episodes": found.episodes, "seed": found.seed} | results | judged)
        return

    columns = [found.greedy, found.greedy.exact, found.exploring, found.exploring.exact]
    rows = [["", "greedy sampled", "greedy exact", "exploring sampled", "exploring exact"]]
    for name, form in (
        ("success_rate", "{:.2%}"),
        ("mean_steps", "{:,.3f}"),
        ("mean_return", "{:z,.3f}"),
    ):
        numbers = (getattr(column, name, None) for column in columns)
        rows.append(
            [name.replace("_", " "), *("–" if n is None else form.format(n) for n in numbers)]
        )
    greedy, exploring = (
        "unbounded" if finite(t.value) is None else f"{t.value:z,.3f}" for t in tests.values()
    )
    rows.append(["discounted value", "", greedy, "", exploring])

    if found.exploring.epsilon is None:
        manner = f"by softmax at temperature {found.exploring.temperature:g}"
    else:
        manner = f"with epsilon {found.exploring.epsilon:g}"
    out = Printer()
    out.show(
        f"{loaded.problem.grid.name} · {found.episodes:,} test episodes · seed {found.seed} · "
        f"exploring {manner}"
    )
    settings = loaded.settings
    rewards = describe_rewards(loaded.problem.grid, settings)
    out.show(f"Rewards: {rewards}. Gamma {settings.gamma:g}, slip {settings.slip:.3g}.")
    out.table(rows)
    out.show(
        f"Greedy route: {describe(verdict, loaded.problem)}. Mean steps counts successes only."
    )
    if shortfall:
        out.show(str(shortfall))
    out.warnings(warnings)
