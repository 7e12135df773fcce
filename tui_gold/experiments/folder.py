"""A sweep's output folder, and how an earlier sweep in it is replaced without risk of loss.

An earlier sweep stays as it is while the new one is written to a folder below it. Once the new one
is whole, its files take the place of the earlier ones: all of them, or none.
"""

import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from tui_gold.files import check_same_kind, check_writable
from tui_gold.messages import InputError, trying_to

RUNS, SUMMARY, CURVES_CSV, REPORT = "runs.csv", "summary.csv", "curves.csv", "report.md"
FIGURES = (
    "maps.png", "episodes.png", "success_rate.png", "mean_steps.png", "mean_return.png",
    "learning_curves.png",
)  # fmt: skip
FILES = (RUNS, SUMMARY, CURVES_CSV, REPORT, *FIGURES)

# Text that every version writes in these files, and that other files of the same name lack.
_SIGNATURES = {
    RUNS: b",seed,episodes,steps,stopped_by,optimal,",
    SUMMARY: b",runs,converged,capped,optimal,",
    CURVES_CSV: b",curve,unit,x,mean,low,high",
    REPORT: b"\n`runs.csv` has every run;",
}


def claim(out: Path, overwrite: bool) -> Path:
    """The folder to write to: `out`, or a new one below it if `out` holds an earlier sweep."""
    with trying_to(f"write {out}"):
        earlier = [out / name for name in FILES if _has_content(out / name)]
        for path in earlier:
            check_same_kind(path, "part of a sweep", _is_from_a_sweep)
    if earlier and not overwrite:
        raise InputError(f"{out} already holds a sweep. Choose another --out, or add --overwrite.")
    with trying_to(f"make the folder {out}"):
        out.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        check_writable(out / name)
    with trying_to(f"write {out}"):
        return _new_folder(out, "new") if earlier else out


def release(out: Path, folder: Path) -> None:
    """Remove the empty runs.csv, and the folder if `claim` added it, when no run finished."""
    with suppress(OSError):
        (folder / RUNS).unlink(missing_ok=True)
        if folder != out:
            folder.rmdir()


def replace_earlier(out: Path, folder: Path) -> None:
    """Move the files of `folder` up into `out`, in place of every file of the earlier sweep."""
    with trying_to(f"write {out}"):
        backup = _new_folder(out, "old")
    moves = [(out / name, backup / name) for name in FILES if (out / name).exists()]
    moves += [(folder / name, out / name) for name in FILES if (folder / name).exists()]
    for name in FILES:
        with suppress(OSError):  # One of the two may be missing.
            shutil.copymode(out / name, folder / name)
    for done, (source, target) in enumerate(moves):
        try:
            source.rename(target)
        except OSError as error:
            with trying_to(f"write {out}"):
                for original, moved in reversed(moves[:done]):
                    moved.rename(original)
                backup.rmdir()
            raise InputError(
                f"Cannot replace {out / source.name}: {error.strerror}. Is it open in a program?"
            ) from error
    shutil.rmtree(backup, ignore_errors=True)
    with suppress(OSError):
        folder.rmdir()


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _is_from_a_sweep(path: Path) -> bool:
    if path.name in FIGURES:
        report = path.with_name(REPORT)
        return _has_content(report) and f"]({path.name})".encode() in report.read_bytes()
    with path.open("rb") as file:
        text = file.read() if path.name == REPORT else file.readline(10_000)
    return _SIGNATURES[path.name] in text


def _new_folder(out: Path, name: str) -> Path:
    numbered = (out / (name if number == 1 else f"{name}-{number}") for number in count(1))
    folder = next(path for path in numbered if not path.exists())
    folder.mkdir()
    return folder
