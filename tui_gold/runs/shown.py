"""What lets a result show itself in a notebook."""

from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Shown:
    def plot(self, what: str | None = None) -> Figure:
        """A Matplotlib figure: the most informative one, or the one that `what` names."""
        return _notebook().plot(self, what)

    def _repr_html_(self) -> str:
        return _notebook().as_html(self)


def _notebook() -> ModuleType:
    """The one import against the order of the layers: results lie below what draws them."""
    from tui_gold import notebook

    return notebook
