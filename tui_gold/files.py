"""Writing files so that a failure never damages what was there."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tui_gold.messages import InputError


def check_writable(
    path: Path, suffixes: Sequence[str] = (), sparing: Sequence[str | Path | None] = ()
) -> None:
    """Raise now if `path` cannot be written, lacks one of `suffixes`, or is one of `sparing`."""
    if any(other and os.path.realpath(other) == os.path.realpath(path) for other in sparing):
        raise InputError(f"Cannot write {path}: this command uses that file. Choose another name.")
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: its name must end in {' or '.join(suffixes)}.")
    with _draft_for(path):
        if os.name == "nt" and path.exists():
            _check_not_open(path)


def _check_not_open(path: Path) -> None:
    """Windows cannot replace a file that Excel, say, has open. Nor can it rename one."""
    try:
        path.rename(path)
    except PermissionError as error:
        raise InputError(
            f"Cannot write {path}: close it in the program that has it open."
        ) from error


def check_same_kind(path: Path, kind: str, is_that_kind: Callable[[Path], bool]) -> None:
    """Refuse to overwrite a file unless it is empty or an earlier output of the same kind."""
    if os.path.isfile(path) and path.stat().st_size and not is_that_kind(path):
        raise InputError(
            f"Cannot write {path}: that file is not {kind}, and would be lost. "
            "Choose another name, or delete it first."
        )


def check_csv(path: Path, kind: str, heading: str) -> None:
    """Refuse to overwrite a file unless it is empty or starts with this CSV heading."""

    def has_heading(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(len(heading)) == heading.encode()

    check_same_kind(path, kind, has_heading)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary file to write to, which replaces `path` if the block succeeds."""
    with _draft_for(path) as draft:
        with suppress(OSError):  # There may be no file yet, or no modes on this disk.
            shutil.copymode(path, draft)
        yield draft
        draft.replace(path.resolve())


@contextmanager
def _draft_for(path: Path) -> Iterator[Path]:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is not a regular file. Give a file name.")
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"Cannot write {path}: it is read-only.")
        # The suffix stays, since libraries choose the format by it.
        draft = path.resolve().with_name(f".draft-{secrets.token_hex(4)}{path.suffix.lower()}")
        draft.touch(exist_ok=False)
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.") from error
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def several_outputs() -> Iterator[Callable[[Callable[[], object]], None]]:
    """Yield a function that tries to write one output. Any failures are raised at the end."""
    failures = []

    def attempt(write: Callable[[], object]) -> None:
        try:
            write()
        except InputError as error:
            failures.append(str(error))

    try:
        yield attempt
    finally:
        if failures:
            raise InputError(" ".join(failures))
