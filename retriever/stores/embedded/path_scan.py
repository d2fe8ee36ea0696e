"""Score every row of a segment by the path terms that it shares with a query.

A few terms are in so many formulas that they make up most of the postings that a query reads. Each of these
is decoded once, into a *column* with a count for every row, which the processor adds many rows at a time.
"""

import numpy as np
from numpy.typing import NDArray

from ....encoders.compiled import kernel
from ...ranking.paths import PathQuery, normalised
from .postings import LEVELS, Codes, Integers, add_credits

# A byte holds the counts of two rows: one from each half of the segment.
Column = NDArray[np.uint8]

_MOST_SHARED = 60_000  # A query's weight is scaled to this, so that sums fit in 16 bits and in a cache.
_COLUMN_MOST = 15
_AT_ONCE, _BLOCK = 8, 4096  # columns, and the rows whose sums stay in the nearest cache meanwhile
_COMMON_ONE_IN = 16  # A column is quicker than postings for a term that this share of the rows have.


def credits_of(query: PathQuery) -> Codes:
    """What each term earns at each level. If a column can serve the term, that is a multiple of level 1's."""
    weights = query.weights * (_MOST_SHARED / query.total)
    # Rounding down keeps the sum in range, but any term that is shared must count for something.
    if query.counts.sum() < (1 << 16) - _MOST_SHARED:
        weights = weights.clip(1)
    weights = np.where(query.counts <= _COLUMN_MOST, np.floor(weights), weights)
    credits: Codes = (np.minimum(LEVELS, query.counts[:, None]) * weights[:, None]).astype(np.uint16)
    return credits


class PathScanner:
    """Scans the postings `codes` of one segment, whose rows have these `lengths`."""

    def __init__(self, codes: Codes, lengths: Codes) -> None:
        self._codes, self._lengths = codes, lengths
        self._half = (len(lengths) + 1) // 2
        self._columns: dict[int, Column] = {}  # by where the term's postings start

    def scores(
        self, query: PathQuery, credits: Codes, starts: Integers, stops: Integers
    ) -> NDArray[np.float32]:
        """Every row's path score. The query's term `i` has the codes from `starts[i]` to `stops[i]`."""
        shared = np.zeros(2 * self._half, np.uint16)
        common = ((stops - starts) * _COMMON_ONE_IN > len(shared)) & (query.counts <= _COLUMN_MOST)
        add_credits(credits, starts, np.where(common, starts, stops), self._codes, shared)
        columns = list(map(self._column, starts[common].tolist(), stops[common].tolist()))
        # The kernel takes a fixed number of columns, so the last call gets some that earn nothing.
        spare = -len(columns) % _AT_ONCE
        terms = np.append(np.stack([query.counts, credits[:, 1]], 1)[common], np.zeros((spare, 2), int), 0)
        columns += columns[:1] * spare
        halves = shared[: self._half], shared[self._half :]
        for at in range(0, len(columns), _AT_ONCE):
            _add_columns(tuple(columns[at : at + _AT_ONCE]), terms[at : at + _AT_ONCE], *halves)
        scaled = query._replace(total=_MOST_SHARED, mean=query.mean * _MOST_SHARED / query.total)
        scores = np.empty(len(self._lengths), np.float32)
        _normalise(shared, self._lengths, np.array(scaled.normaliser, np.float32), scores)
        return scores

    def _column(self, start: int, stop: int) -> Column:
        if start not in self._columns:
            counts = np.zeros(2 * self._half, np.uint16)
            by_level = np.minimum(LEVELS, _COLUMN_MOST).astype(np.uint16)[None]
            add_credits(by_level, np.array([start]), np.array([stop]), self._codes, counts)
            self._columns[start] = (counts[: self._half] | counts[self._half :] << 4).astype(np.uint8)
        return self._columns[start]


@kernel
def _add_columns(columns: tuple[Column, ...], terms: Integers, first: Codes, second: Codes) -> None:
    """`terms` has each column's count in the query, and what one count earns."""
    for start in range(0, len(first), _BLOCK):
        low, high = first[start : start + _BLOCK], second[start : start + _BLOCK]
        for slot in range(len(columns)):
            # The narrow types let the compiler put more rows in one instruction.
            column, most, each = columns[slot][start:], np.uint8(terms[slot, 0]), np.uint16(terms[slot, 1])
            for row in range(len(low) if each else 0):
                low[row] += min(np.uint8(column[row] & 15), most) * each
                high[row] += min(np.uint8(column[row] >> 4), most) * each


@kernel
def _normalise(
    shared: Codes, lengths: Codes, factors: NDArray[np.float32], scores: NDArray[np.float32]
) -> None:
    fixed, share, mean = factors[0], factors[1], factors[2]
    for row in range(len(scores)):
        weight, length = np.float32(shared[row]), np.float32(lengths[row])
        scores[row] = normalised(weight, length, fixed, share, mean)  # type: ignore[arg-type]
