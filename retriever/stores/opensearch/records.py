"""Read the user's documents, each of which is one record in the index `documents`."""

from collections.abc import Iterator, Sequence

import numpy as np

from ....errors import ForteError
from ...records import Document
from ..documents import Held, from_record
from .client import Client, Json
from .documents import DOCUMENT_KEY, document_id, document_key, version_of
from .generation import Generation
from .occurrences import Occurrences, from_source
from .reading import by_id, pages, sized_pages

_AT_ONCE = 10_000  # keys in one query


class Records:
    def __init__(self, client: Client, generation: Generation, patience: float | None = None) -> None:
        self._client, self._patience = client, patience
        self.index = generation.index_name("documents")
        self._occurrences = Occurrences(client, generation, patience)

    def stored(self, ids: Sequence[str], *parts: str) -> dict[str, Json]:
        """These parts of what is stored for each id."""
        wanted, includes = list(map(document_id, ids)), ",".join(["id", *parts])
        found = by_id(self._client, self.index, wanted, self._patience, _source_includes=includes)
        return {hit["_source"]["id"]: hit["_source"] for hit in found.values()}

    def get(self, ids: Sequence[str]) -> dict[str, Document]:
        return {name: from_record(source["record"]) for name, source in self.stored(ids, "record").items()}

    def scan(self) -> Iterator[Document]:
        for page in sized_pages(self._client, self.index, self._patience):
            yield from (from_record(source["record"]) for source in page)

    def held(self, stored: dict[str, Json]) -> dict[str, Held]:
        """From their `record` and `vector`. One is whole if it has the occurrences of its version alone."""
        documents = {name: from_record(source["record"]) for name, source in stored.items()}
        counts = self._occurrences.counts(DOCUMENT_KEY, list(map(document_key, documents)))
        current = self._occurrences.counts("version", list(map(version_of, documents.values())))
        found = {}
        for name, document in documents.items():
            count, vector = counts.get(document_key(name), 0), stored[name].get("vector")
            is_whole = count == current.get(version_of(document), 0) >= document.formula_count
            vector = None if vector is None else np.array(vector, np.int8)
            found[name] = Held(
                document.digest, document.name, document.source, document.line, count, is_whole, vector
            )
        return found

    def ids_from(self, source: str, inside: str) -> list[str]:
        search = {"query": from_source(source, inside), "sort": ["serial"], "_source": ["id"]}
        return [hit["_source"]["id"] for hits in pages(self._client, self.index, search) for hit in hits]

    def occurrences_of(self, ids: Sequence[str], parts: Sequence[str]) -> Iterator[Json]:
        """These parts of the occurrences that belong to the documents, as of the last refresh."""
        for start in range(0, len(ids), _AT_ONCE):
            query = {"terms": {DOCUMENT_KEY: list(map(document_key, ids[start : start + _AT_ONCE]))}}
            search = {"query": query, "sort": ["serial"], "_source": parts}
            for hits in pages(self._client, self._occurrences.index, search):
                yield from (hit["_source"] for hit in hits)

    def verify_owners(self, occurrences: Sequence[Json]) -> None:
        """Raise an error if the document that one of these was written with is not the one that is stored."""
        suspects = self._strays(occurrences)
        # One that was replaced since it was read has lost nothing.
        for row in self._strays(list(self._occurrences.documents([row["id"] for row in suspects]).values())):
            raise ForteError(
                f"{self._client.address} is damaged: the document {row['owner']!r:.80} and its formulas "
                "disagree; add it again, or delete it"
            )

    def _strays(self, occurrences: Sequence[Json]) -> list[Json]:
        owned = [row for row in occurrences if "owner" in row]
        versions = set(map(version_of, self.get(list({row["owner"] for row in owned})).values()))
        return [row for row in owned if row["version"] not in versions]
