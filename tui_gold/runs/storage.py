"""Saved runs: a .npz of plain, named arrays and one JSON text. Nothing in it is ever executed.

A setting, a counter or a part of a map that a file lacks takes its default, so adding one needs no
new format. Any other change does, with a migration.

Compiled code checks no bounds, so all that is read is checked.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from tui_gold.accepts import OwnCode, PolicyTable
from tui_gold.agents import method_named
from tui_gold.agents.agent import Arrays
from tui_gold.agents.unloaded import STAND_INS
from tui_gold.episodes.log import BINS, EPISODE, MOST_KEPT, NONE, Log, as_dict
from tui_gold.episodes.stop_rules import CONVERGED, NEVER, OPTIMAL, OPTIMAL_WHILE_EXPLORING
from tui_gold.files import check_same_kind, check_writable, replacing
from tui_gold.grid.files.reader import tidy
from tui_gold.jit import Array
from tui_gold.mdp.mdp import TIMEOUT
from tui_gold.messages import InputError
from tui_gold.problem import Problem
from tui_gold.runs import format_1
from tui_gold.runs.stored_world import require, store_world, stored_world, take
from tui_gold.runs.table_file import what_table_file_is
from tui_gold.settings import Choices, Settings, by_public_name, parse

FORMAT = 2
# Each turns a run of its format into one of the next.
MIGRATIONS: dict[int, Callable[[dict[str, Any], Arrays], Arrays]] = {1: format_1.upgrade}
SUFFIXES = (".npz", ".npy")
# In bytes, unpacked. The largest possible run, with its snapshots, needs a little less.
LARGEST_RUN = 2 * 2**30
# The parts of the log that are stored as they are.
_PLAIN_LOGS = ("trail", "bins", "visited", "visit_counts")


@dataclass(frozen=True, eq=False, repr=False)
class SavedRun:
    problem: Problem
    # The agent's arrays and the log's.
    arrays: Arrays
    # The first million episodes.
    history: Array
    # Stored, since a student's code is not loaded with the run and so cannot tell.
    on_policy: bool
    # What a continued run inherits of until, episodes and steps.
    stop_left: Choices
    # None if it is still under way.
    stopped_by: str | None = None
    # The table as it was after certain episodes.
    snapshots: dict[int, Array] = field(default_factory=dict)


def is_run_file(source: object) -> bool:
    return isinstance(source, str | Path) and str(source).lower().endswith(".npz")


def check_destination(path: Path, source: str | None = None, actions: int = 4) -> None:
    """Refuse a .npz or .npy that holds someone else's arrays, such as a maze.

    `source` is what the command was given as its MAP, and `actions` how many its table has.
    """
    check_writable(path, SUFFIXES, sparing=[] if is_run_file(source) else [source])
    if path.suffix.lower() == ".npz":
        check_same_kind(path, "a saved run", _could_be_run)
    else:
        check_same_kind(path, "a Q-table", partial(_could_be_table, actions=actions))


def _could_be_run(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return "about.npy" in archive.namelist()
    except BadZipFile:  # Damaged, so there is nothing to lose.
        return True


def _could_be_table(path: Path, actions: int) -> bool:
    try:
        stored = np.lib.format.open_memmap(path, mode="r")
    except ValueError:  # A pickle, or damaged.
        return False
    return bool(stored.dtype.kind == "f" and stored.shape[-1:] in ((4,), (actions,)))


def save(run: SavedRun, path: Path) -> None:
    problem, log = run.problem, Log.among(run.arrays)
    world, world_arrays = store_world(problem.world)
    about = {
        "product": "tui-gold",
        "format": FORMAT,
        **world,
        "choices": by_public_name(problem.choices),
        "settings": by_public_name(vars(problem.settings)),
        "on_policy": run.on_policy,
        "own_code": getattr(method_named(problem.settings.algo), "kind", None),
        "stop_left": by_public_name(run.stop_left),
        "stopped_by": run.stopped_by,
        "progress": as_dict(log.progress),
        "verdict": as_dict(log.verdict),
    }
    tables = np.array(list(run.snapshots.values())).reshape(-1, *run.arrays["q"][:-1].shape)
    arrays = {
        "about": np.frombuffer(json.dumps(about).encode(), np.uint8),
        **world_arrays,
        "snapshots.episodes": np.array(list(run.snapshots), np.int64),
        "snapshots.q": tables,
    }
    if isinstance(policy := problem.settings.policy, PolicyTable):
        arrays["policy"] = policy.table
    for name, episodes in (("history", run.history), ("recent", log.recent)):
        arrays |= {f"{name}.{column}": episodes[column] for column in EPISODE.names or ()}
    specs = method_named(problem.settings.algo).specs(problem)
    arrays |= {name: run.arrays[name] for name in (*_PLAIN_LOGS, *specs)}
    # Compressing a large run would take seconds, which a dropped connection does not allow.
    is_small = sum(array.nbytes for array in arrays.values()) < 2**21
    with replacing(path) as draft:
        (np.savez_compressed if is_small else np.savez)(draft, **arrays)  # type: ignore[arg-type]


def refuse_bare_table(path: Path) -> None:
    if not is_run_file(path) and (advice := what_table_file_is(path)):
        raise InputError(advice)


def load(path: Path) -> SavedRun:
    refuse_bare_table(path)
    try:
        return _as_run(*_read(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except Exception as error:  # Damage can surface as almost anything, from zlib to JSON.
        raise InputError(
            f"{path} is damaged, cut short or not a saved run. Make one with --save run.npz."
        ) from error


def _read(path: Path) -> tuple[dict[str, Any], Arrays]:
    """The file's JSON text and its arrays, in the present format."""
    with np.load(path, allow_pickle=False) as stored:
        archive = stored.zip
        if "about.npy" not in archive.namelist():
            raise InputError("This .npz is not a tui-gold run. Make one with --save run.npz.")
        if sum(member.file_size for member in archive.infolist()) > LARGEST_RUN:
            raise InputError("It unpacks to more than 2 GB, which no saved run does.")
        about = json.loads(stored["about"].tobytes())
        if about["format"] > FORMAT:
            raise InputError(
                f"It was saved by a newer tui-gold (format {about['format']}; this one reads up to "
                f"{FORMAT}). Upgrade to open it."
            )
        arrays = {name: np.ascontiguousarray(stored[name]) for name in stored.files}
    for version in range(about["format"], FORMAT):
        arrays = MIGRATIONS[version](about, arrays)
    return about, arrays


def _as_run(about: dict[str, Any], stored: Arrays) -> SavedRun:
    # The name of a student's code is kept as a label. `start.begin` refuses to run it.
    if about.get("own_code"):
        label = OwnCode(about["settings"]["algo"])
        label.method = STAND_INS[about["own_code"]]
        about["choices"]["algo"] = about["settings"]["algo"] = label
    choices, settings, stop_left = (
        parse(about[part], may_name_code=True) for part in ("choices", "settings", "stop_left")
    )
    require({"seed", "max_steps", "until", "alpha_visits"} <= settings.keys(), "settings")
    if isinstance(policy := settings.get("policy"), PolicyTable):  # Its file is never opened.
        policy.table = take(stored, "policy", stored["policy"].shape[:2], np.float64)
        require(np.isfinite(policy.table).all(), "policy")
        choices["policy"] = policy
    problem = Problem(stored_world(about, stored), choices, Settings(**settings))
    problem = problem.at_step(about["progress"].get("steps", 0))
    problem.check()
    method_named(problem.settings.algo).check(problem)
    log = _as_log(about, stored, problem)
    arrays = log._asdict() | _agent_arrays(stored, problem)
    history = _as_episodes(stored, "history", min(log.progress[0]["episodes"], MOST_KEPT))
    numbers = stored["snapshots.episodes"].astype(np.int64).tolist()
    shape = (len(numbers), *arrays["q"][:-1].shape)
    snapshots = dict(zip(numbers, take(stored, "snapshots.q", shape, np.float64), strict=True))
    stopped_by = about["stopped_by"] and tidy(about["stopped_by"])
    on_policy = bool(about["on_policy"])
    return SavedRun(problem, arrays, history, on_policy, stop_left, stopped_by, snapshots)


def _as_log(about: dict[str, Any], stored: Arrays, problem: Problem) -> Log:
    mdp = problem.mdp
    log = Log.blank(mdp.n_states)
    for name in _PLAIN_LOGS:
        blank = getattr(log, name)
        blank[:] = take(stored, name, blank.shape, blank.dtype)
    log.recent[:] = _as_episodes(stored, "recent", len(log.recent))
    require(np.all(log.trail < mdp.n_states) and np.isfinite(log.bins).all(), "history")
    require(log.visit_counts.min() >= 0, "history")
    for record, numbers in ((log.progress, about["progress"]), (log.verdict, about["verdict"])):
        for name in numbers.keys() & set(record.dtype.names or ()):
            record[name] = numbers[name]

    now = log.progress[0]
    require(now["state"] == NONE or mdp.is_active[now["state"]], "position")
    require(now["action"] == NONE or now["action"] < mdp.n_actions, "position")
    require(np.isfinite(now["episode_return"]), "position")
    require(0 <= now["episode_steps"] <= now["steps"] < 2**60, "position")
    require(0 <= now["episodes"] <= now["steps"] and 0 <= now["bin_shift"] < 60, "counters")
    require(now["episodes"] <= BINS << int(now["bin_shift"]), "counters")
    require(0 <= now["alpha_factor"] <= 1 and 0 <= now["epsilon_factor"] <= 1, "rates")
    verdict, *episodes, first_step = log.verdict[0].tolist()
    require(verdict in (NEVER, OPTIMAL, OPTIMAL_WHILE_EXPLORING, CONVERGED), "verdict")
    require(all(0 <= episode <= now["episodes"] for episode in episodes), "verdict")
    require(0 <= first_step <= now["steps"], "verdict")
    return log


def _as_episodes(stored: Arrays, name: str, length: int) -> Array:
    episodes = np.empty(length, EPISODE)
    for column in EPISODE.names or ():
        episodes[column] = take(stored, f"{name}.{column}", episodes.shape, EPISODE[column])
    require(np.all(episodes["ending"] <= TIMEOUT), "history")
    require(np.isfinite(episodes["return"]).all(), "history")
    return episodes


def _agent_arrays(stored: Arrays, problem: Problem) -> Arrays:
    arrays = {}
    for name, spec in method_named(problem.settings.algo).specs(problem).items():
        if spec.is_optional and name not in stored:
            stored[name] = np.zeros(spec.shape, spec.dtype)
        arrays[name] = take(stored, name, spec.shape, spec.dtype)
        require(spec.allows(arrays[name]).all(), name)
    require(not arrays["q"][-1].any(), "q")
    return arrays
