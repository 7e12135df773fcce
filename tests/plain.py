"""The rules in docs/maps.md, a learner and a solver: plain Python, sharing no code."""

import random
from collections import defaultdict
from dataclasses import dataclass

from hypothesis import strategies as st

MOVES = [(0, -1), (1, 0), (0, 1), (-1, 0)]


@dataclass
class Plain:
    rows: list
    step_reward: float = -2
    hazard_reward: float = -20
    gold_reward: float = 10
    slip: float = 0
    edge: str = "block"
    wind: tuple = ()
    gamma: float = 0.9

    @property
    def settings(self):
        return {name: value for name, value in vars(self).items() if name != "rows"}

    def cells(self, symbols):
        return [
            (r, c) for r, row in enumerate(self.rows) for c, s in enumerate(row) if s in symbols
        ]

    def travel(self, cell, direction):
        """The reward, where the robot may be afterwards, and the exit it took if it took one."""
        (row, column), (down, across) = cell, MOVES[direction]
        down -= self.wind[column] if self.wind else 0
        for dr, dc in [(0, across)] * abs(across) + [(1 if down > 0 else -1, 0)] * abs(down):
            if not (0 <= row + dr < len(self.rows) and 0 <= column + dc < len(self.rows[0])):
                if self.edge == "fall":
                    return self.hazard_reward, [], "H"
            elif self.rows[row + dr][column + dc] != "#":
                row, column = row + dr, column + dc
        symbol = self.rows[row][column]
        if symbol in "GH":
            return self.gold_reward if symbol == "G" else self.hazard_reward, [], symbol
        if symbol == "C":
            return self.hazard_reward, self.cells("S"), None
        return self.step_reward, [(row, column)], None

    def outcomes(self, cell, action):
        for turn, chance in ((0, 1 - self.slip), (1, self.slip / 2), (3, self.slip / 2)):
            if chance:
                yield chance, *self.travel(cell, (action + turn) % 4)

    def values(self, sweeps, policy=None):
        """Value iteration from zero; or the evaluation of `policy` (cell -> action chances)."""
        table = {
            cell: [list(self.outcomes(cell, a)) for a in range(4)] for cell in self.cells("SF")
        }
        values = dict.fromkeys(table, 0.0)

        def q(outcomes):
            return sum(
                chance * (reward + self.gamma * sum(values[c] / len(after) for c in after))
                for chance, reward, after, _ in outcomes
            )

        for _ in range(sweeps):
            values = {
                cell: sum(p * q(a) for p, a in zip(policy[cell], actions, strict=True))
                if policy
                else max(map(q, actions))
                for cell, actions in table.items()
            }
        return values

    def greedy(self, q):
        """A table's policy, as the chance of each action by cell. Ties share the chance."""
        rows, policy = q.tolist(), {}
        for r, c in self.cells("SF"):
            row = rows[r * len(self.rows[0]) + c]
            best = max(row)
            policy[r, c] = [(value == best) / row.count(best) for value in row]
        return policy

    def follow(self, policy, limit):
        """Play all possible episodes at once: the chance of gold in time, and its mean steps."""
        starts, gold, steps, moves = self.cells("S"), 0.0, 0.0, {}
        robots = dict.fromkeys(starts, 1 / len(starts))
        for step in range(1, limit + 1):
            arrived = defaultdict(float)
            for cell, share in robots.items():
                if cell not in moves:
                    moves[cell] = [
                        (chosen * chance, after, exit)
                        for action, chosen in enumerate(policy[cell])
                        for chance, _, after, exit in self.outcomes(cell, action)
                        if chosen
                    ]
                for chance, after, exit in moves[cell]:
                    if exit == "G":
                        gold, steps = gold + share * chance, steps + share * chance * step
                    for following in after:
                        arrived[following] += share * chance / len(after)
            robots = {cell: share for cell, share in arrived.items() if share > 1e-15}
        return gold, steps / gold if gold else None

    def learn(self, on_policy, alpha, epsilon, seed):
        """Yields the return of each episode, and how much it changed the table."""
        dice, q = random.Random(seed), {cell: [0.0] * 4 for cell in self.cells("SF")}

        def choose(cell):
            explores = dice.random() < epsilon
            return dice.choice([a for a in range(4) if explores or q[cell][a] == max(q[cell])])

        while True:
            cell, total, before = dice.choice(self.cells("S")), 0.0, {}
            action = choose(cell)
            while cell:
                reward, after, _ = self.travel(cell, action)
                following = dice.choice(after) if after else None
                next_action = choose(following) if after else None
                future = (
                    0
                    if not after
                    else q[following][next_action]
                    if on_policy
                    else max(q[following])
                )
                before.setdefault((cell, action), q[cell][action])
                q[cell][action] += alpha * (reward + self.gamma * future - q[cell][action])
                cell, action, total = following, next_action, total + reward
            yield total, sum(abs(q[c][a] - old) for (c, a), old in before.items())


@st.composite
def worlds(draw, gammas=(0.0, 0.5, 0.9), slips=(0, 0, 0.2, 2 / 3, 1), steps=(-2, -0.5, 0, 1)):
    height, width = draw(st.integers(1, 4)), draw(st.integers(2, 5))
    size = height * width
    cells = draw(st.lists(st.sampled_from("FFFFFF#HCSG"), min_size=size, max_size=size))
    start, gold = draw(st.permutations(range(size)))[:2]
    cells[start], cells[gold] = "S", "G"
    gusts = st.tuples(*[st.integers(-1, 2)] * width)
    return Plain(
        ["".join(cells[row * width : (row + 1) * width]) for row in range(height)],
        step_reward=draw(st.sampled_from(steps)),
        hazard_reward=draw(st.sampled_from([-20, -1])),
        gold_reward=draw(st.sampled_from([10, 1, -1])),
        slip=draw(st.sampled_from(slips)),
        edge=draw(st.sampled_from(["block", "block", "fall"])),
        wind=draw(st.just(()) | gusts),
        gamma=draw(st.sampled_from(gammas)),
    )
