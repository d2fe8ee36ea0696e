"""Which generation an index's name stands for: the one under its alias, or one restored from a snapshot."""

import re
from typing import NamedTuple

from ....errors import ForteError
from ..protocol import FORMAT, Attached, Vanished
from .client import Client, Json
from .generation import PARTS, Generation

INDEX_NAME = re.compile(r"(?P<name>.+)-forte-(?P<id>[0-9a-f]{8})-[a-z]+")


class Live(NamedTuple):
    """The generation that searches read."""

    name: str  # what its indices' names start with; a restore can change this, and keep the alias
    id: str
    aliased: list[str]  # those of its indices that the alias covers
    recorded: Json  # the metadata of the formulas; empty if that is lost


def metadata(client: Client, pattern: str) -> dict[str, Json]:
    """What each matching index holds under `_meta.forte`; empty for one that is not forte's."""
    try:
        indices = client.request("GET", f"/{pattern}/_mapping")
    except Vanished:
        return {}
    try:
        return {
            name: dict(index["mappings"].get("_meta", {}).get("forte", {})) for name, index in indices.items()
        }
    except (KeyError, TypeError, ValueError) as error:
        raise ForteError(f"{client.address} is not a forte index") from error


def find_live(client: Client) -> Live | None:
    """None where an index could be made. A name that stands for anything else is an error."""
    indices = metadata(client, client.address.name)
    if any("attached" in recorded for recorded in indices.values()):
        raise Attached(client.address)
    live = _under_alias(client, indices) if indices else _restored(client)
    if live and isinstance(live.recorded.get("format"), int) and live.recorded["format"] > FORMAT:
        raise ForteError(f"{client.address} has a newer index format; upgrade forte to use it")
    return live


def move_alias(client: Client, old: Live | None, new: Generation) -> None:
    """In one step, so that every search finds one whole generation."""
    alias = client.address.name
    removal = [{"remove": {"indices": old.aliased, "alias": alias}}] if old and old.aliased else []
    client.request("POST", "/_aliases", {"actions": removal + _covering(new, alias)})


def adopt(client: Client, generation: Generation) -> None:
    """Give a restored generation the aliases that it lacks, so that it can be written and saved again."""
    alias = client.address.name
    held = client.request("GET", f"/{generation.index_name('*')}/_alias")
    wanted = {generation.index_name(part): generation.write_alias(part) for part in PARTS}
    if any({alias, wanted[index]} - held[index]["aliases"].keys() for index in wanted.keys() & held.keys()):
        writing = [
            {"add": {"index": index, "alias": name, "is_write_index": True}} for index, name in wanted.items()
        ]
        client.request("POST", "/_aliases", {"actions": writing + _covering(generation, alias)})


def _covering(generation: Generation, alias: str) -> list[Json]:
    """The alias covers every index, so that a snapshot of it saves them all. A search finds only formulas."""
    hidden: Json = {"filter": {"match_none": {}}}
    return [
        {
            "add": {
                "index": generation.index_name(part),
                "alias": alias,
                **({} if part == "formulas" else hidden),
            }
        }
        for part in PARTS
    ]


def _under_alias(client: Client, indices: dict[str, Json]) -> Live:
    address = client.address
    matches = [INDEX_NAME.fullmatch(index) for index in indices]
    generations = sorted({(found["name"], found["id"]) for found in matches if found})
    originals = {recorded.get("name") for recorded in indices.values() if recorded}
    if not originals or (not all(matches) and not all(indices.values())):
        raise ForteError(f"{address} is not a forte index; choose another name, or use `forte attach` on it")
    if address.name not in originals | {name for name, _ in generations}:
        raise ForteError(f"{address} is a part or a copy of the forte index {originals.pop()}; use that name")
    if not all(matches):
        raise ForteError(
            f"{address} was restored with the ends of its indices' names changed; "
            "restore it again, and change only their start"
        )
    if len(generations) > 1:
        raise _ambiguous(client, generations)
    [(name, id)] = generations
    return Live(name, id, list(indices), indices.get(f"{name}-forte-{id}-formulas", {}))


def _restored(client: Client) -> Live | None:
    """A generation that was made under this very name and has its write aliases is only unfinished."""
    name = client.address.name
    found = [
        Live(name, recorded["id"], [], recorded)
        for index, recorded in metadata(client, f"{name}-forte-*-formulas").items()
        if index == f"{name}-forte-{recorded.get('id')}-formulas"
        and (recorded.get("name") != name or not client.request("GET", f"/{index}/_alias")[index]["aliases"])
    ]
    # A snapshot of a whole cluster can also hold a replacement that was being built.
    found = [live for live in found if not live.recorded.get("job")] or found
    if len(found) > 1:
        raise _ambiguous(client, sorted((name, live.id) for live in found))
    return found[0] if found else None


def _ambiguous(client: Client, generations: list[tuple[str, str]]) -> ForteError:
    patterns = " and ".join(f"{name}-forte-{id}-*" for name, id in generations)
    return ForteError(
        f"{client.address} stands for both {patterns}, as it can after a restore; delete the one not wanted"
    )
