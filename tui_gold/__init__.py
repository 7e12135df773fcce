"""A robot learns to find gold on a grid: a terminal game and a lab for reinforcement learning.

Names are imported when first used, so that `import tui_gold` costs next to nothing.
"""

from tui_gold import _gymnasium_id
from tui_gold.messages import InputError
lazy from tui_gold.api import check, evaluate, load, recover, solve, sweep, train
lazy from tui_gold.env import TuiGoldEnv
lazy from tui_gold.runs.run import Run
lazy from tui_gold.standalone import QLearningAgent, SarsaAgent

__version__ = "1.0.0"
__all__ = [
    "InputError", "QLearningAgent", "Run", "SarsaAgent", "TuiGoldEnv",
    "check", "evaluate", "load", "recover", "solve", "sweep", "train",
]  # fmt: skip

_gymnasium_id.register_when_imported()
