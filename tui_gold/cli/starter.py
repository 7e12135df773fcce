from typing import Annotated

from typer import Argument

lazy from tui_gold.agents.references import reference_named
lazy from tui_gold.grading.starter import starter


def command(
    method: Annotated[
        str, Argument(metavar="[METHOD]", help="q-learning, sarsa or expected-sarsa.")
    ] = "q-learning",
) -> None:
    """Print an agent to fill in: tui-gold starter sarsa > agent.py"""
    print(starter(reference_named(method)), end="")
