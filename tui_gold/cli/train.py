from pathlib import Path
from typing import Annotated

import typer

from tui_gold.cli.options import Glyphs, Gold, Json, Legend, Load, Map, Save, Start, with_settings
from tui_gold.settings import Choices, public_name


@with_settings()
def command(
    map: Map,
    save: Save = None,
    load: Load = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every episode.")] = None,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Animate the paths.")] = None,
    snapshot_every: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Keep the table every N episodes.")
    ] = None,
    json: Json = False,
    glyphs: Glyphs = None,
    legend: Legend = None,
    start: Start = None,
    gold: Gold = None,
    *,
    choices: Choices,
) -> None:
    """Learn without a screen; print the route, the curve and the verdict.

    A saved run in place of MAP continues it. Ctrl+C stops early and keeps what was learnt.
    """
    from tui_gold import api
    from tui_gold.cli import INTERRUPTED
    from tui_gold.cli.boards import print_run
    from tui_gold.cli.output import Printer, print_json
    from tui_gold.cli.progress import progress_bar
    from tui_gold.errors import InputError
    from tui_gold.files import check_writable
    from tui_gold.interrupts import deferred_interrupts
    from tui_gold.learning.goal import Goal
    from tui_gold.runs.episodes_csv import writing_episodes
    from tui_gold.runs.start import begin, open_source
    from tui_gold.runs.storage import SUFFIXES

    for path, suffixes in ((save, SUFFIXES), (gif, (".gif",))):
        if path:
            check_writable(path, suffixes)
    if csv:
        check_writable(csv, sparing=(map, save, load, gif, choices.get("algo")))
    if snapshot_every and not (save and save.suffix.lower() == ".npz"):
        raise InputError("Snapshots are kept in the saved run. Add --save run.npz.")

    with progress_bar("Preparing") as update:
        grid, earlier = open_source(map, legend, start, gold)
        trainer = begin(grid, choices, earlier, load)
        if gif and trainer.algorithm.sweep:
            raise InputError(
                f"{trainer.algorithm.name} walks no paths, so there is no GIF to make."
            )
        replay = begin(grid, trainer.problem.choices, earlier, load) if gif else None
        goal = Goal(trainer, budgeted=True)

        with deferred_interrupts() as interrupted, writing_episodes(csv, trainer):

            def carry_on() -> bool:
                update(f"Episode {trainer.episodes:,}, step {trainer.steps:,}", goal.share_done)
                return not interrupted.is_set()

            def solving(share: float) -> None:
                if interrupted.is_set() and trainer.steps == goal.first_step:
                    raise KeyboardInterrupt
                update("Solving exactly", share)

            run = api.finish(trainer, goal, earlier, snapshot_every, carry_on, solving)
            if save:
                run.save(save)

        update("Judging the route", None)
        warnings = run.warnings
        if gif and replay:
            from tui_gold.render.animation import save_animation

            update("Drawing", None)
            save_animation(gif, replay, run.episodes - replay.episodes, run.verdict.route)

    if json:
        names = "seed episodes converged_at steps seconds stopped_by route outcome optimal"
        settings = {public_name(name): value for name, value in vars(run.settings).items()}
        print_json(
            {name: getattr(run, name) for name in names.split()}
            | {"warnings": warnings, "scaling": run.problem.scaling_note, "settings": settings}
        )
    else:
        print_run(Printer(glyphs), run)
    if run.stopped_by == "interrupted":
        raise typer.Exit(INTERRUPTED)
