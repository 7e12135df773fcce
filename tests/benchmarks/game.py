"""The game, in a real terminal."""

import os
import re
import time
from pathlib import Path
from statistics import median

import psutil

import tui_gold
from tests.benchmarks.timing import command, once, rate, report
from tests.terminal import Terminal

SLOW_LINK = {"rate": 32_000, "buffer": 2_000_000}
ENDLESS = "tui-gold play {} --until never --seed 1"


def ms(seconds):
    return f"{1000 * seconds:.0f} ms"


def steps_on(term):
    return int(re.search(r"Steps ([\d,]+)", term.text)[1].replace(",", ""))


def into_turbo(term, seconds):
    term.expect("Episode")
    term.send("t")
    term.expect(r"Turbo [\d.]+M")
    term.wait(seconds)


def key_delays(term):
    """The median and worst, over every view and a pause."""
    delays = []
    for key, shows in [
        ("v", " Values"),
        ("v", r"Q-values(?! \()"),
        ("v", "Mistakes"),
        ("v", "Visits"),
        ("v", "Trail"),
        (" ", "Paused"),
        (" ", "Turbo"),
    ] * 4:
        term.send(key)
        delays.append(term.expect(shows))
        term.wait(0.37)
    return f"{ms(median(delays))}, at worst {ms(max(delays))}"


def run():
    _start_up()
    Path("64.txt").write_text(command("generate 64x64 --seed 21"))
    Path("1024.txt").write_text(command("generate 1024x1024 --seed 21"))
    for source, size in (
        ("7x17", (80, 24)),
        ("64.txt", (80, 24)),
        ("64.txt", (200, 50)),
        ("1024.txt", (80, 24)),
    ):
        _turbo(source, size)
    _links()


def _start_up():
    def until(pattern, **env):
        with Terminal("tui-gold play 7x17", env=env) as term:
            return term.expect(pattern)

    report("First frame", ms(median(until("Episode") for _ in range(7))))
    report("Robot moving, with nothing compiled", ms(until("Steps [1-9]", NUMBA_CACHE_DIR="empty")))
    with Terminal("tui-gold play 7x17") as term:
        report(
            "Left alone, the best route is announced", f"{term.expect('best route is found'):.0f} s"
        )
        term.send(" ")
        term.wait(2)
        report("Paused", "{:.0f} B/s, {:.1%} of a core".format(*term.load(3)))


def _turbo(source, size):
    name = f"{source} at {size[0]}x{size[1]}"
    trained = tui_gold.train(source, steps=300_000_000, seed=1)
    with Terminal(ENDLESS.format(source), size) as term:
        into_turbo(term, 4)
        before, started = steps_on(term), time.perf_counter()
        term.wait(6)
        elapsed = time.perf_counter() - started
        speed = (steps_on(term) - before) / elapsed
        report(
            f"Turbo, {name}",
            f"{rate(speed)}, {speed * trained.seconds / trained.steps:.0%} of `train`",
        )
        report(f"A key in turbo, {name}", key_delays(term))
        if size != (80, 24):
            return
        term.wait(42)
        term.send(" ")
        term.expect("Paused")
        delays = []
        for _ in range(5):
            term.wait(0.3)
            earlier = steps_on(term) - 1
            term.send("b")
            delays.append(term.expect(f"Steps {earlier:,}"))
        report(f"A step back after a minute of turbo, {name}", f"at worst {ms(max(delays))}")
        term.hang_up()
        report(f"Hang-up to saved and gone, {name}", ms(once(term.wait_for_exit)))


def _links():
    game = ENDLESS.format("64.txt")  # It scrolls, which makes for large frames.
    tmux = [
        "tmux",
        "-S",
        os.path.abspath("tmux"),
        "-f",
        "/dev/null",
        "-u",
        "new-session",
        f"{game}",
        ";",
        "set",
        "status",
        "off",
    ]
    for name, words in (("bare", game), ("in tmux", tmux)):
        with Terminal(words, **SLOW_LINK) as term:
            into_turbo(term, 10)
            report(f"A key in turbo at 32 KB/s, {name}", key_delays(term))
            term.send("q")
            report(f"Quitting at 32 KB/s, {name}", ms(once(term.wait_for_exit)))
    for source in ("7x17", "frozen-lake"):  # At 80x24, one has glyphs and the other sprites.
        with Terminal(ENDLESS.format(source)) as term:
            term.expect("Episode")
            term.send("+")
            term.expect("10 steps/s")
            report(f"Sent at ten steps a second, {source}", f"{term.load(10)[0] / 1000:.1f} KB/s")


def soak():
    Path("1024.txt").write_text(command("generate 1024x1024 --seed 21"))
    with Terminal(ENDLESS.format("7x17")) as small, Terminal(ENDLESS.format("1024.txt")) as large:
        for term in (small, large):
            into_turbo(term, 0)
        for minute in range(1, 11):
            for term in (small, large) * 600:
                term.wait(0.05)
            sizes = (psutil.Process(term.process.pid).memory_info().rss for term in (small, large))
            report(
                f"Minute {minute}, 7x17 and 1024x1024",
                *(f"{size / 2**20:.0f} MB" for size in sizes),
            )
