"""Every-visit, constant-α Monte Carlo control (Sutton and Barto, sections 5.4 and 6.1)."""

from tui_gold.agents.agent import Algorithm, Context, Transition
from tui_gold.agents.control.n_step_sarsa import Waiting, remember, room_for
from tui_gold.episodes.table import Table, move_towards
from tui_gold.jit import inline

# A longer episode is learnt from in pieces of this length, each bootstrapped like a time-out.
LONGEST_EPISODE = 1_000_000


@inline
def learn(table: Table, episode: Waiting, t: Transition, context: Context) -> None:
    count = remember(episode, t)
    if context.last or count == len(episode.pair):
        # Zero after gold or a hazard. After a time-out, the table's guess at what was to come.
        target = t.next_q[t.next_action]
        for place in range(count - 1, -1, -1):
            target = episode.reward[place] + t.gamma * target
            pair = episode.pair[place]
            move_towards(table, pair // 4, pair % 4, target, context.alpha)
        count = 0
    episode.count[0] = count


ALGORITHM = Algorithm(
    name="monte-carlo",
    title="Monte Carlo",
    formula="G, the return that followed",
    summary="Learns only from whole episodes",
    learn=learn,
    memory=lambda cells, settings: room_for(min(settings.max_steps, LONGEST_EPISODE), cells),
    cost=lambda settings: 2,
    commits=True,
    on_policy=True,
    # Whole returns are noisy, so it averages over more of them. And since its policy does not
    # change during an episode, only exploring gets it out of a circle.
    defaults={"alpha": 0.01, "epsilon": 0.3},
)
