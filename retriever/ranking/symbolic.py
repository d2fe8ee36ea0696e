"""The symbolic score of the best candidates, from their paths and their alignment, and how each matches."""

import numpy as np

from ...encoders.compiled import kernel
from ...encoders.packing import RENAMABLE, Packed
from ..search.query import Query
from ..stores.protocol import Candidates
from .alignment.children import Floats, Integers
from .alignment.trees import Pattern, align
from .kinds import CONTAINS, EXACT, PART, RENAMED, SIMILAR, match_kinds

# Only an exact match scores above the first of these, and only the query's own tree above the second.
_INEXACT, _REORDERED = 0.99, 0.999
# How much of what it lacks a formula makes up by being the query in other letters, or filling its wildcards;
# and by holding the query or being part of it.
_RENAMED_GAIN, _WHOLE_GAIN = 0.5, 0.15
# Paths cannot see past a wildcard, so with one they count for less than the alignment.
_PATH_SHARE, _WILD_PATH_SHARE = 0.5, 0.2


def symbolic_scores(
    query: Query, found: Candidates, rows: Integers, paths: Floats
) -> tuple[Floats, Integers]:
    """For these rows, whose path scores are given."""
    aligned = [_align_rows(reading.pattern, *found.trees, rows) for reading in query.readings]
    share = _WILD_PATH_SHARE if query.wild else _PATH_SHARE
    scores = share * paths + (1 - share) * np.max([own for own, _ in aligned], axis=0)
    packed = query.readings[0].packed
    kinds = match_kinds(packed, *found.trees, rows)
    closer = (kinds == RENAMED) & (len(packed) > 1)
    if query.wild:
        fits = np.min([own for _, own in aligned], axis=0)
        kinds, closer = np.minimum(kinds, fits), fits != SIMILAR
    gains = np.where(closer, _RENAMED_GAIN, _WHOLE_GAIN * ((kinds == CONTAINS) | (kinds == PART)))
    scores = np.minimum(scores + gains * (1 - scores), 1)
    scores = np.where(kinds == EXACT, _INEXACT + (_REORDERED - _INEXACT) * scores, _INEXACT * scores)
    scores[found.keys[rows] == query.key] = 1
    return scores, kinds


@kernel
def _align_rows(
    pattern: Pattern, trees: Packed, offsets: Integers, rows: Integers
) -> tuple[Floats, Integers]:
    """Each row's score, and the kind of match that its alignment shows."""
    scores, kinds = np.empty(len(rows)), np.empty(len(rows), np.int64)
    words = pattern.query.words
    for slot in range(len(rows)):
        alignment = align(pattern, trees[offsets[rows[slot]] : offsets[rows[slot] + 1]])
        scores[slot], kind = alignment.score, EXACT if alignment.fits else SIMILAR
        for node in range(len(words) if alignment.fits else 0):
            if words[node] & RENAMABLE and alignment.names[pattern.letters[node]] != words[node]:
                kind = RENAMED
        for credit in alignment.covered:
            if alignment.fits and not credit:
                kind = CONTAINS
        kinds[slot] = kind
    return scores, kinds
