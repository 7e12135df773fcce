from itertools import groupby

lazy from rich.text import Text

from tui_gold.settings import ALGORITHMS, as_text, public_name
lazy from tui_gold.agents import method_named
lazy from tui_gold.agents.agent import Learns
lazy from tui_gold.agents.rule_file import EXAMPLE
lazy from tui_gold.cli.output import Printer


def command() -> None:
    """List the learning methods and their formulas."""
    headings = {
        Learns.Q: "Learners move Q(s, a) by α towards a target. Planners set V(s) to theirs.",
        Learns.V: "Prediction moves V(s) by α towards a target, while following --policy.",
        Learns.POLICY: "Policy gradients add α × this to the weights of a softmax policy.",
    }
    out = Printer()
    for learns, names in groupby(ALGORITHMS, key=lambda name: method_named(name).learns):
        out.show(headings[learns], "")
        for name in names:
            method = method_named(name)
            out.show(Text.assemble((name.ljust(22), "bold"), method.formula))
            out.show(f"    {method.summary}.")
            if own := [f"{public_name(f)} {as_text(v)}" for f, v in method.defaults.items()]:
                out.show(f"    Its own defaults: {', '.join(own)}.")
        out.show("")
    out.show("Your own: --algo my_rule.py, where that file holds something like")
    out.show(f"    {EXAMPLE}")
