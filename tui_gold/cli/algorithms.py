def command() -> None:
    """List the learning methods and their formulas."""
    from rich.text import Text

    from tui_gold.agents import built_in
    from tui_gold.agents.rule_file import EXAMPLE
    from tui_gold.cli.output import Printer
    from tui_gold.settings import ALGORITHMS, as_text, public_name

    out = Printer()
    out.show("Learners move Q(s, a) by α towards a target. Planners set V(s) to theirs.", "")
    for algorithm in map(built_in, ALGORITHMS):
        own = ", ".join(f"{public_name(f)} {as_text(v)}" for f, v in algorithm.defaults.items())
        out.show(
            Text.assemble((algorithm.name.ljust(22), "bold"), algorithm.formula),
            f"    {algorithm.summary}.",
            *[f"    Its own defaults: {own}."] * bool(own),
        )
    out.show(
        "", "Your own: --algo my_rule.py, where that file holds something like", f"    {EXAMPLE}"
    )
