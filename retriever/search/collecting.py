"""Collect by formula: turn the best scored formulas into hits, by reading their occurrences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..ranking.pool import Pool
from ..ranking.query import Query
from ..ranking.scoring import Scored, best_of, score
from ..records import Occurrence
from . import twins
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
        hits = self._best(query, scored, pool)
        if any(hit.occurrences[0].page for hit in hits):
            hits = self._with_sources_first(query, pool)
        return Hits(hits[self.page.offset :], not_found=_not_found(query, pool))

    def _with_sources_first(self, query: Query, pool: Pool) -> list[Hit]:
        """A PDF's source may be just past the page, so more of the same candidates are scored."""
        count = self.page.end + twins.REACH
        query = query._replace(wanted=max(query.wanted, count))
        scored = [score(query, *proposed) for proposed in zip(query.searches, pool.proposals, strict=True)]
        wider = replace(self, page=Page(count), occurrences=max(self.occurrences, twins.PLACES))
        hits = wider._best(query, scored, pool)
        compared = [replace(hit, occurrences=hit.occurrences[: twins.PLACES]) for hit in hits]
        order = twins.sources_first(compared, twins.is_printed, twins.formula_likeness)
        return [
            replace(
                hits[rank], score=hits[place].score, occurrences=hits[rank].occurrences[: self.occurrences]
            )
            for rank, place in order[: self.page.end]
        ]

    def _best(self, query: Query, scored: Sequence[Scored], pool: Pool) -> list[Hit]:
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
        return hits

    def _led_by(self, lead: Occurrence | None, rows: tuple[Occurrence, ...]) -> tuple[Occurrence, ...]:
        """The occurrence that has the words comes first."""
        return (
            (lead, *(row for row in rows if row.id != lead.id))[: self.occurrences] if lead and rows else rows
        )


def _not_found(query: Query, pool: Pool) -> tuple[str, ...]:
    """Of the words in the likeliest reading."""
    near = pool.proposals[0].near_words
    return as_written(query.searches[0].words, near.absent if near else [])


def scores_by_key(query: Query, scored: Sequence[Scored], pool: Pool) -> dict[int, float]:
    """The collector of nothing but the scores."""
    ranked = best_of(query.searches, scored)
    return dict(zip(ranked.keys.tolist(), ranked.score.tolist(), strict=True))
