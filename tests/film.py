"""python -m tests.film: records the real game as docs/game.gif, and the first lesson's pictures.

Needs the DejaVu Sans Mono and Noto Color Emoji fonts, where Debian puts them.
"""

import sys
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import pyte
from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len

from tests.terminal import UNKNOWN_TO_PYTE, Terminal

DOCS = Path(__file__).parent.parent / "docs"
WIDTH, HEIGHT = 12, 24
FONTS = Path("/usr/share/fonts/truetype")
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]
FRAME_SECONDS = 0.125
# The smallest window in which this map has room for sprites of eight pixels.
SIZE = (156, 41)


@cache
def tile(glyph, ink, paper, bold):
    image = Image.new("RGB", (WIDTH * cell_len(glyph), HEIGHT), paper)
    pen = ImageDraw.Draw(image)
    if 0 <= (dots := ord(glyph) - 0x2800) < 256:
        for bit, (across, down) in enumerate(BRAILLE_DOTS):
            if dots >> bit & 1:
                pen.rectangle([2 + 6 * across, 2 + 6 * down, 4 + 6 * across, 4 + 6 * down], ink)
    elif glyph in "▀▄":  # Terminals draw these edge to edge, and the font does not.
        top = 0 if glyph == "▀" else HEIGHT // 2
        pen.rectangle([0, top, WIDTH, top + HEIGHT // 2 - 1], ink)
    elif cell_len(glyph) == 2:
        large, font = Image.new("RGB", (136, 128), paper), FONTS / "noto/NotoColorEmoji.ttf"
        ImageDraw.Draw(large).text(
            (0, 0), glyph, font=ImageFont.truetype(font, 109), embedded_color=True
        )
        image = large.resize(image.size)
    else:
        font = FONTS / f"dejavu/DejaVuSansMono{'-Bold' * bold}.ttf"
        pen.text((0, 0), glyph, ink, ImageFont.truetype(font, 20))
    return image


def picture(screen):
    image = Image.new("RGB", (screen.columns * WIDTH, screen.lines * HEIGHT))
    for y in range(screen.lines):
        for x, cell in screen.buffer[y].items():
            if cell.data:
                ink = "#ffffff" if cell.fg == "default" else f"#{cell.fg}"
                image.paste(tile(cell.data, ink, f"#{cell.bg}", cell.bold), (x * WIDTH, y * HEIGHT))
    return image


def film(folder):
    command = [sys.executable, "-m", "tui_gold", "play", "maps/7x17.txt", "--seed", "1"]
    lengths = []

    def record(count):
        for _ in range(count):
            term.wait(FRAME_SECONDS)
            lengths.append(len(term.received))

    with Terminal(command, SIZE, env={"COLORTERM": "truecolor", "XDG_STATE_HOME": folder}) as term:
        term.expect("the best takes")
        while "best route is found" not in term.text:
            record(1)
        record(24)
        for _ in range(2):
            term.send("v")
            record(16)
    # Drawn afterwards, since that is slower than the game.
    screen, frames = pyte.Screen(*SIZE), []
    stream = pyte.ByteStream(screen)
    for start, end in pairwise([0, *lengths]):
        stream.feed(UNKNOWN_TO_PYTE.sub(b"", term.received[start:end]))
        frames.append(picture(screen).reduce(2))
    # It opens on the finished route, for viewers that show only the first frame.
    return [frames[-48], *frames]


def lesson(folder):
    command = [sys.executable, "-m", "tui_gold", "play", "2x2", "--paused", "--seed", "20"]
    with Terminal(
        command, (100, 24), env={"COLORTERM": "truecolor", "XDG_STATE_HOME": folder}
    ) as term:
        term.expect("the best takes")
        term.send("vv")
        for number, steps in enumerate((1, 1, 4), 1):
            term.send("n" * steps)
            term.wait(2)
            picture(term.screen).save(DOCS / f"lesson-{number}.png", optimize=True)


if __name__ == "__main__":
    with TemporaryDirectory() as state:
        lesson(state)
        first, *rest = film(state)
    sample = Image.new("RGB", (first.width, 3 * first.height))
    for place, frame in enumerate((first, rest[len(rest) // 2], rest[-1])):
        sample.paste(frame, (0, place * first.height))
    colours = sample.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (
        frame.quantize(palette=colours, dither=Image.Dither.NONE) for frame in (first, *rest)
    )
    first.save(
        DOCS / "game.gif",
        save_all=True,
        append_images=rest,
        duration=[1500] + [1000 * FRAME_SECONDS] * len(rest),
        loop=0,
    )
