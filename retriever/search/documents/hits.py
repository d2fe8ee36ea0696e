"""What a search for documents returns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from html import escape
from typing import Any

from ...ranking.pool import Listings, Pool
from ...ranking.query import Query
from ...ranking.scoring import Scored
from ..hits import Hit, hits_of
from ..options import Page
from ..syntax import Interpretation
from .collecting import by_document
from .snippets import snippet


@dataclass
class DocumentHit:
    """A document that a search found. Its `score` is from 0 to 1."""

    id: str
    score: float
    title: str
    fields: dict[str, Any]
    formulas: tuple[Hit, ...]  # its best match of each formula of the query, with its occurrences there
    url: str = ""
    source: str = ""  # the file that it was read from
    line: int = 0
    _snippet: Callable[[], str] = field(default=str, repr=False, compare=False)

    @cached_property
    def snippet(self) -> str:
        """A few lines of its text where the query matches best, with whole `$formulas$` in place."""
        return self._snippet()

    def to_dict(self) -> dict[str, Any]:
        """As `forte search --documents --json` prints it."""
        shown = {name: getattr(self, name) for name in ("id", "score", "title", "fields", "snippet")}
        return (
            shown
            | {"formulas": [hit.to_dict() for hit in self.formulas]}
            | ({"url": self.url} if self.url else {})
        )


class DocumentHits(list[DocumentHit]):
    """A list that a notebook draws as a table. `reading` says how the query was read."""

    def __init__(self, hits: Iterable[DocumentHit], reading: Interpretation) -> None:
        super().__init__(hits)
        self.reading = reading

    def _repr_html_(self) -> str:
        rows = (
            f"<tr><td>{hit.score:.3f}</td><td>{escape(hit.id)}</td>"
            f"<td>{escape(hit.title)}<br><small>{escape(hit.snippet)}</small></td></tr>"
            for hit in self
        )
        return f"<table><tr><th>score</th><th>id</th><th>document</th></tr>{''.join(rows)}</table>"


def document_hits(page: Page, query: Query, scored: Sequence[Scored], pool: Pool) -> list[DocumentHit]:
    """Collect one page of the ranking. Only its documents are read."""
    ranking = by_document(query, scored, pool)
    rows, scores = ranking.best()
    rows, scores = rows[page.offset : page.end], scores[page.offset : page.end]
    shown = ranking.documents[rows]
    matched: list[dict[int, tuple[float, Scored]]] = [{} for _ in rows]  # by key, after its part of the score
    for formulas, weight, ranks in ranking.matches:
        for found, rank in zip(matched, ranks[rows].tolist(), strict=True):
            if len((best := formulas.take(slice(rank, rank + 1))).keys):
                key, share = int(best.keys[0]), best.score[0] * weight / ranking.evidence.formula_weight
                if key not in found or best.score[0] > found[key][1].score[0]:
                    found[key] = share, best
    read = pool.holders.read_documents(shown, sorted({key for found in matched for key in found}))
    # A snippet weighs all the words together as much as a perfect match of all the formulas.
    total, hits = sum(ranking.terms.values()), []
    words = {term: weight / total for term, weight in ranking.terms.items()}
    for handle, score, found in zip(shown.tolist(), scores.tolist(), matched, strict=True):
        if handle in read:  # On a cluster, it may have been deleted since.
            document, located = read[handle]
            shares = {}
            for key, (share, best) in sorted(found.items(), key=lambda pair: -pair[1][0]):
                if occurrences := tuple(row for held, row in located if held == key):
                    shares[hits_of(best, Listings([occurrences], [len(occurrences)]))[0]] = share
            cut = partial(snippet, document.text, words, {hit.formula: shares[hit] for hit in shares})
            place = document.url, document.source, document.line
            hits.append(
                DocumentHit(
                    document.id, score, document.title, dict(document.fields), tuple(shares), *place, cut
                )
            )
    return hits
