"""The symbolic score: how much of the query's idf weight a formula shares, damped by its length."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..encoders.compiled import kernel
from ..encoders.packing import Packed
from ..encoders.paths import KIND_MASK, VARIABLE_PATH, terms_of

# The formula's share of the normaliser; like BM25's b, it holds long formulas back.
LENGTH_SHARE = 0.15
# A variable's letter is the author's free choice, so it says less than its idf suggests.
# Halving it raised full-relevance bpref on the NTCIR stand-in.
_LETTER_WEIGHT = 0.5
MAX_COUNT = 255  # a term's count is stored in a byte


class PathQuery(NamedTuple):
    terms: NDArray[np.int64]  # distinct and sorted
    counts: NDArray[np.int64]
    weights: NDArray[np.float64]
    total: float  # the weight of the whole query
    mean: float  # the weight of its average term


def count_terms(tree: Packed) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    terms, counts = np.unique(terms_of(tree), return_counts=True)
    return terms, np.minimum(counts, MAX_COUNT)


def idf(formulas: int, frequencies: NDArray[np.int64]) -> NDArray[np.float64]:
    """BM25's. A term that no formula holds weighs what the rarest does."""
    held = np.clip(frequencies, 1, max(formulas, 1))
    weights: NDArray[np.float64] = np.log1p((max(formulas, 1) - held + 0.5) / (held + 0.5))
    return weights


def path_query(terms: NDArray[np.int64], counts: NDArray[np.int64], idfs: NDArray[np.float64]) -> PathQuery:
    weights = idfs * np.where(terms & KIND_MASK == VARIABLE_PATH, _LETTER_WEIGHT, 1)
    total = float(weights @ counts)
    return PathQuery(terms, counts, weights, total, total / int(counts.sum()))


@kernel
def normalised(shared: float, length: int, total: float, mean: float) -> float:
    """From 0 to 1. The formula's own weight is taken from its length, so it needs no idf but the query's."""
    return shared / ((1 - LENGTH_SHARE) * total + LENGTH_SHARE * max(shared, length * mean))


@kernel
def path_scores(query: PathQuery, trees: Packed, offsets: NDArray[np.int64]) -> NDArray[np.float64]:
    """The score of each tree, whichever list proposed it."""
    scores = np.empty(len(offsets) - 1, np.float64)
    for row in range(len(scores)):
        terms = terms_of(trees[offsets[row] : offsets[row + 1]])
        found = np.zeros(len(query.terms), np.int64)
        for term in terms:
            slot, span = 0, len(found)
            while span > 1:  # a binary search
                half = span // 2
                slot += half if query.terms[slot + half] <= term else 0
                span -= half
            found[slot] += query.terms[slot] == term
        shared = 0.0
        for slot in range(len(found)):
            shared += query.weights[slot] * min(found[slot], query.counts[slot])
        scores[row] = normalised(shared, len(terms), query.total, query.mean)
    return scores
