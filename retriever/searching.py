"""Query, candidates, fused hits."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..encoders.fields import Fields
from .fusion import Scores, dense_scores, fuse
from .matching import EXACT, KINDS, RENAMED, match_kinds
from .records import Hit
from .scoring import PathQuery, count_terms, path_query, path_scores
from .stores.protocol import Candidates, Request, Snapshot

# Each list proposes at least this many, so that the top ten hardly depend on k.
_LEAST_DEPTH = 300
# Terms alone cannot tell every pair of trees apart, so only the query's own tree may score 1.
_REORDERED, _INEXACT = 0.999, 0.99


def request(snapshot: Snapshot, query: Fields, k: int, weight: float) -> tuple[PathQuery, Request]:
    """The weighted terms that score the candidates, and what the store is asked for."""
    terms, counts = count_terms(query.tree)
    paths = path_query(terms, counts, *snapshot.frequencies(terms))
    return paths, Request(
        paths if weight < 1 else None, query.vectors if weight > 0 else (), max(k, _LEAST_DEPTH)
    )


def search(
    snapshot: Snapshot, query: Fields, k: int, weight: float, limit: int, *, per_visual_id: bool
) -> list[Hit]:
    paths, wanted = request(snapshot, query, k, weight)
    keys, trees, offsets, vectors = candidates = snapshot.candidates(wanted)
    symbolic = _symbolic_scores(query, paths, candidates)
    dense = dense_scores(query.vectors, vectors) if vectors else None
    scores = symbolic if dense is None else fuse(symbolic, dense, weight)
    order = np.lexsort((keys, keys != query.key, -scores))

    def hits() -> Iterator[Hit]:
        # One page is enough, unless a cluster holds formulas whose occurrences are not yet written.
        for start in range(0, len(order), k):
            rows = order[start : start + k]
            places = snapshot.occurrences(keys[rows].tolist(), limit, per_visual_id=per_visual_id)
            for row, kind in zip(
                rows.tolist(), match_kinds(query.tree, trees, offsets, rows).tolist(), strict=True
            ):
                if place := places.get(int(keys[row])):
                    halves = float(symbolic[row]), None if dense is None else float(dense[row])
                    yield Hit(place.first[0].formula, float(scores[row]), *halves, KINDS[kind], *place)

    return list(islice(hits(), k))


def _symbolic_scores(query: Fields, paths: PathQuery, candidates: Candidates) -> Scores:
    keys, trees, offsets, _ = candidates
    scores = np.minimum(path_scores(paths, trees, offsets), _INEXACT)
    same_size = np.flatnonzero(np.diff(offsets) == len(query.tree))
    kinds = match_kinds(query.tree, trees, offsets, same_size)
    if len(query.tree) > 1:  # The same formula in other letters makes up half of what it lacks.
        renamed = same_size[kinds == RENAMED]
        scores[renamed] = (scores[renamed] + _INEXACT) / 2
    scores[same_size[kinds == EXACT]] = _REORDERED
    scores[keys == query.key] = 1
    return scores
