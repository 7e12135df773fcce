"""What users wait for round the loop: compiling, a large solve, puzzles; and memory."""

import os
import re
import subprocess
import time
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from tests.benchmarks.game import ENDLESS, steps_on
from tests.benchmarks.timing import command, once, rate, report, seconds
from tests.homework import PLAIN
from tests.terminal import RIGHT, Terminal
from tests.test_puzzles import ANSWERS
from tui_gold.puzzles.course import find_puzzle
from tui_gold.puzzles.puzzle import Answer
from tui_gold.puzzles.verdict import judge


def run():
    for side in (20, 64, 512, 2048):
        Path(f"{side}.txt").write_text(command(f"generate {side} --seed 77"))
    _compiling()
    _first_turbo(after=0)
    _first_turbo(after=3)
    report(
        "`solve 512.txt --slip 0.1`",
        f"{seconds(partial(command, 'solve 512.txt --slip 0.1')):.1f} s",
    )
    _own_class()
    _puzzles()
    _memory()


def _compiling():
    Path("rule.py").write_text("def target(t):\n    return t.reward + t.gamma * max(t.next_q)\n")
    usual, os.environ["NUMBA_CACHE_DIR"] = dict(os.environ), mkdtemp(dir=".")
    for algo in ("q-learning", "sarsa", "dyna-q", "sarsa-lambda", "reinforce", "rule.py"):
        job = partial(command, f"train 20.txt --seed 1 --steps 300000 --algo {algo}")
        first, later = once(job), seconds(job)
        report(
            f"First and later jobs, `{algo}`",
            f"{first:.1f} s, {later:.2f} s",
            f"{first / later:.1f}x",
        )
    os.environ.clear()
    os.environ.update(usual)


def _first_turbo(after):
    with Terminal(ENDLESS.format("7x17"), env={"NUMBA_CACHE_DIR": mkdtemp(dir=".")}) as term:
        term.expect("Episode")
        term.wait(after)
        term.send("t")
        started, meanwhile = time.perf_counter(), []
        if not after:
            term.expect(r"Steps \d+,")
            first, since = _next_count(term)
            term.wait(1)
            last, until = _next_count(term)
            meanwhile = [rate((last - first) / (until - since))]
        term.expect(r"Steps \d+,\d+,")
        took = f"full speed in {time.perf_counter() - started:.1f} s"
        report(f"Turbo, {after} s into a first launch", took, *meanwhile)


def _next_count(term):
    """The steps, and the time, as they next change. Frames are half a second apart."""
    stale = steps_on(term)
    while steps_on(term) == stale:
        term.wait(0.02)
    return steps_on(term), time.perf_counter()


def _own_class():
    Path("agent.py").write_text(PLAIN)
    for name in ("20.txt", "64.txt"):
        took = seconds(partial(command, f"train {name} --algo agent.py --steps 300000 --seed 1"))
        with Terminal(f"{ENDLESS.format(name)} --algo agent.py") as term:
            term.expect("Episode")
            term.send("t")
            term.wait(3)
            turbo = re.search(r"Turbo (\S+)", term.text)[1]
        report(f"A class on {name}", f"`train` {rate(300_000 / took)}", f"turbo {turbo}")


def _puzzles():
    checks = [["tui-gold", "puzzles", n, "--check", *a[0].split()] for n, a in ANSWERS.items()]
    whole = [seconds(partial(subprocess.run, words, capture_output=True)) for words in checks]
    alone = [seconds(partial(judge, find_puzzle(name), Answer())) for name in ANSWERS]
    report("A puzzle's verdict, at worst", f"{max(alone):.3f} s", f"the command {max(whole):.2f} s")


def _memory():
    def gigabytes(field):
        status = Path(f"/proc/{term.process.pid}/status").read_text()
        kilobytes = int(re.search(field + r":\s*(\d+)", status)[1])
        return f"{kilobytes / 1e6:.2f} GB"

    with Terminal(ENDLESS.format("2048.txt")) as term:
        term.expect("Episode")
        term.send("t")
        term.wait(20)
        report("The game on 2048x2048", gigabytes("VmRSS"), f"at most {gigabytes('VmHWM')}")
        term.send(" m")
        for _ in range(14):
            term.send(f"{RIGHT}1")
            term.wait(1.5)
        term.send("mt")
        term.wait(10)
        report("After 14 edits", gigabytes("VmRSS"), f"at most {gigabytes('VmHWM')}")
