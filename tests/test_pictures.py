"""Figures of maps, and what all figures share."""

import warnings
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from tui_gold import figure_style
from tui_gold.figure_style import saved_figure


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_any_title_is_drawn_without_warnings(tmp_path, caplog, monkeypatch, suffix):
    # This one comes with Matplotlib and, like most fonts for Chinese, has no bold.
    monkeypatch.setattr(figure_style, "_FALLBACK_FONTS", ("cmss10", "No Such Font"))
    path = tmp_path / f"figure{suffix}"
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with saved_figure(path, (3, 2)) as figure:
            figure.suptitle(r"迷宫 नक्शा $\oops$", weight="bold")
    assert path.stat().st_size
    assert not [record for record in caplog.records if record.name.startswith("matplotlib")]


def test_a_figure_that_fails_leaves_the_old_one(tmp_path):
    path = tmp_path / "figure.png"
    path.write_bytes(b"old")
    with pytest.raises(ZeroDivisionError), saved_figure(path, (3, 2)):
        raise ZeroDivisionError
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.fixture
def drawn(monkeypatch, cli):
    """The axes of `show --figure` for a map."""

    def draw(text):
        figures = []
        monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
        Path("map.txt").write_text(text)
        cli("show map.txt --figure map.png")
        figures[0].draw_without_rendering()
        return figures[0].axes[0]

    return draw


def test_cells_show_their_own_rewards(drawn):
    axes = drawn("legend: 5=floor:-100\n+1 S 5 +10")
    places = {text.get_text(): round(text.get_position()[0]) for text in axes.texts}
    assert (places["+1"], places["-100"], places["+10"]) == (0, 2, 3)
    assert [patch.get_center()[0] for patch in axes.patches if patch.get_hatch()] == [2]


def test_values_are_only_where_the_robot_stands_and_clear_of_the_route(drawn):
    axes = drawn("SFF\nC#F\nGFF")
    values = [text for text in axes.texts if "." in text.get_text()]
    cells = {(round(y), round(x)) for x, y in (text.get_position() for text in values)}
    assert cells == {(0, 0), (0, 1), (0, 2), (1, 2), (2, 1), (2, 2)}
    route = axes.lines[0].get_path().transformed(axes.transData)
    assert not any(route.intersects_bbox(text.get_window_extent(), False) for text in values)
