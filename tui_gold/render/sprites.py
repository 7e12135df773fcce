"""The pixel art. A sprite is letters, each of which stands for one of the inks in `colours.py`."""

from functools import lru_cache

import numpy as np

from tui_gold.jit import Array
from tui_gold.render.canvas import number_of
from tui_gold.render.colours import Colours

# In smaller cells, things are drawn as glyphs.
SMALLEST = 6

# Each at several sizes, side by side.
_DRAWN = {
    "robot": """
        ..rr..  ...rr...  ....rr....  ......rr......
        mmmmmm  .mmmmmm.  ....MM....  ......MM......
        mcvvcm  mvvvvvvm  .mmmmmmmm.  ..mmmmmmmmmm..
        mmmmmm  mvcvvcvm  .mvvvvvvm.  .mmvvvvvvvvmm.
        .MMMM.  .mmmmmm.  MmvcvvcvmM  MmmvccvvccvmmM
        .M..M.  ..MMMM..  .mvvvvvvm.  MmmvccvvccvmmM
                .mMMMMm.  .mmmmmmmm.  .mmvvvvvvvvmm.
                ..M..M..  ...MMMM...  ..mmmmmmmmmm..
                          .mMMrrMMm.  .....MMMM.....
                          ..MM..MM..  .MMmmmmmmmmMM.
                                      .M.mmmrrmmm.M.
                                      .m.mmmmmmmm.m.
                                      ....MM..MM....
                                      ...MMM..MMM...
    """,
    "bomb": """
        ...ky.  .....ky.  ......kky.  ..........y.y.
        ..kk..  ....k...  .....k..o.  ........kk.o..
        .kwkk.  ..kkkk..  ...kkkk...  .......k..y.y.
        .kkkk.  .kwkkkk.  ..kkkkkk..  ......kk......
        ..kk..  .kkkkkk.  .kkwkkkkk.  ....kkkkkk....
        ......  .kkkkkk.  .kwkkkkkk.  ...kkkkkkkk...
                ..kkkk..  .kkkkkkkk.  ..kkwwkkkkkk..
                ........  ..kkkkkk..  ..kwwkkkkkkk..
                          ...kkkk...  ..kwkkkkkkkk..
                          ..........  ..kkkkkkkkkk..
                                      ..kkkkkkkkkk..
                                      ...kkkkkkkk...
                                      ....kkkkkk....
                                      ..............
    """,
    "gold": """
        .yyyy.  ......W.  ........W.  ...........W..
        yYyyyd  ..yyyy..  ...yyyy...  ..........WWW.
        yYyyyd  .yYyyyd.  ..yyyyyd..  ....yyyyyy.W..
        yYyyyd  .yYyyyd.  .yyYyydyd.  ...yyyyyyyd...
        yyyyyd  .yYyyyd.  .yyYyydyd.  ..yyYYyyyyyd..
        .dddd.  .yyyyyd.  .yyYyydyd.  ..yYyyddyyyd..
                ..dddd..  .yyYyydyd.  ..yYyyddyyyd..
                ........  ..yyyyyd..  ..yYyyddyyyd..
                          ...dddd...  ..yyyyddyyyd..
                          ..........  ..yyyyyyyydd..
                                      ...yyyyyydd...
                                      .W..dddddd....
                                      ..............
                                      ..............
    """,
    "start": """
        ......  ........  ..........  ..............
        .WW...  .WW.....  ..WWWW....  ..............
        .WWW..  .WWWW...  ..WWWWWW..  ....WWWW......
        .W....  .WW.....  ..WWWWWWW.  ....WWWWWW....
        .W....  .W......  ..WWWWW...  ....WWWWWWWW..
        ......  .W......  ..W.......  ....WWWWWW....
                .W......  ..W.......  ....WWWW......
                ........  ..W.......  ....W.........
                          .WWW......  ....W.........
                          ..........  ....W.........
                                      ....W.........
                                      ...WWW........
                                      ..............
                                      ..............
    """,
}
_ARROW = """
    ..#..  ...#...
    .#...  ..##...
    #####  .######
    .#...  #######
    ..#..  .######
           ..##...
           ...#...
"""
# For where there are no half blocks. Each is three lines of five characters.
TEXT_ART = {
    "robot": " _T_ \n[o_o]\n/|_|\\",
    "bomb": "  ,-*\n(###)\n `-' ",
    "gold": " .-. \n($$$)\n `-' ",
    "hole": " .-. \n(   )\n `-' ",
    "win": "\\ | /\n[^_^]\n$$$$$",
    "blast": "\\\\|//\n-X X-\n//|\\\\",
    "splash": "' ! '\n[x_x]\n~~~~~",
}


def _sizes(art: str) -> dict[int, Array]:
    rows = [row for row in art.split("\n") if row.strip()]
    sizes, left = {}, len(rows[0]) - len(rows[0].lstrip())
    for size in map(len, rows[0].split()):
        sizes[size] = np.array([list(row[left : left + size]) for row in rows[:size]])
        left += size + 2
    return sizes


@lru_cache(maxsize=256)
def sprite(name: str, side: int, colours: Colours, swaps: str = "") -> Array | None:
    """The largest that fits in `side` pixels, if any. `swaps` such as "mn" turns ink m into n."""
    if name not in _DRAWN or side < SMALLEST:
        return None
    sizes = _sizes(_DRAWN[name])
    # The smaller drawings are too coarse to enlarge.
    scales = {size: side // size if size >= 10 else min(side // size, 1) for size in sizes}
    size = max(sizes, key=lambda size: (size * scales[size], size))
    letters = sizes[size].repeat(scales[size], axis=0).repeat(scales[size], axis=1)
    swapped = dict(zip(swaps[::2], swaps[1::2], strict=True))
    return inked(letters, {k: colours.inks[swapped.get(k, k)] for k in colours.inks})


def inked(letters: Array, inks: dict[str, str]) -> Array:
    picture = np.zeros(letters.shape, np.uint16)
    for letter, colour in inks.items():
        picture[letters == letter] = number_of(colour)
    return picture


def polar(side: int) -> tuple[Array, Array]:
    """For each pixel of a square: its distance from the centre (1 at an edge) and its angle."""
    y, x = (np.indices((side, side)) - (side - 1) / 2) / (side / 2)
    return np.hypot(y, x), np.arctan2(y, x)


@lru_cache(maxsize=256)
def burst(ending: str, side: int, colours: Colours) -> Array:
    """A blast, a splash or a win's confetti, in a square of `side` pixels."""
    radius, angle = polar(side)
    if ending == "blast":
        edge = 0.8 + 0.25 * np.cos(8 * angle)
        rings = [radius < share * edge for share in (0.3, 0.55, 0.8, 1.0)]
        letters = np.select(rings, list("Yyor"), ".")
    elif ending == "splash":
        drops = (radius > 0.7) & (radius < 1) & (np.cos(8 * angle) > 0.2)
        letters = np.select([radius < 0.2, radius < 0.42, radius < 0.55, drops], list("Wcbb"), ".")
    else:
        y, x = np.indices((side, side)) // (1 + side // 32)
        scatter = (x * 37 + y * 59 + x * y * 17) % 23
        specks = (radius > 0.62) & (radius < 1.1) & (scatter < 6) & ((x + y) % 2 == 0)
        letters = np.where(
            specks | (specks[::-1, ::-1] & (side < 16)), np.array(list("yWcyxo"))[scatter % 6], "."
        )
    return inked(letters, colours.inks)


@lru_cache(maxsize=64)
def arrow(action: int, side: int) -> Array:
    """Which pixels an action's arrow covers, in a square of five or more."""
    size = 5 if side < 7 else 7
    pixels = (_sizes(_ARROW)[size] == "#").repeat(side // size, 0).repeat(side // size, 1)
    return np.rot90(pixels, action)


@lru_cache(maxsize=16)
def die(side: int, colours: Colours) -> Array:
    """The sign of a move made at random."""
    face = np.array([list(row) for row in (".xxx.", "xvxxx", "xxvxx", "xxxvx", ".xxx.")])
    scale = max(side // 10, 1)
    return inked(face.repeat(scale, axis=0).repeat(scale, axis=1), colours.inks)
