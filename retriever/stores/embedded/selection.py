"""The best rows of several segments together, found without sorting and whatever the segments' sizes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....encoders.compiled import kernel, popcount

Integers = NDArray[np.int64]

SAMPLE = 2048  # rows, from whose scores a bound is taken


def top_rows(scores: Sequence[NDArray[Any]], depth: int) -> list[Integers]:
    """Each segment's rows that score above 0 and at least as much as the `depth`th best of all."""
    stride = max(sum(map(len, scores)) // SAMPLE, 1)
    sample = np.concatenate([own[::stride] for own in scores], dtype=np.float32)  # quickest to partition
    rank = sample_rank(depth, stride)
    bound = np.partition(sample, -rank)[-rank] if rank < len(sample) else 0
    rows = [rows_reaching(own, own.dtype.type(bound)) for own in scores] if bound > 0 else []
    if sum(map(len, rows)) < depth:
        rows = [np.flatnonzero(own > 0) for own in scores]
    passed = [own[some] for own, some in zip(scores, rows, strict=True)]
    if sum(map(len, rows)) <= depth:
        return rows
    least = np.partition(np.concatenate(passed, dtype=np.float32), -depth)[-depth]
    return [some[own >= least] for some, own in zip(rows, passed, strict=True)]


@kernel
def sample_rank(depth: int, stride: int) -> int:
    """In a sample of one row in `stride`, the rank whose score nearly always `depth` rows of all reach."""
    return int(depth / stride + 3 * (depth / stride) ** 0.5) + 3


@kernel
def rows_reaching(scores: NDArray[Any], bound: Any) -> Integers:
    """As `np.flatnonzero(scores >= bound)`, but quicker, since it compares many rows in one instruction."""
    masks, count = np.empty((len(scores) + 63) // 64, np.int64), 0
    for block in range(len(masks)):
        some = scores[64 * block : 64 * block + 64]
        mask: Any = np.int64(0)
        for bit in range(len(some)):
            mask |= np.int64(some[bit] >= bound) << bit
        masks[block], count = mask, count + popcount(mask)
    rows, count = np.empty(count, np.int64), 0
    for block in range(len(masks)):
        mask = masks[block]
        while mask:
            rows[count] = 64 * block + popcount(~mask & (mask - 1))  # the lowest bit that is set
            mask, count = mask & (mask - 1), count + 1
    return rows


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
