"""Suiting the output to the terminal, and keeping users' text from controlling it."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from rich.cells import cell_len

from tests.test_screens import playing
from tui_gold.cli.output import Printer
from tui_gold.render import look
from tui_gold.render.look import detect


async def test_an_empty_no_color_counts_as_unset(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert detect("256").depth is None
    monkeypatch.setenv("NO_COLOR", "")
    async with playing("dyna-maze", look=detect("256")) as player:
        strips = player.app.screen._compositor.render_strips()
        papers = {part.style.bgcolor.name for strip in strips for part in strip if part.style}
        wall = player.app.look.colours("bomb").grounds["wall"][0]
        assert player.app.look.depth == "256" and wall in papers


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux shows a process's first variables")
@pytest.mark.parametrize("utf8_mode", [[], ["-X", "utf8=0"]], ids=["plain", "without UTF-8 mode"])
@pytest.mark.parametrize(
    ("variables", "glyphs"),
    [
        ({"LC_CTYPE": "C.UTF-8"}, "emoji"),
        ({"LC_CTYPE": "C.UTF-8", "LANG": "C"}, "emoji"),
        ({}, "ascii"),
        ({"LANG": "POSIX"}, "ascii"),
        ({"LC_CTYPE": "C", "LANG": "C.UTF-8"}, "ascii"),
    ],
)
def test_the_users_locale_is_told_from_pythons_stand_in(utf8_mode, variables, glyphs):
    others = {name: value for name, value in os.environ.items() if name[:3] not in ("LC_", "LAN")}
    code = "from tui_gold.render.look import detect; print(detect('256').glyph_set)"
    printed = subprocess.check_output(
        [sys.executable, *utf8_mode, "-c", code], env=others | variables, text=True
    )
    assert printed.strip() == glyphs


def test_the_classic_windows_console_gets_no_emoji(monkeypatch):
    windows = SimpleNamespace(platform="win32", stdout=SimpleNamespace(encoding="utf-8"))
    monkeypatch.setattr(look, "sys", windows)
    monkeypatch.setattr(os, "environ", {})
    assert detect("standard").glyph_set == "ascii"
    assert detect("standard", "emoji").glyph_set == "emoji"
    os.environ["WT_SESSION"] = "1"
    assert detect("truecolor").glyph_set == "emoji"


@pytest.mark.parametrize("colour", [False, True])
def test_printed_text_carries_no_control_codes(capsys, monkeypatch, colour):
    if colour:
        monkeypatch.setenv("FORCE_COLOR", "1")
    out, name = Printer(), "lab\x1b]0;title\x07\x9b2J\u202e\udce9"
    out.show(name)
    out.warnings([name])
    out.table([["map", "steps"], [name, "1"]])
    printed = capsys.readouterr().out
    assert printed.count("lab]0;title") == 3
    assert not any(code in printed for code in ("\x1b]", "\x07", "\x9b", "\u202e", "\udce9"))
    if not colour:
        assert len(set(map(cell_len, printed.splitlines()[-3:]))) == 1
