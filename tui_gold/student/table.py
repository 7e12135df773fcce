"""A student's Q-table, in any usual form: an array, lists, or a dict by state or by pair."""

import copy
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from tui_gold.jit import Array
from tui_gold.student.blame import Misfit

NAMES = ("q", "Q", "q_table", "Q_table", "qtable", "q_values", "Q_values")


class OwnTable:
    """It is looked up at each reading, since the agent may replace it with a new one."""

    def __init__(self, agent: Any, name: str, shape: tuple[int, int]) -> None:
        self._agent, self._name, self._shape = agent, name, shape
        # What an entry that a dict lacks is taken to be.
        self.unseen = _default_of(getattr(agent, name))

    @classmethod
    def of(cls, agent: Any, shape: tuple[int, int]) -> OwnTable | None:
        names = (n for n in NAMES if hasattr(agent, n) and not callable(getattr(agent, n)))
        return next((cls(agent, name, shape) for name in names), None)

    def read(self) -> Array:
        table, (n_states, _) = self._by_state(), self._shape
        if isinstance(table, np.ndarray):
            return table[:n_states].astype(np.float64)
        try:
            rows = [self._row(table, state) for state in range(n_states)]
            return np.array(rows, np.float64).reshape(self._shape)
        except LookupError, TypeError, ValueError:
            raise self._misfit() from None

    def rows(self, states: list[int]) -> list[list[float]]:
        table = self._by_state()
        if isinstance(table, np.ndarray):
            return table[states].tolist()
        if isinstance(table, list) and isinstance(table[0], list):
            return [list(table[state]) for state in states]
        return [self._row(table, state) for state in states]

    @property
    def is_empty(self) -> bool:
        """An empty dict does not show what form it will take."""
        return len(self._by_state()) == 0

    def write(self, q: Array) -> None:
        table = self._by_state()
        for state, action in np.argwhere(q != self.read()).tolist():
            if _is_by_pair(table):
                table[state, action] = q.item(state, action)
                continue
            if isinstance(table, dict) and state not in table:
                table[state] = copy.copy(next(iter(table.values())))
                for each, value in enumerate(q[state].tolist()):
                    table[state][each] = value
            table[state][action] = q.item(state, action)
        if not np.allclose(self.read(), q, rtol=1e-3):
            raise Misfit(f"self.{self._name} does not keep the values that are written to it")

    def _by_state(self) -> Any:
        table = getattr(self._agent, self._name)
        is_usual = isinstance(table, np.ndarray) and table.shape == self._shape
        if is_usual or isinstance(table, (list, dict)):
            return table
        if table is None or isinstance(table, Mapping):
            return table or {}
        table, (n_states, n_actions) = np.asarray(table), self._shape
        if table.shape in (self._shape, (n_states + 1, n_actions)):
            return table
        if table.shape == (n_actions, n_states):
            return table.T
        if table.shape == (n_states * n_actions,):
            return table.reshape(self._shape)
        raise self._misfit()

    def _row(self, table: Any, state: int) -> list[float]:
        """It reads by `get`, which adds nothing to a defaultdict."""
        actions = range(self._shape[1])
        if _is_by_pair(table):
            return [table.get((state, action), self.unseen) for action in actions]
        row = table[state] if isinstance(table, list) else table.get(state, {})
        if isinstance(row, list | np.ndarray | tuple) or not isinstance(row, Mapping):
            return list(row)
        return [row.get(action, self.unseen) for action in actions]

    def _misfit(self) -> Misfit:
        return Misfit(
            f"self.{self._name} must hold a number for each state and action: as an array or lists "
            "of n_states rows, or as a dict by state or by (state, action)"
        )


class GreedyRows(dict[int | tuple[int, int], Any]):
    """The table's greedy actions, by state and action, read only where they are asked for."""

    def __init__(self, table: OwnTable) -> None:
        self._table = table
        # The values of each state that was asked about, as they were last read.
        self._values: dict[int, list[float]] = {}

    def __missing__(self, place: int | tuple[int, int]) -> Any:
        if isinstance(place, tuple):
            self[place] = self[place[0]][place[1]]
        else:
            (self._values[place],) = self._table.rows([place])
            self[place] = _greedy(self._values[place])
        return self[place]

    def have_changed(self) -> bool:
        """Whether any answer that it has given would now be another. If so, it forgets them."""
        states = list(self._values)
        for state, row in zip(states, self._table.rows(states), strict=True):
            if row == self._values[state]:
                continue
            self._values[state] = row
            if _greedy(row) != self[state]:
                self.clear()
                self._values.clear()
                return True
        return not states


def _greedy(row: list[float]) -> list[bool]:
    best = max(row)
    return [value >= best for value in row]


def _is_by_pair(table: Any) -> bool:
    return not isinstance(table, (list, np.ndarray)) and isinstance(next(iter(table), 0), tuple)


def _default_of(table: Any) -> float:
    factory = getattr(table, "default_factory", None)
    default: Any = factory() if factory else 0.0
    if not isinstance(default, Real):  # A row.
        default = default[0] if len(default) else _default_of(default)
    return float(default)
