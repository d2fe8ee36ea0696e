"""Bulk writes in which every item is checked, and those that the server was too busy for are sent again."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from . import client as requests
from .client import Client, Json, Refused, Transient, ndjson, pauses

_MOST_BYTES = 8 << 20  # in a request
_MOST_JOINED_BYTES = 64 << 20  # A server takes 100 MB.


class Action(NamedTuple):
    verb: str  # create, index, update or delete
    id: str
    document: Json | None = None
    condition: Json | None = None  # if the stored document no longer meets it, nothing is done
    alias: str = ""  # if it is for another index than the rest
    joined: bool = False  # it goes in one request with the next, so that no kill comes between them


def routing_of(hit: Json) -> Json:
    return {"routing": hit["_routing"]} if "_routing" in hit else {}


def if_unchanged(hit: Json) -> Json:
    """The condition of a write that must not overwrite an edit made since the document was read."""
    return {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]} | routing_of(hit)


def send(
    client: Client,
    alias: str,
    actions: Sequence[Action],
    refused: Callable[[Action, Refused], None] | None = None,
) -> list[Action]:
    """Return once every action is acknowledged, with those that found their id taken, changed or deleted.

    `refused` is for a site's own index, which need not have an alias. It gets each document that the server
    finds fault with, and the rest go on.
    """
    taken: list[Action] = []
    waits = pauses(requests.WRITE_PATIENCE)
    while actions:
        again = []
        for some, body in _requests(actions):
            answer = client.request(
                "POST",
                f"/{alias}/_bulk",
                body,
                patience=requests.WRITE_PATIENCE,
                require_alias="false" if refused else "true",
                filter_path="items.*.status,items.*.error",
            )
            for action, item in zip(some, answer["items"], strict=True):
                result = item[action.verb]
                is_gone = result.get("error", {}).get("type") == "document_missing_exception"
                if result["status"] == 409 or is_gone:
                    taken.append(action)
                elif "error" in result:
                    fault = client.error(result["status"], result["error"])
                    if isinstance(fault, Transient):
                        again.append(action)
                    elif refused and isinstance(fault, Refused) and fault.status == 400:
                        refused(action, fault)
                    else:
                        raise fault
        if again:
            if (pause := next(waits, None)) is None:
                raise fault
            time.sleep(pause)
        actions = again
    return taken


def _requests(actions: Sequence[Action]) -> Iterator[tuple[Sequence[Action], bytes]]:
    start, size, parts = 0, 0, []
    for end, (verb, name, document, condition, alias, joined) in enumerate(actions, 1):
        target = {"_id": name, **({"_index": alias} if alias else {}), **(condition or {})}
        parts.append(ndjson([{verb: target}, *([] if document is None else [document])]))
        size += len(parts[-1])
        if size > (_MOST_JOINED_BYTES if joined else _MOST_BYTES) or end == len(actions):
            yield actions[start:end], b"".join(parts)
            start, size, parts = end, 0, []
