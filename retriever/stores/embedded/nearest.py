"""Nearest neighbours: a scan of the vectors' signs makes a shortlist, and dot products rank it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ....encoders.compiled import kernel, popcount
from ....encoders.fields import Vector

Bits = NDArray[np.int64]

# A sign counts from 0 to 3 times, by the size of the query's component in units of this share of their mean.
_STEP = 0.75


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


def agreements(query: Bits, stored: Sequence[Bits]) -> NDArray[np.int16]:
    """Above 0 for every row."""
    scores = np.ones(len(stored[0]), np.int16)
    for (wanted, ones, twos), column in zip(query.tolist(), stored, strict=True):
        _agree(~wanted, ones, twos, column, scores)
    return scores


@kernel
def _agree(opposite: int, ones: int, twos: int, column: Bits, scores: NDArray[np.int16]) -> None:
    for row in range(len(column)):
        same = column[row] ^ opposite
        scores[row] += popcount(same & ones) + 2 * popcount(same & twos)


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
