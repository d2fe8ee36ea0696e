"""Write to one generation in parallel bulks. Formulas and passages are stored before their occurrences."""

import secrets
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from ...records import Occurrence
from ..batches import Row, batches
from ..passages import Passage, passage_keys
from ..protocol import Settings
from . import client as requests
from . import stamps as stamping
from .bulk import Action, send
from .client import Client, Json
from .documents import (
    FORMULA_KEY,
    PASSAGE_KEY,
    document_id,
    formula_document,
    occurrence_document,
    passage_document,
)
from .generation import Generation, amend, refresh
from .occurrences import Occurrences
from .shared import PRUNED_AT_ONCE, Shared

_IN_FLIGHT = 3
# A serial's low bits are random and the writer's own, so that writers who count alike do not collide.
_WRITER_BITS = 24
_LINKS_ONLY = f"id,serial,{FORMULA_KEY},{PASSAGE_KEY}"


class _Flight(NamedTuple):
    ids: set[str]
    replaced: Future[list[Json]]  # the documents of the occurrences that it replaced


class OpenSearchWriter:
    def __init__(self, client: Client, generation: Generation, settings: Settings) -> None:
        self.settings = settings
        self.after_first_write: Callable[[], None] | None = None
        self._client = client
        self._generation = generation
        self._occurrences = Occurrences(client, generation, requests.WRITE_PATIENCE)
        self._formulas, self._passages = (
            Shared(client, generation, part) for part in ("formulas", "passages")
        )
        self._threads = ThreadPoolExecutor(_IN_FLIGHT)
        self._flights: deque[_Flight] = deque()
        # The keys of the formulas and passages that have lost an occurrence.
        self._vacated: dict[Shared, set[str]] = {self._formulas: set(), self._passages: set()}
        self._replaced = 0
        refresh(client, generation, "occurrences")
        last = self._occurrences.search([{"size": 1, "sort": [{"serial": "desc"}], "_source": ["serial"]}])
        self._began_empty = not last
        turn = (last[0]["serial"] >> _WRITER_BITS) + 1 if last else 1
        self._serial = turn << _WRITER_BITS | secrets.randbits(_WRITER_BITS)

    def get(self, ids: Sequence[str], *, own: bool = False) -> dict[str, Occurrence]:
        """An occurrence that has lost its formula is left out, so that adding it again mends it."""
        # Writing a row again is harmless, and asking for each costs a request.
        if self._began_empty and not own:
            return {}
        self._await(ids)
        documents = list(self._occurrences.documents(ids).values())
        lost = self._formulas.missing({document[FORMULA_KEY] for document in documents})
        return {row.id: row for key, row in self._occurrences.read(documents) if str(key) not in lost}

    def put(self, rows: Iterable[Row]) -> None:
        for batch, _ in batches(rows):
            latest = {row[0].id: row for row in batch}
            self._replaced += len(batch) - len(latest)
            self._await(latest, room=1)
            serials = range(self._serial, self._serial + (len(latest) << _WRITER_BITS), 1 << _WRITER_BITS)
            self._serial = serials.stop
            writing = self._threads.submit(self._write, list(latest.values()), serials)
            self._flights.append(_Flight(set(latest), writing))
            if sum(map(len, self._vacated.values())) >= PRUNED_AT_ONCE:
                self._prune()

    def replaced(self) -> int:
        self._await(room=_IN_FLIGHT)
        return self._replaced

    def delete(self, ids: Sequence[str]) -> int:
        self._await(ids)
        found = self._occurrences.documents(ids, _source_includes=_LINKS_ONLY)
        self._vacate(found.values())
        self._send([Action("delete", document_id(name)) for name in found])
        return len(found)

    def ids_from(self, source: str, inside: str, limit: int) -> list[str]:
        self._await(room=_IN_FLIGHT)
        refresh(self._client, self._generation, "occurrences")
        return self._occurrences.ids_from(source, inside, limit)

    def stamps(self) -> dict[str, str]:
        return stamping.read(self._client, self._generation)

    def stamp(self, stamps: Mapping[str, str | None]) -> None:
        if stamps:
            self._await(room=_IN_FLIGHT)
            stamping.write(self._client, self._generation, stamps)
            refresh(self._client, self._generation, "models")

    def set_weight(self, weight: float) -> None:
        amend(self._client, self._generation, weight=weight)

    def finish(self) -> None:
        """Wait for every write, and make them all searchable."""
        self._prune()
        refresh(self._client, self._generation, "formulas", "passages", "occurrences")

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _write(self, rows: Sequence[Row], serials: Sequence[int]) -> list[Json]:
        """Store rows with distinct ids, and return the documents of the occurrences that they replaced."""
        formulas = {str(fields.key): fields for _, fields in rows}
        passages: dict[int, Passage] = {}
        links = passage_keys((row for row, _ in rows), passages)
        documents = [
            occurrence_document(row, fields.key, link, serial)
            for (row, fields), link, serial in zip(rows, links, serials, strict=True)
        ]
        turns = {own[PASSAGE_KEY]: own["serial"] for own in reversed(documents) if PASSAGE_KEY in own}
        shared: list[tuple[Shared, list[str], Callable[[str], Json]]] = [
            (self._formulas, list(formulas), lambda key: formula_document(formulas[key])),
            (self._passages, list(turns), lambda key: passage_document(passages[int(key)], turns[key])),
        ]
        for part, keys, document in shared:
            part.before_referring(keys, document)
        replaced = self._write_occurrences({document["id"]: document for document in documents})
        for part, keys, document in shared:
            part.after_referring(keys, document)
        return replaced

    def _write_occurrences(self, documents: dict[str, Json]) -> list[Json]:
        taken = self._send([Action("create", document_id(name), own) for name, own in documents.items()])
        names = [action.document["id"] for action in taken if action.document]
        earlier = self._occurrences.documents(names, _source_includes=_LINKS_ONLY)
        # A request that was repeated after a node failed finds the very document that it sent.
        replaced = [own for name, own in earlier.items() if own["serial"] != documents[name]["serial"]]
        # A replaced occurrence keeps its turn, so a resumed build lists them as an unbroken one does.
        self._send(
            [
                Action("index", document_id(own["id"]), documents[own["id"]] | {"serial": own["serial"]})
                for own in replaced
            ]
        )
        return replaced

    def _send(self, actions: Sequence[Action]) -> list[Action]:
        return send(self._client, self._generation.write_alias("occurrences"), actions)

    def _await(self, ids: Iterable[str] = (), room: int = 0) -> None:
        """Wait until none of these ids is being written, and `room` more bulks may be."""
        wanted = set(ids)
        while len(self._flights) + room > _IN_FLIGHT or any(flight.ids & wanted for flight in self._flights):
            replaced = self._flights.popleft().replaced.result()
            self._replaced += len(replaced)
            self._vacate(replaced)
            if self.after_first_write:
                self.after_first_write()
                self.after_first_write = None

    def _vacate(self, documents: Iterable[Json]) -> None:
        for document in documents:
            for part, keys in self._vacated.items():
                if part.link in document:
                    keys.add(document[part.link])

    def _prune(self) -> None:
        """Delete the formulas and passages that have lost their last occurrence."""
        self._await(room=_IN_FLIGHT)
        for part, keys in self._vacated.items():
            part.prune(list(keys))
            keys.clear()
