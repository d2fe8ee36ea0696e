"""Nearest neighbours: a scan of the vectors' signs makes a shortlist, and dot products rank it."""

import numpy as np
from numpy.typing import NDArray

from ....encoders.compiled import kernel, popcount
from ....encoders.fields import Vector
from .links import Marks
from .selection import SAMPLE, Integers, rows_reaching, sample_rank

Bits = NDArray[np.int64]
Agreements = NDArray[np.int16]
Shortlist = tuple[Integers, Agreements, NDArray[np.float32]]  # rows, their agreements and dot products

# A sign counts from 0 to 3 times, by the size of the query's component in units of this share of their mean.
_STEP = 0.75
_BLOCK = 4096  # rows, whose sums stay in the nearest cache


def shortlist_size(depth: int, formulas: int) -> int:
    """Enough for the recall in docs/benchmarks.md. A smaller index than this is searched exactly."""
    return 4 * depth + int(6 * formulas**0.5)


def signs(vectors: Vector) -> Bits:
    """A row for each 64 dimensions, and a column for each vector."""
    return _bits(vectors > 0)


def _bits(truths: NDArray[np.bool_]) -> Bits:
    padded = np.zeros((len(truths), -(-truths.shape[1] // 64) * 64), bool)
    padded[:, : truths.shape[1]] = truths
    return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little").view("<i8").T)


def probe(query: Vector) -> Bits:
    """For each 64 dimensions: the query's signs, and the two bits of how much each counts."""
    sizes = np.abs(query.astype(np.int64))
    levels = np.rint(sizes / max(_STEP * sizes.mean(), 1e-9)).clip(0, 3).astype(np.int64)
    return _bits(np.stack([query > 0, levels & 1 > 0, levels & 2 > 0]))


@kernel
def shortlist(
    bits: Bits,
    stored: tuple[Bits, ...],
    vector: Vector,
    vectors: Vector,
    dead: Integers,
    kept: Marks,
    size: int,
) -> Shortlist:
    """The `size` rows whose `stored` signs agree best with a probe's `bits`, and any that tie with the last.

    `dead` rows are left out, and so are those that `kept` does not mark, unless it is empty. It is all one
    kernel, so that another thread can run it without the interpreter's lock.
    """
    scores = agreements(bits, stored)
    for row in dead:
        scores[row] = 0
    for row in range(len(kept)):
        scores[row] *= kept[row]
    stride = max(len(scores) // SAMPLE, 1)
    rows = rows_reaching(scores, _least(scores[::stride].copy(), sample_rank(size, stride), len(stored)))
    if len(rows) < size:
        rows = rows_reaching(scores, np.int16(1))
    passed = np.empty(len(rows), np.int16)
    for slot in range(len(rows)):
        passed[slot] = scores[rows[slot]]
    least, count = _least(passed, size, len(stored)), 0
    for slot in range(len(rows)):
        rows[count], passed[count] = rows[slot], passed[slot]
        count += passed[slot] >= least
    return rows[:count], passed[:count], dot_products(vector, vectors, rows[:count])


@kernel
def agreements(bits: Bits, stored: tuple[Bits, ...]) -> Agreements:
    """Above 0 for every row."""
    scores = np.empty(len(stored[0]), np.int16)
    for start in range(0, len(scores), _BLOCK):
        some = scores[start : start + _BLOCK]
        for row in range(len(some)):
            some[row] = 1
        for part in range(len(stored)):
            column, opposite, ones, twos = stored[part][start:], ~bits[part, 0], bits[part, 1], bits[part, 2]
            for row in range(len(some)):
                same = column[row] ^ opposite
                some[row] += popcount(same & ones) + 2 * popcount(same & twos)
    return scores


@kernel
def _least(scores: Agreements, rank: int, parts: int) -> np.int16:
    """The `rank`th highest of some agreements over this many parts of 64 dimensions, and at least 1."""
    counts = np.zeros(3 * 64 * parts + 2, np.int64)
    for score in scores:
        counts[score] += 1
    least = len(counts) - 1
    while least > 1 and counts[least] < rank:
        rank, least = rank - counts[least], least - 1
    return np.int16(least)


@kernel
def dot_products(query: Vector, vectors: Vector, rows: NDArray[np.int64]) -> NDArray[np.float32]:
    """They order the rows as the cosine does, since all vectors have one length."""
    scores = np.empty(len(rows), np.float32)
    # A short loop that only touches the rows has many of them on their way from memory at once.
    for slot in range(len(rows)):
        scores[slot] = vectors[rows[slot], 0] ^ vectors[rows[slot], len(query) - 1]
    for slot in range(len(rows)):
        total, vector = 0, vectors[rows[slot]]
        for column in range(len(query)):
            total += np.int32(query[column]) * vector[column]
        scores[slot] = np.int32(total)
    return scores
