"""The searches for passages by their words, and for the occurrences in those passages."""

from collections.abc import Iterable, Mapping, Sequence

from ..protocol import MAX_DEPTH
from .client import Json
from .documents import FORMULA_KEY, PASSAGE_KEY

_CLAUSES = 200  # With more keys than this, neighbours in rank share a clause.


def counting(stems: Sequence[str]) -> list[Json]:
    """Searches that count all passages, and then those with each stem. Deleted ones do not count."""
    queries: list[Json] = [{"match_all": {}}, *({"term": {"words": stem}} for stem in stems)]
    return [{"query": query, "size": 0, "track_total_hits": True} for query in queries]


def by_bm25(stems: Iterable[str]) -> Json:
    return {"bool": {"should": [{"term": {"words": stem}} for stem in stems]}}


def by_given_weights(stems: Mapping[str, float]) -> Json:
    """A query that uses none of the server's statistics, since those count the passages that a filter hides.

    A stem scores its weight, and as much again if it is in the title or heading.
    """
    clauses = [
        {"constant_score": {"filter": {"term": {field: stem}}, "boost": weight}}
        for stem, weight in stems.items()
        for field in ("words", "name")
    ]
    return {"bool": {"should": clauses}}


def best_passages(query: Json, depth: int) -> Json:
    return {
        "query": query,
        "sort": ["_score", "serial"],
        "size": depth,
        "_source": False,
        "track_total_hits": False,
    }


def occurrences_in(passages: Sequence[str], depth: int, keys: Sequence[int]) -> list[Json]:
    """Searches for what `Snapshot.occurrences_near` returns, given the passages' keys in order of rank."""
    order = {"sort": ["_score", "serial"], "track_total_hits": False}
    searches = (
        [order | {"query": by_rank(PASSAGE_KEY, passages[:depth]), "size": MAX_DEPTH}] if passages else []
    )
    for start in range(0, len(keys) if len(passages) > depth else 0, MAX_DEPTH):
        some = list(map(str, keys[start : start + MAX_DEPTH]))
        among = {
            "bool": {"must": by_rank(PASSAGE_KEY, passages[depth:]), "filter": {"terms": {FORMULA_KEY: some}}}
        }
        searches.append(order | {"query": among, "size": len(some), "collapse": {"field": FORMULA_KEY}})
    return searches


def by_rank(field: str, keys: Sequence[str]) -> Json:
    """A query for the occurrences with these keys in a field, which scores those with earlier keys higher."""
    step = -(-len(keys) // _CLAUSES)
    clauses = [
        {"constant_score": {"filter": {"terms": {field: keys[at : at + step]}}, "boost": len(keys) - at}}
        for at in range(0, len(keys), step)
    ]
    return {"bool": {"should": clauses}}
