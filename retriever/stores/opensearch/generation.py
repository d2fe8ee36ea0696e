"""A generation: the indices that hold one whole forte index, until it is replaced."""

import json
import re
import secrets
from collections.abc import Sequence
from importlib.resources import files
from itertools import count
from typing import Any, NamedTuple

from ....errors import ForteError
from ..protocol import FORMAT, Layout, Settings, Vanished
from . import client as requests
from .client import Client, Json, Refused
from .engines import engine_of
from .queries import OPENSEARCH

# What each index of a generation holds. The formulas come last, since their metadata describes the whole.
PARTS = ("models", "passages", "occurrences", "documents", "formulas")


class Generation(NamedTuple):
    """This is what each of its indices holds under `_meta.forte`, and how forte knows them for its own."""

    format: int
    name: str
    id: str
    engine: str
    encoders: list[dict[str, Any]]
    weight: float
    shares: Sequence[float]
    tree_version: int
    terms_version: int
    layout: Sequence[int | None]
    routings: list[str]  # one that leads to each shard of the formulas
    job: str = ""  # until it is finished, what it is being built from
    replaces: str = ""  # the id of the generation before it, until that has been deleted
    text_encoder: dict[str, Any] | None = None
    document_shares: Sequence[float] = ()

    @classmethod
    def read(cls, recorded: Json) -> "Generation":
        """Keys that this forte does not know are passed over."""
        return cls(**{name: recorded[name] for name in cls._fields if name in recorded})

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
    encoders = [
        {"type": model.type, "dimension": model.dimension, "checksum": model.checksum}
        for model in settings.all_models
    ]
    return Generation(
        format=FORMAT,
        name=client.address.name,
        id=secrets.token_hex(4),
        engine=engine_of(client),
        encoders=encoders[: len(settings.models)],
        text_encoder=encoders[-1] if settings.text_model else None,
        weight=settings.weight,
        shares=settings.shares,
        document_shares=settings.document_shares,
        tree_version=settings.tree_version,
        terms_version=settings.terms_version,
        layout=layout,
        routings=[],
    )


def create(client: Client, generation: Generation) -> Generation:
    for part in PARTS:
        create_index(client, generation.index_name(part), index_body(generation, part))
    formulas = generation.index_name("formulas")
    shards = client.request("GET", f"/{formulas}/_search_shards")["shards"]
    routings: dict[int, str] = {}
    for routing in map(str, count()):
        reached = client.request("GET", f"/{formulas}/_search_shards", routing=routing)["shards"]
        if not reached:  # This request reports no error for a missing index.
            raise Vanished(f"{client.address} was deleted or replaced while it was being made")
        routings.setdefault(reached[0][0]["shard"], routing)
        if len(routings) == len(shards):
            break
    return amend(client, generation, routings=list(routings.values()))


def create_index(client: Client, name: str, body: Json) -> None:
    """Make one index. Unless `body` fixes the number of replicas, that follows the cluster's zones."""
    server = client.address.server
    try:
        client.request("PUT", f"/{name}", body)
    except Refused as error:
        if "index.knn" in str(error) or "knn_vector" in str(error):
            cure = "install opensearch-knn, or use --encoder none"
            raise ForteError(f"{server} lacks the k-NN plugin; {cure}") from error
        # The refusal says how many zones there are. Reading the cluster's settings would take more rights.
        balance = re.search(r"multiple of total awareness attributes \[(\d+)\]", str(error))
        if balance is None:
            raise
        zones, settings = int(balance[1]), body["settings"]
        if "number_of_replicas" in settings:
            raise ForteError(
                f"{server} keeps as many copies in each of {zones} zones; "
                f"ask for {zones - 1} or {2 * zones - 1} replicas, or leave the number out"
            ) from error
        settings = settings | {"auto_expand_replicas": f"0-{zones - 1}"}
        client.request("PUT", f"/{name}", body | {"settings": settings})


def amend(client: Client, generation: Generation, **changes: Any) -> Generation:
    """Change some keys of the metadata that searches read, and keep all the others."""
    path = f"/{generation.index_name('formulas')}/_mapping"
    [index] = client.request("GET", path, patience=requests.WRITE_PATIENCE).values()
    metadata = index["mappings"]["_meta"]
    metadata["forte"] |= changes
    client.request("PUT", path, {"_meta": metadata}, patience=requests.WRITE_PATIENCE)
    return generation._replace(**changes)


def refresh(client: Client, generation: Generation, *parts: str) -> None:
    """Make what was written searchable. A refresh that missed a shard is an error."""
    names = ",".join(map(generation.index_name, parts))
    client.request("POST", f"/{names}/_refresh", patience=requests.WRITE_PATIENCE)


def read_template(name: str) -> Json:
    return dict(json.loads((files("forte") / "index_templates" / f"{name}.json").read_bytes())["template"])


def index_body(generation: Generation, part: str) -> Json:
    layout = Layout(*generation.layout)
    body = read_template(f"{generation.engine}-{part}" if part == "formulas" else part)
    settings, mappings = body["settings"], body["mappings"]
    if layout.shards and part != "models":
        settings["number_of_shards"] = layout.shards
    if layout.replicas is not None:
        settings |= {"auto_expand_replicas": False, "number_of_replicas": layout.replicas}
    width = "dimension" if generation.engine == OPENSEARCH else "dims"
    if part == "documents" and generation.text_encoder:
        formulas = read_template(f"{generation.engine}-formulas")
        vector = formulas["mappings"]["properties"]["vector_0"]
        mappings["properties"]["vector"] = vector | {width: generation.text_encoder["dimension"]}
        settings |= {name: own for name, own in formulas["settings"].items() if name == "knn"}
    if part == "formulas":
        vector = mappings["properties"].pop("vector_0")
        for field, encoder in enumerate(generation.encoders):
            mappings["properties"][f"vector_{field}"] = vector | {width: encoder["dimension"]}
        if not generation.encoders:
            settings.pop("knn", None)
    mappings["_meta"] = {"forte": generation._asdict()}
    return body | {"aliases": {generation.write_alias(part): {"is_write_index": True}}}
