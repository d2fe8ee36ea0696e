"""The path score: how much of the query's idf weight a formula shares, damped by its length."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...encoders.compiled import inner_kernel, kernel
from ...encoders.packing import Packed, longest_row
from ...encoders.paths import room_for_terms, weighted_terms, write_terms
from ..threads import side_by_side
from .parameters import Parameters

MAX_COUNT = 255  # a term's count is stored in a byte
_MANY = 600  # trees, which take long enough to score that another thread is worth waking


class Normaliser(NamedTuple):
    """What the denominator of a path score takes from the query."""

    fixed: float  # the query's part of it
    share: float  # the formula's share of it
    mean: float  # the weight of the query's average term


class PathQuery(NamedTuple):
    terms: NDArray[np.int64]  # distinct and sorted
    counts: NDArray[np.int64]
    frequencies: NDArray[np.int64]
    weights: NDArray[np.float64]
    total: float  # the weight of the whole query
    mean: float  # the weight of its average term
    length_share: float

    @property
    def normaliser(self) -> Normaliser:
        return Normaliser((1 - self.length_share) * self.total, self.length_share, self.mean)


def idf(formulas: int, frequencies: NDArray[np.int64]) -> NDArray[np.float64]:
    """The inverse document frequency of BM25. A term that no formula holds weighs what the rarest does."""
    held = np.clip(frequencies, 1, max(formulas, 1))
    weights: NDArray[np.float64] = np.log1p((max(formulas, 1) - held + 0.5) / (held + 0.5))
    return weights


def path_query(
    readings: Sequence[Packed],
    terms: NDArray[np.int64],
    formulas: int,
    frequencies: NDArray[np.int64],
    parameters: Parameters,
) -> PathQuery:
    """Weight the distinct `terms` of all the readings. Each counts as in the one that has most of it."""
    counts, shares = np.zeros(len(terms), np.int64), np.zeros(len(terms))
    for tree in readings:
        own, own_weights = weighted_terms(tree, parameters.alignment.script_weight, parameters.letter_weight)
        slots = np.searchsorted(terms, own)
        counts = np.maximum(counts, np.bincount(slots, minlength=len(terms)))
        shares = np.maximum(shares, np.bincount(slots, own_weights, len(terms)))
    weights, counts = idf(formulas, frequencies) * shares / counts, np.minimum(counts, MAX_COUNT)
    # Most examples of a wildcard are in no formula, and must not count as the rarest of terms.
    if len(readings) > 1 and frequencies.any():
        held = frequencies > 0
        terms, counts, frequencies, weights = terms[held], counts[held], frequencies[held], weights[held]
    total = float(weights @ counts)
    return PathQuery(
        terms, counts, frequencies, weights, total, total / int(counts.sum()), parameters.length_share
    )


@inner_kernel
def normalised(shared: float, length: float, fixed: float, share: float, mean: float) -> float:
    """The path score of a formula that has `length` terms and shares this weight with the query.

    The other arguments are the query's `normaliser`. The formula's own weight is estimated as its length
    times the query's mean weight, so only the query's terms need an idf.
    """
    return shared / (fixed + share * max(shared, length * mean))


def path_scores(query: PathQuery, trees: Packed, offsets: NDArray[np.int64]) -> NDArray[np.float64]:
    """The score of each tree, from 0 to 1, whichever list proposed it."""
    score, half = partial(_path_scores, query, query.normaliser, trees), len(offsets) // 2
    if len(offsets) < _MANY:
        return score(offsets)
    return np.concatenate(side_by_side(partial(score, offsets[: half + 1]), partial(score, offsets[half:])))


@kernel
def _path_scores(
    query: PathQuery, normaliser: Normaliser, trees: Packed, offsets: NDArray[np.int64]
) -> NDArray[np.float64]:
    fixed, share, mean = normaliser
    scores = np.empty(len(offsets) - 1, np.float64)
    # A sparse hash table from a term to its slot in the query, counted from 1.
    mask = 1023
    while mask < 16 * len(query.terms):
        mask = 2 * mask + 1
    table, held = np.zeros(mask + 1, np.uint32), np.zeros(len(query.terms) + 1, np.int64)
    for slot in range(len(query.terms)):
        cell = (query.terms[slot] >> 8) & mask
        while table[cell]:
            cell = (cell + 1) & mask
        table[cell], held[slot + 1] = slot + 1, query.terms[slot]
    found = np.zeros(len(held), np.int64)
    terms, work = room_for_terms(longest_row(offsets))
    for row in range(len(scores)):
        count = write_terms(trees[offsets[row] : offsets[row + 1]], terms, work)
        for at in range(count):
            term = held[0] = terms[at]
            cell = (term >> 8) & mask
            # An empty cell now holds the term too, so this loop seldom turns, which a processor can predict.
            while held[table[cell]] != term:
                cell = (cell + 1) & mask
            found[table[cell]] += 1
        shared = 0.0
        for slot in range(len(query.terms)):
            shared += query.weights[slot] * min(found[slot + 1], query.counts[slot])
            found[slot + 1] = 0
        scores[row] = normalised(shared, float(count), fixed, share, mean)
    return scores
