def command() -> None:
    """List the bundled maps, and what each teaches."""
    from tui_gold.cli.output import Printer
    from tui_gold.grid.library import bundled_maps

    rows = [[grid.name, f"{grid.rows}x{grid.columns}", grid.about] for grid in bundled_maps()]
    Printer().table([["map", "size", "what it teaches"], *rows], left=3)
