"""The painter's bytes, read back by an independent terminal emulator."""

import math
from types import SimpleNamespace

import pyte
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style

from tui_gold.render.look import Look, to_ascii
from tui_gold.tui.terminal.link import LIMIT_CREDIT_SECONDS, QUERY, Link
from tui_gold.tui.terminal.painter import Painter

CELL = st.tuples(
    st.sampled_from(["ab", "  ", "x ", "🤖", "→·"]),
    st.sampled_from(["default", "red", "blue"]),
    st.sampled_from(["default", "green"]),
    st.booleans(),
)
FRAME = st.lists(st.lists(CELL, min_size=4, max_size=4), min_size=2, max_size=2)


@given(st.lists(FRAME, min_size=1, max_size=5))
def test_the_terminal_ends_up_showing_each_frame(frames):
    painter, screen = Painter(), pyte.Screen(9, 2)
    painter.resize(9, 2)
    for frame in frames:
        for y, row in enumerate(frame):
            line = [
                Segment(text, Style(color=ink, bgcolor=paper, bold=bold))
                for text, ink, paper, bold in row
            ]
            painter.put(0, y, line, Look())
        pyte.Stream(screen).feed(painter.difference())
        assert painter.difference() == ""
        for y, row in enumerate(frame):
            for place, (text, ink, paper, bold) in enumerate(row):
                shown = screen.buffer[y][2 * place]
                assert (shown.data, shown.bg) == (text[0], paper)
                assert text[1:] != "b" or screen.buffer[y][2 * place + 1].data == "b"
                assert text[0] == " " or (shown.fg, shown.bold) == (ink, bold)


@given(st.text(st.characters(categories=["L", "N", "S", "P"]), max_size=1))
def test_ascii_stand_ins_keep_their_width(text):
    text = set_cell_size(text, 2)
    assert to_ascii(text).isascii() and len(to_ascii(text)) == cell_len(text)


COLOURS = st.sampled_from(["#102030", "#ff0000", "#5f87af", "#abcdef"])


@given(st.lists(st.lists(st.tuples(COLOURS, COLOURS), min_size=8, max_size=8), max_size=4))
def test_half_blocks_keep_their_upper_and_lower_colours(frames):
    painter, screen = Painter(), pyte.Screen(9, 1)
    painter.resize(9, 1)
    for pixels in frames:
        line = [
            Segment(" " if upper == lower else "▀", Style(color=upper, bgcolor=lower))
            for upper, lower in pixels
        ]
        painter.put(0, 0, line, Look("truecolor"))
        pyte.Stream(screen).feed(painter.difference())
        for x, pair in enumerate(pixels):
            cell = screen.buffer[0][x]
            ink, paper = f"#{cell.fg}", f"#{cell.bg}"
            halves = {"▀": (ink, paper), "▄": (paper, ink), "█": (ink, ink), " ": (paper, paper)}
            assert halves[cell.data] == pair


def test_a_ration_holds_back_frames_but_never_the_answer_to_a_key(monkeypatch):
    monkeypatch.setattr("tui_gold.tui.terminal.link.time", SimpleNamespace(monotonic=lambda: 50.0))
    link = Link()
    link.rate_limit = 1000
    link.wrap("x" * (2000 - len(QUERY)))
    link.answered()
    assert link.seconds_until_ready(for_key=False) == 2 - LIMIT_CREDIT_SECONDS
    assert link.seconds_until_ready(for_key=True) == 0
    link.rate_limit = math.inf
    assert link.seconds_until_ready(for_key=False) == 0
