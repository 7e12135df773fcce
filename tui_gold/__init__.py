"""A robot learns to find gold on a grid: a terminal game and a lab for reinforcement learning.

Names are imported when first used, so that `import tui_gold` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tui_gold import _gymnasium_id
from tui_gold.messages import InputError

if TYPE_CHECKING:
    from tui_gold.api import check, evaluate, load, recover, solve, sweep, train
    from tui_gold.env import TuiGoldEnv
    from tui_gold.runs.run import Run
    from tui_gold.standalone import QLearningAgent, SarsaAgent

__version__ = "1.0.0"
__all__ = [
    "InputError", "QLearningAgent", "Run", "SarsaAgent", "TuiGoldEnv",
    "check", "evaluate", "load", "recover", "solve", "sweep", "train",
]  # fmt: skip

_HOMES = {"Run": "runs.run", "TuiGoldEnv": "env"}
_HOMES |= dict.fromkeys(["QLearningAgent", "SarsaAgent"], "standalone")

_gymnasium_id.register_when_imported()


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
