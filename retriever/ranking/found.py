"""How much of a query's words a hit holds. Its score for the words is never more than that share."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...encoders.packing import Floats, Integers
from .paths import idf

_LEAST_SHARE = 1e-3  # A server may find a word in a form that forte's stems miss, and such a hit is kept.


class FoundWords(NamedTuple):
    """Which of a query's terms some documents hold."""

    holds: NDArray[np.bool_]  # a row for each document, and a column for each term that was searched for
    weights: Floats  # each term's share of the query. The rest belongs to the absent words.
    absent: list[str]  # the stems that no document has

    def shares(self, rows: Integers, parents: Integers) -> Floats:
        """From 0 to 1, how much of the query is in each of these documents or in its parent."""
        shares: Floats = (self.holds[rows] | self.holds[parents]) @ self.weights
        return shares


def found_words(
    words: Sequence[str],
    terms: Mapping[str, float],
    counts: NDArray[Any],
    documents: int,
    frequencies: Mapping[str, int],
) -> FoundWords:
    """A word that no document has weighs as the rarest.

    Args:
        words: the stems of the query's prose.
        terms, counts: the weight of each stem that was searched for, and how often each document has it.
        documents, frequencies: how many documents there are, and how many of them hold each stem.
    """
    absent = [stem for stem in dict.fromkeys(words) if not frequencies[stem]]
    weights = np.array(list(terms.values()), float)
    total = weights.sum() + idf(documents, np.zeros(len(absent), np.int64)).sum()
    return FoundWords(counts > 0, weights / (total or 1), absent)


def held_to(scores: Floats, limits: Floats) -> Floats:
    """Scale positive scores, which come best first, so that the first is its limit and none passes its own.

    Whatever scales one down scales all those after it too, so their order stays as it is.
    """
    limits = limits.clip(_LEAST_SHARE).round(12)  # A sum of all the weights must be exactly 1.
    return scores / np.maximum.accumulate(scores / limits)
