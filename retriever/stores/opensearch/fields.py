"""The user's fields on a cluster. It has no joins, so occurrences and passages carry their document's."""

from collections.abc import Mapping
from urllib.parse import quote, unquote

from ...filters import Condition
from ...values import FieldType, Scalar, Values, filterable
from . import client as requests
from .client import Client, Json
from .generation import Generation

_MAPPED: dict[FieldType, str] = {
    "string": "keyword",
    "number": "double",
    "date": "long",  # As a date, the server would take 2,020 milliseconds for a year.
    "boolean": "boolean",
}
# The documents come last, since their mapping is the list of fields.
_PARTS = ("occurrences", "passages", "documents")


def field_path(name: str, type: FieldType) -> str:
    return f"fields.{type}.{_escaped(name)}"


def condition_path(condition: Condition) -> str:
    return "source" if condition.field is None else field_path(condition.field, condition.type)


def _escaped(name: str) -> str:
    """A dot would make an object of the name, and a star a pattern."""
    return quote(name, safe="").replace(".", "%2E")


def read_types(client: Client, generation: Generation) -> dict[str, FieldType]:
    [index] = client.request("GET", f"/{generation.index_name(_PARTS[-1])}/_mapping").values()
    groups = index["mappings"]["properties"].get("fields", {}).get("properties", {})
    return dict(sorted((unquote(name), type) for type, own in groups.items() for name in own["properties"]))


def add_types(client: Client, generation: Generation, types: Mapping[str, FieldType]) -> None:
    groups: Json = {}
    for name, type in types.items():
        groups.setdefault(type, {"properties": {}})["properties"][_escaped(name)] = {"type": _MAPPED[type]}
    for part in _PARTS if types else ():
        mapping = {"properties": {"fields": {"properties": groups}}}
        path = f"/{generation.index_name(part)}/_mapping"
        client.request("PUT", path, mapping, patience=requests.WRITE_PATIENCE)


def mapped_values(fields: Values, types: Mapping[str, FieldType]) -> Json:
    """What goes under `fields`, for filters to find."""
    groups: dict[str, dict[str, list[Scalar]]] = {}
    for name, value in filterable(fields, types):
        groups.setdefault(types[name], {}).setdefault(_escaped(name), []).append(value)
    return groups
