"""What a search for documents returns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from html import escape
from typing import Any

from ...ranking.pool import Listings, Located, Pool
from ...ranking.query import Query
from ...ranking.scoring import Scored
from ...records import Document
from ..hits import Hit, hits_of
from ..not_found import as_written
from ..options import Page
from ..syntax import Interpretation
from .collecting import Match, by_document
from .snippets import snippet

_UNREAD = Interpretation("words")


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
    """A list that a notebook draws as a table. `reading` and `not_found` are as for formulas' `Hits`."""

    def __init__(
        self, hits: Iterable[DocumentHit], reading: Interpretation = _UNREAD, not_found: tuple[str, ...] = ()
    ) -> None:
        super().__init__(hits)
        self.reading = reading
        self.not_found: tuple[str, ...] = hits.not_found if isinstance(hits, DocumentHits) else not_found

    def _repr_html_(self) -> str:
        rows = (
            f"<tr><td>{hit.score:.3f}</td><td>{escape(hit.id)}</td>"
            f"<td>{escape(hit.title)}<br><small>{escape(hit.snippet)}</small></td></tr>"
            for hit in self
        )
        return f"<table><tr><th>score</th><th>id</th><th>document</th></tr>{''.join(rows)}</table>"


def document_hits(page: Page, query: Query, scored: Sequence[Scored], pool: Pool) -> DocumentHits:
    """Collect one page of the ranking. Only its documents are read."""
    ranking = by_document(query, scored, pool)
    rows, scores = ranking.best()
    rows, scores = rows[page.offset : page.end], scores[page.offset : page.end]
    shown, matched = ranking.documents[rows], list(map(ranking.best_matches, rows.tolist()))
    read = pool.holders.read_documents(shown, sorted({key for matches in matched for key in matches}))
    # A snippet weighs all the words together as much as a perfect match of all the formulas.
    total = sum(ranking.terms.values())
    words = {term: weight / total for term, weight in ranking.terms.items()}
    hits = [
        _hit(*read[handle], score, matches, words)
        for handle, score, matches in zip(shown.tolist(), scores.tolist(), matched, strict=True)
        if handle in read  # On a cluster, it may have been deleted since.
    ]
    text = query.documents.text if query.documents else ""
    return DocumentHits(hits, not_found=as_written(text, ranking.absent))


def _hit(
    document: Document,
    located: list[Located],
    score: float,
    matches: dict[int, Match],
    words: dict[str, float],
) -> DocumentHit:
    formulas, shares = list[Hit](), {}
    for key, match in sorted(matches.items(), key=lambda pair: -pair[1].share):
        occurrences = tuple(row for held, row in located if held == key)
        for hit in hits_of(match.formula, Listings([occurrences], [len(occurrences)])):
            formulas.append(hit)
            shares[hit.formula] = match.share
    cut, place = (
        partial(snippet, document.text, words, shares),
        (document.url, document.source, document.line),
    )
    return DocumentHit(
        document.id, score, document.title, dict(document.fields), tuple(formulas), *place, cut
    )
