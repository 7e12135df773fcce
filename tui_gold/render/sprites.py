"""The pixel art. A sprite is letters, each of which stands for one of the inks in `colours.py`."""

from functools import lru_cache

import numpy as np

from tui_gold.grid.moves import DOWN_LEFT, STAY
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
    "key": """
        ......  ........  ..........  ..............
        ggg...  ........  ..........  ..............
        g.gggg  .gg.....  .ggg......  ..............
        ggg.gg  g..ggggg  gg.gg.....  ..gggg........
        .....g  g..g.g.g  g...gggggg  .gggggg.......
        ......  .gg..g.g  gg.gg..g.g  .gg..gggggggg.
                ........  .ggg...g.g  .gg..gggggggg.
                ........  ..........  .gggggg..gg.g.
                          ..........  ..gggg...gg.g.
                          ..........  .........g..g.
                                      ..............
                                      ..............
                                      ..............
                                      ..............
    """,
    "door": """
        .gggg.  ..gggg..  ...gggg...  ....gggggg....
        gddddg  .gddddg.  .ggddddgg.  ..gggddddggg..
        gdvvdg  gddddddg  gddddddddg  .ggddddddddgg.
        gdvvdg  gddvvddg  gdddvvdddg  .gddddddddddg.
        gddddg  gddvvddg  gddvvvvddg  ggddddvvddddgg
        gddddg  gddvvddg  gdddvvdddg  ggdddvvvvdddgg
                gddddddg  gdddvvdddg  ggdddvvvvdddgg
                gddddddg  gdddvvdddg  ggddddvvddddgg
                          gddddddddg  ggddddvvddddgg
                          gddddddddg  ggddddvvddddgg
                                      ggddddddddddgg
                                      ggddddddddddgg
                                      ggddddddddddgg
                                      ggddddddddddgg
    """,
    "reverse": """
        .k....  ..k.....  ..k.......  ..............
        kkkkk.  .kkkkkk.  .kk.......  ....k.........
        .k....  .kkkkkk.  kkkkkkkkk.  ...kk.........
        ....k.  ..k.....  .kk.......  ..kkkkkkkkkk..
        .kkkkk  .....k..  ..k.......  ..kkkkkkkkkk..
        ....k.  .kkkkkk.  .......k..  ...kk.........
                .kkkkkk.  .......kk.  ....k.........
                .....k..  .kkkkkkkkk  .........k....
                          .......kk.  .........kk...
                          .......k..  ..kkkkkkkkkk..
                                      ..kkkkkkkkkk..
                                      .........kk...
                                      .........k....
                                      ..............
    """,
    "guard": """
        r....r  r......r  .r......r.  ..r........r..
        .rrrr.  .rrrrrr.  .rr....rr.  ..rr......rr..
        rwrrwr  rrrrrrrr  ..rrrrrr..  ...rrrrrrrr...
        rrrrrr  rwwrrwwr  .rrrrrrrr.  ..rrrrrrrrrr..
        rrvvrr  rwvrrvwr  .rwwrrwwr.  .rrrrrrrrrrrr.
        r.rr.r  rrrrrrrr  .rwvrrvwr.  .rwwrrrrrrwwr.
                rrvvvvrr  .rrrrrrrr.  .rwwwvrrvwwwr.
                r.r..r.r  .rrvvvvrr.  .rrwwvrrvwwrr.
                          .rrrrrrrr.  .rrrrrrrrrrrr.
                          .r.r..r.r.  .rrvwvwwvwvrr.
                                      .rrvvvvvvvvrr.
                                      .rrrrrrrrrrrr.
                                      .rr.rr..rr.rr.
                                      .r...r..r...r.
    """,
}
_DIAGONAL_ARROW = """
    ....#  .....##
    #..#.  #...###
    #.#..  ##.###.
    ##...  #####..
    ####.  ####...
           #####..
           ######.
"""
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
    "coin": "     \n (o) \n     ",
    "key": " _   \n(_)=F\n     ",
    "door": " .-. \n| ! |\n|___|",
    "portal": " .-. \n( & )\n `-' ",
    "reverse": "<--- \n  %  \n --->",
    "guard": "\\___/\n(>_<)\n/^^^\\",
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
    if side < SMALLEST:
        return None
    if name not in _DRAWN:
        letters = _worked_out(name, side)
        return None if letters is None else inked(letters, colours.inks)
    sizes = _sizes(_DRAWN[name])
    # The smaller drawings are too coarse to enlarge.
    scales = {size: side // size if size >= 10 else min(side // size, 1) for size in sizes}
    size = max(sizes, key=lambda size: (size * scales[size], size))
    letters = enlarged(sizes[size], scales[size])
    swapped = dict(zip(swaps[::2], swaps[1::2], strict=True))
    return inked(letters, {k: colours.inks[swapped.get(k, k)] for k in colours.inks})


def _worked_out(name: str, side: int) -> Array | None:
    """The sprites that are simpler to compute than to draw."""
    radius, angle = polar(side)
    if name == "coin":
        size = 0.7 if side < 10 else 0.55
        is_shine = (abs(radius - size / 2) < 1.1 / side) & (np.cos(angle + 2.4) > 0.85)
        is_rim = (radius > size - 2.2 / side) & (np.cos(angle - 0.8) > 0)
        return np.select([radius > size, is_shine, is_rim], list(".Yd"), "y")
    if name == "portal":
        arms = np.cos(2 * angle + (7 if side >= 10 else 4) * radius)
        return np.select([radius > 1, radius < 0.25, arms > 0.75, arms > -0.1], list(".Wcp"), ".")
    if name == "target":
        return np.where((radius < 0.98) & (radius > 0.98 - 2.1 / min(side, 14)), "p", ".")
    if name == "open door":
        door = _sizes(_DRAWN["door"])
        letters = door[max(size for size in door if size <= side)]
        letters = enlarged(letters, side // len(letters))
        return np.where(letters == "g", "g", ".")
    return None


def enlarged(pixels: Array, scale: int) -> Array:
    return pixels.repeat(scale, axis=0).repeat(scale, axis=1)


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
def arrow(direction: int, side: int) -> Array:
    """Which pixels a direction's arrow covers, in a square of five or more."""
    size = 5 if side < 7 else 7
    if direction == STAY:
        pixels = polar(size)[0] < 0.7
    else:
        pixels = _sizes(_ARROW if direction < DOWN_LEFT else _DIAGONAL_ARROW)[size] == "#"
    return np.rot90(enlarged(pixels, side // size), direction)


@lru_cache(maxsize=16)
def die(side: int, colours: Colours) -> Array:
    """The sign of a move made at random."""
    face = np.array([list(row) for row in (".xxx.", "xvxxx", "xxvxx", "xxxvx", ".xxx.")])
    return inked(enlarged(face, max(side // 10, 1)), colours.inks)
