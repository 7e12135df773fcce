from tui_gold.cli import options
from tui_gold.messages import InputError
from tui_gold.settings import Choices
lazy from tui_gold.experiments.curves import parse_plot
lazy from tui_gold.experiments.plan import line_up, split_vary
lazy from tui_gold.runs.start import open_map
lazy from tui_gold.tui.launch import launch
lazy from tui_gold.tui.options import Options


@options.with_settings()
def command(
    choices: Choices,
    reading: Choices,
    map: options.Map,
    vary: options.Vary = None,
    plot: options.Plot = None,
    paused: options.Paused = False,
    glyphs: options.Glyphs = None,
    theme: options.ThemeName = None,
    kiosk: options.Kiosk = False,
    idle: options.Idle = options.IDLE_SECONDS,
) -> None:
    """Two to four learners side by side. By default, --vary algo=sarsa,q-learning."""
    grid, run = open_map(map, **reading)
    racers = line_up(grid, split_vary(vary or ["algo=sarsa,q-learning"]), choices, run)
    curves = parse_plot(plot, [racer.method for racer in racers.values()])
    if "change" in curves:
        raise InputError("Only a sweep can plot change.")
    launch(Options(glyphs, theme, paused, kiosk, idle, plot=curves), lambda app: app.race(racers))
