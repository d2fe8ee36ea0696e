"""The best formulas among those that have an occurrence which a filter keeps.

A formula's document knows nothing of its occurrences, and a cluster has no joins. Under a broad filter, a
longer list is asked for and sifted. Under a narrow one, or where too little of the longest list is left,
the search is told the keys of all the formulas that it may return.
"""

import heapq
from collections.abc import Iterator
from functools import cached_property

from ..proposing import Request
from ..protocol import MAX_DEPTH
from .client import Json
from .documents import FORMULA_KEY
from .filtering import MATCH_ALL, Narrowed
from .occurrences import Occurrences
from .queries import candidate_searches

FEW = 10_000  # occurrences, whose formulas it is quicker to name
NAMED_AT_ONCE = 50_000  # A server allows 65,536 terms in a query.
_FIRST_SURPLUS, _GROWTH = 3, 6  # how many times longer than the one before each list is


class KeptFormulas:
    def __init__(self, formulas: Narrowed, occurrences: Occurrences, engine: str) -> None:
        self._formulas, self._occurrences, self._engine = formulas, occurrences, engine

    def best(self, request: Request) -> list[int]:
        """The keys on all the request's lists."""
        keys: set[int] = set()
        for single in _single_lists(request):
            found = self._sifted(single) if self.occurrences > FEW else None
            keys.update(self._named(single) if found is None else found)
        return sorted(keys)

    def among(self, keys: list[int]) -> list[int]:
        """Those of these formulas that are kept, in the same order."""
        counts = self._occurrences.counts(FORMULA_KEY, list(map(str, keys)))
        return [key for key in keys if str(key) in counts]

    def count(self) -> int:
        return sum(map(len, self._names))

    @cached_property
    def occurrences(self) -> int:
        """How many the filter keeps."""
        return self._occurrences.visible.count()

    @cached_property
    def _names(self) -> list[list[str]]:
        return list(self._occurrences.visible.distinct(FORMULA_KEY, NAMED_AT_ONCE))

    def _sifted(self, request: Request) -> list[int] | None:
        """None if even the longest list has too few that are kept."""
        depth = request.depth * _FIRST_SURPLUS
        while True:
            depth = min(depth, MAX_DEPTH)
            ranked = [key for _, key in self._ranked(request._replace(depth=depth))]
            kept = self.among(ranked)
            if len(kept) >= request.depth:
                return kept[: request.depth]
            # A list by paths is short if few formulas have the terms that were expected to be rare enough to
            # read; with all its terms it is complete. A graph of vectors may have parts that no search finds.
            if len(ranked) < depth and request.paths:
                ranked = [key for _, key in self._ranked(request._replace(depth=depth), MATCH_ALL)]
                if len(kept := self.among(ranked)) >= request.depth or len(ranked) < depth:
                    return kept[: request.depth]
            if depth == MAX_DEPTH or len(ranked) < depth:
                return None
            depth *= _GROWTH

    def _named(self, request: Request) -> list[int]:
        ranked = (pair for names in self._names for pair in self._ranked(request, {"terms": {"_id": names}}))
        return [key for _, key in heapq.nsmallest(request.depth, ranked)]

    def _ranked(self, request: Request, kept: Json | None = None) -> list[tuple[float, int]]:
        """The negated score and the key of each formula on a request's one list."""
        [search] = candidate_searches(request, self._engine, kept)
        hits = self._formulas.hits(search | {"docvalue_fields": ["key"]})
        return [(-hit["_score"], hit["fields"]["key"][0]) for hit in hits]


def _single_lists(request: Request) -> Iterator[Request]:
    yield from (Request([paths], (), request.depth) for paths in request.paths)
    for field, vector in enumerate(request.vectors):
        if vector is not None:
            yield Request((), [*[None] * field, vector], request.depth)
