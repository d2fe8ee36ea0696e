"""The loops that build and scan a segment."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....encoders.compiled import kernel
from ....encoders.paths import MOST_TERMS_PER_NODE, terms_of
from ...scoring import MAX_COUNT, PathQuery, normalised
from .segment import COUNT_BITS

Integers = NDArray[np.int64]


def invert(trees: Integers, offsets: Integers) -> tuple[NDArray[np.uint64], Integers]:
    """The trees' postings in order, each below its term, and each tree's length in terms."""
    entries, lengths = _occurrences_of_terms(trees, offsets)
    distinct, counts = np.unique(entries.view(np.uint64), return_counts=True)
    return distinct | np.minimum(counts, MAX_COUNT).astype(np.uint64), lengths


@kernel
def _occurrences_of_terms(trees: Integers, offsets: Integers) -> tuple[Integers, Integers]:
    entries = np.empty(len(trees) * MOST_TERMS_PER_NODE, np.int64)
    lengths = np.empty(len(offsets) - 1, np.int64)
    size = 0
    for row in range(len(lengths)):
        terms = terms_of(trees[offsets[row] : offsets[row + 1]])
        lengths[row] = len(terms)
        for term in terms:
            entries[size] = term << 32 | row << COUNT_BITS
            size += 1
    return entries[:size], lengths


@kernel
def scan_postings(
    query: PathQuery, starts: Integers, stops: Integers, postings: NDArray[Any], lengths: NDArray[Any]
) -> NDArray[np.float32]:
    """Every row's path score. The query's term `i` has the postings from `starts[i]` to `stops[i]`."""
    scores = np.zeros(len(lengths), np.float32)
    for slot in range(len(starts)):
        weight, most = np.float32(query.weights[slot]), query.counts[slot]
        for posting in postings[starts[slot] : stops[slot]]:
            row = posting >> COUNT_BITS
            if row < len(scores):  # A damaged file must not write outside the array.
                scores[row] += weight * np.float32(min(posting & MAX_COUNT, most))
    for row in range(len(scores)):
        scores[row] = normalised(scores[row], lengths[row], query.total, query.mean, query.length_share)
    return scores


@kernel
def scan_vectors(query: NDArray[np.int8], vectors: NDArray[np.int8]) -> NDArray[np.float32]:
    """Every row's dot product, which orders them as the cosine does since all have one length."""
    scores = np.empty(len(vectors), np.float32)
    for row in range(len(vectors)):
        total = 0
        for column in range(len(query)):
            total += query[column] * vectors[row, column]
        scores[row] = np.int32(total)
    return scores


def gather(values: NDArray[Any], starts: Integers, stops: Integers) -> tuple[NDArray[Any], Integers]:
    """The slices of `values` end to end, and their new offsets."""
    offsets = np.concatenate([[0], np.cumsum(stops - starts)])
    return values[np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], stops - starts)], offsets


def best(scores: NDArray[np.float32], keys: Integers, depth: int, floor: float) -> Integers:
    """The rows of the `depth` highest scores above `floor`, with ties going to the lower key."""
    # A sample gives a bound that most rows miss, which spares sorting them.
    sample = scores[:: max(len(scores) // (32 * depth), 1)]
    bound = np.partition(sample, -depth)[-depth] if len(sample) > depth else floor
    rows = np.flatnonzero(scores >= bound if bound > floor else scores > floor)
    if len(rows) > depth:
        rows = rows[scores[rows] >= np.partition(scores[rows], -depth)[-depth]]
    chosen: Integers = rows[np.lexsort((keys[rows], -scores[rows]))[:depth]]
    return chosen
