"""The best rows of several segments together, found without sorting and whatever the segments' sizes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

_SAMPLE = 2048


def top_rows(scores: Sequence[NDArray[Any]], depth: int) -> list[Integers]:
    """Each segment's rows that score above 0 and at least as much as the `depth`th best of all."""
    stride = max(sum(map(len, scores)) // _SAMPLE, 1)
    sample = np.concatenate([own[::stride] for own in scores], dtype=np.float32)  # quickest to partition
    # The sample gives a bound that most rows miss, and that nearly always enough rows pass.
    rank = int(depth / stride + 3 * (depth / stride) ** 0.5) + 3
    bound = np.partition(sample, -rank)[-rank] if rank < len(sample) else 0
    rows = [np.flatnonzero(own >= own.dtype.type(bound)) for own in scores] if bound > 0 else []
    if sum(map(len, rows)) < depth:
        rows = [np.flatnonzero(own > 0) for own in scores]
    passed = [own[some] for own, some in zip(scores, rows, strict=True)]
    if sum(map(len, rows)) <= depth:
        return rows
    least = np.partition(np.concatenate(passed, dtype=np.float32), -depth)[-depth]
    return [some[own >= least] for some, own in zip(rows, passed, strict=True)]


def best(
    rows: Sequence[Integers], scores: Sequence[NDArray[Any]], keys: Sequence[Integers], depth: int
) -> list[Integers]:
    """The best `depth` of these rows, which have these scores. Ties go to the lower of a segment's `keys`."""
    together = np.concatenate(scores)
    if len(together) <= depth:
        return list(rows)
    least = np.partition(together, -depth)[-depth]
    tied = [own[some[values == least]] for own, some, values in zip(keys, rows, scores, strict=True)]
    room = depth - np.count_nonzero(together > least)
    last = np.partition(np.concatenate(tied), room - 1)[room - 1]
    return [
        np.concatenate([some[values > least], some[values == least][own <= last]])
        for some, values, own in zip(rows, scores, tied, strict=True)
    ]
