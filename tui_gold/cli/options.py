"""Options that several commands share, among them a flag for each setting."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from tui_gold.settings import FIELDS, as_text, parse, public_name

Command = Callable[..., None]


class GlyphSet(StrEnum):
    emoji = "emoji"
    unicode = "unicode"
    ascii = "ascii"


class Theme(StrEnum):
    dark = "dark"
    light = "light"


def _map_option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Map")


Map = Annotated[str, typer.Argument(metavar="MAP", help="A map file, bundled map or saved run.")]
Legend = Annotated[str | None, _map_option("W=wall,E=gold", "What other symbols mean.")]
Start = Annotated[list[str] | None, _map_option("ROW,COL", "Replace the map's start; repeatable.")]
Gold = Annotated[list[str] | None, _map_option("ROW,COL", "Replace the map's gold; repeatable.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object instead.")]
Save = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Keep the run (.npz) or just its table (.npy).")
]
Load = Annotated[Path | None, typer.Option(metavar="TABLE", help="A Q-table, as .npy or CSV.")]
ActionOrder = Annotated[
    str | None,
    typer.Option(metavar="LIST", help="How that table's columns lie, as in up,right,down,left."),
]
Vary = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUES", help="algo=sarsa,q-learning or gamma=0.1:0.9:0.1."),
]
Glyphs = Annotated[GlyphSet | None, typer.Option(help="By default, to suit the locale and TERM.")]
ThemeName = Annotated[Theme | None, typer.Option(help="By default, dark.")]
Paused = Annotated[bool, typer.Option("--paused", help="Start paused.")]
Kiosk = Annotated[
    bool, typer.Option("--kiosk", help="For a shared login: no files, little CPU, idle visits end.")
]
Idle = Annotated[
    float, typer.Option(metavar="SECONDS", min=0.1, help="With --kiosk: when an idle visit ends.")
]
IDLE_SECONDS = 600.0


def with_settings(*groups: str) -> Callable[[Command], Command]:
    """Give a command a flag for each setting (of these groups), and pass it those as `choices`.

    The flags default to None, so that one left out differs from one given at its default value.
    """
    fields = [name for name, f in FIELDS.items() if not groups or {f.group, name} & set(groups)]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def parsed(**arguments: Any) -> None:
            given = {name: arguments.pop(name) for name in fields}
            command(**arguments, choices=parse(given, may_name_code=True))

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "choices"]
        parameters = [*own, *map(_flag, fields)]
        parsed.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        parsed.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return parsed

    return decorate


def _flag(name: str) -> inspect.Parameter:
    field, words = FIELDS[name], FIELDS[name].accepts.words
    text = f"{field.meaning}: {', '.join(words)}." if 0 < len(words) < 5 else f"{field.meaning}."
    if name == "algo":
        text += " See `tui-gold algorithms`."
    if field.default is not None:
        text += f" Default: {as_text(field.default)}."
    metavar = "NAME" if words else "LIST" if name == "wind" else "N"
    option = typer.Option(
        f"--{public_name(name)}", metavar=metavar, help=text, rich_help_panel=field.group
    )
    annotation = Annotated[str | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
