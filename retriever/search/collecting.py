"""Turn the best scored formulas into hits, by reading their occurrences."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..ranking.kinds import KINDS, Integers
from ..ranking.words import WordMatch
from ..stores.protocol import Listing, Searchable
from .hits import Hit
from .options import Options
from .reranking import Scored


class Collector:
    """Makes the hits of one search."""

    def __init__(self, snapshot: Searchable, options: Options, word_matches: Mapping[int, WordMatch]) -> None:
        self._snapshot, self._options, self._word_matches = snapshot, options, word_matches
        self._listings: dict[int, Listing] = {}

    def read(self, keys: Integers) -> None:
        """Read the occurrences of these formulas, unless that is done."""
        if unread := [key for key in keys.tolist() if key not in self._listings]:
            limit, per_visual_id = self._options.occurrences, self._options.per_visual_id
            self._listings |= self._snapshot.occurrences(unread, limit, per_visual_id=per_visual_id)

    def top(self, scored: Scored) -> dict[int, Hit]:
        """The best hits, by their keys. Ties go to the query's own tree, and then to the lower key."""
        order, k = np.lexsort((scored.keys, scored.symbolic != 1, -scored.score)), self._options.end
        hits: dict[int, Hit] = {}
        start = 0
        # One turn is enough, unless a cluster holds formulas whose occurrences are not yet written.
        while len(rows := order[start : start + k - len(hits)]):
            hits |= self._hits(scored, rows)
            start += len(rows)
        return hits

    def _hits(self, scored: Scored, rows: Integers) -> dict[int, Hit]:
        self.read(scored.keys[rows])
        options, query, hits = self._options, scored.query, {}
        listings, word_matches = self._listings, {} if options.per_visual_id else self._word_matches
        columns: list[list[Any]] = [
            [None] * len(rows) if own is None else own[rows].tolist() for own in scored[:-1]
        ]
        for key, score, symbolic, dense, text, kind in zip(*columns, strict=True):
            listed, total = listings.get(key, ((), 0))
            if not listed:
                continue
            if key in word_matches:
                leading = word_matches[key].occurrence  # The occurrence that has the words comes first.
                listed = (leading, *(row for row in listed if row.id != leading.id))[: options.occurrences]
            hits[key] = Hit(
                listed[0].formula, score, symbolic, dense, text, KINDS[kind], listed, total, query
            )
        return hits
