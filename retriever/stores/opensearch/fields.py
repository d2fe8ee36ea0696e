"""The user's fields on a cluster. It has no joins, so occurrences and passages carry their document's."""

from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote

from ...filters import Condition
from ...values import FieldType, Scalar, Values, filterable
from . import client as requests
from .client import Client, Json
from .exact import as_keyword, is_double, on_doubles, on_keywords
from .generation import Generation

_MAPPED: dict[FieldType, str] = {
    "string": "keyword",
    "number": "double",
    "date": "long",  # As a date, the server would take 2,020 milliseconds for a year.
    "boolean": "boolean",
}
_EXACT = "exact"  # the group of the numbers that are kept as keywords
# The documents come last, since their mapping is the list of fields.
_PARTS = ("occurrences", "passages", "documents")


def field_paths(name: str, type: FieldType) -> list[str]:
    """A field of numbers has a second path, for those that are no doubles."""
    groups = (type, _EXACT) if type == "number" else (type,)
    return [f"fields.{group}.{_escaped(name)}" for group in groups]


def condition_parts(condition: Condition) -> Iterable[tuple[str, Condition]]:
    """Each path at which a document may meet the condition, with what it asks of the values there."""
    paths = ["source"] if condition.field is None else field_paths(condition.field, condition.type)
    parts = [on_doubles(condition), on_keywords(condition)] if condition.type == "number" else [condition]
    return zip(paths, parts, strict=True)


def _escaped(name: str) -> str:
    """A dot would make an object of the name, and a star a pattern."""
    return quote(name, safe="").replace(".", "%2E")


def read_types(client: Client, generation: Generation) -> dict[str, FieldType]:
    [index] = client.request("GET", f"/{generation.index_name(_PARTS[-1])}/_mapping").values()
    groups = index["mappings"]["properties"].get("fields", {}).get("properties", {})
    groups.pop(_EXACT, None)
    return dict(sorted((unquote(name), type) for type, own in groups.items() for name in own["properties"]))


def add_types(client: Client, generation: Generation, types: Mapping[str, FieldType]) -> None:
    groups: Json = {}
    for name, type in types.items():
        groups.setdefault(type, {"properties": {}})["properties"][_escaped(name)] = {"type": _MAPPED[type]}
        if type == "number":
            groups.setdefault(_EXACT, {"properties": {}})["properties"][_escaped(name)] = {"type": "keyword"}
    for part in _PARTS if types else ():
        mapping = {"properties": {"fields": {"properties": groups}}}
        path = f"/{generation.index_name(part)}/_mapping"
        client.request("PUT", path, mapping, patience=requests.WRITE_PATIENCE)


def mapped_values(fields: Values, types: Mapping[str, FieldType]) -> Json:
    """What goes under `fields`, for filters to find."""
    groups: dict[str, dict[str, list[Scalar]]] = {}
    for name, value in filterable(fields, types):
        group: str = types[name]
        if group == "number":
            group, value = (group, float(value)) if is_double(value) else (_EXACT, as_keyword(int(value)))
        groups.setdefault(group, {}).setdefault(_escaped(name), []).append(value)
    return groups
