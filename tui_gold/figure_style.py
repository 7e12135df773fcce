"""What every figure shares: its style, its fonts, and how it is saved."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from tui_gold.files import replacing

STYLE = {
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "savefig.dpi": 150,
    # Titles are the user's text, so a dollar sign in one is only a dollar sign.
    "text.parse_math": False,
    # With this and no date, the same figure is always the same file.
    "svg.hashsalt": "tui-gold",
}
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
# Matplotlib's own font has no Chinese, Japanese or Korean. These come with Linux, macOS or Windows.
_FALLBACK_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei",
    "Droid Sans Fallback", "Arial Unicode MS", "Hiragino Sans GB", "Apple SD Gothic Neo",
    "Microsoft YaHei", "Yu Gothic", "Malgun Gothic",
)  # fmt: skip


@contextmanager
def saved_figure(
    path: Path, size: tuple[float, float], style: Mapping[str, Any] | None = None
) -> Iterator[Figure]:
    """Yield a figure of `size` inches to draw on, and save it to `path` if the block succeeds.

    `style` is more of Matplotlib's settings. Pass users' text through `words.printable` first.
    """
    installed = fontManager.get_font_names()
    fonts = ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)]
    settings: Any = {**STYLE, "font.family": fonts, **(style or {})}
    with rc_context(settings), _quiet_about_fonts(), replacing(path) as draft:
        figure = Figure(size)
        yield figure
        figure.savefig(draft, metadata=_UNDATED.get(draft.suffix))


@contextmanager
def _quiet_about_fonts() -> Iterator[None]:
    """Silence Matplotlib's warnings about missing characters and fonts that have no bold."""
    log = logging.getLogger("matplotlib.font_manager")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
            yield
    finally:
        log.setLevel(level)
