"""The scores of documents, as pure functions over candidates. docs/document-search.md gives the method.

A candidate has three scores from 0 to 1: BM25 for the query's words, the best match of each of its formulas,
and the cosine of the texts' vectors. A document with a parent, such as an answer, is read together with it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .fusion import Scores
from .kinds import Integers
from .parameters import DocumentParameters
from .paths import idf


class Evidence(NamedTuple):
    """Each candidate's scores. One that the query or the index does not have is None."""

    words: Scores | None  # BM25, divided by the highest
    formulas: Scores | None
    dense: Scores | None
    formula_weight: float  # the sum of the weights of the query's formulas


def term_weights(
    words: Sequence[str],
    letters: Sequence[str],
    documents: int,
    frequencies: Mapping[str, int],
    parameters: DocumentParameters,
) -> dict[str, float]:
    """The query's heaviest terms, each weighted by its idf and by how often the query has it.

    Args:
        words, letters: the stems of the query's prose and of its formulas, with repeats.
        documents, frequencies: how many documents there are, and how many of them hold each stem.
    """
    counts, prose = Counter([*words, *letters]), set(words)
    terms = [term for term in counts if frequencies[term]]
    repeats = np.array([counts[term] for term in terms])
    weights = idf(documents, np.array([frequencies[term] for term in terms]))
    weights *= repeats * (parameters.k3 + 1) / (repeats + parameters.k3)
    # The letters and numbers of formulas support the words, and must not outweigh a few of them.
    is_letter = np.array([term not in prose for term in terms], bool)
    if is_letter.any():
        most = parameters.letter_share * weights[~is_letter].sum()
        weights[is_letter] *= min(1, most / weights[is_letter].sum())
    heaviest = np.argsort(-weights, kind="stable")[: parameters.terms]
    return {terms[slot]: float(weights[slot]) for slot in heaviest if weights[slot]}


def bm25(
    weights: Scores, counts: NDArray[Any], lengths: NDArray[Any], mean: float, parameters: DocumentParameters
) -> Scores:
    """Each document's score. `counts` has a row for each, and a column for each of the terms' `weights`."""
    damping = parameters.k1 * (1 - parameters.b + parameters.b * lengths / max(mean, 1))
    scores: Scores = np.einsum("dt,t->d", counts / (counts + damping[:, None]), weights)
    return scores


def formula_weight(path_weight: float) -> float:
    """How much a formula of the query says, from the total idf of its paths. `x` weighs about 1."""
    return float(path_weight**0.5)


def best_matches(documents: Integers, holders: Integers, scores: Scores) -> Scores:
    """The highest of the `scores` of each of the sorted `documents`. `holders` says whose each score is."""
    best, is_wanted = np.zeros(len(documents)), np.isin(holders, documents)
    np.maximum.at(best, np.searchsorted(documents, holders[is_wanted]), scores[is_wanted])
    return best


def formula_scores(weights: Sequence[float], best: Sequence[Scores]) -> Scores:
    """The mean of documents' `best` matches for each formula of the query, by those formulas' `weights`."""
    scores: Scores = np.average(best, axis=0, weights=weights)
    return scores


def text_with_parent(own: Scores, parents: Scores, parameters: DocumentParameters) -> Scores:
    """A weighted mean of a text's score and its parent's. A document with no parent stands for its own."""
    return (own + parameters.parent_text * parents) / (1 + parameters.parent_text)


def formula_with_parent(own: Scores, parents: Scores, parameters: DocumentParameters) -> Scores:
    """An answer seldom repeats its question's formula, so a match in either counts."""
    return np.maximum(own, parameters.parent_formula * parents)


def document_scores(evidence: Evidence, parameters: DocumentParameters) -> Scores:
    """The final scores, from 0 to 1."""
    words, formulas, dense, weight = evidence
    if words is None:
        assert formulas is not None
        return formulas
    scores = words
    if formulas is not None:
        share = parameters.formula_share * weight / (weight + parameters.slight_formulas)
        scores = (1 - share) * words + share * formulas
    return (
        scores if dense is None else (1 - parameters.dense_weight) * scores + parameters.dense_weight * dense
    )


def best_first(evidence: Evidence, parameters: DocumentParameters) -> tuple[Integers, Scores]:
    """The rows of the candidates that score above 0, and their scores. Ties go to the earlier row."""
    scores = document_scores(evidence, parameters)
    rows = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
    return rows, scores[rows]
