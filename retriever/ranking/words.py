"""How well some words name a formula: how rare they are, how near they stand, and what kind of formula it is.

The scores come from the passages' text and from document frequencies alone, so every store gives the same.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...encoders.words import stems
from ..records import Occurrence
from .fusion import Scores
from .parameters import WordParameters
from .paths import idf

_STOP_WORDS = (
    "a an and are as at be by d do does for from how in is it its l of on or s that the to what with"
)


class WordQuery(NamedTuple):
    stems: list[str]
    weights: list[float]


def query_stems(text: str) -> list[str]:
    distinct = list(dict.fromkeys(stems(text)))
    return [stem for stem in distinct if stem not in stems(_STOP_WORDS)] or distinct


def word_query(
    wanted: list[str], passages: int, frequencies: Sequence[int], parameters: WordParameters
) -> WordQuery:
    weights = idf(passages, np.array(frequencies))
    return WordQuery(wanted, (weights / weights.sum()).tolist())


def word_scores(query: WordQuery, rows: Sequence[Occurrence], parameters: WordParameters) -> Scores:
    scores = []
    for row in rows:
        name, text = stems(f"{row.title} {row.position.heading}"), stems(row.context)
        scores.append(
            sum(
                weight * (1 if stem in name else 0.4 * (stem in text))
                for stem, weight in zip(*query, strict=True)
            )
        )
    return np.array(scores)
