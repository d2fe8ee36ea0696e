"""Dense scores, and their linear fusion with the symbolic ones. Both run from 0 to 1."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...encoders.fields import Vector
from .parameters import Parameters

Scores = NDArray[np.float64]


def dense_scores(query: Sequence[Vector], fields: Sequence[Vector], shares: Sequence[float]) -> Scores:
    """The cosine, with no credit below zero, averaged over the vector fields by their shares."""
    scores: Scores = np.array(shares) @ np.array(
        [_cosines(*pair) for pair in zip(query, fields, strict=True)]
    )
    return scores


def total_scores(
    symbolic: Scores, dense: Scores, text: Scores | None, weight: float, parameters: Parameters
) -> Scores:
    """The two halves fused by the dense `weight`, and then with the score for the words, if there are any."""
    fused = (1 - weight) * symbolic + weight * dense
    return fused if text is None else (1 - parameters.text_share) * fused + parameters.text_share * text


def _cosines(query: Vector, stored: Vector) -> Scores:
    vector, rows = query.astype(np.float64), stored.astype(np.float64)
    norms = np.sqrt(np.einsum("ij,ij->i", rows, rows) * (vector @ vector))
    cosines: Scores = np.clip(np.einsum("ij,j->i", rows, vector) / np.maximum(norms, 1), 0, 1)
    return cosines
