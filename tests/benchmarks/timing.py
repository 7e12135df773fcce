import os
import subprocess
import time
from contextlib import contextmanager
from statistics import median


def once(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def seconds(job):
    """The median of three runs, after one that compiles."""
    return median([once(job) for _ in range(4)][1:])


def side_by_side(ours, theirs, pairs=7):
    """The seconds of each, in the pair of runs with the median ratio. So drift cancels out."""
    ours(), theirs()
    times = [(once(ours), once(theirs)) for _ in range(pairs)]
    return sorted(times, key=lambda pair: pair[1] / pair[0])[pairs // 2]


def command(words):
    return subprocess.run(
        ["tui-gold", *words.split()], check=True, capture_output=True, text=True
    ).stdout


@contextmanager
def one_core():
    """Threads and processes started inside stay on that core too."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def report(job, *figures):
    print(f"| {job} | {' | '.join(figures)} |", flush=True)


def rate(steps_a_second):
    return (
        f"{steps_a_second / 1e6:.3g} M/s"
        if steps_a_second >= 1e6
        else f"{steps_a_second / 1e3:.3g} k/s"
    )
