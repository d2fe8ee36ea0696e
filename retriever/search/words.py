"""Find the formulas that stand near some words, and give each the score of its best occurrence."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..ranking.fusion import Scores
from ..ranking.kinds import Integers
from ..ranking.parameters import DEFAULTS, Parameters
from ..ranking.words import query_stems, word_query, word_scores
from ..records import Occurrence
from ..stores.protocol import Snapshot


class WordMatch(NamedTuple):
    """The occurrence of a formula that some words name best."""

    occurrence: Occurrence
    score: float  # divided by the highest of any formula


def match_words(
    snapshot: Snapshot, text: str, depth: int, keys: Sequence[int] = (), parameters: Parameters = DEFAULTS
) -> dict[int, WordMatch]:
    """The `depth` formulas that the words name best, and any among `keys` that they match, by key."""
    wanted, own = query_stems(text), parameters.words
    located = snapshot.occurrences_near(wanted, max(depth, own.passages), keys) if wanted else []
    if not located:
        return {}
    query = word_query(wanted, *snapshot.word_frequencies(wanted), own)
    scores = word_scores(query, [row for _, row in located], own)
    matches: dict[int, WordMatch] = {}
    asked, best = set(keys), scores.max()
    for score, (key, row) in sorted(
        zip(scores.tolist(), located, strict=True), key=lambda pair: (-pair[0], pair[1][0])
    ):
        if score > 0 and key not in matches and (len(matches) < depth or key in asked):
            matches[key] = WordMatch(row, score / best)
    return matches


def text_scores(matches: Mapping[int, WordMatch], keys: Integers) -> Scores:
    """Each of these formulas' score for the words; 0 if they do not match it."""
    return np.array([matches[key].score if key in matches else 0.0 for key in keys.tolist()])
