"""What every figure shares: its style, its fonts, and how it is saved."""

import io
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


class ShownFigure(Figure):
    """A notebook shows it even if pyplot has never been imported."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        with _quiet_about_fonts():
            self.savefig(image, format="png", dpi=90, bbox_inches="tight")
        return image.getvalue()


@contextmanager
def saved_figure(
    path: Path | None, size: tuple[float, float], style: Mapping[str, Any] | None = None
) -> Iterator[ShownFigure]:
    """Yield a figure of `size` inches to draw on. If the block succeeds, it is saved to any `path`.

    `style` is more of Matplotlib's settings. Pass users' text through `printable` first.
    """
    installed = fontManager.get_font_names()
    fonts = ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)]
    settings: Any = {**STYLE, "font.family": fonts, **(style or {})}
    with rc_context(settings), _quiet_about_fonts():
        figure = ShownFigure(size)
        yield figure
        if path:
            with replacing(path) as draft:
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
