"""Which of the files in a class's folder are to be graded."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import mode

from tui_gold.agents.control.q_learning import QLearning
from tui_gold.agents.references import Reference, stated_in
from tui_gold.messages import InputError
from tui_gold.student.source import read_source

_HAS_AGENT = re.compile(r"def learn\b|^def target\b|^class Agent\b|^Agent *=", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*(?:from|import) +(\w+)", re.MULTILINE)


def submissions(named: Sequence[Path], out: Path | None = None) -> tuple[list[Path], list[Path]]:
    """The Python files among these files and folders, and the other files that were passed over."""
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
            found += _without_helpers(python, is_one_student=not is_top)
            if (is_top or not python) and not is_out:
                others += [file for file in files if file not in python]
    if not found:
        raise InputError(f"There is no .py file in {', '.join(map(str, named))}.")
    return list(dict.fromkeys(found)), others


def usual_method(paths: Sequence[Path]) -> Reference:
    """For the whole class: the one that most of the files state, or else Q-learning."""
    stated = [each for path in paths if (each := stated_in(_source_of(path)))]
    return mode(stated) if stated else QLearning


def _is_clutter(folder: Path) -> bool:
    return folder.name.startswith((".", "__")) or (folder / "pyvenv.cfg").exists()


def _without_helpers(files: list[Path], *, is_one_student: bool) -> list[Path]:
    """A file with no agent is a helper if it imports one that has an agent, or is imported by it.

    In one student's folder, any such file is. Elsewhere it is someone's failed submission.
    """
    sources = {file: _source_of(file) for file in files}
    agents = {file for file, source in sources.items() if _HAS_AGENT.search(source)}
    imports = {
        file: set(_IMPORT.findall(s)) - sys.stdlib_module_names for file, s in sources.items()
    }
    needed = set().union(*(imports[file] for file in agents))
    names = {file.stem for file in agents}

    def is_helper(file: Path) -> bool:
        is_tied = file.stem in needed or bool(imports[file] & names)
        return file not in agents and (is_tied or (is_one_student and bool(agents)))

    return [file for file in files if not is_helper(file)]


def _source_of(file: Path) -> str:
    try:
        return read_source(str(file))
    except InputError:
        return "class Agent"  # It may have been meant as one, so it must be graded.
