"""Turn the best scored formulas into hits, by reading their occurrences."""

from collections.abc import Mapping
from itertools import repeat
from typing import Any

import numpy as np

from ..ranking.kinds import KINDS, Integers
from ..ranking.words import WordMatch
from ..records import Occurrence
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
        listings = self._listings
        rows = rows[[key in listings and bool(listings[key].first) for key in scored.keys[rows].tolist()]]
        if not len(rows):
            return {}
        columns: list[Any] = [repeat(None) if own is None else own[rows].tolist() for own in scored[:-1]]
        keys, *scores, kinds = columns
        listed, totals = zip(*map(listings.__getitem__, keys), strict=True)
        if self._word_matches and not self._options.per_visual_id:
            listed = tuple(map(self._led_by_words, keys, listed))
        formulas, matches = [own[0].formula for own in listed], map(KINDS.__getitem__, kinds)
        hits = map(Hit, formulas, *scores, matches, listed, totals, repeat(scored.query))
        return dict(zip(keys, hits, strict=True))

    def _led_by_words(self, key: int, listed: tuple[Occurrence, ...]) -> tuple[Occurrence, ...]:
        """The occurrence that has the words comes first."""
        if key not in self._word_matches:
            return listed
        leading = self._word_matches[key].occurrence
        return (leading, *(row for row in listed if row.id != leading.id))[: self._options.occurrences]
