import os
from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from tui_gold.cli import options
from tui_gold.messages import InputError
from tui_gold.settings import Choices
lazy from tui_gold.runs.start import begin, open_map
lazy from tui_gold.runs.storage import check_destination
lazy from tui_gold.training.carry_over import counts_alike
lazy from tui_gold.tui import autosave
lazy from tui_gold.tui.launch import launch
lazy from tui_gold.tui.options import Options


@options.with_settings()
def command(
    choices: Choices,
    reading: Choices,
    map: Annotated[str | None, Argument(metavar="[MAP]", help=options.MAP_HELP)] = None,
    paused: options.Paused = False,
    resume: Annotated[bool, Option("--resume", help="Carry on the last game.")] = False,
    save: options.Save = None,
    load: options.Load = None,
    action_order: options.ActionOrder = None,
    glyphs: options.Glyphs = None,
    theme: options.ThemeName = None,
    kiosk: options.Kiosk = False,
    idle: options.Idle = options.IDLE_SECONDS,
) -> None:
    """Watch a robot learn. With no MAP, choose from a list. Press ? in the game for the keys."""
    if kiosk and (save or resume):
        raise InputError("A kiosk keeps no files, so it cannot --save or --resume.")
    if resume and map:
        raise InputError("--resume carries on the last game, on its own map. Leave out MAP.")
    if save and not (map or resume):
        check_destination(save)
    resumed = autosave.latest() if resume else None
    map = str(resumed) if resumed else map
    sources = [source for source in (map, load) if source and os.path.exists(source)]
    is_source = bool(save and save.exists() and any(save.samefile(source) for source in sources))
    setup = Options(glyphs, theme, paused, kiosk, idle, save, is_source, choices)
    if map is None:
        if load or action_order or any(reading.values()):
            raise InputError("--load, --legend, --start and --gold need a MAP.")
        launch(setup, lambda app: app.pick_map())
    else:
        grid, run = open_map(map, **reading)
        trainer = begin(grid, choices, run, load, action_order)
        if run and not counts_alike(run.problem, trainer.problem):  # It takes only the table.
            setup = replace(setup, saves_over_source=False)
        if save:
            check_destination(save, map, trainer.problem.mdp.n_actions)
        edited = autosave.unsaved_edits(resumed) if resumed else None
        launch(setup, lambda app: app.play(trainer, run, edited, resumed))
