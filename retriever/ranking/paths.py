"""The path score: how much of the query's idf weight a formula shares, damped by its length."""

from typing import NamedTuple

import numpy as np

from ...encoders.compiled import inner_kernel, kernel
from ...encoders.packing import Floats, Integers, Ragged, longest_row
from ...encoders.paths import room_for_terms, write_terms

MAX_COUNT = 255  # a term's count is stored in a byte


class PathQuery(NamedTuple):
    terms: Integers  # distinct and sorted
    counts: Integers
    frequencies: Integers
    weights: Floats
    total: float  # the weight of the whole query
    mean: float  # the weight of its average term
    length_share: float  # the formula's share of the normaliser


@kernel
def idf(formulas: int, frequencies: Integers) -> Floats:
    """The inverse document frequency of BM25. A term that no formula holds weighs what the rarest does."""
    count, weights = max(formulas, 1), np.empty(len(frequencies))
    for slot in range(len(weights)):
        weights[slot] = np.log((count + 1) / (min(max(frequencies[slot], 1), count) + 0.5))
    return weights


@inner_kernel
def normalised(query: PathQuery, shared: float, length: float) -> float:
    """The path score of a formula that has `length` terms and shares this weight with the query.

    The formula's weight is estimated as its length times the query's mean weight, so only the query's terms
    need an idf.
    """
    share = query.length_share
    return shared / ((1 - share) * query.total + share * max(shared, length * query.mean))


@kernel
def path_scores(query: PathQuery, formulas: Ragged) -> Floats:
    """The score of each tree, from 0 to 1, whichever list proposed it."""
    trees, offsets = formulas
    scores = np.zeros(len(offsets) - 1)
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
    for row in range(len(scores) if len(query.terms) else 0):
        count = write_terms(trees[offsets[row] : offsets[row + 1]], terms, work)
        for at in range(count):
            term = held[0] = terms[at]
            cell = (term >> 8) & mask
            # An empty cell now holds the term too, so this loop seldom turns, which a processor can predict.
            while held[table[cell]] != term:
                cell = (cell + 1) & mask
            found[table[cell]] += 1
        shared = 0.0
        for slot in range(len(query.terms) if count else 0):
            shared += query.weights[slot] * min(found[slot + 1], query.counts[slot])
            found[slot + 1] = 0
        scores[row] = normalised(query, shared, float(count))
    return scores
