"""Write to one generation in parallel bulks. A formula is acknowledged before its occurrences are sent."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from ....encoders.fields import Fields
from ...records import Occurrence
from ..protocol import Settings
from . import client as requests
from . import stamps as stamping
from .bulk import Action, send
from .client import Client, Json
from .documents import document_id, formula_document, occurrence_document
from .generation import Generation, record
from .occurrences import counting, counts_in, documents_by_id, ids_from, occurrences_by_id

_IN_FLIGHT = 3
_REMEMBERED = 1_000_000  # keys of the formulas that need not be sent again
_PRUNED_AT_ONCE = 10_000


class _Flight(NamedTuple):
    ids: set[str]
    keys: list[int]
    vacated: Future[list[int]]  # the formula that each replaced occurrence had


class OpenSearchWriter:
    def __init__(self, client: Client, generation: Generation, settings: Settings) -> None:
        self.settings = settings
        self.after_first_write: Callable[[], None] | None = None
        self._client = client
        self._generation = generation
        self._occurrences = generation.index_name("occurrences")
        self._threads = ThreadPoolExecutor(_IN_FLIGHT)
        self._flights: deque[_Flight] = deque()
        self._stored: set[int] = set()
        self._vacated: set[int] = set()
        self._replaced = 0
        self._refresh("occurrences")
        [last] = client.search(
            self._occurrences, [{"size": 0, "aggs": {"last": {"max": {"field": "serial"}}}}]
        )
        self._serial = int(last["aggregations"]["last"]["value"] or 0) + 1
        self._began_empty = self._serial == 1

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]:
        if self._began_empty:  # Whatever is there, this writer put there, and writing it again is harmless.
            return {}
        self._await(ids)
        return occurrences_by_id(self._client, self._occurrences, ids, requests.WRITE_PATIENCE)

    def put(self, rows: Iterable[tuple[Occurrence, Fields]]) -> None:
        documents: dict[str, Json] = {}
        formulas: dict[int, Fields] = {}
        for occurrence, fields in rows:
            earlier = documents.get(occurrence.id)
            if earlier:
                self._replaced += 1
                self._vacated.add(int(earlier["key"]))
            serial = earlier["serial"] if earlier else self._serial
            documents[occurrence.id] = occurrence_document(occurrence, fields.key, serial)
            self._serial += 1
            formulas[fields.key] = fields
        if not documents:
            return
        self._await(documents, room=1)
        unsent = [fields for key, fields in formulas.items() if key not in self._stored]
        self._flights.append(
            _Flight(set(documents), list(formulas), self._threads.submit(self._write, unsent, documents))
        )
        if len(self._vacated) >= _PRUNED_AT_ONCE:
            self._prune()

    def replaced(self) -> int:
        self._await(room=_IN_FLIGHT)
        return self._replaced

    def delete(self, ids: Sequence[str]) -> int:
        self._await(ids)
        found = documents_by_id(self._client, self._occurrences, ids, requests.WRITE_PATIENCE)
        self._vacated.update(int(document["key"]) for document in found.values())
        self._send("occurrences", [Action("delete", document_id(name)) for name in found])
        return len(found)

    def ids_from(self, source: str, inside: str, limit: int) -> list[str]:
        self._await(room=_IN_FLIGHT)
        self._refresh("occurrences")
        return ids_from(self._client, self._occurrences, source, inside, limit)

    def stamps(self) -> dict[str, str]:
        return stamping.read(self._client, self._generation)

    def stamp(self, stamps: Mapping[str, str | None]) -> None:
        if stamps:
            self._await(room=_IN_FLIGHT)
            stamping.write(self._client, self._generation, stamps)
            self._refresh("models")

    def set_weight(self, weight: float) -> None:
        record(self._client, self._generation._replace(weight=weight))

    def finish(self) -> None:
        """Wait for every write, and make them all searchable."""
        self._prune()
        self._refresh("formulas")

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _write(self, formulas: list[Fields], documents: dict[str, Json]) -> list[int]:
        self._send(
            "formulas", [Action("create", str(fields.key), formula_document(fields)) for fields in formulas]
        )
        actions = {
            document_id(name): Action("create", document_id(name), document)
            for name, document in documents.items()
        }
        taken = self._send("occurrences", list(actions.values()))
        names = [action.document["id"] for action in taken if action.document]
        vacated, updates = [], []
        for name, earlier in documents_by_id(
            self._client, self._occurrences, names, requests.WRITE_PATIENCE
        ).items():
            # It is this very document if the request was repeated after a node failed.
            if earlier != documents[name]:
                vacated.append(int(earlier["key"]))
                updates.append(
                    Action("index", document_id(name), documents[name] | {"serial": earlier["serial"]})
                )
        self._send("occurrences", updates)
        return vacated

    def _send(self, part: str, actions: Sequence[Action]) -> list[Action]:
        return send(self._client, self._generation.write_alias(part), actions)

    def _await(self, ids: Iterable[str] = (), room: int = 0) -> None:
        """Wait until none of these ids is being written, and `room` more bulks may be."""
        wanted = set(ids)
        while len(self._flights) + room > _IN_FLIGHT or any(flight.ids & wanted for flight in self._flights):
            flight = self._flights.popleft()
            vacated = flight.vacated.result()
            self._replaced += len(vacated)
            self._vacated.update(vacated)
            if len(self._stored) > _REMEMBERED:
                self._stored.clear()
            self._stored.update(flight.keys)
            if self.after_first_write:
                self.after_first_write()
                self.after_first_write = None

    def _prune(self) -> None:
        """Delete the formulas that have lost their last occurrence."""
        self._await(room=_IN_FLIGHT)
        self._refresh("occurrences")
        vacated, self._vacated = list(self._vacated), set()
        for start in range(0, len(vacated), _PRUNED_AT_ONCE):
            keys = vacated[start : start + _PRUNED_AT_ONCE]
            orphans = (
                set(keys) - counts_in(self._client.search(self._occurrences, [counting(keys)])[0]).keys()
            )
            self._stored -= orphans
            self._send("formulas", [Action("delete", str(key)) for key in orphans])

    def _refresh(self, part: str) -> None:
        # Pruning trusts what it then counts, so a refresh that missed a shard must not pass.
        self._client.request(
            "POST", f"/{self._generation.index_name(part)}/_refresh", patience=requests.WRITE_PATIENCE
        )
