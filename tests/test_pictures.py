"""Figures of maps, and what all figures share."""

import warnings

import pytest

from tui_gold.figure_style import saved_figure


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_any_title_is_drawn_without_warnings(tmp_path, caplog, suffix):
    path = tmp_path / f"figure{suffix}"
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with saved_figure(path, (3, 2)) as figure:
            figure.add_subplot(title=r"迷宫 नक्शा $\oops$")
    assert path.stat().st_size
    assert not [record for record in caplog.records if record.name.startswith("matplotlib")]


def test_a_figure_that_fails_leaves_the_old_one(tmp_path):
    path = tmp_path / "figure.png"
    path.write_bytes(b"old")
    with pytest.raises(ZeroDivisionError), saved_figure(path, (3, 2)):
        raise ZeroDivisionError
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
