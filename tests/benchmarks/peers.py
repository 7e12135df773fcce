"""The fastest peers, on one shared job.

The job is Q-learning (alpha 0.1, gamma 0.9, epsilon 0.1, random tie-breaks) on a slippery lake with
5% holes, and the exact values of that lake at gamma 0.99.
"""

import numpy as np

from tests.benchmarks.timing import seconds

STEP, HOLE, GOLD, CAP = -1.0, -100.0, 100.0, 1000
SETTINGS = {
    "step_reward": STEP,
    "hazard_reward": HOLE,
    "gold_reward": GOLD,
    "slip": "2/3",
    "max_steps": CAP,
}


def lake(size: int, seed: int = 1) -> list[str]:
    cells = np.where(np.random.default_rng(seed).random((size, size)) < 0.05, "H", "F")
    cells[0, 0], cells[-1, -1] = "S", "G"
    return ["".join(row) for row in cells]


def tables(rows: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Next cell by direction (left, down, right, up); each cell's reward; whether it ends."""
    size, cells = len(rows), np.array(list("".join(rows)))
    row, col = np.divmod(np.arange(size * size), size)
    moves = [
        (row + down).clip(0, size - 1) * size + (col + across).clip(0, size - 1)
        for down, across in [(0, -1), (1, 0), (0, 1), (-1, 0)]
    ]
    reward = np.select([cells == "G", cells == "H"], [GOLD, HOLE], STEP)
    return np.stack(moves, axis=1).astype(np.int32), reward, np.isin(cells, ["G", "H"])


def jax_steps_per_second(rows: list[str], seeds: int = 1, steps: int = 2_000_000) -> float:
    """Tuned: random bits are drawn in bulk, and the row is carried so Q updates in place."""
    import jax
    import jax.numpy as jnp

    moves, reward, terminal = map(jnp.asarray, tables(rows))
    # Row: a bit mask of the candidate actions. Its 12 columns share evenly among 1 to 4 of them.
    candidates = [[a for a in range(4) if mask >> a & 1] or [0] for mask in range(16)]
    pick = jnp.array([actions[k % len(actions)] for actions in candidates for k in range(12)])

    def step(carry: tuple, bits: jax.Array) -> tuple[tuple, None]:
        q, state, age, row = carry
        mask = ((row == row.max()) * jnp.array([1, 2, 4, 8])).sum() | ((bits & 1023) < 102) * 15
        action = pick[mask * 12 + ((bits >> 10 & 1023) * 12 >> 10)]
        landed = moves[state, (action + 3 + ((bits >> 20 & 1023) * 3 >> 10)) & 3]
        q = q.at[state, action].add(0.1 * (reward[landed] + 0.9 * q[landed].max() - row[action]))
        over = terminal[landed] | (age + 1 >= CAP)
        state = jnp.where(over, 0, landed)
        return (q, state, jnp.where(over, 0, age + 1), q[state]), None

    def run(key: jax.Array) -> jax.Array:
        q, zero = jnp.zeros((len(moves), 4)), jnp.int32(0)
        bits = jax.random.bits(key, (steps // seeds,)).astype(jnp.int32)
        return jax.lax.scan(step, (q, zero, zero, q[0]), bits)[0][0]

    key = jax.random.key(0)
    if seeds > 1:
        run, key = jax.vmap(run), jax.random.split(key, seeds)
    compiled = jax.jit(run)
    return steps / seconds(lambda: compiled(key).block_until_ready())


def jax_many_seeds_steps_per_second(rows: list[str]) -> float:
    """At its best batch size: small batches stay in cache."""
    return max(jax_steps_per_second(rows, seeds) for seeds in (8, 32, 100))


def frozen_lake(rows: list[str]):
    import gymnasium

    return gymnasium.make(
        "FrozenLake-v1", desc=rows, reward_schedule=(GOLD, HOLE, STEP), max_episode_steps=CAP
    )


def gymnasium_steps_per_second(rows: list[str], steps: int = 10_000) -> float:
    """The loop that most students write."""
    env = frozen_lake(rows)

    def run() -> None:
        rng, q = np.random.default_rng(0), np.zeros((len(rows) ** 2, 4))
        state, _ = env.reset(seed=0)
        for _ in range(steps):
            best = np.flatnonzero(q[state] == q[state].max())
            action = env.action_space.sample() if rng.random() < 0.1 else rng.choice(best)
            landed, reward, terminated, truncated, _ = env.step(action)
            q[state, action] += 0.1 * (reward + 0.9 * q[landed].max() - q[state, action])
            state = env.reset()[0] if terminated or truncated else landed

    return steps / seconds(run)


def quantecon_solve(rows: list[str]) -> tuple[float, np.ndarray]:
    """Seconds for modified policy iteration to 1e-6, its fastest method here, and the values."""
    from quantecon.markov import DiscreteDP
    from scipy.sparse import csr_matrix

    moves, reward, terminal = tables(rows)
    states = len(moves)
    landed = np.stack([moves[:, [(a + 3) % 4, a, (a + 1) % 4]] for a in range(4)], axis=1)
    landed[terminal] = np.flatnonzero(terminal)[:, None, None]
    expected = np.where(terminal[:, None], 0, reward[landed].mean(axis=2))
    chances = csr_matrix(
        (np.full(landed.size, 1 / 3), landed.ravel(), np.arange(0, landed.size + 1, 3)),
        shape=(4 * states, states),
    )
    chances.sum_duplicates()
    problem = DiscreteDP(expected.ravel(), chances, 0.99, *np.divmod(np.arange(4 * states), 4))

    def solve() -> np.ndarray:
        return problem.solve("mpi", v_init=np.zeros(states), epsilon=1e-6, max_iter=9999).v

    return seconds(solve), solve()
