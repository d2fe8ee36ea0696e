"""Give every candidate the scores that are cheap, and keep the best for the alignment."""

from typing import NamedTuple

import numpy as np

from ..ranking.equivalence import shared_keys
from ..ranking.fusion import Scores, dense_scores, total_scores
from ..ranking.kinds import EQUIVALENT, Integers
from ..ranking.paths import path_scores
from ..ranking.query import Query
from ..ranking.symbolic import Formulas, kinds_of
from ..stores.protocol import Candidates
from .candidates import depth
from .options import Options


class Shortlist(NamedTuple):
    """Some rows of `found`, with their scores so far."""

    query: Query
    found: Candidates
    rows: Integers
    paths: Scores
    by_keys: tuple[Integers, Scores]  # the kinds and gains of `shared_keys`
    dense: Scores
    text: Scores | None  # None in a search with no words

    @property
    def keys(self) -> Integers:
        return self.found.keys[self.rows]


def shortlist(query: Query, found: Candidates, text: Scores | None, options: Options) -> Shortlist:
    """The best candidates of the kinds that are asked for. `text` holds each one's score for the words."""
    keys, (trees, offsets) = found.keys, found.trees
    paths = path_scores(query.paths, trees, offsets)
    if query.other_paths:
        paths = np.maximum(paths, path_scores(query.other_paths, trees, offsets))
    dense = (
        dense_scores(query.vectors, found.vectors, options.shares) if found.vectors else np.zeros(len(keys))
    )
    key_kinds, gains = shared_keys(query.equivalence, found.equivalence)
    totals = total_scores(paths + gains * (1 - paths), dense, text, options.weight, query.parameters)
    rows = np.lexsort((keys, keys != query.key, -totals))
    if not query.wild:
        formulas, most = Formulas(found.trees, found.written), depth(query, options)

        def kinds(rows: Integers) -> Integers:
            return np.minimum(kinds_of(query, formulas, rows), key_kinds[rows])

        if options.kinds:
            rows = rows[np.isin(kinds(rows), list(options.kinds))]
        # However poor its vector, the query in another order, letters or notation must not be dropped.
        rows, rest = rows[:most], rows[most:][found.trees.sizes[rows[most:]] == len(query.normal[0].packed)]
        if len(rest):
            rows = np.concatenate([rows, rest[kinds(rest) <= EQUIVALENT]])
    by_keys, own_text = (key_kinds[rows], gains[rows]), None if text is None else text[rows]
    return Shortlist(query, found, rows, paths[rows], by_keys, dense[rows], own_text)
