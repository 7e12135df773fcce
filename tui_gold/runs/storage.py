"""Saved runs: a .npz of plain arrays and one JSON text. Nothing in it is ever executed.

Compiled code checks no bounds, so every array is checked here before the loop can see it.
"""

import json
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from tui_gold.agents import built_in
from tui_gold.agents.agent import NOWHERE, UNDECIDED
from tui_gold.agents.memory import NoMemory, named_parts
from tui_gold.episodes.log import BINS, EPISODE
from tui_gold.episodes.stop_rules import CONVERGED, NEVER, OPTIMAL, OPTIMAL_WHILE_EXPLORING
from tui_gold.episodes.table import CHANGED
from tui_gold.errors import InputError
from tui_gold.files import check_same_kind, check_writable, replacing
from tui_gold.grid.files.reader import tidy
from tui_gold.grid.grid import Grid, check_size
from tui_gold.grid.kinds import ENDING_NAMES, Kind
from tui_gold.jit import Array
from tui_gold.problem import Problem
from tui_gold.runs.run import Run
from tui_gold.runs.table_file import save_table, what_table_file_is
from tui_gold.settings import ALGORITHMS, LARGEST_REWARD, Choices, Settings, parse, public_name
from tui_gold.training.history import MOST_KEPT
from tui_gold.training.state import State, blank_state
from tui_gold.words import printable

FORMAT = 1
SUFFIXES = (".npz", ".npy")
# Unpacked. The largest map under the hungriest algorithm, with snapshots, needs a little less.
LARGEST_RUN = 2 * 2**30
# Worked out again on loading.
_DERIVED = ("best", "updates", "move")


def is_run_file(source: object) -> bool:
    return isinstance(source, str | Path) and str(source).lower().endswith(".npz")


def check_destination(path: Path, source: str | None = None) -> None:
    """A .npz or .npy may hold anyone's arrays, such as a maze. Those are not replaced.

    `source` is what the command was given as its MAP.
    """
    check_writable(path, SUFFIXES, sparing=[] if is_run_file(source) else [source])
    if path.suffix.lower() == ".npz":
        check_same_kind(path, "a saved run", _could_be_run)
    else:
        check_same_kind(path, "a Q-table", _could_be_table)


def _could_be_run(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return "about.npy" in archive.namelist()
    except BadZipFile:  # Damaged, so there is nothing to lose.
        return True


def _could_be_table(path: Path) -> bool:
    try:
        stored = np.lib.format.open_memmap(path, mode="r")
    except ValueError:  # A pickle, or damaged.
        return False
    return bool(stored.dtype.kind == "f" and stored.shape[-1:] == (4,))


def save(run: Run, path: Path) -> None:
    check_destination(path)
    if path.suffix.lower() == ".npy":
        save_table(path, run.q)
        return
    grid = run.problem.grid
    about = {
        "product": "tui-gold",
        "format": FORMAT,
        "map": {"name": grid.name, "title": grid.title, "about": grid.about},
        "comments": grid.comments,
        "header": _public(grid.header),
        "choices": _public(run.problem.choices),
        "settings": _public(vars(run.settings)),
        "on_policy": run.on_policy,
        "stop_left": _public(run.stop_left),
        "stopped_by": run.stopped_by,
    }
    arrays = {name: array for name, array in run.state.items() if name not in _DERIVED} | {
        "about": np.frombuffer(json.dumps(about).encode(), np.uint8),
        "kinds": grid.kinds,
        "history": run.history,
        "snapshot_episodes": np.array(list(run.snapshots), np.int64),
        "snapshots": np.array(list(run.snapshots.values())).reshape(-1, grid.size, 4),
    }
    if grid.payouts is not None:
        arrays["payouts"] = grid.payouts
    # Compressing a large run would take seconds, which a dropped connection does not allow.
    is_small = sum(array.nbytes for array in arrays.values()) < 2**21
    with replacing(path) as draft:
        (np.savez_compressed if is_small else np.savez)(draft, **arrays)  # type: ignore[arg-type]


def refuse_bare_table(path: Path) -> None:
    if not is_run_file(path) and (advice := what_table_file_is(path)):
        raise InputError(advice)


def load(path: Path) -> Run:
    refuse_bare_table(path)
    try:
        return _as_run(_read_arrays(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except Exception as error:  # Damage can surface as almost anything, from zlib to JSON.
        raise InputError(
            f"{path} is damaged, cut short or not a saved run. Make one with --save run.npz."
        ) from error


def _public(choices: Choices) -> dict[str, Any]:
    return {public_name(field): value for field, value in choices.items()}


def _read_arrays(path: Path) -> State:
    with np.load(path, allow_pickle=False) as stored:
        archive = stored.zip
        if "about.npy" not in archive.namelist():
            raise InputError("This .npz is not a tui-gold run. Make one with --save run.npz.")
        if sum(member.file_size for member in archive.infolist()) > LARGEST_RUN:
            raise InputError("It unpacks to more than 2 GB, which no saved run does.")
        version = json.loads(stored["about"].tobytes())["format"]
        if version > FORMAT:
            raise InputError(
                f"It was saved by a newer tui-gold (format {version}; this one reads up to "
                f"{FORMAT}). Upgrade to open it."
            )
        return {name: np.ascontiguousarray(stored[name]) for name in stored.files}


def _as_run(arrays: State) -> Run:
    about = json.loads(arrays["about"].tobytes())
    # A rule's file name is kept as a label. `start.resume` refuses to run it.
    choices, settings, stop_left = (
        parse(about[part], may_name_code=True) for part in ("choices", "settings", "stop_left")
    )
    _require({"seed", "max_steps", "until"} <= settings.keys(), "settings")
    settings.setdefault("alpha_visits", 0)  # Version 1.0 had no such setting.
    problem = Problem(_as_grid(arrays, about), choices, Settings(**settings))
    problem.check()
    state = _as_state(arrays, problem)

    episodes = int(state["progress"]["episodes"][0])
    history = _take(arrays, "history", (min(episodes, MOST_KEPT),), EPISODE)
    for log in (history, state["recent"]):
        _require(
            np.all(log["outcome"] < len(ENDING_NAMES)) and np.isfinite(log["score"]).all(),
            "history",
        )
    numbers = arrays["snapshot_episodes"].astype(np.int64).tolist()
    tables = _take(arrays, "snapshots", (len(numbers), problem.grid.size, 4), np.float64)
    stopped_by = about["stopped_by"] and tidy(about["stopped_by"])
    return Run(
        problem,
        state,
        history,
        bool(about["on_policy"]),
        stop_left,
        stopped_by,
        0.0,
        dict(zip(numbers, tables, strict=True)),
    )


def _as_grid(arrays: State, about: dict[str, Any]) -> Grid:
    kinds, payouts = arrays["kinds"], arrays.get("payouts")
    _require(kinds.ndim == 2 and kinds.dtype == np.uint8 and np.all(kinds < len(Kind)), "map")
    check_size(*kinds.shape)
    if payouts is not None:
        _take(arrays, "payouts", kinds.shape, np.float64)
        _require(not np.any(np.abs(payouts) > LARGEST_REWARD), "map")
    title, text, name = (tidy(about["map"][part]) for part in ("title", "about", "name"))
    comments = tuple(map(printable, about.get("comments", ())))
    grid = Grid(kinds, payouts, title, text, parse(about["header"]), name, comments)
    grid.check_playable()
    return grid


def _as_state(arrays: State, problem: Problem) -> State:
    cells, settings = problem.grid.size, problem.settings
    state = blank_state(problem)
    arrays.setdefault("verdict", state["verdict"])  # Version 1.0 did not keep it.
    for name in state.keys() - set(_DERIVED):
        state[name] = _take(arrays, name, state[name].shape, state[name].dtype)
    _require(np.isfinite(state["q"]).all() and not state["q"][-1].any(), "table")
    _require(np.all(state["trail"] < cells) and np.isfinite(state["bins"]).all(), "history")

    now = state["progress"][0]
    _require(now["state"] == NOWHERE or problem.grid.standing[now["state"]], "position")
    _require(now["action"] <= UNDECIDED and 0 <= now["age"] <= now["steps"] < 2**60, "position")
    _require(0 <= now["episodes"] <= now["steps"] and 0 <= now["bin_shift"] < 60, "counters")
    _require(now["episodes"] <= BINS << int(now["bin_shift"]), "counters")
    _require(0 <= now["alpha_factor"] <= 1 and 0 <= now["epsilon_factor"] <= 1, "rates")
    _require(np.isfinite(now["score"]), "position")

    verdict, *episodes, first_step = state["verdict"][0].tolist()
    _require(verdict in (NEVER, OPTIMAL, OPTIMAL_WHILE_EXPLORING, CONVERGED), "verdict")
    _require(all(0 <= episode <= now["episodes"] for episode in episodes), "verdict")
    _require(0 <= first_step <= now["steps"], "verdict")

    if settings.alpha_visits:
        state["visits"] = _take(arrays, "visits", (cells, 4), np.int64)
    if "before" in arrays:
        changed = state["changed"] = _take(arrays, "changed", (4 * cells,), np.uint32)
        before = state["before"] = _take(arrays, "before", (4 * cells,), np.float64)
        listed = np.sort(changed[: state["counts"][CHANGED]])
        _require(len(listed) == state["counts"][CHANGED] and changed.max() < 4 * cells, "counters")
        _require(np.array_equal(listed, np.flatnonzero(~np.isnan(before))), "counters")
    state["counts"][:CHANGED] = 0

    is_built_in = settings.algo in ALGORITHMS
    layout = built_in(settings.algo).memory(cells, settings) if is_built_in else NoMemory()
    for name, slot in named_parts(layout):
        blank = slot.allocate()
        array = state[name] = _take(arrays, name, blank.shape, blank.dtype)
        _require(np.all(array < slot.below if slot.below else np.isfinite(array)), name)
    return state


def _take(arrays: State, name: str, shape: tuple[int, ...], dtype: Any) -> Array:
    array = arrays[name]
    if array.shape != shape or array.dtype != dtype:
        raise InputError(
            f"Its array {name} has the wrong shape or type: {array.shape}, not {shape}."
        )
    return array


def _require(condition: object, part: str) -> None:
    if not condition:
        raise InputError(f"The run is damaged: the values in its {part} are impossible.")
