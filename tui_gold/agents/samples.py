"""A number for each iteration, in a fixed array. When that is full, every other is dropped."""

from typing import NamedTuple

import numpy as np

from tui_gold.agents.agent import Spec
from tui_gold.jit import Array, inline

MOST_SAMPLES = 4096


class Samples(NamedTuple):
    values: Array
    # The iterations so far, and the power of two at which they are sampled.
    counts: Array


def describe_samples(most: int = MOST_SAMPLES) -> Samples:
    def allows(counts: Array) -> Array:
        iterations, shift = counts
        return np.array(0 <= shift < 60 and 0 <= iterations >> shift <= most)

    values = Spec((most,), np.float64, is_optional=True)
    return Samples(values, Spec((2,), np.int64, allows, is_optional=True))  # type: ignore[arg-type]


@inline
def is_due(samples: Samples) -> bool:
    """Count one more iteration, and say whether it is one to `record`."""
    counts = samples.counts
    counts[0] += 1
    if counts[0] >> counts[1] > len(samples.values):
        for i in range(len(samples.values) // 2):
            samples.values[i] = samples.values[2 * i + 1]
        counts[1] += 1
    return bool(counts[0] & ((1 << counts[1]) - 1) == 0)


@inline
def record(samples: Samples, value: float) -> None:
    samples.values[(samples.counts[0] >> samples.counts[1]) - 1] = value


def points(samples: Samples) -> tuple[Array, Array]:
    """The iterations that were sampled, counted from 1, and their values."""
    iterations, shift = samples.counts.tolist()
    kept = iterations >> shift
    return np.arange(1, kept + 1) << shift, samples.values[:kept].copy()
