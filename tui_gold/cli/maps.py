def command() -> None:
    """List the bundled maps, by what they teach."""
    from rich.text import Text

    from tui_gold.cli.output import Printer
    from tui_gold.grid.library import TOPICS, bundled

    out = Printer()
    for topic, names in TOPICS.items():
        rows = [
            [grid.name, f"{grid.rows}x{grid.columns}", grid.about] for grid in map(bundled, names)
        ]
        out.show(Text(topic, "bold"))
        out.listing(rows, (max(len(name) for each in TOPICS.values() for name in each), 5))
        out.show("")
