"""The rules in docs/maps.md, a learner and a solver: plain Python, sharing no code."""

import random
from collections import defaultdict
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import count, product
from numbers import Integral

from hypothesis import strategies as st

COMPASS = [(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1), (0, 0)]
# M is mud, W a wall that hurts, A and B portals to a and b, and x and y cells that change.
LEGEND = (
    "M=floor:-9,W=wall:-3,I=ice:0.5,R=reverse,$=coin:5,k=key,D=door,"
    "A=portal:a:7,B=portal:b,a=floor,b=floor,x=wall>floor,y=floor>hazard"
)
PAYS = {"M": -9, "$": 5}


@dataclass
class Plain:
    """A state is (row, column). Once it carries something or the guards have moved, it is
    (row, column, the coins taken, whether it has a key, the time)."""

    rows: list
    step_reward: float = -2
    hazard_reward: float = -20
    gold_reward: float = 10
    slip: float = 0
    edge: str = "block"
    wind: tuple = ()
    gamma: float = 0.9
    moves: int = 4
    slip_to: str = "sides"
    gust: float = 0
    bump_reward: float | None = None
    exit_step: bool = False
    change_at: int | None = None
    guards: tuple = ()

    @property
    def settings(self):
        return {field.name: getattr(self, field.name) for field in fields(self)[1:-1]}

    @property
    def text(self):
        guards = [f"guard: {a},{b} {c},{d}" for (a, b), (c, d) in self.guards]
        return "\n".join([f"legend: {LEGEND}", *guards, *self.rows, ""])

    @property
    def actions(self):
        return [(0, -1), (0, 1)] if self.moves == 2 else COMPASS[: self.moves]

    def at_step(self, step):
        if self.change_at is None or step < self.change_at:
            return self
        return replace(self, rows=[row.replace("x", "F").replace("y", "H") for row in self.rows])

    def cells(self, symbols):
        return [
            (r, c) for r, row in enumerate(self.rows) for c, s in enumerate(row) if s in symbols
        ]

    @cached_property
    def walks(self):
        """For each guard, the cells of one walk there and back."""
        walks = []
        for (a, b), (c, d) in self.guards:
            there = [(r, x) for r in between(a, c) for x in between(b, d)]
            walks.append(there + there[-2:0:-1])
        return walks

    @cached_property
    def period(self):
        return next(t for t in count(1) if all(t % len(walk) == 0 for walk in self.walks))

    def number(self, state):
        """The row of a Q-table, as the manual numbers them."""
        row, column, coins, has_key, time = in_full(state)
        every_coin = self.cells("$")
        carried = sum(2**bit for bit, coin in enumerate(every_coin) if coin in coins)
        loads = 2 ** len(every_coin)
        layer = time * loads * (2 if self.cells("k") else 1) + has_key * loads + carried
        return (layer * len(self.rows) + row) * len(self.rows[0]) + column

    def symbol(self, cell):
        is_inside = 0 <= cell[0] < len(self.rows) and 0 <= cell[1] < len(self.rows[0])
        return self.rows[cell[0]][cell[1]] if is_inside else " "

    def go(self, cell, has_key, direction, wind):
        """Where it lands (None for a fall), and the last thing that it ran into or entered."""
        (down, across), hit = direction, None
        strides = [(0, across)] * abs(across) + [(1 if down > wind else -1, 0)] * abs(down - wind)
        if down and across and not wind and self.symbol((cell[0] + down, cell[1] + across)) != " ":
            strides = [direction]
        for dr, dc in strides:
            ahead = (cell[0] + dr, cell[1] + dc)
            hit = self.symbol(ahead)
            if hit == " " and self.edge == "fall":
                return None, None
            if hit not in " #Wx" and (hit != "D" or has_key):
                cell, hit = ahead, None
        return cell, hit

    def travel(self, state, direction, twice=False, gust=0):
        """The reward, the states that it may be in afterwards, and the exit it took if any."""
        row, column, coins, has_key, time = in_full(state)
        origin, here, hit = (row, column), self.rows[row][column], None
        direction = COMPASS[direction] if isinstance(direction, Integral) else direction
        if here in "GH":
            return self.gold_reward if here == "G" else self.hazard_reward, [], here
        if here in "AB":
            (cell,) = self.cells(here.lower())
        else:
            wind = self.wind[column] if self.wind else 0
            wind += gust if wind > 0 else -gust if wind < 0 else 0
            cell, hit = self.go(origin, has_key, direction, wind)
            if twice and cell and self.symbol(cell) not in "GHC":
                cell, hit = self.go(cell, has_key, direction, 0)
        if cell is None:
            return self.hazard_reward, [], "H"

        symbol, exit, cells = self.symbol(cell), None, [cell]
        if hit and cell == origin:
            bump = self.step_reward if self.bump_reward is None else self.bump_reward
            reward = -3 if hit == "W" else bump
        elif symbol in "GH" and not self.exit_step:
            reward, exit = self.gold_reward if symbol == "G" else self.hazard_reward, symbol
        elif symbol == "C":
            reward, cells = self.hazard_reward, self.cells("S")
        else:
            reward = self.step_reward if cell in coins else PAYS.get(symbol, self.step_reward)
            coins = coins | {cell} if symbol == "$" else coins
            has_key = has_key or symbol == "k"
        reward = 7 if here == "A" else reward

        def is_caught(cell):
            moves = [(w[time % len(w)], w[(time + 1) % len(w)]) for w in self.walks]
            return any(then == cell or (now, then) == (cell, origin) for now, then in moves)

        if all(map(is_caught, cells)):
            return self.hazard_reward, [], "H"
        extras = (coins, has_key, (time + 1) % self.period)
        # Of several starts, one may have a guard on it: that is the state None.
        after = [None if is_caught(c) else (*c, *extras) if any(extras) else c for c in cells]
        return reward, [] if exit else after, exit

    def outcomes(self, state, action):
        here, (down, across) = self.symbol(state), self.actions[action]
        if here == "R":
            down, across = -down, -across
        astray = {
            "sides": [((across, down), False), ((-across, -down), False)],
            "others": [(other, False) for other in self.actions],
            "back": [((-down, -across), False)],
            "double": [((down, across), bool(down or across))],
            "stay": [((0, 0), False)],
        }
        if down and across:
            astray["sides"] = [((down, -across), False), ((-down, across), False)]
        meant = ((down, across), False)
        slips = {way for name in self.slip_to.split(",") for way in astray[name]} - {meant}
        slip = 0 if not slips else 0.5 if here == "I" else self.slip
        ways = [(1 - slip, meant), *((slip / len(slips), way) for way in sorted(slips))]
        gusts = [(1 - self.gust, 0), (self.gust / 2, 1), (self.gust / 2, -1)]
        for (chance, way), (share, gust) in product(ways, gusts):
            if chance * share:
                reward, after, exit = self.travel(state, *way, gust)
                safe = list(filter(None, after))
                if len(safe) < len(after):
                    yield chance * share * (1 - len(safe) / len(after)), reward, [], "H"
                    share *= len(safe) / len(after)
                yield chance * share, reward, safe, exit

    @cached_property
    def table(self):
        """Each action's outcomes, for every plain cell and all that can be reached from those."""
        table, waiting = {}, self.cells("SF")
        while waiting:
            if (state := waiting.pop()) not in table:
                table[state] = [list(self.outcomes(state, a)) for a in range(self.moves)]
                waiting += [s for each in table[state] for _, _, after, _ in each for s in after]
        return table

    def values(self, sweeps, policy=None):
        """Value iteration from zero; or the evaluation of `policy` (cell -> action chances)."""
        table = self.table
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
        for state in self.table:
            row = rows[self.number(state)]
            best = max(row)
            policy[state] = [(value == best) / row.count(best) for value in row]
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


def between(first, last):
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)


def in_full(state):
    return state if len(state) > 2 else (*state, frozenset(), False, 0)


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


@st.composite
def mixtures(draw, gammas=(0.5, 0.8), changes=(None,)):
    """A world with any of the rules, in any combination."""
    plain = draw(worlds(gammas, slips=(0, 0, 0.3)))
    cells = [list(row) for row in plain.rows]
    spare = list(draw(st.permutations(plain.cells("F#HC"))))
    things = ["$", "$", "kD", "k", "D", "M", "W", "I", "I", "R", "Aa", "Bb", "x", "y"]
    for symbols in draw(st.permutations(things))[: draw(st.integers(0, 6))]:
        for symbol in symbols if len(symbols) <= len(spare) else "":
            row, column = spare.pop()
            cells[row][column] = symbol
    plain = replace(plain, rows=list(map("".join, cells)))

    def is_clear(first, last):
        path = product(between(first[0], last[0]), between(first[1], last[1]))
        is_straight = first[0] == last[0] or first[1] == last[1]
        return is_straight and all(plain.symbol(cell) not in "#WxD" for cell in path)

    ends = product(plain.cells("FMI$kRHCGab"), plain.cells("SFMI$kRHCGab"))
    walks = [walk for walk in ends if is_clear(*walk)]
    return replace(
        plain,
        guards=tuple(draw(st.lists(st.sampled_from(walks), max_size=2, unique=True))),
        moves=draw(st.sampled_from([2, 4, 4, 8, 9])),
        slip_to=draw(st.sampled_from(["sides", "others", "back,double", "stay", "sides,double"])),
        gust=draw(st.sampled_from([0, 2 / 3])),
        bump_reward=draw(st.sampled_from([None, -4])),
        exit_step=draw(st.booleans()),
        change_at=draw(st.sampled_from(changes)),
    )
