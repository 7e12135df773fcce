"""The real program, in a real terminal."""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

import tui_gold
from tests.homework import edited, late, saved
from tui_gold.machine import state_directory
from tui_gold.tui import autosave

pytest.importorskip("termios", reason="pseudo-terminals need Unix")

import termios

from tests.terminal import LEFT, QUERY, RIGHT, Terminal

pytestmark = pytest.mark.slow

PAUSED = "tui-gold play 7x17 --paused --seed 1"


def test_fifty_presses_of_n_are_fifty_steps_of_train(cli):
    with Terminal(f"{PAUSED} --save q.npy") as term:
        term.expect("Paused")
        term.send("n" * 50 + "q")
        assert term.wait_for_exit() == 0
    cli("train 7x17 --steps 50 --seed 1 --save expected.npy")
    assert np.load("q.npy").any()
    assert Path("q.npy").read_bytes() == Path("expected.npy").read_bytes()


def test_a_paused_game_sends_nothing_and_stray_bytes_are_harmless():
    with Terminal(PAUSED) as term:
        term.expect("the best takes 6")
        term.wait(0.5)
        assert term.load(0.5)[0] == 0
        junk = bytes(random.Random(1).choices(range(128, 256), k=200))
        term.send(junk + b"\x1b[<0;99999;-5M\x1b[1;1R\x1b[999999999999999u\x1b[")
        term.wait(0.5)
        term.send("n")
        term.expect("Steps 1 ")
        term.send("\x03")
        assert term.wait_for_exit() == 0


@pytest.mark.parametrize(("words", "shown"), [("play 7x17", "Episode"), ("play", "choose a map")])
def test_the_usual_launch_loads_no_library_that_it_can_do_without(words, shown):
    with Terminal([sys.executable, "-X", "importtime", "-m", "tui_gold", *words.split()]) as term:
        term.expect(shown)
        loaded = set(re.findall(r"\| +(\w+)\r", term.received.decode(errors="replace")))
    assert "textual" in loaded
    assert not loaded & {"pydantic", "numba", "scipy", "matplotlib", "gymnasium"}


def test_a_first_launch_compiles_in_another_process_and_a_second_need_not():
    def helpers_of(term):
        term.expect("Paused")
        return psutil.Process(term.process.pid).children()

    Path("numba.py").write_text("open('imported', 'w')")
    empty = {"NUMBA_CACHE_DIR": "cache"}
    with Terminal(f"{PAUSED} --kiosk", env=empty) as term:
        assert not helpers_of(term)
    with Terminal(PAUSED, env=empty) as term:
        (helper,) = helpers_of(term)
        term.send("q")
        assert term.wait_for_exit() == 0
        assert not psutil.wait_procs([helper], 1)[1] or helper.status() == psutil.STATUS_ZOMBIE
    with Terminal(f"{PAUSED} --until never", env=empty) as term:
        (helper,) = helpers_of(term)
        while helper.status() != psutil.STATUS_ZOMBIE:
            term.wait(0.1)
        cached = sorted(Path("cache").rglob("*.nb?"))
        term.send("t")
        term.expect(r"Steps \d+,\d+,")
        assert any("advance" in path.name for path in cached)
        assert sorted(Path("cache").rglob("*advance*")) == [
            p for p in cached if "advance" in p.name
        ]
    with Terminal(PAUSED, env=empty) as term:
        assert not helpers_of(term)
    assert not Path("imported").exists()


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP", "hang-up", "vanish"])
def test_nothing_is_lost_however_it_ends(ending):
    with Terminal(PAUSED, controlling=ending != "vanish") as term:
        term.expect("Paused")
        term.send(f"nnnnnnnm{RIGHT}kk1")
        term.expect("wall: no")
        if ending.startswith("SIG"):
            term.process.send_signal(getattr(signal, ending))
        else:
            term.hang_up()
        assert term.wait_for_exit() == 0
        if ending.startswith("SIG"):
            assert b"\x1b[?1049l" in term.received
            assert termios.tcgetattr(term.fd)[3] & termios.ECHO
    kept = tui_gold.load(autosave.latest())
    assert kept.steps == 7 and "#" in autosave.latest().with_suffix(".txt").read_text()

    with Terminal("tui-gold play --resume --paused --save q.npy") as term:
        term.expect("Steps 7 ")
        term.send("nnnq")
        term.expect("unsaved edits")
        term.send("n")
        assert term.wait_for_exit() == 0
    assert np.array_equal(np.load("q.npy"), tui_gold.train(kept, steps=3).q)


@pytest.mark.parametrize("pest", ["\x03", signal.SIGTERM, signal.SIGHUP], ids=str)
def test_no_number_of_interrupts_cuts_the_last_save_short(pest):
    with Terminal(f"{PAUSED} --save run.npz") as term:
        term.expect("Paused")
        term.send("nnnnn")
        term.expect("Steps 5 ")
        while term.process.poll() is None:
            if isinstance(pest, str):
                term.send(pest)
            else:
                term.process.send_signal(pest)
            term.wait(0.001)
        assert term.wait_for_exit() == 0 and b"Saved run.npz" in term.received
    assert tui_gold.load("run.npz").steps == tui_gold.load(autosave.latest()).steps == 5


def test_ctrl_c_twice_at_once_does_not_wait_for_the_question_about_edits():
    with Terminal(PAUSED) as term:
        term.expect("Paused")
        term.send(f"m{RIGHT}1n")
        term.expect("Steps 1 ")
        term.send("\x03\x03")
        assert term.wait_for_exit() == 0 and b"The edited map is kept" in term.received
    assert "#" in autosave.edits_of(autosave.latest()).read_text()


def test_a_killed_game_resumes_under_one_file_and_a_restart_is_undone():
    with Terminal(PAUSED) as term:
        term.expect("Paused")
        term.send("nnnnn")
        deadline = time.monotonic() + 60
        while not list(state_directory().glob("game-*")) and time.monotonic() < deadline:
            term.wait(0.05)
    with Terminal("tui-gold play --resume --paused") as term:
        for keys, expected in (("", "Steps 5 "), ("r", "Press u"), ("un", "Steps 6 ")):
            term.send(keys)
            term.expect(expected)
        term.send("q")
        assert term.wait_for_exit() == 0
    assert [tui_gold.load(path).steps for path in state_directory().iterdir()] == [6]


def test_keypad_and_cyrillic_keys_work_however_the_terminal_reports_them():
    with Terminal(f"{PAUSED} --until never") as term:
        term.expect("Paused")
        assert re.findall(rb"\x1b\[>(\d+)u", term.received) == [b"0"]
        for key, speed in (
            ("\x1b[57413;129;43u", 10),
            ("\x1bOk", 30),
            ("\x1b[57412u", 10),
            ("\x1bOm", 4),
        ):
            term.send(key)
            term.expect(f" {speed} steps/s")
        term.send(f"\x1b[{ord('с')};5u")
        assert term.wait_for_exit() == 0


@pytest.mark.skipif(not shutil.which("bash"), reason="needs a shell with job control")
def test_ctrl_z_goes_to_the_shell_and_back_but_undoes_in_the_editor():
    with Terminal("bash --norc --noprofile", env={"HISTFILE": ""}) as term:
        term.send(f"{PAUSED} --save run.npz\r")
        term.expect("Paused")
        (game,) = psutil.Process(term.process.pid).children()
        try:
            term.send("nnn")
            term.expect("Steps 3 ")
            term.send("\x1a")
            term.expect("Stopped")
            assert b"\x1b[?1049l" in term.received
            term.send("clear\r")  # The emulator has one screen, where terminals have two.
            term.expect(r"\A(?![\s\S]*Steps)")
            term.send("fg\r")
            term.expect(r"(?s)Paused.*Steps 3 .*quit")
            term.send("m\x1a")
            term.expect("no edit or restart to undo")
            term.send("mn")
            term.expect("Steps 4 ")
            term.send("\x1a")
            term.expect("Stopped")
            term.send("kill %1\r")
            term.expect("Saved run.npz")
        finally:
            with suppress(psutil.NoSuchProcess):
                game.kill()
        term.send("clear; tui-gold play cliff --kiosk --paused\r")
        term.expect("cliff ·")
        term.send("\x1a")
        term.expect("no shell")
    assert tui_gold.load("run.npz").steps == 4


def test_frames_wait_for_the_link_and_training_does_not():
    with Terminal("tui-gold play cliff --until never --save run.npz") as term:
        term.expect("Episode")
        term.send("++++")
        term.expect("Episode [1-9]")
        # Read nothing and answer nothing for a while, as if the link had stalled.
        before = len(term.received)
        subprocess.run(["sleep", "2"], check=True)
        assert len(term._read(1 << 20)) < 10_000
        assert QUERY in term.received[:before]
        term.send("q")
        assert term.wait_for_exit() == 0
    assert tui_gold.load("run.npz").steps > 300


def test_a_terminal_that_never_answers_is_still_drawn_on():
    with Terminal(PAUSED, answers=False) as term:
        term.expect("Paused")
        term.send("n")
        term.expect("Steps 1 ")
        assert term.received.count(QUERY) == 1


@pytest.mark.parametrize(
    ("env", "forbidden"),
    [
        ({"LANG": "C", "LC_CTYPE": None}, rb"[\x80-\xff]"),
        ({"NO_COLOR": "1"}, rb"[\[;](3[0-8]|4[0-8]|9[0-7]|10[0-7])(;[\d;]*)?m"),
        ({"TERM": "xterm"}, rb"[34]8;[25];"),
        ({}, rb"[34]8;2;"),
    ],
    ids=["ascii", "no colour", "16 colours", "256 colours"],
)
def test_only_what_the_terminal_can_show_is_sent(env, forbidden):
    with Terminal(PAUSED, env=env) as term:
        term.expect("Paused")
        for keys, expected in (
            ("eeev", "Values"),
            ("zv", "Q-values "),
            ("?", "Help"),
            ("?o", "Options"),
        ):
            term.send(keys)
            term.expect(expected)
        assert re.search(forbidden, term.received) is None


def test_without_a_usable_terminal_it_says_what_to_do():
    piped = subprocess.run(PAUSED.split(), capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert piped.returncode == 2 and "ssh -t" in piped.stderr and "train" in piped.stderr
    with Terminal(PAUSED, env={"TERM": "dumb"}) as term:
        assert term.wait_for_exit() == 2


def test_the_bare_command_opens_the_picker_and_an_idle_kiosk_ends():
    with Terminal("tui-gold") as term:
        term.expect("choose a map")
    with Terminal("tui-gold demo --kiosk --idle 1") as term:
        assert term.wait_for_exit() == 0
        assert b"no key was pressed" in term.received
    assert not state_directory().exists()


def test_ctrl_c_in_train_keeps_the_run_and_the_rest_can_follow():
    with Terminal("tui-gold train 7x17 --steps 1e14 --save run.npz") as term:
        term.expect(r"Episode [\d,]+, step")
        term.send("\x03")
        assert term.wait_for_exit() == 130
    run = tui_gold.load("run.npz")
    assert run.stopped_by == "interrupted" and run.steps + run.stop_left["steps"] == 10**14


def test_output_into_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    for words in ("maps", "generate 500x500", "solve 7x17 --json"):
        done = subprocess.run(
            [sys.executable, "-m", "tui_gold", *words.split()],
            stdout=writer,
            stderr=subprocess.PIPE,
        )
        assert done.stderr == b""
    os.close(writer)


def test_an_endless_rule_pauses_the_game_which_can_still_be_left_and_saved():
    Path("rule.py").write_text(
        "def target(t):\n    while t.state == 58:\n        pass\n"
        "    return t.reward + t.gamma * max(t.next_q)\n"
    )
    with Terminal(f"{PAUSED} --algo rule.py --save run.npz") as term:
        term.expect("Paused")
        term.send("t")
        term.expect("line 2: stuck in this loop")
        term.send("q")
        assert term.wait_for_exit() == 0
    assert tui_gold.load("run.npz").settings.algo == "rule.py"


def test_a_held_key_leaves_the_screen_alive_and_the_way_out_open(cli):
    Path("maze.txt").write_text(cli("generate 41 --maze --seed 1"))
    with Terminal(
        "tui-gold play maze.txt --paused --seed 1 --alpha 0 --max-steps 1e7 --save run.npz"
    ) as term:
        term.expect("Paused")
        term.send("e" * 2000)
        term.expect("Steps [1-9]")
        term.send("q")
        assert term.wait_for_exit() == 0
    assert tui_gold.load("run.npz").episodes < 2000


def times_drawn(term, key):
    """How often the robot is drawn after a key."""
    term.wait(0.5)
    before = len(term.received)
    term.send(key)
    term.expect("driven")
    term.wait(1)
    drawn = term.received[before:].decode()
    return len(re.findall("🤖", drawn))


def test_the_robot_slides_unless_the_link_is_busy():
    frames = []
    for link in ({}, {"rate": 1500, "buffer": 100_000}):
        with Terminal(PAUSED, **link) as term:
            term.expect("(?s)best takes 6.*quit")
            term.send("d")
            term.expect("The arrows move")
            frames.append(times_drawn(term, LEFT))
    assert frames[0] > 2 >= frames[1] > 0


def test_prints_and_an_endless_loop_leave_the_screen_whole_and_the_game_saved():
    noise = "print('\\x1b[2Jnoise', obs); logging.warning('noise')\n        future = 0"
    source = "import logging\nlogging.basicConfig()\n" + late("while True: pass")
    saved(edited(source, "future = 0", noise))
    with Terminal(f"{PAUSED} --algo agent.py --save run.npz") as term:
        term.expect("Paused")
        term.send("n")
        term.expect("It printed: WARNING:root:noise")
        term.send("t")
        term.expect("line 18: stuck in learn")
        term.send("nq")
        assert term.wait_for_exit() == 0
        assert b"\x1b[2Jnoise" not in term.received and b"noise\r\n" not in term.received
    assert tui_gold.load(Path("run.npz")).steps > 0
