"""Posting lists: for each term, the rows that hold it and about how often, in 16-bit codes.

A code is the gap from the last row, above three bits for the level of the count. A code of level 0 holds the
high bits of a long gap. In memory, an entry is one number: the term, then the row, then the level.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....encoders.compiled import kernel
from ....encoders.packing import Ragged
from ....encoders.paths import MOST_TERMS_PER_NODE, key_terms, terms_of
from ...ranking.paths import MAX_COUNT, PathQuery, normalised

Integers = NDArray[np.int64]
Entries = NDArray[np.uint64]
Codes = NDArray[np.uint16]

ROW_SHIFT, MAX_ROWS = 8, 1 << 24
_LEVEL_BITS, _GAP_BITS = 3, 13
_LEVEL_MASK, _GAP_MASK = (1 << _LEVEL_BITS) - 1, (1 << _GAP_BITS) - 1
# Counts are rounded up to these. That only chooses candidates, which are then scored from their trees.
LEVELS = np.array([0, 1, 2, 3, 4, 7, 15, MAX_COUNT])
_MOST_SHARED = 60_000  # A query's weight is scaled to this, so that sums fit in 16 bits and in a cache.


class Lists(NamedTuple):
    terms: NDArray[np.uint32]
    frequencies: Integers
    ends: Integers
    codes: Codes


def invert(trees: Ragged, equivalence: Ragged) -> tuple[Entries, Integers]:
    """The formulas' entries in order, and each one's length, which counts only the terms of its tree."""
    entries, lengths = _occurrences_of_terms(*trees)
    rows = np.repeat(np.arange(len(lengths)), equivalence.sizes)
    entries = np.concatenate([entries, key_terms(equivalence.values) << 32 | rows << ROW_SHIFT])
    distinct, counts = np.unique(entries.view(np.uint64), return_counts=True)
    return distinct | np.searchsorted(LEVELS, np.minimum(counts, MAX_COUNT)).astype(np.uint64), lengths


@kernel
def _occurrences_of_terms(trees: Integers, offsets: Integers) -> tuple[Integers, Integers]:
    entries = np.empty(len(trees) * MOST_TERMS_PER_NODE, np.int64)
    lengths = np.empty(len(offsets) - 1, np.int64)
    size = 0
    for row in range(len(lengths)):
        terms = terms_of(trees[offsets[row] : offsets[row + 1]])
        lengths[row] = len(terms)
        for term in terms:
            entries[size] = term << 32 | row << ROW_SHIFT
            size += 1
    return entries[:size], lengths


def encode(entries: Entries) -> Lists:
    terms = (entries >> np.uint64(32)).astype(np.uint32)
    low = entries.astype(np.uint32).astype(np.int64)
    firsts = np.flatnonzero(np.append(len(terms) > 0, terms[1:] != terms[:-1]))
    gaps = np.diff(low >> ROW_SHIFT, prepend=0)
    gaps[firsts] = low[firsts] >> ROW_SHIFT
    long = gaps > _GAP_MASK
    ends = np.cumsum(1 + long)
    codes = np.empty(len(entries) + np.count_nonzero(long), np.uint16)
    codes[ends - 1] = (gaps & _GAP_MASK) << _LEVEL_BITS | low & _LEVEL_MASK
    codes[ends[long] - 2] = gaps[long] >> _GAP_BITS << _LEVEL_BITS
    frequencies = np.diff(firsts, append=len(entries))
    return Lists(terms[firsts], frequencies, ends[firsts + frequencies - 1], codes)


def decode(lists: Lists) -> tuple[Integers, Integers, Integers]:
    """Each entry's term, row and level."""
    codes = lists.codes.astype(np.int64)
    levels = codes & _LEVEL_MASK
    reached = np.cumsum(codes >> _LEVEL_BITS << _GAP_BITS * (levels == 0))
    before = np.append(0, reached[lists.ends - 1])[:-1]
    rows = reached[levels > 0] - np.repeat(before, lists.frequencies)
    return np.repeat(lists.terms.astype(np.int64), lists.frequencies), rows, levels[levels > 0]


def credits_of(query: PathQuery) -> Codes:
    """What each term earns at each level."""
    exact = (
        np.minimum(LEVELS, query.counts[:, None]) * (query.weights * (_MOST_SHARED / query.total))[:, None]
    )
    # Rounding down keeps the sum in range, but any term that is shared must count for something.
    rounded: Codes = np.where(LEVELS * (len(exact) < (1 << 16) - _MOST_SHARED), exact.clip(1), exact).astype(
        np.uint16
    )
    return rounded


def path_scores(
    query: PathQuery, credits: Codes, starts: Integers, stops: Integers, codes: Codes, lengths: Codes
) -> NDArray[np.float32]:
    """Every row's path score. The query's term `i` has the codes from `starts[i]` to `stops[i]`."""
    shared, scores = np.zeros(len(lengths), np.uint16), np.empty(len(lengths), np.float32)
    scaled = query._replace(total=_MOST_SHARED, mean=query.mean * _MOST_SHARED / query.total)
    factors = np.array(scaled.normaliser, np.float32)
    _scan(credits, starts, stops, codes, lengths, factors, shared, scores)
    return scores


@kernel
def _scan(
    credits: Codes,
    starts: Integers,
    stops: Integers,
    codes: Codes,
    lengths: Codes,
    factors: NDArray[np.float32],
    shared: Codes,
    scores: NDArray[np.float32],
) -> None:
    size = np.uint64(len(shared))
    for slot in range(len(starts)):
        row, earned = np.uint64(0), credits[slot]
        for code in codes[starts[slot] : stops[slot]]:
            level = code & _LEVEL_MASK
            row += np.uint64(code >> _LEVEL_BITS << (0 if level else _GAP_BITS))
            if row < size:  # A damaged file must not write outside the array.
                shared[row] += earned[np.uint64(level)]
    # Single precision vectorises better.
    fixed, share, mean = factors[0], factors[1], factors[2]
    for each in range(len(shared)):
        weight, length = np.float32(shared[each]), np.float32(lengths[each])
        scores[each] = normalised(weight, length, fixed, share, mean)  # type: ignore[arg-type]


@kernel
def count_marked(starts: Integers, stops: Integers, codes: Codes, marked: NDArray[np.bool_]) -> Integers:
    """How many rows on each list are marked."""
    counts = np.zeros(len(starts), np.int64)
    for slot in range(len(starts)):
        row = 0
        for code in codes[starts[slot] : stops[slot]]:
            level = code & _LEVEL_MASK
            row += code >> _LEVEL_BITS << (0 if level else _GAP_BITS)
            counts[slot] += level > 0 and row < len(marked) and marked[row]
    return counts
