"""The kinds of cell: one row each, which says what the cell does and how it looks.

The rules, the map files, the board, the legend, the figures and the editor all read this table.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from tui_gold.mdp.mdp import FAILURE, GOES_ON, SUCCESS

# What users call the ways in which an episode ends, in the order of the MDP's endings.
ENDING_NAMES = ("", "gold", "hazard", "timeout")


class Rules(NamedTuple):
    # Whether the robot can be here between moves.
    can_stand: bool = False
    # Whether a move into it leaves the robot where it was.
    blocks: bool = False
    # Whether entering it sends the robot to a start.
    restarts: bool = False
    # What entering it does to the episode, and the setting that says what that pays.
    ending: int = GOES_ON
    reward: str = "step_reward"


class Appearance(NamedTuple):
    # Its letter in a map file.
    symbol: str
    # Three characters: for terminals with emoji, with Unicode, and with ASCII alone.
    glyphs: str
    # The name of its colour in a `Palette`, or none to let the view shade it; and for figures.
    colour: str
    rgb: tuple[int, int, int]
    # The keys that paint it in the editor. The first is its place among the brushes.
    brush: str
    # What the legend says after its name.
    meaning: str = ""


class Kind(IntEnum):
    """Saved runs store the numbers, so a number is never changed or reused."""

    rules: Rules
    appearance: Appearance

    def __new__(cls, number: int, rules: Any = None, appearance: Any = None) -> "Kind":
        kind = int.__new__(cls, number)
        kind._value_, kind.rules, kind.appearance = number, rules, appearance
        return kind

    FLOOR = (
        0,
        Rules(can_stand=True),
        Appearance("F", "", "", (250, 248, 242), "6,0,F,x,full_stop,backspace,delete"),
    )
    START = 1, Rules(can_stand=True), Appearance("S", "SSS", "start", (217, 43, 43), "5,S")
    WALL = 2, Rules(blocks=True), Appearance("#", "", "wall", (138, 106, 74), "1,w,number_sign")
    CLIFF = (
        3,
        Rules(restarts=True, reward="hazard_reward"),
        Appearance("C", "▲▲A", "hazard", (74, 74, 74), "3,c,C", "back to the start"),
    )
    HAZARD = (
        4,
        Rules(ending=FAILURE, reward="hazard_reward"),
        Appearance("H", "💣✱*", "hazard", (0, 0, 0), "2,H", "ends the episode"),
    )
    GOLD = (
        5,
        Rules(ending=SUCCESS, reward="gold_reward"),
        Appearance("G", "💰◆$", "gold", (255, 210, 31), "4,G", "ends the episode"),
    )

    def called(self, hazard: str) -> str:
        """Its name, given the `hazard` setting."""
        return hazard if self is Kind.HAZARD else self.name.lower()

    def glyphs(self, hazard: str) -> str:
        """Its three glyphs, given the `hazard` setting."""
        return _OTHER_HAZARDS.get(self.called(hazard), self.appearance.glyphs)


_OTHER_HAZARDS = {"pond": "🌊≈~", "hole": "🌀○O"}

# Columns of the table, to be indexed by an array of kinds.
CAN_STAND = np.array([kind.rules.can_stand for kind in Kind])
BLOCKS = np.array([kind.rules.blocks for kind in Kind])
SYMBOLS = np.array([kind.appearance.symbol for kind in Kind], object)
RGB = np.array([kind.appearance.rgb for kind in Kind], np.uint8)
