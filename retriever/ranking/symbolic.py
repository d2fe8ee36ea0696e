"""The symbolic score of the best candidates, from their paths and their alignment, and how each matches."""

import numpy as np

from ...encoders.compiled import kernel
from ...encoders.packing import RENAMABLE, Packed
from ..stores.protocol import Candidates
from .alignment.children import Floats, Integers
from .alignment.trees import Pattern, align
from .kinds import CONTAINS, EXACT, PART, RENAMED, SIMILAR, match_kinds
from .query import Query


def symbolic_scores(
    query: Query, found: Candidates, rows: Integers, paths: Floats
) -> tuple[Floats, Integers]:
    """The symbolic score and the kind of match of these rows, whose path scores are given."""
    parameters = query.parameters
    aligned = [_align_rows(reading.pattern, *found.trees, rows) for reading in query.readings]
    share = parameters.wildcard_path_share if query.wild else parameters.path_share
    scores = share * paths + (1 - share) * np.max([own for own, _ in aligned], axis=0)
    packed = query.readings[0].packed
    kinds = match_kinds(packed, *found.trees, rows)
    closer = (kinds == RENAMED) & (len(packed) > 1)
    if query.wild:
        fits = np.min([own for _, own in aligned], axis=0)
        kinds, closer = np.minimum(kinds, fits), fits != SIMILAR
    gains = np.where(
        closer, parameters.renamed_gain, parameters.containment_gain * ((kinds == CONTAINS) | (kinds == PART))
    )
    scores = np.minimum(scores + gains * (1 - scores), 1)
    inexact, reordered = parameters.inexact_ceiling, parameters.reordered_ceiling
    scores = np.where(kinds == EXACT, inexact + (reordered - inexact) * scores, inexact * scores)
    scores[found.keys[rows] == query.key] = 1
    return scores, kinds


@kernel
def _align_rows(
    pattern: Pattern, trees: Packed, offsets: Integers, rows: Integers
) -> tuple[Floats, Integers]:
    """Each row's score, and the kind of match that its alignment shows."""
    scores, kinds = np.empty(len(rows)), np.empty(len(rows), np.int64)
    codes = pattern.query.codes
    for slot in range(len(rows)):
        alignment = align(pattern, trees[offsets[rows[slot]] : offsets[rows[slot] + 1]])
        scores[slot], kind = alignment.score, EXACT if alignment.fits else SIMILAR
        for node in range(len(codes) if alignment.fits else 0):
            if codes[node] & RENAMABLE and alignment.names[pattern.letters[node]] != codes[node]:
                kind = RENAMED
        for credit in alignment.covered:
            if alignment.fits and not credit:
                kind = CONTAINS
        kinds[slot] = kind
    return scores, kinds
