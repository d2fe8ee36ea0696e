"""Path terms as a teacher: they find each formula's neighbours, and score the similarity of any two."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..compiled import kernel
from ..packing import Packed
from ..paths import terms_of, weighted_terms

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]

_BUDGET = 20_000  # postings read to find one formula's neighbours
_DEPTH = 400  # neighbours to choose among
_LENGTH_SHARE = 0.25
_SCRIPT_WEIGHT = _LETTER_WEIGHT = 0.5  # as in the ranking


class Teacher:
    def __init__(self, trees: Sequence[Packed]) -> None:
        self._trees, self._sizes = trees, np.array([len(tree) for tree in trees], np.int64)
        # Terms with equal leading bits share a posting list. Four lists for each node keep that rare.
        self._shift = 32 - min((4 * int(self._sizes.sum())).bit_length(), 24)
        lists = [self._lists(tree).astype(np.int32) for tree in trees]
        offsets = np.cumsum([0, *map(len, lists)], dtype=np.int32)
        by_formula = np.ones(offsets[-1], bool), np.concatenate(lists), offsets
        by_list = csr_array(by_formula, shape=(len(trees), 1 << (32 - self._shift))).tocsc()
        self._ends, self._postings = by_list.indptr.astype(np.int64), by_list.indices
        self._idf = np.log1p(len(trees) / np.maximum(np.diff(self._ends), 1)).astype(np.float32)
        self._scratch = np.zeros(len(trees), np.float32)

    def neighbours(self, number: int, count: int, rng: random.Random) -> list[int]:
        """`count` formulas that share rare terms with formula `number`, drawn at log-uniform ranks."""
        lists = self._lists(self._trees[number])
        lists = lists[np.argsort(-self._idf[lists], kind="stable")]
        rows, shared = _gather(
            lists, self._ends, self._postings, self._idf, self._scratch, rng.getrandbits(30)
        )
        scores = shared / (self._sizes[number] + _LENGTH_SHARE * self._sizes[rows])
        best = np.argpartition(-scores, min(_DEPTH, len(rows) - 1))[:_DEPTH]
        ranked = rows[best[np.lexsort((rows[best], -scores[best]))]]
        return [int(ranked[int(len(ranked) ** rng.random()) % len(ranked)]) for _ in range(count)]

    def similarities(self, trees: list[Packed]) -> Floats:
        """The path score, from 0 to 1, of each tree (a column) for each tree as a query (a row)."""
        weighted = [weighted_terms(tree, _SCRIPT_WEIGHT, _LETTER_WEIGHT) for tree in trees]
        entries = np.concatenate([terms << 24 | row for row, (terms, _) in enumerate(weighted)])
        entries, slots = np.unique(entries, return_inverse=True)
        weights = np.bincount(slots, np.concatenate([shares for _, shares in weighted]))
        weights *= self._idf[entries >> 24 >> self._shift]
        shared = _overlaps(entries >> 24, entries & 0xFFFFFF, weights.astype(np.float32), len(trees))
        totals = shared.diagonal()
        return (shared / ((1 - _LENGTH_SHARE) * totals[:, None] + _LENGTH_SHARE * totals)).astype(np.float32)

    def _lists(self, tree: Packed) -> Integers:
        """The posting lists that hold this tree's terms."""
        return np.unique(terms_of(tree) >> self._shift)


@kernel
def _gather(
    lists: Integers, ends: Integers, postings: NDArray[np.int32], idf: Floats, scratch: Floats, seed: int
) -> tuple[Integers, Floats]:
    """The formulas among the first `_BUDGET` postings of `lists`, and the idf that each shares."""
    rows = np.empty(_BUDGET, np.int64)
    found, left = 0, _BUDGET
    for slot in lists:
        taken = min(ends[slot + 1] - ends[slot], left)
        start = ends[slot] + seed % (ends[slot + 1] - ends[slot] - taken + 1)
        left -= taken
        for row in postings[start : start + taken]:
            rows[min(found, _BUDGET - 1)] = row
            found += scratch[row] == 0
            scratch[row] += idf[slot]
    shared = np.empty(found, np.float32)
    for position in range(found):
        shared[position], scratch[rows[position]] = scratch[rows[position]], 0
    return rows[:found], shared


@kernel
def _overlaps(terms: Integers, rows: Integers, weights: Floats, size: int) -> Floats:
    """The weight that each two of `size` rows share, from (term, row, weight) entries sorted by term."""
    shared = np.zeros((size, size), np.float32)
    start = 0
    for stop in range(1, len(terms) + 1):
        if stop == len(terms) or terms[stop] != terms[start]:
            for entry in range(start, stop):
                line = shared[rows[entry]]
                for other in range(start, stop):
                    line[rows[other]] += min(weights[entry], weights[other])
            start = stop
    return shared
