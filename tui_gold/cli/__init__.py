"""The `tui-gold` command. Each subcommand is a file that is imported only when it is asked for."""

import atexit
import gc
import os
import re
import signal
import sys
from importlib import import_module
from inspect import unwrap
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from tui_gold import __version__
from tui_gold.interrupts import report_unless_ctrl_c
from tui_gold.messages import InputError, printable
lazy from tui_gold.settings import our_name_for

COMMANDS = {
    "play": "Watch a robot learn; pause, rewind, drive and edit.",
    "race": "Two to four learners side by side.",
    "demo": "A self-running, captioned tour.",
    "puzzles": "Twelve puzzles that teach by playing.",
    "train": "Learn without a screen; print the route and verdict.",
    "solve": "The exact best values and route.",
    "evaluate": "Test a saved run, or a Q-table.",
    "sweep": "An experiment over many seeds, with a report.",
    "starter": "Print an agent for a student to fill in.",
    "check": "Grade students' agents, and name their mistakes.",
    "show": "Print a map, or a run's Q-table and route.",
    "maps": "List the bundled maps.",
    "generate": "Print a random map that can be solved.",
    "algorithms": "List the learning methods and their formulas.",
}
INTERRUPTED = 130


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        """Typer's help would put <bool> after each flag, as if it took a value."""
        parameters = super().get_params(ctx)
        for parameter in parameters:
            if isinstance(parameter, TyperOption) and parameter.is_flag:
                parameter.metavar = ""
        return parameters


def build_app(wanted: str | None) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        # Rich groups a command's many options into panels, but doubles the time of plain --help.
        rich_markup_mode="rich" if wanted in COMMANDS else None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @app.callback(invoke_without_command=True)
    def root(
        context: typer.Context,
        version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    ) -> None:
        """A robot learns to find gold. Try: tui-gold play 7x17"""
        if version:
            typer.echo(f"tui-gold {__version__}")
            raise typer.Exit
        if context.invoked_subcommand is None:
            typer.echo(context.get_help())

    for name, summary in COMMANDS.items():
        if name == wanted:
            app.command(name, cls=_Command)(import_module(f"{__name__}.{name}").command)
        else:
            app.command(name, help=summary)(lambda: None)
    return app


def _refuse_other_names(words: list[str]) -> None:
    """Name our option for a flag that other tools use. Typer would only call it unknown."""
    for flag in (word.partition("=")[0] for word in words if word.startswith("--")):
        if flag == "--iterations" and words[0] == "solve":
            raise InputError(
                "solve runs to the end. For the values after N iterations, use "
                "`tui-gold train MAP --algo value-iteration --steps N`."
            )
        if ours := our_name_for(flag):
            raise InputError(f"There is no option {flag}. Here that is called --{ours}.")


def _play_if_plain(words: list[str]) -> None:
    """`play MAP` needs no parsing. Typer's loads Pydantic, a sixth of the wait for the game."""
    if re.fullmatch(r"play( \w[\w./\\-]*)?", " ".join(words)) and words[0] == "play":
        unwrap(import_module(f"{__name__}.play").command)({}, {}, *words[1:])


def main(arguments: list[str] | None = None) -> None:
    # Nothing here multiplies large matrices, and idle BLAS threads slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    is_whole_program = arguments is None
    if is_whole_program:
        sys.unraisablehook = report_unless_ctrl_c
        # Collect garbage less often: imports make many objects, and none of them is garbage.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
    words = sys.argv[1:] if arguments is None else arguments
    if not words and sys.stdin.isatty() and sys.stdout.isatty():
        words = arguments = ["play"]
    wanted = next((word for word in words if not word.startswith("-")), None)
    try:
        try:
            _refuse_other_names(words)
            _play_if_plain(words)
            # Given None, Typer reads the arguments itself, and expands wildcards on Windows.
            build_app(wanted)(arguments, prog_name="tui-gold")
        finally:
            sys.stdout.flush()  # So that a full disk raises its error here.
            if is_whole_program:  # A held Ctrl+C would break into Python's own tidying up.
                signal.signal(signal.SIGINT, signal.SIG_IGN)
    except InputError as error:
        typer.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(2)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            cause = ": ".join(map(str, filter(None, [error.filename, error.strerror or error])))
            typer.echo(f"Error: {printable(cause)}.", err=True)
        os._exit(2)  # Python would only try to flush again, and print a traceback.
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
