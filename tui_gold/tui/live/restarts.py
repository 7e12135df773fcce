"""The runs that restarting has set aside, so that it can be undone and loses nothing."""

from tui_gold.tui.live.lane import Lane

MOST_RUNS = 10
# Each keeps its history for rewinding, so there is room for fewer on a large map.
MOST_CELLS = 500_000


class Restarts:
    def __init__(self) -> None:
        # The lanes as they were at each restart. The last comes back first.
        self.earlier: list[list[Lane]] = []

    def set_aside(self, lanes: list[Lane]) -> None:
        """A run without work in it displaces none that has, however often the key is pressed."""
        if lanes[0].effort:
            self.earlier = [*(run for run in self.earlier if run[0].effort), lanes]
        elif lanes[0].trainer.steps and not self.earlier:
            self.earlier = [lanes]
        if len(self.earlier) > min(MOST_RUNS, 3 + MOST_CELLS // lanes[0].trainer.problem.grid.size):
            _first, *between, _latest = sorted(self.earlier, key=lambda run: run[0].number)
            self.earlier.remove(min(between, key=lambda run: run[0].effort))

    def bring_back(self, lanes: list[Lane]) -> list[Lane]:
        """Exchange `lanes` for the latest that were set aside. They can come round again."""
        if lanes[0].effort:
            self.earlier.insert(0, lanes)
        return self.earlier.pop()
