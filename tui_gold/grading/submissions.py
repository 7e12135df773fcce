"""Which of the files in a class's folder are to be graded."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from tui_gold.messages import InputError
from tui_gold.student.source import read_source

_HAS_AGENT = re.compile(r"def learn\b|^def target\b|^class Agent\b|^Agent *=", re.MULTILINE)


def submissions(named: Sequence[Path], out: Path | None = None) -> tuple[list[Path], list[Path]]:
    """The Python files among these files and folders, and the other files that were passed over.

    In a student's own folder, helper files are left out if another file there has the agent.
    """
    found, others = [], []
    for path in named:
        if not (path.is_dir() or path.is_file()):
            raise InputError(f"There is no file or folder {path}.")
        if path.is_file():
            found.append(path)
        for folder, inner, names in os.walk(path):
            inner[:] = sorted(name for name in inner if not _is_clutter(Path(folder, name)))
            files = [Path(folder, name) for name in sorted(names) if not name.startswith(".")]
            python = [file for file in files if file.suffix.lower() == ".py" and file.is_file()]
            is_top, is_out = Path(folder) == path, out and out.resolve() == Path(folder).resolve()
            found += python if is_top else list(filter(_may_have_agent, python)) or python
            if (is_top or not python) and not is_out:
                others += [file for file in files if file not in python]
    if not found:
        raise InputError(f"There is no .py file in {', '.join(map(str, named))}.")
    return list(dict.fromkeys(found)), others


def _is_clutter(folder: Path) -> bool:
    return folder.name.startswith((".", "__")) or (folder / "pyvenv.cfg").exists()


def _may_have_agent(file: Path) -> bool:
    try:
        return bool(_HAS_AGENT.search(read_source(str(file))))
    except InputError:
        return True
