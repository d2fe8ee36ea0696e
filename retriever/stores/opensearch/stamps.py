"""The state of each document when it was indexed. These few records share the models' index."""

import hashlib
from collections.abc import Mapping

from .bulk import Action, send
from .client import Client, Json
from .generation import Generation

_PAGE = 5000


def read(client: Client, generation: Generation) -> dict[str, str]:
    page: Json = {"query": {"exists": {"field": "digest"}}, "sort": ["digest"], "size": _PAGE}
    stamps: dict[str, str] = {}
    while hits := client.search(generation.index_name("models"), [page])[0]["hits"]["hits"]:
        stamps |= {hit["_source"]["source"]: hit["_source"]["stamp"] for hit in hits}
        page["search_after"] = hits[-1]["sort"]
    return stamps


def write(client: Client, generation: Generation, stamps: Mapping[str, str | None]) -> None:
    actions = []
    for source, stamp in stamps.items():
        digest = hashlib.sha256(source.encode()).hexdigest()
        record = {"digest": digest, "source": source, "stamp": stamp}
        actions.append(Action("index", digest, record) if stamp else Action("delete", digest))
    send(client, generation.write_alias("models"), actions)
