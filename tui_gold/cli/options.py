"""Options that several commands share, among them a flag for each setting."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from tui_gold.settings import FIELDS, as_text, parse, public_name

Command = Callable[..., None]
Words = list[str] | None
GlyphSet = Literal["emoji", "unicode", "ascii"]
Theme = Literal["dark", "light"]


def _map_option(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="Map")


MAP_HELP = "A map file, bundled map or saved run."
Map = Annotated[str, Argument(metavar="MAP", help=MAP_HELP)]
World = Annotated[str, Argument(metavar="MAP", help=f"{MAP_HELP} Or gym:Taxi-v4, and the like.")]
_READING: dict[str, Any] = {
    "legend": Annotated[str | None, _map_option("W=wall,E=gold", "What other symbols mean.")],
    "start": Annotated[Words, _map_option("ROW,COL", "Replace the map's start; repeatable.")],
    "gold": Annotated[Words, _map_option("ROW,COL", "Replace the map's gold; repeatable.")],
}
Layer = Annotated[
    int, Option(metavar="N", min=0, help="With coins, a key or guards: the layer drawn.")
]
Figure = Annotated[
    Path | None, Option(metavar="FILE", help="Draw values and route: .png, .svg, .pdf.")
]
Plot = Annotated[
    str | None,
    Option(metavar="LIST", help="Curves: return, steps, cumulative-reward, episodes, rms-error."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object instead.")]
Save = Annotated[
    Path | None, Option(metavar="FILE", help="Keep the run (.npz) or just its table (.npy).")
]
Load = Annotated[Path | None, Option(metavar="TABLE", help="A Q-table, as .npy or CSV.")]
ActionOrder = Annotated[
    str | None, Option(metavar="LIST", help="That table's columns, as in up,right,down,left.")
]
Vary = Annotated[
    Words, Option(metavar="NAME=VALUES", help="algo=sarsa,q-learning or gamma=0.1:0.9:0.1.")
]
Glyphs = Annotated[GlyphSet | None, Option(help="By default, to suit the locale and TERM.")]
ThemeName = Annotated[Theme | None, Option(help="By default, dark.")]
Paused = Annotated[bool, Option("--paused", help="Start paused.")]
Kiosk = Annotated[
    bool, Option("--kiosk", help="For a shared login: no files, little CPU, idle visits end.")
]
Idle = Annotated[
    float, Option(metavar="SECONDS", min=0.1, help="With --kiosk: when an idle visit ends.")
]
IDLE_SECONDS = 600.0


def with_settings(*groups: str) -> Callable[[Command], Command]:
    """Give a command a flag for each setting, and --legend, --start and --gold.

    `groups` may narrow the settings down, by the name of a group or of a single setting.

    The command gets the settings as `choices`, and the other three as `reading`. The flags default
    to None, so that one left out differs from one given at its default value.
    """
    fields = [name for name, f in FIELDS.items() if not groups or {f.group, name} & set(groups)]
    flags = _READING | {name: _flag(name) for name in fields}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def parsed(**arguments: Any) -> None:
            reading = {name: arguments.pop(name) for name in _READING}
            choices = parse({name: arguments.pop(name) for name in fields}, may_name_code=True)
            command(**arguments, choices=choices, reading=reading)

        own = signature(command).parameters
        parameters = [own[name] for name in own if name not in ("choices", "reading")]
        for name, flag in flags.items():
            parameters += [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=flag)]
        parsed.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        parsed.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return parsed

    return decorate


def _flag(name: str) -> Any:
    field, words = FIELDS[name], FIELDS[name].accepts.words
    text = f"{field.meaning}: {', '.join(words)}." if 0 < len(words) < 6 else f"{field.meaning}."
    if name == "algo":
        text += " See `tui-gold algorithms`."
    if field.default is not None:
        text += f" Default: {as_text(field.default)}."
    if name == "wind":
        metavar = "LIST"
    elif words and name != "moves":
        metavar = "NAME"
    else:
        metavar = "N"
    flag = f"--{public_name(name)}"
    option = Option(flag, metavar=metavar, help=text, rich_help_panel=field.group)
    return Annotated[str | None, option]
