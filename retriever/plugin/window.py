"""Some hits of a site's server as a small index, which forte then ranks as it does any other."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...encoders.compiled import kernel
from ...encoders.fields import Vector
from ...encoders.packing import Packed, are_trees
from ...encoders.paths import key_terms, terms_of
from ...encoders.words import document_terms
from ...errors import QueryError
from ..records import Document, Occurrence
from ..stores.opensearch.client import Json
from ..stores.opensearch.documents import read_candidates
from ..stores.protocol import (
    Candidates,
    DocumentFeatures,
    Handles,
    Holdings,
    Listing,
    Located,
    Request,
    Settings,
    TermStatistics,
)
from .attachment import FIELD, Attachment
from .values import read_document, stored_digest, values_at

Integers = NDArray[np.int64]
WordScorer = Callable[[list[str]], Mapping[str, float]]  # from ids to the scores of those that have any

_DAMAGED = f"a hit's field {FIELD} is damaged, or lacks one of formula, key, packed and digest"
_READ_FOR_WORDS = 50  # documents whose passages are read, when words are to find formulas


class Window:
    """A `Searchable` of some hits. A document's handle is its rank on the server, from 1.

    A server keeps no statistics of nested fields that a client can ask for, so terms are weighted by how rare
    they are among the formulas of these documents, most of which have nothing to do with the query.
    """

    def __init__(
        self,
        hits: Sequence[Json],
        attachment: Attachment,
        settings: Settings,
        shown: Sequence[str] = (),
        scorer: WordScorer | None = None,
    ) -> None:
        """`shown` names the site's fields that a hit gives.

        `scorer` scores the words alone. Without it a hit's own score stands for theirs, and since that
        includes the formulas' clauses, the formulas count twice.
        """
        self.settings: Settings = settings
        try:
            self.documents = _Documents(hits, attachment, shown, scorer)
            packed = (own["packed"] for objects in self.documents.objects for own in objects)
            self._formulas = found = read_candidates(packed, [model.dimension for model in settings.models])
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise QueryError(_DAMAGED) from error
        if not are_trees(*found.trees) or not are_trees(
            found.written.values, np.unique(found.written.offsets)
        ):
            raise QueryError(_DAMAGED)

    def frequencies(self, terms: Integers) -> tuple[int, Integers]:
        held = self._terms
        return len(self._formulas.keys), np.searchsorted(held, terms, "right") - np.searchsorted(held, terms)

    def candidates(self, request: Request) -> Candidates:
        return self._formulas

    def fetch(self, keys: Sequence[int]) -> Candidates:
        return self._formulas

    def occurrences(self, keys: Sequence[int], limit: int, *, per_visual_id: bool) -> dict[int, Listing]:
        listings = {}
        for key in keys:
            holders = self.documents.holders.get(key, ())
            rows = [
                row for handle in holders[:limit] for own, row in self.documents.located(handle) if own == key
            ]
            listings[key] = Listing(tuple(rows[:limit]), len(rows) + len(holders[limit:]))
        return listings

    def word_frequencies(self, stems: Sequence[str]) -> tuple[int, list[int]]:
        passages = [set(document_terms("", text)) for text in {row.context for _, row in self._near_words}]
        return len(passages), [sum(stem in own for own in passages) for stem in stems]

    def occurrences_near(self, stems: Sequence[str], depth: int, keys: Sequence[int]) -> list[Located]:
        texts = {(row.title, row.context) for _, row in self._near_words}
        matching = {own for own in texts if not {*stems}.isdisjoint(document_terms(*own))}
        return [(key, row) for key, row in self._near_words if (row.title, row.context) in matching]

    @cached_property
    def _near_words(self) -> list[Located]:
        handles = self.documents.handles[:_READ_FOR_WORDS].tolist()
        return [pair for handle in handles for pair in self.documents.located(handle)]

    @cached_property
    def _terms(self) -> Integers:
        """Each term once for every formula that holds it, sorted."""
        own = _distinct_terms(*self._formulas.trees)
        return np.sort(np.concatenate([own, key_terms(self._formulas.equivalence.values)]))


class _Documents:
    """Attributes:
    objects: each document's value of the field; empty if that was encoded in another way.
    holders: the handles of the documents that hold each formula, by its key.
    """

    def __init__(
        self, hits: Sequence[Json], attachment: Attachment, shown: Sequence[str], scorer: WordScorer | None
    ) -> None:
        self._hits, self._attachment, self._shown, self._scorer = hits, attachment, shown, scorer
        self._read: dict[int, Document] = {}
        self.handles = np.arange(1, len(hits) + 1)
        signature, sources = attachment.signature, [hit.get("_source", {}) for hit in hits]
        self.objects: list[list[Json]] = [
            own[FIELD] if stored_digest(own).startswith(signature) else [] for own in sources
        ]
        self.holders: dict[int, list[int]] = {}
        for handle, objects in enumerate(self.objects, 1):
            for own in objects:
                self.holders.setdefault(int(own["key"]), []).append(handle)

    def statistics(self, terms: Sequence[str]) -> TermStatistics:
        """The server has scored the words already. For a snippet, they all weigh the same."""
        return TermStatistics(2, 1, np.ones(len(terms), np.int64))

    def by_words(self, weights: Mapping[str, float], depth: int, k1: float, b: float) -> Handles:
        return self.handles

    def by_vector(self, vector: Vector, depth: int) -> Handles:
        return self.handles

    def holding(self, keys: Sequence[int], limit: int, among: Handles | None = None) -> Holdings:
        pairs = [(key, handle) for key in keys for handle in self.holders.get(key, ())]
        return Holdings(*np.array(pairs, np.int64).reshape(-1, 2).T)

    def children(self, documents: Handles) -> Handles:
        return self.handles[:0]

    def features(self, documents: Handles, terms: Sequence[str]) -> DocumentFeatures:
        handles = np.unique(documents)
        none = np.zeros_like(handles)
        return DocumentFeatures(handles, none, none, none, None, self._word_scores[handles - 1])

    @cached_property
    def _word_scores(self) -> NDArray[np.float64]:
        if not self._scorer:
            return np.array([hit.get("_score") or 0 for hit in self._hits], float)
        ids = [hit["_id"] for hit in self._hits]
        scores = self._scorer(ids)
        return np.array([scores.get(id, 0) for id in ids], float)

    def read(self, documents: Handles) -> dict[int, Document]:
        return {handle: self._document(handle)._replace(occurrences=()) for handle in documents.tolist()}

    def ids(self, documents: Handles) -> dict[int, str]:
        return {handle: self._hits[handle - 1]["_id"] for handle in documents.tolist()}

    def find(self, ids: Sequence[str]) -> dict[str, int]:
        wanted = set(ids)
        return {hit["_id"]: handle for handle, hit in enumerate(self._hits, 1) if hit["_id"] in wanted}

    def occurrences(self, documents: Handles, keys: Sequence[int] | None = None) -> dict[int, list[Located]]:
        return {
            handle: [(key, row) for key, row in self.located(handle) if keys is None or key in keys]
            for handle in documents.tolist()
        }

    def located(self, handle: int) -> Iterator[tuple[int, Occurrence]]:
        """They are read from the text as it is now, so a formula that has been edited away is not shown."""
        keys = {spelling: int(own["key"]) for own in self.objects[handle - 1] for spelling in own["formula"]}
        return ((keys[row.formula], row) for row in self._document(handle).occurrences if row.formula in keys)

    def spellings(self, handle: int, key: int) -> list[Occurrence]:
        """How a document writes a formula, as its field has it. Its text is not needed."""
        objects = (own for own in self.objects[handle - 1] if int(own["key"]) == key)
        return [Occurrence("", spelling) for own in objects for spelling in own["formula"]]

    def _document(self, handle: int) -> Document:
        if handle not in self._read:
            self._read[handle] = shown_document(self._hits[handle - 1], self._attachment, self._shown)
        return self._read[handle]


def shown_document(hit: Json, attachment: Attachment, shown: Sequence[str]) -> Document:
    """The document of a server's hit, with those of the site's fields that are `shown`."""
    source = hit.get("_source", {})
    document, _ = read_document(hit["_id"], source, attachment)
    fields: dict[str, Any] = {}
    for name in shown:
        if values := values_at(source, name):
            fields[name] = values if len(values) > 1 or isinstance(source.get(name), list) else values[0]
    url = own if isinstance(own := fields.get("url"), str) else ""
    occurrences = (
        tuple(replace(row, url=url) for row in document.occurrences) if url else document.occurrences
    )
    return document._replace(fields=fields, url=url, occurrences=occurrences, formula_count=len(occurrences))


@kernel
def _distinct_terms(trees: Packed, offsets: Integers) -> Integers:
    """Each tree's different terms, one tree after another."""
    terms, size = np.empty(8 * len(trees), np.int64), 0
    for row in range(len(offsets) - 1):
        own = np.unique(terms_of(trees[offsets[row] : offsets[row + 1]]))
        if size + len(own) > len(terms):
            terms = np.concatenate((terms, np.empty(size + len(own), np.int64)))
        terms[size : size + len(own)] = own
        size += len(own)
    return terms[:size]
