"""The state of each document when it was indexed. These few records share the models' index."""

import hashlib
from collections.abc import Mapping

from .bulk import Action, send
from .client import Client
from .generation import Generation
from .reading import pages


def read(client: Client, generation: Generation) -> dict[str, str]:
    search = {"query": {"exists": {"field": "digest"}}, "sort": ["digest"]}
    found = pages(client, generation.index_name("models"), search)
    return {hit["_source"]["source"]: hit["_source"]["stamp"] for hits in found for hit in hits}


def write(client: Client, generation: Generation, stamps: Mapping[str, str | None]) -> None:
    actions = []
    for source, stamp in stamps.items():
        digest = hashlib.sha256(source.encode()).hexdigest()
        record = {"digest": digest, "source": source, "stamp": stamp}
        actions.append(Action("index", digest, record) if stamp else Action("delete", digest))
    send(client, generation.write_alias("models"), actions)
