"""The concepts that some words describe, by BM25 on all that the catalogue says of each."""

import numpy as np

from ..ranking.parameters import CatalogueParameters
from ..ranking.paths import idf
from ..ranking.words import query_stems
from .concepts import Fit, concepts
from .table import word_table

_K1, _B = 1.2, 0.5


def described_concepts(words: str, parameters: CatalogueParameters) -> list[Fit]:
    """The likeliest first.

    A concept's confidence is the share of the words, by idf, that its entry has, which is comparable with a
    formula's score for the words. It is less for a concept that another outscores.
    """
    stems = query_stems(words)
    if not 0 < len(stems) <= parameters.longest_description:
        return []
    table = word_table()
    lists = [table.lists.get(stem, slice(0, 0)) for stem in stems]
    weights = idf(len(table.lengths), np.array([held.stop - held.start for held in lists], np.int64))
    scores, shares, words_held = np.zeros((3, len(table.lengths)))
    damping = _K1 * (1 - _B + _B * table.lengths / table.lengths.mean())
    for held, weight in zip(lists, weights / weights.sum(), strict=True):
        numbers, counts = table.concepts[held], table.counts[held]
        scores[numbers] += weight * counts * (_K1 + 1) / (counts + damping[numbers])
        shares[numbers] += weight
        words_held[numbers] += 1
    scores[list(parameters.left_out)] = 0
    confidences = parameters.described_trust * shares * (scores / (scores.max() or 1)) ** 2
    best = np.argsort(-confidences, kind="stable")[: parameters.described_concepts].tolist()
    if shares[best[0]] < parameters.least_share or words_held[best[0]] < parameters.fewest_words:
        return []
    return [Fit(concepts()[number], float(confidences[number])) for number in best if confidences[number]]
