"""Read every document of a site's index, with what a safe write back to it needs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...errors import ForteError
from ..stores.opensearch.bulk import routing_of
from ..stores.opensearch.client import WRITE_PATIENCE, Client, Json

_PAGE, _KEPT_FOR = 200, "10m"


def scan(client: Client, index: str, source: Sequence[str] | Json | bool) -> Iterator[list[Json]]:
    """Pages of hits with these parts of their `_source`, as the index was when the scan began."""
    client.request("POST", f"/{index}/_refresh", patience=WRITE_PATIENCE)
    search = {
        "size": _PAGE,
        "sort": ["_doc"],
        "_source": source,
        "seq_no_primary_term": True,
        "version": True,
    }
    answer = client.request("POST", f"/{index}/_search", search, patience=WRITE_PATIENCE, scroll=_KEPT_FOR)
    try:
        while hits := answer["hits"]["hits"]:
            yield [{"_source": {}} | hit for hit in hits]
            # Asking again after a fault could skip a page.
            further = {"scroll": _KEPT_FOR, "scroll_id": answer["_scroll_id"]}
            answer = client.request("POST", "/_search/scroll", further, patience=0)
    finally:
        with suppress(ForteError):  # It expires by itself.
            client.request("DELETE", "/_search/scroll", {"scroll_id": answer["_scroll_id"]}, patience=0)


def read_again(
    client: Client, hits: Sequence[Json], source: Sequence[str] | bool, index: str = ""
) -> list[Json]:
    """These documents as they are this moment, less those that are gone. `index` stands in for their own."""
    wanted = [
        {"_index": index or hit["_index"], "_id": hit["_id"], "_source": source} | routing_of(hit)
        for hit in hits
    ]
    found = (
        client.request("POST", "/_mget", {"docs": wanted}, patience=WRITE_PATIENCE)["docs"] if hits else []
    )
    return [{"_source": {}} | document for document in found if document["found"]]
