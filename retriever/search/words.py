"""Find the formulas that stand near some words."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..ranking.fusion import Scores
from ..ranking.kinds import Integers
from ..ranking.parameters import Parameters
from ..ranking.words import WordMatch, query_stems, term_weights, word_matches
from ..stores.protocol import Searchable

# For a formula whose passage the store matched on words that the scoring does not read.
_LEAST = 1e-9


def match_words(
    snapshot: Searchable, text: str, depth: int, keys: Sequence[int], parameters: Parameters
) -> dict[int, WordMatch]:
    """The `depth` formulas that the words of `text` name best, and any among `keys` that they match.

    They are given by key, and each score is divided by the highest.
    """
    wanted, own = query_stems(text), parameters.words
    located = snapshot.occurrences_near(wanted, max(depth, own.passages), keys) if wanted else []
    found = snapshot.fetch(sorted({key for key, _ in located}))
    if not len(found.keys):
        return {}
    trees = {key: found.trees.row(row) for row, key in enumerate(found.keys.tolist())}
    weights = term_weights(wanted, *snapshot.word_frequencies(wanted), own)
    matches = word_matches(weights, [pair for pair in located if pair[0] in trees], trees, own)
    ranked, asked = sorted(matches, key=lambda key: (-matches[key].score, key)), set(keys)
    best = max(matches[ranked[0]].score, _LEAST)
    return {
        key: WordMatch(matches[key].occurrence, max(matches[key].score, _LEAST) / best)
        for rank, key in enumerate(ranked)
        if rank < depth or key in asked
    }


def text_scores(matches: Mapping[int, WordMatch], keys: Integers) -> Scores:
    """Each of these formulas' score for the words; 0 if they do not match it."""
    return np.array([matches[key].score if key in matches else 0.0 for key in keys.tolist()])
