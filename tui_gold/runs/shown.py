"""What lets a result show itself in a notebook."""

from typing import Any

lazy from matplotlib.figure import Figure

# The one import against the order of the layers: results lie below what draws them.
lazy from tui_gold import notebook


class Shown:
    def plot(self: Any, what: str | None = None) -> Figure:
        """A Matplotlib figure: the most informative one, or the one that `what` names."""
        return notebook.plot(self, what)

    def _repr_html_(self: Any) -> str:
        return notebook.as_html(self)
