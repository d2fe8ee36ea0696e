"""What a search for documents returns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from html import escape
from typing import Any

from ...ranking.documents import best_first
from ...records import Document
from ..hits import Hit
from ..syntax import Interpretation
from .candidates import Candidates, Ranker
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
        own = {name: getattr(self, name) for name in ("id", "score", "title", "fields", "snippet")}
        return (
            own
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


def collect(ranker: Ranker, candidates: Candidates) -> list[DocumentHit]:
    """The hits that the ranker's options ask for. Only those are read."""
    documents, options = ranker.snapshot.documents, ranker.options
    rows, scores = best_first(candidates.evidence, ranker.parameters)
    rows, scores = rows[options.offset : options.end], scores[options.offset : options.end]
    shown = candidates.documents[rows]
    records, best = documents.read(shown), [one.best_keys(shown) for one in candidates.matches]
    keys = sorted({key for own in best for key in own.values()})
    located = documents.occurrences(shown, keys) if keys else {}
    hits = []
    for handle, score in zip(shown.tolist(), scores.tolist(), strict=True):
        matched: dict[int, tuple[float, Hit]] = {}
        for matches, own in zip(candidates.matches, best, strict=True):
            if occurrences := [row for key, row in located.get(handle, ()) if key == own.get(handle)]:
                hit = matches.hit(own[handle], occurrences)
                share = hit.score * matches.weight / candidates.evidence.formula_weight
                if own[handle] not in matched or hit.score > matched[own[handle]][1].score:
                    matched[own[handle]] = share, hit
        if handle in records:  # On a cluster, it may have been deleted since.
            hits.append(document_hit(records[handle], score, list(matched.values()), candidates.terms))
    return hits


def document_hit(
    document: Document, score: float, matched: list[tuple[float, Hit]], terms: dict[str, float]
) -> DocumentHit:
    """`matched` has each formula's hit after its part of the formulas' score; `terms`, the stems' weights."""
    matched = sorted(matched, key=lambda pair: -pair[0])
    # A snippet weighs all the words together as much as a perfect match of all the formulas.
    total = sum(terms.values())
    words = {term: weight / total for term, weight in terms.items()}
    cut = partial(snippet, document.text, words, {hit.formula: share for share, hit in matched})
    formulas, place = tuple(hit for _, hit in matched), (document.url, document.source, document.line)
    return DocumentHit(document.id, score, document.title, dict(document.fields), formulas, *place, cut)
