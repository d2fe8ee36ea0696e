"""How an index of forte's own proposes documents: by a question's words, formulas and vector."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...encoders.fields import Vector
from ...encoders.packing import Integers
from ..ranking.documents import DocumentPool, Handles, Holdings, Matches, bm25, mean_of_formulas, term_weights
from ..ranking.found import found_words
from ..ranking.fusion import dense_scores
from ..ranking.pool import Listings, Located
from ..ranking.query import DocumentQuery
from ..records import Document
from .protocol import MAX_DEPTH

_NONE = np.empty(0, np.int64)


class TermStatistics(NamedTuple):
    """Of the documents that the filter keeps."""

    documents: int
    mean_length: float
    frequencies: Integers  # how many hold each term


class DocumentFeatures(NamedTuple):
    """What ranks some documents, a row for each, in the order of their handles."""

    documents: Handles
    parents: Handles  # 0 where there is none, or the filter hides it
    lengths: Integers  # in terms
    counts: Integers  # a column for each term that was asked for
    vectors: Vector | None  # None in an index with no text encoder; zeros for a document with no vector


class Documents(Protocol):
    """An index's documents. One that is absent or hidden is left out of every answer."""

    def statistics(self, terms: Sequence[str]) -> TermStatistics: ...

    def by_words(self, weights: Mapping[str, float], depth: int, k1: float, b: float) -> Handles:
        """The best by BM25 over their own text, best first. A term's weight includes its idf."""

    def by_vector(self, vector: Vector, depth: int) -> Handles:
        """The nearest to the vector of a text, best first."""

    def holding(self, keys: Sequence[int], limit: int, among: Handles | None = None) -> Holdings:
        """The documents of the first formula, then of the second, and so on, up to `limit` pairs."""

    def have_parents(self) -> bool:
        """Whether any of them names a parent."""

    def children(self, documents: Handles) -> Handles:
        """The documents whose parent is one of these."""

    def features(self, documents: Handles, terms: Sequence[str]) -> DocumentFeatures: ...

    def read(self, documents: Handles) -> dict[int, Document]: ...

    def ids(self, documents: Handles) -> dict[int, str]: ...

    def find(self, ids: Sequence[str]) -> dict[str, int]:
        """The handles of the documents with these ids."""

    def occurrences(self, documents: Handles, keys: Sequence[int] | None = None) -> dict[int, list[Located]]:
        """Each document's occurrences of these formulas, or of any, in the order they were indexed."""


class StoredHolders:
    """The `Holders` of an index. `chosen` are those of its `documents` that may be hits."""

    def __init__(self, occurrences: Callable[..., Listings], documents: Documents, chosen: Documents) -> None:
        self.occurrences, self.document_ids = occurrences, documents.ids
        self._documents, self._chosen = documents, chosen

    def read_documents(
        self, documents: Handles, keys: Sequence[int]
    ) -> dict[int, tuple[Document, list[Located]]]:
        located = self._documents.occurrences(documents, keys) if keys else {}
        return {
            handle: (read, located.get(handle, []))
            for handle, read in self._documents.read(documents).items()
        }

    def document_pool(self, asked: DocumentQuery, matches: Sequence[Matches], depth: int) -> DocumentPool:
        documents, stems = self._documents, list(dict.fromkeys([*asked.words, *asked.letters]))
        count, mean_length, frequencies = documents.statistics(stems)
        held = dict(zip(stems, frequencies.tolist(), strict=True))
        terms = term_weights(asked.words, asked.letters, count, held, asked.parameters)
        holdings = [documents.holding(formula.keys.tolist(), MAX_DEPTH) for formula in matches]
        if asked.ids is None:
            lists = [_by_formulas(matches, holdings, depth)]
            if terms:
                lists.append(documents.by_words(terms, depth, asked.parameters.k1, asked.parameters.b))
            if asked.vector is not None and asked.vector.any():
                lists.append(documents.by_vector(asked.vector, depth))
            proposed = np.unique(np.concatenate(lists))
            proposed = np.union1d(proposed, documents.children(proposed))
        else:
            proposed = np.array(list(documents.find(asked.ids).values()), np.int64)
        if self._chosen is not documents:
            proposed = self._chosen.features(proposed, ()).documents

        family = first = documents.features(proposed, list(terms))
        if len(missing := np.setdiff1d(first.parents[first.parents != 0], first.documents)):
            family = documents.features(np.union1d(first.documents, missing), list(terms))
        members = family.documents
        rows = np.searchsorted(members, first.documents)
        parents = np.where(np.isin(first.parents, members), np.searchsorted(members, first.parents), rows)
        for number, (keys, _, _) in enumerate(matches):
            if len(holdings[number].keys) >= MAX_DEPTH:  # A common formula may have crowded out the others.
                holdings[number] = documents.holding(keys.tolist(), len(members) * len(keys), members)
        words = cosines = found = None
        if asked.words:
            weights = np.array(list(terms.values()))
            words = bm25(weights, family.counts, family.lengths, mean_length, asked.parameters)
            found = found_words(asked.words, terms, family.counts, count, held)
        if asked.vector is not None and family.vectors is not None:
            cosines = dense_scores([asked.vector], [family.vectors], [1.0], len(members))
        return DocumentPool(members, rows, parents, holdings, terms, words, cosines, found)


def _by_formulas(matches: Sequence[Matches], holdings: Sequence[Holdings], depth: int) -> Handles:
    holders = np.unique(np.concatenate([_NONE, *(held.documents for held in holdings)]))
    if len(holders) <= depth:
        return holders
    scores = [
        formula.scores_at(formula.best_in(holders, held))
        for formula, held in zip(matches, holdings, strict=True)
    ]
    return holders[np.argsort(-mean_of_formulas(matches, scores), kind="stable")[:depth]]
