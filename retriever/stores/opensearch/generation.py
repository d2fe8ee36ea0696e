"""A generation: the three indices that hold one whole forte index, until it is replaced."""

import json
import secrets
from collections.abc import Sequence
from importlib.resources import files
from itertools import count
from typing import Any, NamedTuple

from ....errors import ForteError
from ..protocol import Layout, Settings
from .client import WRITE_PATIENCE, Client, Json, Refused
from .queries import ELASTICSEARCH, OPENSEARCH

FORMAT = 1
PARTS = ("models", "occurrences", "formulas")
_OLDEST = {OPENSEARCH: (2, 13), ELASTICSEARCH: (8, 6)}  # the first with the byte vectors that we use


class Generation(NamedTuple):
    """This is what each of its indices holds under `_meta.forte`, and how forte knows them for its own."""

    format: int
    name: str
    id: str
    engine: str
    encoders: list[dict[str, Any]]
    weight: float
    tree_version: int
    terms_version: int
    layout: Sequence[int | None]
    routings: list[str]  # one that leads to each shard of the formulas
    job: str = ""  # until it is finished, what it is being built from

    def index_name(self, part: str) -> str:
        return f"{self.name}-forte-{self.id}-{part}"

    def write_alias(self, part: str) -> str:
        """An alias to write through. A write to a deleted index's own name would quietly make a new one."""
        return f"{self.index_name(part)}-in"

    def fits(self, asked: Layout) -> bool:
        """Whether it was made as asked. What is not asked for may be anything."""
        shards, replicas = self.layout
        return asked.shards in (None, shards or 1) and asked.replicas in (None, replicas)


def new_generation(client: Client, settings: Settings, layout: Layout) -> Generation:
    if (layout.shards is not None and layout.shards < 1) or (layout.replicas or 0) < 0:
        raise ForteError("an index needs at least one shard, and zero or more replicas")
    encoders = [
        {"type": model.type, "dimension": model.dimension, "checksum": model.checksum}
        for model in settings.models
    ]
    return Generation(
        FORMAT,
        client.address.name,
        secrets.token_hex(4),
        _engine(client),
        encoders,
        *settings[1:],
        layout,
        [],
    )


def create(client: Client, generation: Generation) -> Generation:
    for part in PARTS:
        try:
            client.request("PUT", f"/{generation.index_name(part)}", index_body(generation, part))
        except Refused as error:
            if "index.knn" in str(error) or "knn_vector" in str(error):
                cure = "install opensearch-knn, or use --encoder none"
                raise ForteError(f"{client.address.server} lacks the k-NN plugin; {cure}") from error
            raise
    formulas = generation.index_name("formulas")
    shards = client.request("GET", f"/{formulas}/_search_shards")["shards"]
    routings: dict[int, str] = {}
    for routing in map(str, count()):
        [copies] = client.request("GET", f"/{formulas}/_search_shards", routing=routing)["shards"]
        routings.setdefault(copies[0]["shard"], routing)
        if len(routings) == len(shards):
            break
    generation = generation._replace(routings=list(routings.values()))
    record(client, generation)
    return generation


def record(client: Client, generation: Generation) -> None:
    """Rewrite the metadata that searches read."""
    path = f"/{generation.index_name('formulas')}/_mapping"
    client.request("PUT", path, {"_meta": {"forte": generation._asdict()}}, patience=WRITE_PATIENCE)


def index_body(generation: Generation, part: str) -> Json:
    layout = Layout(*generation.layout)
    name = f"{generation.engine}-{part}" if part == "formulas" else part
    body: Json = json.loads((files("forte") / "index_templates" / f"{name}.json").read_bytes())["template"]
    settings, mappings = body["settings"], body["mappings"]
    if layout.shards and part != "models":
        settings["number_of_shards"] = layout.shards
    if layout.replicas is not None:
        settings |= {"auto_expand_replicas": False, "number_of_replicas": layout.replicas}
    if part == "formulas":
        vector = mappings["properties"].pop("vector_0")
        width = "dimension" if generation.engine == OPENSEARCH else "dims"
        for field, encoder in enumerate(generation.encoders):
            mappings["properties"][f"vector_{field}"] = vector | {width: encoder["dimension"]}
        if not generation.encoders:
            settings.pop("knn", None)
    mappings["_meta"] = {"forte": generation._asdict()}
    return body | {"aliases": {generation.write_alias(part): {}}}


def _engine(client: Client) -> str:
    banner = client.request("GET", "/")
    try:
        engine = banner["version"].get("distribution", ELASTICSEARCH)
        number = banner["version"]["number"]
        version, oldest = tuple(map(int, number.split(".")[:2])), _OLDEST[engine]
    except (KeyError, AttributeError, ValueError) as error:
        raise ForteError(f"{client.address.server} is neither OpenSearch nor Elasticsearch") from error
    if version < oldest:
        raise ForteError(
            f"{client.address.server} runs {engine} {number}; forte needs {oldest[0]}.{oldest[1]} or later"
        )
    return str(engine)
