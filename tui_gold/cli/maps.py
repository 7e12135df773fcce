lazy from rich.text import Text

lazy from tui_gold.cli.output import Printer
lazy from tui_gold.grid.library import TOPICS, bundled


def command() -> None:
    """List the bundled maps, by what they teach."""
    out = Printer()
    for topic, names in TOPICS.items():
        rows = [
            [grid.name, f"{grid.rows}x{grid.columns}", grid.about] for grid in map(bundled, names)
        ]
        out.show(Text(topic, "bold"))
        out.listing(rows, (max(len(name) for each in TOPICS.values() for name in each), 5))
        out.show("")
