"""Fetch occurrences, which are documents of their own so that no formula's document grows with them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...records import Occurrence
from ..protocol import TITLE_WEIGHT, Listing, WordMatch
from .client import Client, Json
from .documents import document_id, read_occurrence

_WINDOW = 10_000  # the most results that a search may ask for
_IDS = 2000  # in a request


def documents_by_id(
    client: Client, index: str, ids: Sequence[str], patience: float | None = None
) -> dict[str, Json]:
    """Sees every acknowledged write, refreshed or not."""
    found: dict[str, Json] = {}
    for start in range(0, len(ids), _IDS):
        wanted = {"ids": [document_id(name) for name in ids[start : start + _IDS]]}
        documents = client.request("POST", f"/{index}/_mget", wanted, patience=patience)["docs"]
        found |= {
            document["_source"]["id"]: document["_source"] for document in documents if document["found"]
        }
    return found


def occurrences_by_id(
    client: Client, index: str, ids: Sequence[str], patience: float | None = None
) -> dict[str, Occurrence]:
    return {
        name: read_occurrence(found) for name, found in documents_by_id(client, index, ids, patience).items()
    }


def scan(client: Client, index: str) -> Iterator[Occurrence]:
    # Two writers may have used one serial, so the formula's key breaks ties.
    page: Json = {"sort": ["serial", "key"], "size": _IDS, "track_total_hits": False}
    while hits := client.search(index, [page])[0]["hits"]["hits"]:
        yield from (read_occurrence(hit["_source"]) for hit in hits)
        page["search_after"] = hits[-1]["sort"]


def ids_from(client: Client, index: str, source: str, inside: str, limit: int) -> list[str]:
    either = {"bool": {"should": [{"term": {"source": source}}, {"prefix": {"source": inside}}]}}
    [response] = client.search(index, [{"query": either, "size": limit, "_source": ["id"], "sort": ["_doc"]}])
    return [hit["_source"]["id"] for hit in response["hits"]["hits"]]


def counting(keys: Sequence[int], size: int = 0) -> Json:
    """A search for the first `size` occurrences of these formulas, and how many each has."""
    return _listing(keys, size) | {
        "aggs": {"keys": {"terms": {"field": "key", "size": len(keys), "execution_hint": "map"}}}
    }


def counts_in(response: Json) -> dict[int, int]:
    return {int(bucket["key"]): bucket["doc_count"] for bucket in response["aggregations"]["keys"]["buckets"]}


def listings(
    client: Client, index: str, keys: Sequence[int], limit: int, *, per_visual_id: bool
) -> dict[int, Listing]:
    """Most formulas have an occurrence or two, and then one round trip is enough."""
    [response] = client.search(index, [counting(keys, min(2 * len(keys) + 100, _WINDOW))])
    totals = counts_in(response)
    first = _grouped([response], limit, per_visual_id)
    listed = Counter(int(hit["_source"]["key"]) for hit in response["hits"]["hits"])
    short = [key for key, total in totals.items() if listed[key] < total and len(first.get(key, ())) < limit]
    # A frequent formula gets a search of its own, and the rest share searches that can list them whole.
    collapse = {"collapse": {"field": "judged_as"}} if per_visual_id else {}
    searches = [_listing([key], limit) | collapse for key in short if totals[key] > _WINDOW // 50]
    rare = [key for key in short if totals[key] <= _WINDOW // 50]
    for start in range(0, len(rare), 50):
        some = rare[start : start + 50]
        searches.append(_listing(some, min(sum(totals[key] for key in some) + 100, _WINDOW)))
    first |= _grouped(client.search(index, searches), limit, per_visual_id)
    return {key: Listing(tuple(rows.values()), totals[key]) for key, rows in first.items()}


def word_matches(
    client: Client, index: str, text: str, depth: int, keys: Sequence[int]
) -> dict[int, WordMatch]:
    # Both fields count as one text, as in an index in a folder.
    fields = [f"title^{TITLE_WEIGHT}", "context"]
    words = {"multi_match": {"query": text, "fields": fields, "type": "cross_fields", "tie_breaker": 0.3}}
    best = {"collapse": {"field": "key"}, "sort": ["_score", "serial"], "track_total_hits": False}
    searches = [best | {"query": words, "size": depth}]
    for start in range(0, len(keys), _WINDOW):
        some = list(map(str, keys[start : start + _WINDOW]))
        among = {"bool": {"must": words, "filter": {"terms": {"key": some}}}}
        searches.append(best | {"query": among, "size": len(some)})
    return {
        int(hit["_source"]["key"]): WordMatch(read_occurrence(hit["_source"]), hit["sort"][0])
        for response in client.search(index, searches)
        for hit in response["hits"]["hits"]
    }


def _listing(keys: Sequence[int], size: int) -> Json:
    return {
        "query": {"terms": {"key": list(map(str, keys))}},
        "sort": ["serial"],
        "size": size,
        "track_total_hits": False,
    }


def _grouped(responses: Sequence[Json], limit: int, per_visual_id: bool) -> dict[int, dict[str, Occurrence]]:
    grouped: dict[int, dict[str, Occurrence]] = {}
    for response in responses:
        for hit in response["hits"]["hits"]:
            document = hit["_source"]
            rows = grouped.setdefault(int(document["key"]), {})
            name = document["judged_as" if per_visual_id else "id"]
            if len(rows) < limit and name not in rows:
                rows[name] = read_occurrence(document)
    return grouped
