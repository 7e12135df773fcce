"""Progress bars on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

# Takes a description of the work, and the share that is done from 0 to 1 (None if unknown).
ShowProgress = Callable[[str, float | None], None]


@contextmanager
def progress_bar(first_words: str) -> Iterator[ShowProgress]:
    """Yield a function that updates a bar, which is shown only on a terminal and after 0.4 s."""
    latest: list[tuple[str, float | None]] = [(first_words, None)]
    finished = Event()

    def show() -> None:
        if finished.wait(0.4):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = "{task.description}", BarColumn(24), TaskProgressColumn(), TimeElapsedColumn()
        with Progress(
            *columns,
            console=Console(stderr=True),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as bar:
            task = bar.add_task(first_words, total=None)
            while not finished.wait(0.1):
                words, share = latest[0]
                bar.tasks[0].total = None if share is None else 1.001
                bar.update(task, description=words, completed=share or 0, refresh=True)

    def update(words: str, share: float | None) -> None:
        latest[0] = (words, share)

    thread = Thread(target=show if sys.stderr.isatty() else None, daemon=True)
    thread.start()
    try:
        yield update
    finally:
        finished.set()
        thread.join()
