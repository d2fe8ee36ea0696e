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
    frequencies: NDArray[np.int64]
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


def path_query(
    terms: NDArray[np.int64], counts: NDArray[np.int64], formulas: int, frequencies: NDArray[np.int64]
) -> PathQuery:
    weights = idf(formulas, frequencies) * np.where(terms & KIND_MASK == VARIABLE_PATH, _LETTER_WEIGHT, 1)
    total = float(weights @ counts)
    return PathQuery(terms, counts, frequencies, weights, total, total / int(counts.sum()))


@kernel
def normalised(shared: float, length: int, total: float, mean: float) -> float:
    """From 0 to 1. The formula's own weight is taken from its length, so it needs no idf but the query's."""
    return shared / ((1 - LENGTH_SHARE) * total + LENGTH_SHARE * max(shared, length * mean))


@kernel
def path_scores(query: PathQuery, trees: Packed, offsets: NDArray[np.int64]) -> NDArray[np.float64]:
    """The score of each tree, whichever list proposed it."""
    scores = np.empty(len(offsets) - 1, np.float64)
    # A sparse hash table from a term to its place in the query, counted from 1.
    mask = 1023
    while mask < 8 * len(query.terms):
        mask = 2 * mask + 1
    table = np.zeros(mask + 1, np.int64)
    for slot in range(len(query.terms)):
        cell = (query.terms[slot] >> 8) & mask
        while table[cell]:
            cell = (cell + 1) & mask
        table[cell] = slot + 1
    for row in range(len(scores)):
        terms = terms_of(trees[offsets[row] : offsets[row + 1]])
        found = np.zeros(len(query.terms) + 1, np.int64)
        for term in terms:
            cell = (term >> 8) & mask
            while table[cell] and query.terms[table[cell] - 1] != term:
                cell = (cell + 1) & mask
            found[table[cell]] += 1
        shared = 0.0
        for slot in range(len(query.terms)):
            shared += query.weights[slot] * min(found[slot + 1], query.counts[slot])
        scores[row] = normalised(shared, len(terms), query.total, query.mean)
    return scores
