"""Propose documents by their terms, vectors and formulas, and read what ranks them. A handle is a number."""

import json
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ....encoders.compiled import kernel
from ....encoders.fields import Vector
from ....encoders.packing import Integers
from ...ranking.documents import Holdings
from ...ranking.pool import Located
from ...ranking.top import SCALE, drain, least_score, new_top, offer
from ...records import Document
from ..document_proposing import DocumentFeatures, TermStatistics
from . import nearest
from .catalogue import Catalogue
from .document_terms import LENGTH, Postings
from .filtering import Selection

Floats = NDArray[np.float32]

_CHILDREN = """
    SELECT child.document FROM json_each(?) CROSS JOIN documents this ON this.document = value
    CROSS JOIN documents child ON child.parent = this.id"""
_PARENTS = """
    SELECT coalesce(parent.document, 0) FROM json_each(?) CROSS JOIN documents this ON this.document = value
    LEFT JOIN documents parent ON parent.id = this.parent"""


class DocumentSearch:
    def __init__(self, catalogue: Catalogue, selection: Selection, dimension: int) -> None:
        """`dimension` is that of the text's vector; 0 if the index has none."""
        self._catalogue, self._db = catalogue, catalogue.db
        self._selection, self._dimension = selection, dimension
        self._read: dict[str, Postings] = {}

    def count(self) -> int:
        """How many documents the filter keeps."""
        return self._totals[0]

    def statistics(self, terms: Sequence[str]) -> TermStatistics:
        lists = [self._postings(term).documents for term in terms]
        if self._selection.clauses:
            lists = [documents[self._selection.documents.take(documents, mode="clip")] for documents in lists]
        return TermStatistics(*self._totals, np.array([len(documents) for documents in lists], np.int64))

    def by_words(self, weights: Mapping[str, float], depth: int, k1: float, b: float) -> Integers:
        dampers = self._lengths * np.float32(k1 * b / max(self._totals[1], 1)) + np.float32(k1 * (1 - b))
        scores = np.zeros_like(dampers)
        for term, weight in weights.items():
            _add_scores(*self._postings(term), np.float32(weight), dampers, scores)
        scores *= self._selection.documents
        return _best_rows(scores, SCALE / sum(weights.values()), depth)

    def by_vector(self, vector: Vector, depth: int) -> Integers:
        numbers, field = self._vectors
        parts = [(field, ~self._selection.keeps(numbers))]
        one_partition = np.zeros((1, len(vector)), np.int8)
        return numbers[nearest.nearest(parts, one_partition, vector, depth, 1)]

    def holding(self, keys: Sequence[int], limit: int, among: Integers | None = None) -> Holdings:
        numbers = self._catalogue.numbers_of(keys)
        held = np.array([key for key in dict.fromkeys(keys) if key in numbers], np.int64)
        wanted = np.array([numbers[key] for key in held.tolist()], np.int64)
        _, ranks, documents = self._selection.occurrences(wanted, among)
        pairs = np.sort((ranks << 32 | documents)[self._lengths.take(documents, mode="clip") >= 0])
        pairs = pairs[np.diff(pairs, prepend=-1) > 0][:limit]
        return Holdings(held[pairs >> 32], pairs & 0xFFFFFFFF)

    def have_parents(self) -> bool:
        with self._db.checking():
            rows = self._db.execute("SELECT document FROM documents WHERE parent IS NOT NULL")
            return any(self._selection.documents[document] for (document,) in rows)

    def children(self, documents: Integers) -> Integers:
        return self._kept(np.unique(self._numbers(_CHILDREN, self._kept(documents))))

    def features(self, documents: Integers, terms: Sequence[str]) -> DocumentFeatures:
        documents = np.unique(self._kept(documents))
        parents = self._numbers(_PARENTS, documents)
        slots = np.zeros(len(self._lengths), np.int32)
        slots[documents] = np.arange(1, len(documents) + 1)
        counts = np.zeros((len(terms), len(documents) + 1), np.int64)
        for term, column in zip(terms, counts, strict=True):
            _pick_counts(*self._postings(term), slots, column)
        lengths = self._lengths[documents].astype(np.int64)
        parents *= self._selection.keeps(parents)
        return DocumentFeatures(documents, parents, lengths, counts[:, 1:].T, self._vectors_of(documents))

    def read(self, documents: Integers) -> dict[int, Document]:
        return self._catalogue.documents.read(self._kept(documents).tolist())

    def ids(self, documents: Integers) -> dict[int, str]:
        statement = "SELECT document, id FROM documents WHERE document"
        with self._db.checking():
            return dict(self._db.among(statement, self._kept(documents).tolist()))

    def find(self, ids: Sequence[str]) -> dict[str, int]:
        marks = self._selection.documents
        return {id: number for id, number in self._catalogue.documents.numbers(ids).items() if marks[number]}

    def occurrences(self, documents: Integers, keys: Sequence[int] | None = None) -> dict[int, list[Located]]:
        statement = "SELECT serial, document, key FROM occurrences WHERE document"
        kept, wanted = self._kept(documents).tolist(), None if keys is None else set(keys)
        with self._db.checking():
            rows = sorted(
                row for row in self._db.among(statement, kept) if wanted is None or row[2] in wanted
            )
        found: dict[int, list[Located]] = {document: [] for document in kept}
        for row, located in zip(rows, self._catalogue.occurrences.at([row[0] for row in rows]), strict=True):
            found[row[1]].append(located)
        return found

    def _kept(self, documents: Integers) -> Integers:
        """Those that the filter keeps, and that are more than a group of loose rows."""
        numbers = np.asarray(documents, np.int64)
        return numbers[self._selection.keeps(numbers) & (self._lengths.take(numbers, mode="clip") >= 0)]

    def _numbers(self, statement: str, documents: Integers) -> Integers:
        with self._db.checking():
            rows = self._db.execute(statement, (json.dumps(documents.tolist()),))
            return np.array([number for (number,) in rows], np.int64)

    def _postings(self, term: str) -> Postings:
        if term not in self._read:
            self._read[term] = self._catalogue.document_terms.read(term)
        return self._read[term]

    @property
    def _lengths(self) -> Floats:
        """By a document's number; -1 where there is no document to rank."""

        def read() -> Floats:
            documents, counts = self._postings(LENGTH)
            lengths = np.zeros(len(self._selection.documents), np.float32)
            lengths.put(documents, counts, mode="clip")
            return lengths - 1

        return self._selection.shared.get("lengths", read)

    @property
    def _totals(self) -> tuple[int, float]:
        """The number of documents that the filter keeps, and their mean length."""

        def count() -> tuple[int, float]:
            lengths = self._lengths[self._selection.documents & (self._lengths >= 0)]
            return len(lengths), float(lengths.sum(dtype=np.float64)) / max(len(lengths), 1)

        return self._selection.memo.get("totals", count)

    @property
    def _vectors(self) -> tuple[Integers, nearest.VectorField]:
        """The documents that have a vector, in order, and their vectors."""

        def read() -> tuple[Integers, nearest.VectorField]:
            with self._db.checking():
                rows = self._db.execute("SELECT document, vector FROM vectors ORDER BY document").fetchall()
                joined = np.frombuffer(b"".join([row[1] for row in rows]), np.int8)
                vectors = joined.reshape(len(rows), self._dimension)
                numbers = np.array([row[0] for row in rows], np.int64)
            ends, signs = nearest.whole(len(rows)), tuple(nearest.signs(vectors))
            return numbers, nearest.VectorField(vectors, numbers << 32, ends, nearest.IN_ORDER, signs)

        return self._selection.shared.get("vectors", read)

    def _vectors_of(self, documents: Integers) -> Vector | None:
        if not self._dimension:
            return None
        numbers, field = self._vectors
        found = np.zeros((len(documents), self._dimension), np.int8)
        rows = np.searchsorted(numbers, documents)
        if len(numbers):
            held = numbers.take(rows, mode="clip") == documents
            found[held] = field.vectors[rows[held]]
        return found


@kernel
def _add_scores(
    documents: NDArray[np.uint32],
    counts: NDArray[np.uint16],
    weight: np.float32,
    dampers: Floats,
    scores: Floats,
) -> None:
    for at in range(len(documents)):
        document, count = documents[at], np.float32(counts[at])
        if document < len(scores):  # A damaged file must not write outside the array.
            scores[document] += weight * count / (count + dampers[document])


@kernel
def _best_rows(scores: Floats, scale: float, depth: int) -> Integers:
    """Of those that score above 0. Ties go to the lower row."""
    top, least = new_top(depth), 0.0
    for row in range(len(scores)):
        if scores[row] > least:
            offer(top, int(scores[row] * scale), row << 32, row)
            least = max(least_score(top) / scale, 0.0)
    return drain(top)


@kernel
def _pick_counts(
    documents: NDArray[np.uint32], counts: NDArray[np.uint16], slots: NDArray[np.int32], picked: Integers
) -> None:
    """Put each document's count in its slot. Those that are not wanted have the slot 0."""
    for at in range(len(documents)):
        if documents[at] < len(slots):
            picked[slots[documents[at]]] = counts[at]
