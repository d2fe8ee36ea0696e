"""Read many documents from one index, in requests of bounded size."""

from collections.abc import Iterator, Sequence

from ..batches import BATCH_BYTES
from .client import Client, Json

_MOST = 2000  # documents in a request


def by_id(
    client: Client, index: str, ids: Sequence[str], patience: float | None = None, **params: str
) -> dict[str, Json]:
    """The server's answer for each id that it has. It sees every acknowledged write, refreshed or not."""
    found: dict[str, Json] = {}
    for start in range(0, len(ids), _MOST):
        wanted = {"ids": ids[start : start + _MOST]}
        documents = client.request("POST", f"/{index}/_mget", wanted, patience=patience, **params)["docs"]
        found |= {document["_id"]: document for document in documents if document["found"]}
    return found


def pages(client: Client, index: str, search: Json) -> Iterator[list[Json]]:
    """Every hit of a search whose sort gives no two the same values."""
    search = search | {"size": _MOST, "track_total_hits": False}
    while hits := client.search(index, [search])[0]["hits"]["hits"]:
        yield hits
        if len(hits) < _MOST:
            return
        search["search_after"] = hits[-1]["sort"]


def sized_pages(client: Client, index: str, patience: float | None) -> Iterator[list[Json]]:
    """Every `_source`, by serial. Ids and sizes come first, so that the text fetched at once is bounded."""
    search = {"sort": ["serial"], "_source": False, "docvalue_fields": ["kilobytes"]}
    for hits in pages(client, index, search):
        ids, size = [], 0
        for number, hit in enumerate(hits, 1):
            ids.append(hit["_id"])
            size += hit.get("fields", {}).get("kilobytes", [0])[0] << 10
            if size >= BATCH_BYTES or number == len(hits):
                yield [hit["_source"] for hit in by_id(client, index, ids, patience).values()]
                ids, size = [], 0


def revision(client: Client, index: str) -> str:
    """A restore changes the index's UUID, and a write the last sequence number of one of its shards."""
    stats = client.request("GET", f"/{index}/_stats/docs", level="shards")["indices"][index]
    shards = stats["shards"]
    last = [max(copy["seq_no"]["max_seq_no"] for copy in shards[number]) for number in sorted(shards)]
    return f"{stats['uuid']}/{last}"
