"""Query, candidates, fused hits."""

import numpy as np

from ..encoders.fields import Fields
from .fusion import dense_scores, fuse
from .matching import EXACT, KINDS, RENAMED, match_kinds
from .records import Hit
from .scoring import count_terms, idf, path_query, path_scores
from .stores.protocol import Snapshot

# Each list proposes at least this many, so that the top ten hardly depend on k.
_LEAST_DEPTH = 300
# Terms alone cannot tell every pair of trees apart, so only the query's own tree may score 1.
_REORDERED, _INEXACT = 0.999, 0.99


def search(
    snapshot: Snapshot, query: Fields, k: int, weight: float, limit: int, *, per_visual_id: bool
) -> list[Hit]:
    terms, counts = count_terms(query.tree)
    paths = path_query(terms, counts, idf(*snapshot.frequencies(terms)))
    keys, trees, offsets, vectors = snapshot.candidates(
        paths if weight < 1 else None, query.vectors if weight > 0 else (), max(k, _LEAST_DEPTH)
    )
    symbolic = np.minimum(path_scores(paths, trees, offsets), _INEXACT)
    same_size = np.flatnonzero(np.diff(offsets) == len(query.tree))
    kinds = match_kinds(query.tree, trees, offsets, same_size)
    if len(query.tree) > 1:  # The same formula in other letters makes up half of what it lacks.
        symbolic[same_size[kinds == RENAMED]] += (_INEXACT - symbolic[same_size[kinds == RENAMED]]) / 2
    symbolic[same_size[kinds == EXACT]] = _REORDERED
    symbolic[keys == query.key] = 1
    dense = dense_scores(query.vectors, vectors) if vectors else None
    scores = symbolic if dense is None else fuse(symbolic, dense, weight)

    best = np.lexsort((keys, keys != query.key, -scores))[:k]
    kinds = match_kinds(query.tree, trees, offsets, best)
    places = snapshot.occurrences(keys[best].tolist(), limit, per_visual_id=per_visual_id)
    hits = []
    for row, kind in zip(best.tolist(), kinds.tolist(), strict=True):
        first, total = places[int(keys[row])]
        vector_score = None if dense is None else float(dense[row])
        hits.append(
            Hit(
                first[0].formula,
                float(scores[row]),
                float(symbolic[row]),
                vector_score,
                KINDS[kind],
                first,
                total,
            )
        )
    return hits
