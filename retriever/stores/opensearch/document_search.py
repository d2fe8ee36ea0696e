"""Propose a cluster's documents, and read what ranks them. A handle is the hash of a document's id."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ....encoders.fields import Vector
from ...ranking.documents import Handles, Holdings
from ...ranking.paths import idf
from ...ranking.pool import Located
from ...records import Document
from ..document_proposing import DocumentFeatures, TermStatistics
from ..documents import from_record
from ..protocol import MAX_DEPTH
from . import words
from .client import Client, Json
from .documents import DOCUMENT_KEY, FORMULA_KEY, PARENT_KEY, document_key
from .filtering import Narrowed
from .generation import Generation
from .occurrences import Occurrences
from .queries import nearest

_KEYS_ONLY = {"stored_fields": "_none_", "docvalue_fields": [DOCUMENT_KEY], "track_total_hits": False}
_MOST_TERMS = 700  # A server allows 1,024 clauses, and a filter takes some.


class _Statistics:
    """Of some documents. Each term is counted once."""

    def __init__(self, documents: Narrowed) -> None:
        self._documents = documents
        self._totals: tuple[int, float] | None = None
        self._frequencies: dict[str, int] = {}

    def of(self, terms: Sequence[str]) -> TermStatistics:
        unknown = [term for term in dict.fromkeys(terms) if term not in self._frequencies]
        if unknown or self._totals is None:
            searches = words.counting(unknown)
            searches[0] |= {"aggs": {"length": {"avg": {"field": "length"}}}}
            responses = self._documents.search(searches)
            count, *frequencies = (response["hits"]["total"]["value"] for response in responses)
            self._totals = count, responses[0]["aggregations"]["length"]["value"] or 0.0
            self._frequencies.update(zip(unknown, frequencies, strict=True))
        return TermStatistics(*self._totals, np.array([self._frequencies[term] for term in terms], np.int64))


class DocumentSearch:
    def __init__(
        self, client: Client, generation: Generation, occurrences: Occurrences, dimension: int
    ) -> None:
        """It shares the filter of `occurrences`. `dimension` is 0 in an index with no text vectors."""
        index = generation.index_name("documents")
        self._all, self._visible = Narrowed(client, index), Narrowed(client, index, occurrences.visible.kept)
        self._occurrences, self._engine, self._dimension = occurrences, generation.engine, dimension
        self._statistics = _Statistics(self._visible)
        self._servers_statistics = _Statistics(self._all) if self._visible.kept else self._statistics

    def statistics(self, terms: Sequence[str]) -> TermStatistics:
        return self._statistics.of(terms)

    def by_words(self, weights: Mapping[str, float], depth: int, k1: float, b: float) -> Handles:
        """The server's own `k1` and `b` choose the candidates."""
        terms = sorted((term for term in weights if weights[term] > 0), key=lambda term: -weights[term])
        count, _, frequencies = self._servers_statistics.of(terms := terms[:_MOST_TERMS])
        # The server multiplies each boost by an idf, which the weight holds already.
        clauses = [
            {"term": {"words": {"value": term, "boost": weights[term] / rarity}}}
            for term, rarity in zip(terms, idf(count, frequencies).tolist(), strict=True)
        ]
        search = {"query": {"bool": {"should": clauses}}, "sort": ["_score", "serial"], "size": depth}
        return _handles(self._visible.hits(search | _KEYS_ONLY) if clauses else [])

    def by_vector(self, vector: Vector, depth: int) -> Handles:
        if not self._dimension or not vector.any():
            return _handles([])
        search = nearest("vector", vector.tolist(), depth, self._engine, self._visible.kept)
        return _handles(self._all.hits(search | {"size": depth} | _KEYS_ONLY))

    def holding(self, keys: Sequence[int], limit: int, among: Handles | None = None) -> Holdings:
        pairs: dict[tuple[int, int], None] = {}
        if len(keys):
            owned = {"exists": {"field": DOCUMENT_KEY}} if among is None else _among(DOCUMENT_KEY, among)
            query = {"bool": {"must": words.by_rank(FORMULA_KEY, _names(keys)), "filter": owned}}
            search = {"query": query, "sort": ["_score", "serial"], "stored_fields": "_none_"}
            for hits in self._occurrences.visible.pages(
                search | {"docvalue_fields": [FORMULA_KEY, DOCUMENT_KEY]}
            ):
                found = (hit["fields"] for hit in hits)
                pairs |= dict.fromkeys(
                    (int(fields[FORMULA_KEY][0]), int(fields[DOCUMENT_KEY][0])) for fields in found
                )
                if len(pairs) >= limit:
                    break
        ranks = {key: rank for rank, key in enumerate(keys)}
        first = sorted(pairs, key=lambda pair: ranks[pair[0]])[:limit]
        return Holdings(*np.array(first, np.int64).reshape(-1, 2).T)

    def have_parents(self) -> bool:
        return bool(self._visible.hits({"query": {"exists": {"field": PARENT_KEY}}, "size": 1} | _KEYS_ONLY))

    def children(self, documents: Handles) -> Handles:
        search = {"query": _among(PARENT_KEY, self._kept(documents)), "size": MAX_DEPTH, "sort": ["serial"]}
        return np.sort(_handles(self._visible.hits(search | _KEYS_ONLY)))

    def features(self, documents: Handles, terms: Sequence[str]) -> DocumentFeatures:
        wanted = [PARENT_KEY, "length", *["words"] * bool(terms), *["vector"] * bool(self._dimension)]
        found = dict(sorted(self._sources(documents, [DOCUMENT_KEY, *wanted]).items()))
        parents = np.array([int(source.get(PARENT_KEY, 0)) for source in found.values()], np.int64)
        counters = (Counter(source.get("words", "").split()) for source in found.values())
        counts = np.array([[counter[term] for term in terms] for counter in counters], np.int64)
        vectors = np.array(
            [source.get("vector") or [0] * self._dimension for source in found.values()], np.int8
        )
        return DocumentFeatures(
            np.array(list(found), np.int64),
            parents * np.isin(parents, self._kept(parents[parents != 0])),
            np.array([source.get("length", 0) for source in found.values()], np.int64),
            counts.reshape(len(found), len(terms)),
            vectors.reshape(-1, self._dimension) if self._dimension else None,
        )

    def read(self, documents: Handles) -> dict[int, Document]:
        found = self._sources(documents, [DOCUMENT_KEY, "record"])
        return {handle: from_record(source["record"]) for handle, source in found.items()}

    def ids(self, documents: Handles) -> dict[int, str]:
        return {
            handle: source["id"] for handle, source in self._sources(documents, [DOCUMENT_KEY, "id"]).items()
        }

    def find(self, ids: Sequence[str]) -> dict[str, int]:
        handles = {int(document_key(id)): id for id in ids}
        return {handles[handle]: handle for handle in self._kept(list(handles)).tolist()}

    def occurrences(self, documents: Handles, keys: Sequence[int] | None = None) -> dict[int, list[Located]]:
        found: dict[int, list[Located]] = {handle: [] for handle in self._kept(documents).tolist()}
        wanted = [_among(DOCUMENT_KEY, found), *([] if keys is None else [_among(FORMULA_KEY, keys)])]
        for hits in self._occurrences.visible.pages(
            {"query": {"bool": {"filter": wanted}}, "sort": ["serial"]}
        ):
            rows = [hit["_source"] for hit in hits]
            for row, located in zip(rows, self._occurrences.read(rows), strict=True):
                found[int(row[DOCUMENT_KEY])].append(located)
        return found

    def _kept(self, documents: Iterable[int]) -> Handles:
        return _handles(self._visible.having(DOCUMENT_KEY, _names(documents), _KEYS_ONLY))

    def _sources(self, documents: Handles, parts: list[str]) -> dict[int, Json]:
        hits = self._visible.having(DOCUMENT_KEY, _names(documents), {"_source": parts})
        return {int(hit["_source"][DOCUMENT_KEY]): hit["_source"] for hit in hits}


def _names(keys: Iterable[int]) -> list[str]:
    return list(dict.fromkeys(map(str, keys)))


def _among(field: str, keys: Iterable[int]) -> Json:
    return {"terms": {field: _names(keys)}}


def _handles(hits: Sequence[Json]) -> Handles:
    return np.array([int(hit["fields"][DOCUMENT_KEY][0]) for hit in hits], np.int64)
