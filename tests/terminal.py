"""Runs a program in a real pseudo-terminal, behind a slow link if asked."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time
from contextlib import suppress

import psutil
import pyte

QUERY = b"\x1b[6n"
# Keyboard-protocol and mode queries, which pyte would print as text.
UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[[<>]\d*u|\x1b\[\?\d+\$p")
UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")


class Terminal:
    """The user's end. The link carries `rate` bytes a second, and takes `buffer` bytes ahead."""

    def __init__(
        self, command, size=(80, 24), env=None, rate=None, buffer=0, controlling=True, answers=True
    ):
        self.received = bytearray()
        self._rate, self._buffer, self._answers = rate, buffer, answers
        self._in_flight, self._allowance, self._shown = bytearray(), 0.0, 0
        self._screen = pyte.Screen(*size)
        self._parser = pyte.ByteStream(self._screen)
        self.fd, child = os.openpty()
        modes = termios.tcgetattr(child)
        modes[3] |= termios.NOFLSH  # Or a late Ctrl+C could discard output that was not yet read.
        termios.tcsetattr(child, termios.TCSANOW, modes)
        self._is_open = True
        self.resize(*size)
        unset = dict.fromkeys(("COLUMNS", "LINES", "COLORTERM", "NO_COLOR", "TMUX", "LC_ALL"))
        variables = {
            **os.environ,
            **unset,
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            **(env or {}),
        }
        self._last_tick = time.perf_counter()
        self.process = subprocess.Popen(
            command.split() if isinstance(command, str) else command,
            stdin=child,
            stdout=child,
            stderr=child,
            env={name: value for name, value in variables.items() if value is not None},
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if controlling else None,
        )
        os.close(child)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    @property
    def screen(self):
        self._parser.feed(UNKNOWN_TO_PYTE.sub(b"", self.received[self._shown :]))
        self._shown = len(self.received)
        return self._screen

    @property
    def text(self):
        screen = self.screen
        rows = (screen.buffer[y] for y in range(screen.lines))
        return "\n".join("".join(row[x].data for x in range(screen.columns)) for row in rows)

    def send(self, keys):
        with suppress(OSError):
            os.write(self.fd, keys.encode() if isinstance(keys, str) else keys)

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def hang_up(self):
        if self._is_open:
            self._is_open = False
            os.close(self.fd)

    def wait(self, seconds):
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline:
            self._tick()

    def expect(self, pattern, timeout=60):
        """Seconds until the screen matches."""
        started, checked = time.perf_counter(), -1
        while (elapsed := time.perf_counter() - started) < timeout:
            if checked != (checked := len(self.received)) and re.search(pattern, self.text):
                return elapsed
            self._tick()
        raise AssertionError(f"{pattern!r} never showed on:\n{self.text}")

    def wait_for_exit(self, timeout=30):
        deadline = time.perf_counter() + timeout
        while self.process.poll() is None and time.perf_counter() < deadline:
            self._tick()
        self._tick()
        return self.process.poll()

    def load(self, seconds):
        """Bytes a second received, and the share of a core used."""
        process = psutil.Process(self.process.pid)
        received, cpu = len(self.received), sum(process.cpu_times()[:2])
        self.wait(seconds)
        cpu = sum(process.cpu_times()[:2]) - cpu
        return (len(self.received) - received) / seconds, cpu / seconds

    def _tick(self):
        time.sleep(0.002)
        data = self._cross_link() if self._rate else self._read(1 << 20)
        unanswered = max(0, len(self.received) - len(QUERY) + 1)
        self.received += data
        if self._answers and (queries := self.received.count(QUERY, unanswered)):
            self.send(b"\x1b[1;1R" * queries)

    def _cross_link(self):
        now = time.perf_counter()
        self._allowance = min(
            self._allowance + (now - self._last_tick) * self._rate, self._rate / 10
        )
        self._last_tick, due = now, int(self._allowance)
        self._in_flight += self._read(self._buffer + due - len(self._in_flight))
        data = bytes(self._in_flight[:due])
        del self._in_flight[:due]
        self._allowance -= len(data)
        return data

    def _read(self, most):
        data = b""
        with suppress(OSError):
            while self._is_open and len(data) < most and select.select([self.fd], [], [], 0)[0]:
                if not (chunk := os.read(self.fd, most - len(data))):
                    break
                data += chunk
        return data
