"""Running one file in a process and a scratch folder of its own, under limits of time and memory.

That keeps one student's accident from the others. It is no sandbox: the file can do whatever the
user who runs it can.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import psutil

from tui_gold.grading.observe import Observed
from tui_gold.interrupts import Abandoned
from tui_gold.messages import InputError
from tui_gold.plain_text import command_line
from tui_gold.student.source import LARGEST_FILE

MOST_MEGABYTES = 1000
# One call, or the top level, may take this share of the time. It is then stopped at a known line.
PATIENCE_SHARE = 0.3
_ENVIRONMENT = {
    "MPLBACKEND": "Agg",  # A plot opens no window.
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
}


class Unfinished(Exception):
    """The process gave no result. The argument says why, as a sentence."""


def observe_in_process(path: Path, timeout: float, stop: Event) -> Observed:
    with TemporaryDirectory(prefix="tui-gold-", ignore_cleanup_errors=True) as folder:
        scratch, result = Path(folder, "scratch"), Path(folder, "observed.json")
        scratch.mkdir()
        try:
            with path.open("rb") as file:
                (scratch / path.name).write_bytes(file.read(LARGEST_FILE + 1))
        except OSError as error:
            raise Unfinished(f"It cannot be read: {error.strerror}.") from error
        arguments = path.name, path.resolve().parent, PATIENCE_SHARE * timeout, result
        # With -P, a file named random.py or numpy.py does not take that module's place.
        command = [sys.executable, "-P", "-m", Observed.__module__, *map(str, arguments)]
        nowhere = subprocess.DEVNULL
        process = psutil.Popen(
            command, cwd=scratch, env=os.environ | _ENVIRONMENT, start_new_session=True,
            stdin=nowhere, stdout=nowhere, stderr=nowhere,
        )  # fmt: skip
        _wait_for(process, timeout, stop)
        if not result.exists():
            raise InputError(
                f"The grader could not start. To see why, run: {command_line(command[:4])}"
            )
        try:
            return Observed.from_json(result.read_bytes())
        except (OSError, ValueError, TypeError, KeyError) as error:
            status = process.returncode
            raise Unfinished(f"It ended Python itself, with exit status {status}.") from error


def _wait_for(process: psutil.Popen, timeout: float, stop: Event) -> None:
    """However this ends, the process and all that it was seen to start are gone."""
    deadline, family = time.monotonic() + timeout, {process}
    try:
        while process.poll() is None:
            if stop.wait(0.03):
                raise Abandoned
            if time.monotonic() > deadline:
                raise Unfinished(
                    f"It did not finish in {timeout:g} s: an endless loop, or very slow code."
                )
            with suppress(psutil.Error):
                members = [process, *process.children(recursive=True)]
                family.update(members)
                if sum(member.memory_info().rss for member in members) > MOST_MEGABYTES * 1e6:
                    raise Unfinished(f"It was stopped for using {MOST_MEGABYTES:,} MB of memory.")
    finally:
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        process.wait()
