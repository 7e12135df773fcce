import os
from pathlib import Path
from typing import Annotated

import typer

from tui_gold.cli import options
from tui_gold.settings import Choices


@options.with_settings()
def command(
    map: Annotated[
        str | None, typer.Argument(metavar="[MAP]", help="A map file, bundled map or saved run.")
    ] = None,
    paused: options.Paused = False,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on the last game.")] = False,
    save: options.Save = None,
    load: options.Load = None,
    action_order: options.ActionOrder = None,
    glyphs: options.Glyphs = None,
    theme: options.ThemeName = None,
    kiosk: options.Kiosk = False,
    idle: options.Idle = options.IDLE_SECONDS,
    legend: options.Legend = None,
    start: options.Start = None,
    gold: options.Gold = None,
    *,
    choices: Choices,
) -> None:
    """Watch a robot learn. With no MAP, choose from a list. Press ? in the game for the keys."""
    from tui_gold.errors import InputError
    from tui_gold.runs.start import begin, open_source
    from tui_gold.runs.storage import check_destination
    from tui_gold.tui import autosave
    from tui_gold.tui.launch import launch
    from tui_gold.tui.options import Options

    if kiosk and (save or resume):
        raise InputError("A kiosk keeps no files, so it cannot --save or --resume.")
    if resume and map:
        raise InputError("--resume carries on the last game, on its own map. Leave out MAP.")
    if save:
        check_destination(save, map)
    resumed = autosave.latest() if resume else None
    map = str(resumed) if resumed else map
    is_source = any(_is_same_file(save, source) for source in (map, load))
    setup = Options(glyphs, theme, paused, kiosk, idle, save, is_source, choices)
    if map is None:
        if load or action_order or legend or start or gold:
            raise InputError("--load, --legend, --start and --gold need a MAP.")
        launch(setup, lambda app: app.pick_map())
    else:
        grid, run = open_source(map, legend, start, gold)
        trainer = begin(grid, choices, run, load, action_order=action_order)
        edited = autosave.unsaved_edits(resumed) if resumed else None
        launch(setup, lambda app: app.play(trainer, run, edited, resumed))


def _is_same_file(one: Path | None, other: str | Path | None) -> bool:
    return bool(one and other and one.exists() and os.path.exists(other) and one.samefile(other))
