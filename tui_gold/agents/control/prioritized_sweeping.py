"""Prioritized sweeping (Sutton and Barto, section 8.4): Dyna-Q that plans backwards from changes.

When a state's value changes, its predecessors are queued by the size of their TD errors. Unlike
the book's box, it learns from the real step at once, so that without planning it is Q-learning.
The queue holds each pair as one number: state × actions + action.
"""

from typing import NamedTuple

from tui_gold.agents.agent import integers
from tui_gold.agents.control.dyna_q import DynaQ, Model, describe_model, q_learning_update, record
from tui_gold.agents.queue import Queue, describe_queue, pop, push
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table, max_value
from tui_gold.jit import Array, as_int, inline
from tui_gold.problem import Problem

# Smaller TD errors are not worth queueing.
THETA = 1e-9
# A state's list of predecessors has room for this many for each action. On a grid, only a cliff or
# a strong wind gives a state more than three.
PREDECESSORS_PER_ACTION = 4


class Memory(NamedTuple):
    model: Model
    queue: Queue
    # By state: the pairs that have been seen to lead to it, and how many those are.
    predecessors: Array
    n_predecessors: Array
    planning_steps: int


@inline
def learn(q: Table, memory: Memory, t: TimeStep) -> None:
    model, n_actions = memory.model, len(q.actions)
    q_learning_update(q, t.state, t.action, t.reward, t.next_state, t.alpha, t.gamma)
    record(model, t.state, t.action, t.reward, t.next_state)
    add_predecessor(memory, t.next_state, t.state * n_actions + t.action)
    queue_predecessors(q, memory, t.state, t.gamma)
    for _ in range(memory.planning_steps):
        if not memory.queue.length[0]:
            break
        state, action = divmod(pop(memory.queue), n_actions)
        reward, next_state = model.reward[state, action], model.next_state[state, action]
        q_learning_update(q, state, action, reward, next_state, t.alpha, t.gamma)
        queue_predecessors(q, memory, state, t.gamma)


@inline
def queue_predecessors(q: Table, memory: Memory, changed: int, gamma: float) -> None:
    """The state's value has changed, so the values of the pairs that lead to it may be wrong."""
    for i in range(memory.n_predecessors[changed]):
        pair = memory.predecessors[changed, i]
        state, action = divmod(as_int(pair), len(q.actions))
        next_state = memory.model.next_state[state, action]
        target = memory.model.reward[state, action] + gamma * max_value(q, next_state)
        priority = abs(target - q.values[state, action])
        if priority > THETA:
            push(memory.queue, pair, priority)


@inline
def add_predecessor(memory: Memory, state: int, pair: int) -> None:
    known = memory.n_predecessors[state]
    for i in range(known):
        if memory.predecessors[state, i] == pair:
            return
    if known < memory.predecessors.shape[1]:
        memory.predecessors[state, known], memory.n_predecessors[state] = pair, known + 1


class PrioritizedSweeping(DynaQ):
    title = "Prioritized sweeping"
    summary = "Replays the most surprising moves first, working backwards"
    learn = staticmethod(learn)

    @staticmethod
    def describe_memory(problem: Problem) -> Memory:
        mdp, settings = problem.mdp, problem.settings
        pairs, most = mdp.n_states * mdp.n_actions, PREDECESSORS_PER_ACTION * mdp.n_actions
        model, queue = describe_model(mdp), describe_queue(pairs)
        predecessors = integers(mdp.terminal + 1, most, below=pairs)
        n_predecessors = integers(mdp.terminal + 1, below=most + 1)
        return Memory(model, queue, predecessors, n_predecessors, settings.planning_steps)

    @property
    def step_cost(self) -> int:
        return 2 + 5 * self.settings.planning_steps
