"""Collect by formula: turn the best scored formulas into hits, by reading their occurrences."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..ranking.pool import Pool
from ..ranking.query import Query
from ..ranking.scoring import Scored, best_of
from ..records import Occurrence
from .hits import Hit, Hits, hits_of
from .not_found import as_written
from .options import Page


@dataclass(frozen=True)
class ByFormula:
    """The collector of a page of hits, each with its first `occurrences`."""

    page: Page
    occurrences: int
    per_visual_id: bool

    def __call__(self, query: Query, scored: Sequence[Scored], pool: Pool) -> Hits:
        start, hits = 0, list[Hit]()
        # One turn is enough, unless some formulas have no occurrence, as on a cluster that is being written.
        while len(hits) < self.page.end:
            best = best_of(query.searches, scored, slice(start, start + self.page.end - len(hits)))
            if not (keys := best.keys.tolist()):
                break
            listings = pool.holders.occurrences(keys, self.occurrences, per_visual_id=self.per_visual_id)
            if not self.per_visual_id and any(search.words for search in query.searches):
                listings = listings._replace(first=list(map(self._led_by, best.leads, listings.first)))
            hits, start = hits + hits_of(best, listings), start + len(keys)
        return Hits(hits[self.page.offset :], not_found=_not_found(query, pool))

    def _led_by(self, lead: Occurrence | None, rows: tuple[Occurrence, ...]) -> tuple[Occurrence, ...]:
        """The occurrence that has the words comes first."""
        return (
            (lead, *(row for row in rows if row.id != lead.id))[: self.occurrences] if lead and rows else rows
        )


def _not_found(query: Query, pool: Pool) -> tuple[str, ...]:
    """Of the words in the likeliest reading."""
    near = pool.proposals[0].near_words
    counted = zip(near.stems, near.frequencies, strict=True) if near else ()
    return as_written(query.searches[0].words, [stem for stem, frequency in counted if not frequency])


def scores_by_key(query: Query, scored: Sequence[Scored], pool: Pool) -> dict[int, float]:
    """The collector of nothing but the scores."""
    ranked = best_of(query.searches, scored)
    return dict(zip(ranked.keys.tolist(), ranked.score.tolist(), strict=True))
