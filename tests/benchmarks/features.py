"""Everything that has no peer: at a usual size, and with ten times the cells."""

import random
from functools import partial
from pathlib import Path

import tui_gold
from tests.benchmarks.timing import command, once, rate, report, seconds
from tests.test_book_figures import COMMANDS
from tui_gold.agents import method_named
from tui_gold.grid.files.writer import write_map
from tui_gold.grid.generate import generate
from tui_gold.grid.kinds import Kind
from tui_gold.grid.library import load_map
from tui_gold.settings import ALGORITHMS

GAMMA_STUDY = (
    "sweep 7x17 --until stable --vary algo=q-learning,sarsa --vary gamma=0.1:0.9:0.1 --seeds 100"
)
MORE_METHODS = (
    {"algo": "monte-carlo", "exploration": "softmax"},
    {"algo": "sarsa", "exploration": "softmax"},
    {"exploration": "ucb"},
    {"features": "tiles"},
)


def run():
    grids = [generate(side, side, 21) for side in (20, 64)]
    Path("rule.py").write_text("def target(t):\n    return t.reward + t.gamma * max(t.next_q)\n")
    for algo in (*ALGORITHMS, "rule.py"):
        steps = 1000 if not method_named(algo).acts else 2_000_000
        jobs = (partial(tui_gold.train, grid, algo=algo, steps=steps, seed=1) for grid in grids)
        report(f"`{algo}`", *(rate(steps / seconds(job)) for job in jobs))
    for more in MORE_METHODS:
        jobs = (partial(tui_gold.train, grid, steps=2_000_000, seed=1, **more) for grid in grids)
        name = " ".join(f"--{setting} {value}" for setting, value in more.items())
        report(f"`{name}`", *(rate(2_000_000 / seconds(job)) for job in jobs))
    for until in ("optimal", "stable", "settled"):
        unmet = {
            "until": until,
            "epsilon": 0.2,
            "slip": 0,
            "stable_episodes": 10**9,
            "settled_change": 0,
        }
        runs = [tui_gold.train(grid, steps=20_000_000, seed=1, **unmet) for grid in grids]
        report(f"`--until {until}`", *(rate(run.steps / run.seconds) for run in runs))

    for side in (20, 64):
        Path(f"{side}.txt").write_text(command(f"generate {side}x{side} --seed 21"))
    for words in (
        "generate N --maze", "train N.txt --seed 1 --save N.npz", "train N.txt --seed 1 --slip 0.2",
        "show N.npz", "evaluate N.npz", "solve N.txt", "solve N.txt --slip 0.2",
        "show N.npz --figure N.png", "train N.txt --seed 1 --gif N.gif",
    ):  # fmt: skip
        times = (seconds(partial(command, words.replace("N", side))) for side in ("20", "64"))
        report(f"`{words}`", *(f"{time:.2f} s" for time in times))

    _layers()
    for name, line in COMMANDS.items():
        again = " --overwrite" if line.startswith("sweep") else ""
        report(name, f"{seconds(partial(command, line + again)):.1f} s")

    Path("maze.txt").write_text(command("generate 101x101 --maze --seed 21"))
    Path("huge.txt").write_text(command("generate 1024x1024 --seed 21"))
    for words in ("--help", "train 7x17", "train maze.txt", "solve huge.txt --json"):
        report(f"`{words}`", f"{seconds(partial(command, words)):.2f} s")
    report("Reading a 1024x1024 map", f"{seconds(partial(load_map, 'huge.txt')):.2f} s")
    report(
        "The gamma study, with figures",
        f"{once(partial(command, f'{GAMMA_STUDY} --out study')):.1f} s",
    )


def _layers():
    """Eight coins, a key and a door on 20x20, beside a plain field with as many states."""
    grid = generate(20, 20, 21, hazards=0.08)
    grid = grid.painted([(18, 17), (18, 18), (18, 19)], Kind.WALL).painted([(19, 17)], Kind.DOOR)
    grid = grid.painted([(18, 16), (19, 16), (19, 18)], Kind.FLOOR)
    floor = random.Random(21).sample(grid.states_of(Kind.FLOOR)[:300].tolist(), 9)
    key, *coins = map(grid.cell, floor)
    grid = grid.painted([key], Kind.KEY).painted(coins, Kind.COIN, payouts=5.0)
    Path("coins.txt").write_text(write_map(grid))
    for words in ("solve coins.txt", "solve coins.txt --slip 0.2", "train coins.txt --seed 1"):
        report(f"`{words}`", f"{seconds(partial(command, words)):.2f} s")
    speeds = []
    for each in (grid, generate(452, 453, 21, hazards=0.08)):
        runs = (tui_gold.train(each, steps=50_000_000, seed=1) for _ in range(3))
        speeds.append(max(run.steps / run.seconds for run in runs))
    report("Learning coins.txt", f"{rate(speeds[0])}, {speeds[0] / speeds[1]:.0%} of a plain field")
