from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from tui_gold.cli import INTERRUPTED
from tui_gold.cli.options import ActionOrder, Figure, Glyphs, Json, Load, Save, World, with_settings
from tui_gold.interrupts import deferred_interrupts
from tui_gold.messages import InputError
from tui_gold.settings import Choices
lazy from tui_gold import api
lazy from tui_gold.cli.boards import chart_of, check_figure, print_run, print_run_as_json
lazy from tui_gold.cli.output import Printer, progress_bar
lazy from tui_gold.files import check_csv, check_writable, several_outputs
lazy from tui_gold.render import pictured
lazy from tui_gold.render.animation import save_animation
lazy from tui_gold.render.picture import draw_picture
lazy from tui_gold.runs.episodes_csv import HEADING, missing_episodes, writing_episodes
lazy from tui_gold.runs.start import begin, open_source
lazy from tui_gold.runs.storage import check_destination
lazy from tui_gold.training.stopping import StopRule


@with_settings()
def command(
    choices: Choices,
    reading: Choices,
    map: World,
    save: Save = None,
    load: Load = None,
    action_order: ActionOrder = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write every episode.")] = None,
    gif: Annotated[Path | None, Option(metavar="FILE", help="Animate the paths.")] = None,
    figure: Figure = None,
    snapshot_every: Annotated[
        int | None, Option(metavar="N", min=1, help="Keep the table every N episodes.")
    ] = None,
    json: Json = False,
    glyphs: Glyphs = None,
) -> None:
    """Learn without a screen; print the route, the curve and the verdict.

    A saved run in place of MAP continues it. Ctrl+C stops early and keeps what was learnt.
    """
    if gif:
        check_writable(gif, (".gif",))
    if csv:
        check_writable(
            csv, sparing=(map, save, load, gif, figure, choices.get("algo"), choices.get("policy"))
        )
        check_csv(csv, "a list of episodes", HEADING)
    if snapshot_every and not (save and save.suffix.lower() == ".npz"):
        raise InputError("Snapshots are kept in the saved run. Add --save run.npz.")

    with several_outputs() as attempt:
        with progress_bar("Preparing") as update:
            world, earlier = open_source(map, **reading)
            trainer = begin(world, choices, earlier, load, action_order)
            if save:
                check_destination(save, map, trainer.problem.mdp.n_actions)
            if figure:
                check_figure(figure, trainer.problem)
            if gif and not trainer.problem.is_map:
                raise InputError(f"{world.name} has no map, so there is no GIF to make.")
            if gif and not trainer.agent.acts:
                name = trainer.problem.settings.algo
                raise InputError(f"{name} walks no paths, so there is no GIF to make.")
            if gif and not trainer.agent.can_replay:
                raise InputError(f"{trainer.agent.title} does not repeat, so there is no GIF.")
            replay = trainer.copy() if gif else None
            stop_rule = StopRule(trainer, budgeted=True)
            notes = missing_episodes(csv, trainer) if csv else []

            with deferred_interrupts() as interrupted, ExitStack() as episode_log:
                if csv:
                    episode_log.enter_context(writing_episodes(csv, trainer))

                def carry_on() -> bool:
                    doing = f"Episode {trainer.episodes:,}, step {trainer.steps:,}"
                    update(doing, stop_rule.share_done)
                    return not interrupted.is_set()

                solving = partial(update, "Solving exactly")
                run = api.finish(trainer, stop_rule, earlier, snapshot_every, carry_on, solving)
                if save:
                    attempt(partial(run.save, save))
                attempt(episode_log.close)

            update("Judging the route", None)
            warnings = run.warnings + notes
            if figure:
                update("Drawing", None)
                attempt(partial(draw_picture, pictured.of_run(run), figure))
            if gif and replay:
                update("Drawing", None)
                attempt(partial(save_animation, gif, replay, run, chart_of(run)))
        if json:
            print_run_as_json(run, warnings)
        else:
            print_run(Printer(glyphs), run, warnings)
    if run.stopped_by == "interrupted":
        if save and not json:
            Printer(glyphs).show(f"The run so far is saved as {save}.")
        raise Exit(INTERRUPTED)
