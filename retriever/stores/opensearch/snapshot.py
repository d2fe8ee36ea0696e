"""Search one generation. A cluster has no commits, so new rows appear as they are refreshed."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ....errors import ForteError
from ...records import Occurrence
from ..protocol import MAX_DEPTH, Candidates, Layout, Listing, Request, Settings, Totals, WordMatch
from . import stamps
from .client import Client, Json, search_lines
from .documents import read_candidates, tokens
from .generation import Generation
from .occurrences import listings, occurrences_by_id, scan, word_matches
from .queries import candidate_searches, fetching


class OpenSearchSnapshot:
    def __init__(self, client: Client, generation: Generation, settings: Settings) -> None:
        self.settings = settings
        self.layout = Layout(*generation.layout)
        self._client = client
        self._generation = generation
        self._formulas, self._occurrences = (
            generation.index_name("formulas"),
            generation.index_name("occurrences"),
        )

    def totals(self) -> Totals:
        counts = [
            self._client.request("GET", f"/{index}/_count")["count"]
            for index in (self._formulas, self._occurrences)
        ]
        stats = self._client.request("GET", f"/{self._generation.index_name('*')}/_stats/store")
        return Totals(
            counts[0], counts[1], stats["_all"]["primaries"].get("store", {}).get("size_in_bytes", 0)
        )

    def frequencies(self, terms: NDArray[np.int64]) -> tuple[int, NDArray[np.int64]]:
        """From each shard's term dictionary, which counts a deleted formula until its segment is merged."""
        words = tokens(terms)
        request = {"doc": {"paths": words}, "fields": ["paths"], "term_statistics": True}
        request |= {"positions": False, "offsets": False, "payloads": False}
        wanted = {"docs": [request | {"routing": routing} for routing in self._generation.routings]}
        formulas, frequencies = 0, np.zeros_like(terms)
        for shard in self._client.request("POST", f"/{self._formulas}/_mtermvectors", wanted)["docs"]:
            field = shard.get("term_vectors", {}).get("paths")
            if field and "field_statistics" in field:
                formulas += field["field_statistics"]["doc_count"]
                frequencies += [field["terms"][word].get("doc_freq", 0) for word in words.split()]
        return formulas, frequencies

    def candidates(self, request: Request) -> Candidates:
        return self._fields(candidate_searches(request, self._generation.engine))

    def fetch(self, keys: Sequence[int]) -> Candidates:
        return self._fields([fetching(keys[at : at + MAX_DEPTH]) for at in range(0, len(keys), MAX_DEPTH)])

    def word_matches(self, text: str, depth: int, keys: Sequence[int]) -> dict[int, WordMatch]:
        return word_matches(self._client, self._occurrences, text, depth, keys)

    def _fields(self, searches: Sequence[Json]) -> Candidates:
        responses = self._client.search(self._formulas, searches)
        hits = [hit for response in responses for hit in response["hits"]["hits"]]
        return read_candidates(hits, [model.dimension for model in self.settings.models])

    def explain(self, request: Request) -> str:
        return search_lines(candidate_searches(request, self._generation.engine)).decode()

    def occurrences(self, keys: Sequence[int], limit: int, *, per_visual_id: bool) -> dict[int, Listing]:
        return listings(self._client, self._occurrences, keys, limit, per_visual_id=per_visual_id)

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]:
        return occurrences_by_id(self._client, self._occurrences, ids)

    def scan(self) -> Iterator[Occurrence]:
        return scan(self._client, self._occurrences)

    def stamps(self) -> dict[str, str]:
        return stamps.read(self._client, self._generation)

    def verify(self) -> None:
        """A server checks its own files as it reads them, and a shard that fails is an error."""
        if sum(1 for _ in self.scan()) != self.totals().occurrences:
            raise ForteError(f"{self._client.address} changed while it was being read; try again")
