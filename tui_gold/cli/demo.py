from tui_gold.cli import options
lazy from tui_gold.tui.launch import launch
lazy from tui_gold.tui.options import Options


def command(
    glyphs: options.Glyphs = None,
    theme: options.ThemeName = None,
    kiosk: options.Kiosk = False,
    idle: options.Idle = options.IDLE_SECONDS,
) -> None:
    """A self-running, captioned tour of real runs. Any key takes over."""
    launch(Options(glyphs, theme, kiosk=kiosk, idle_seconds=idle), lambda app: app.start_tour())
