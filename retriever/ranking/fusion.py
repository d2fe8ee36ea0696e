"""Dense scores, and their linear fusion with the symbolic ones. Both run from 0 to 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...encoders.compiled import inner_kernel, kernel
from ...encoders.fields import Vector
from ...encoders.packing import Floats


class Fusion(NamedTuple):
    """What a search joins to each candidate's symbolic score."""

    dense: Floats
    weight: float
    text: Floats  # the scores for the words
    text_share: float  # 0 in a search with no words


@inner_kernel
def fused(fusion: Fusion, symbolic: float, dense: float, row: int) -> float:
    """The two halves joined by the dense weight, and then with the row's score for the words."""
    score = (1 - fusion.weight) * symbolic + fusion.weight * dense
    return float((1 - fusion.text_share) * score + fusion.text_share * fusion.text[row])


def dense_scores(
    query: Sequence[Vector], fields: Sequence[Vector], shares: Sequence[float], rows: int
) -> Floats:
    """The cosine, with no credit below zero, averaged over the vector fields by their shares."""
    scores = np.zeros(rows)
    for vector, stored, share in zip(query, fields, shares, strict=True):
        _add_cosines(vector, stored, share, scores)
    return scores


@kernel
def _add_cosines(query: Vector, stored: Vector, share: float, scores: Floats) -> None:
    squared = dot_product(query, query)
    for row in range(len(scores)):
        norm = (float(squared) * dot_product(stored[row], stored[row])) ** 0.5
        scores[row] += share * min(max(dot_product(query, stored[row]) / max(norm, 1.0), 0.0), 1.0)


@inner_kernel
def dot_product(first: Vector, second: Vector) -> int:
    total = np.int32(0)  # Narrow sums let the compiler put more of them in one instruction.
    for column in range(len(first)):
        total = np.int32(total + np.int32(first[column]) * np.int32(second[column]))
    return int(total)
