"""Collect by formula: turn the best scored formulas into hits, by reading their occurrences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..ranking.pool import Listing, Pool
from ..ranking.query import Query
from ..ranking.scoring import Scored, best_of
from ..records import Occurrence
from .hits import Hit, hits_of
from .options import Page


@dataclass(frozen=True)
class ByFormula:
    """The collector of a page of hits, each with its first `occurrences`."""

    page: Page
    occurrences: int
    per_visual_id: bool

    def __call__(self, query: Query, scored: Sequence[Scored], pool: Pool) -> list[Hit]:
        ranked, start, hits = best_of(query.searches, scored), 0, list[Hit]()
        # One turn is enough, unless some formulas have no occurrence, as on a cluster that is being written.
        while keys := (best := ranked.take(slice(start, start + self.page.end - len(hits)))).keys.tolist():
            found = pool.holders.occurrences(keys, self.occurrences, per_visual_id=self.per_visual_id)
            listings, start = list(map(found.get, keys)), start + len(keys)
            best = best.take(np.flatnonzero([listing is not None for listing in listings]))
            listed = list(filter(None, listings))
            if not self.per_visual_id and any(search.words for search in query.searches):
                listed = list(map(self._led_by, best.leads, listed))
            hits += hits_of(best, listed)
        return hits[self.page.offset :]

    def _led_by(self, lead: Occurrence | None, listing: Listing) -> Listing:
        """The occurrence that has the words comes first."""
        if lead is None:
            return listing
        rows = (lead, *(row for row in listing.first if row.id != lead.id))
        return Listing(rows[: self.occurrences], listing.total)


def scores_by_key(query: Query, scored: Sequence[Scored], pool: Pool) -> dict[int, float]:
    """The collector of nothing but the scores."""
    ranked = best_of(query.searches, scored)
    return dict(zip(ranked.keys.tolist(), ranked.score.tolist(), strict=True))
