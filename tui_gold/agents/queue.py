"""A priority queue of pairs in fixed arrays: a binary heap that knows where each pair is."""

from typing import NamedTuple

from tui_gold.agents.agent import floats, integers
from tui_gold.jit import Array, as_int, inline


class Queue(NamedTuple):
    # Counted from 1, so that the children of place i are 2i and 2i + 1.
    heap: Array
    length: Array
    # By pair. A place of 0 means that it is not queued.
    place: Array
    priority: Array


def describe_queue(pairs: int) -> Queue:
    heap, length = integers(pairs + 1, below=pairs), integers(1, below=pairs + 1)
    return Queue(heap, length, place=integers(pairs, below=pairs + 1), priority=floats(pairs))


@inline
def push(queue: Queue, pair: int, priority: float) -> None:
    """Queue a pair, or raise its priority if it is queued already."""
    place = as_int(queue.place[pair])
    if place == 0 and queue.length[0] < len(queue.place):
        queue.length[0] += 1
        place = as_int(queue.length[0])
    elif priority <= queue.priority[pair]:
        return
    queue.priority[pair] = priority
    while place > 1 and queue.priority[queue.heap[place // 2]] < priority:
        _put(queue, queue.heap[place // 2], place)
        place //= 2
    _put(queue, pair, place)


@inline
def pop(queue: Queue) -> int:
    heap, priority = queue.heap, queue.priority
    first, last = heap[1], heap[queue.length[0]]
    queue.length[0] -= 1
    place, length = 1, as_int(queue.length[0])
    while 2 * place <= length:
        child = 2 * place
        if child < length and priority[heap[child + 1]] > priority[heap[child]]:
            child += 1
        if priority[heap[child]] <= priority[last]:
            break
        _put(queue, heap[child], place)
        place = child
    _put(queue, last, place)
    queue.place[first] = 0
    return as_int(first)


@inline
def _put(queue: Queue, pair: int, place: int) -> None:
    queue.heap[place], queue.place[pair] = pair, place
