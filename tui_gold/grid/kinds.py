"""The kinds of cell.

Each kind is one row, which says what the cell does and how it looks. The rules, the map files, the
board, the legend, the figures and the editor all read that table.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from tui_gold.mdp.mdp import FAILURE, GOES_ON, SUCCESS

# What a coin pays, and how often ice slips, unless the legend says.
COIN_REWARD = 5.0
ICE_SLIP = 0.5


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
    # Whether the robot takes it along, which leaves floor for the rest of the episode.
    is_picked_up: bool = False


class Appearance(NamedTuple):
    # Its letter in a map file.
    symbol: str
    # Three characters: for terminals with emoji, with Unicode, and with ASCII alone.
    glyphs: str
    # Its colour in small pictures, and on the board unless `render/colours.py` has one.
    rgb: tuple[int, int, int]
    # The keys that paint it in the editor. The first is its place among the brushes.
    brush: str
    # What the legend says after its name.
    meaning: str = ""
    # If so, its letter is only what the editor writes, with a legend that explains it.
    needs_legend: bool = False


class Kind(IntEnum):
    """Saved runs store the numbers, so a number is never changed or reused."""

    rules: Rules
    appearance: Appearance

    def __new__(cls, number: int, rules: Any = None, appearance: Any = None) -> Kind:
        kind = int.__new__(cls, number)
        kind._value_, kind.rules, kind.appearance = number, rules, appearance
        return kind

    FLOOR = (
        0,
        Rules(can_stand=True),
        Appearance("F", "", (250, 248, 242), "6,0,F,x,full_stop,backspace,delete"),
    )
    START = 1, Rules(can_stand=True), Appearance("S", "SSS", (217, 43, 43), "5,S")
    WALL = 2, Rules(blocks=True), Appearance("#", "", (138, 106, 74), "1,w,number_sign")
    CLIFF = (
        3,
        Rules(restarts=True, reward="hazard_reward"),
        Appearance("C", "▲▲A", (74, 74, 74), "3,c,C", "back to the start"),
    )
    HAZARD = (
        4,
        Rules(ending=FAILURE, reward="hazard_reward"),
        Appearance("H", "💣✱*", (0, 0, 0), "2,H", "ends the episode"),
    )
    GOLD = (
        5,
        Rules(ending=SUCCESS, reward="gold_reward"),
        Appearance("G", "💰◆$", (255, 210, 31), "4,G", "ends the episode"),
    )
    COIN = (
        6,
        Rules(can_stand=True, is_picked_up=True),
        Appearance("$", "📀●o", (255, 175, 0), "7,dollar_sign", "pays once an episode", True),
    )
    KEY = (
        7,
        Rules(can_stand=True, is_picked_up=True),
        Appearance("k", "🔑KK", (95, 215, 95), "8,K", "opens every door", True),
    )
    DOOR = (
        8,
        Rules(can_stand=True),
        Appearance("D", "🚪∏D", (0, 135, 95), "9,D", "a wall until it has a key", True),
    )
    ICE = (
        9,
        Rules(can_stand=True),
        Appearance("I", "╱╱=", (175, 225, 250), "I", "moves from it may slip", True),
    )
    PORTAL = (
        10,
        Rules(can_stand=True),
        Appearance("A", "🔮◎&", (135, 0, 215), "P", "any move from it is a jump", True),
    )
    REVERSE = (
        11,
        Rules(can_stand=True),
        Appearance("R", "🔄⇄%", (215, 95, 0), "X", "moves from it go backwards", True),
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
# What stands in the way of a robot with no key.
IS_SOLID = np.array([kind.rules.blocks or kind is Kind.DOOR for kind in Kind])
IS_PICKED_UP = np.array([kind.rules.is_picked_up for kind in Kind])
ENDINGS = np.array([kind.rules.ending for kind in Kind], np.uint8)
SYMBOLS = np.array([kind.appearance.symbol for kind in Kind], object)
RGB = np.array([kind.appearance.rgb for kind in Kind], np.uint8)
