"""Write to one generation of an index. A segment is on disk before the commit that names it."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from ....encoders.fields import Fields, Vector
from ....encoders.packing import Integers
from ....encoders.partitions import partitions_of
from ...ranking.candidates import Candidates
from ...records import Document, Occurrence, characters
from ...values import FieldType
from ..batches import Row, batches
from ..documents import Encoded, Held, Removed
from ..protocol import Settings
from .catalogue import Catalogue
from .merging import Size, merge, plan, plan_last
from .postings import invert
from .segment import Segment, SegmentWriter

_PREFIX = "segment-"
# A commit is made when any of these is reached, which bounds both memory and the work lost to a crash.
COMMIT_FORMULAS, _COMMIT_NODES, _COMMIT_OCCURRENCES, _COMMIT_BYTES = 50_000, 2_000_000, 500_000, 128 << 20


class EmbeddedWriter:
    def __init__(
        self, folder: Path, catalogue: Catalogue, settings: Settings, centroids: Sequence[Vector]
    ) -> None:
        self._centroids = centroids
        self.after_commit: Callable[[], None] = lambda: None
        self._folder = folder
        self._catalogue = catalogue
        self._fresh: list[Fields] = []  # formulas that are in no segment yet
        self._numbers: dict[int, int] = {}  # theirs, by key
        self._vacated: set[int] = set()  # formulas that lost an occurrence
        self._nodes = self._changes = self._bytes = 0
        self._replaced = 0
        catalogue.begin()
        self._first_number = catalogue.state["numbered"]
        self.settings = catalogue.current(settings)
        self._dimensions = [model.dimension for model in settings.models]
        self._mapped: list[Segment] = []  # those of the last commit, once `fetch` has needed them
        self.sweep()

    def get(self, ids: Sequence[str], *, with_new: bool = False) -> dict[str, Occurrence]:
        return self._catalogue.occurrences.get(ids)

    def fetch(self, keys: Sequence[int]) -> Candidates:
        if not self._mapped:
            self._mapped = [
                Segment(self._folder, entry, self._dimensions) for entry in self._catalogue.contents()[0]
            ]
        numbers = np.array(sorted(self._catalogue.numbers_of(keys).values()), np.int64)
        found = (segment.fields(rows) for segment in self._mapped if len(rows := segment.rows_of(numbers)))
        return Candidates.of([], self._dimensions).joined(*found)

    def put(self, rows: Iterable[Row]) -> None:
        for batch, size in batches(rows):
            self._replaced += self._put(batch)
            self._bytes += size
            self._commit_if_due()

    def held(self, ids: Sequence[str]) -> dict[str, Held]:
        return self._catalogue.documents.held(ids)

    def get_documents(self, ids: Sequence[str]) -> dict[str, Document]:
        return self._catalogue.documents.get(ids)

    def put_documents(self, documents: Sequence[Encoded]) -> None:
        """No commit falls between a document and its formulas."""
        self._empty([encoded.document.id for encoded in documents])
        self._catalogue.documents.put([(encoded.document, encoded.vector) for encoded in documents])
        for batch, size in batches(row for encoded in documents for row in encoded.rows):
            self._put(batch)
            self._bytes += size
        self._bytes += sum(characters(encoded.document) for encoded in documents)
        self._changes += len(documents)
        self._commit_if_due()

    def delete_documents(self, ids: Sequence[str]) -> Removed:
        numbers, occurrences = self._empty(ids)
        self._catalogue.documents.delete(numbers)
        self._changes += len(numbers)
        return Removed(len(numbers), occurrences)

    def documents_from(self, source: str, inside: str) -> list[str]:
        return self._catalogue.documents.ids_from(source, inside)

    def field_types(self) -> dict[str, FieldType]:
        return self._catalogue.documents.field_types()

    def add_fields(self, types: Mapping[str, FieldType]) -> None:
        self._catalogue.documents.add_fields(types)

    def _empty(self, ids: Sequence[str]) -> tuple[list[int], int]:
        """Delete the occurrences of these documents. Return the documents' numbers, and how many went."""
        numbers = list(self._catalogue.documents.numbers(ids).values())
        keys = self._catalogue.occurrences.delete_from(numbers)
        self._vacated.update(keys)
        return numbers, len(keys)

    def _commit_if_due(self) -> None:
        if (
            len(self._fresh) >= COMMIT_FORMULAS
            or self._nodes >= _COMMIT_NODES
            or self._changes >= _COMMIT_OCCURRENCES
            or self._bytes >= _COMMIT_BYTES
        ):
            self.commit()

    def _put(self, given: Sequence[Row]) -> int:
        """Return how many of the rows replaced another."""
        latest = {occurrence.id: (occurrence, fields) for occurrence, fields in given}.values()
        formulas = {fields.key: fields for _, fields in latest}
        stored = self._catalogue.numbers_of([key for key in formulas if key not in self._numbers])
        first = self._catalogue.state["numbered"]
        for key, fields in formulas.items():
            if key not in stored and key not in self._numbers:
                self._numbers[key] = first + len(self._fresh)
                self._fresh.append(fields)
                self._nodes += len(fields.tree) + len(fields.written)
        numbers = {key: stored[key] if key in stored else self._numbers[key] for key in formulas}
        vacated = self._catalogue.occurrences.put([(row, fields.key) for row, fields in latest], numbers)
        self._vacated.update(vacated)
        self._changes += len(latest)
        return len(given) - len(latest) + len(vacated)

    def replaced(self) -> int:
        return self._replaced

    def delete(self, ids: Sequence[str]) -> int:
        found = self._catalogue.occurrences.delete(ids)
        self._vacated.update(found)
        self._changes += len(found)
        return len(found)

    def ids_from(self, source: str, inside: str, limit: int) -> list[str]:
        return self._catalogue.occurrences.ids_from(source, inside, limit)

    def every_id_from(self, source: str, inside: str) -> Iterator[str]:
        return self._catalogue.occurrences.every_id_from(source, inside)

    def sources(self) -> list[str]:
        return self._catalogue.documents.sources()

    def stamps(self, kind: str = "") -> dict[str, str]:
        return self._catalogue.stamps(kind)

    def stamp(self, stamps: Mapping[str, str | None]) -> None:
        self._catalogue.stamp(stamps)
        self._changes += len(stamps)

    def set_weight(self, weight: float, shares: Sequence[float]) -> None:
        self._catalogue.state.update(weight=weight, shares=list(shares))
        self._changes += 1

    def set_document_shares(self, shares: Sequence[float]) -> None:
        self._catalogue.state["document_shares"] = list(shares)
        self._changes += 1

    def commit(self) -> None:
        if not self._changes:
            return
        if self._fresh:
            self._flush()
        self._catalogue.delete_unused(self._vacated)
        self._fresh, self._numbers, self._vacated, self._mapped = [], {}, set(), []
        self._nodes = self._changes = self._bytes = 0
        self._catalogue.commit()
        self.after_commit()
        self._catalogue.begin()
        while self._merge(plan):
            pass

    def finish(self) -> None:
        """Commit, and merge the segments that this writer made, since a search pays for each."""
        self.commit()
        made = sum(entry.last >= self._first_number for entry in self._catalogue.contents()[0])
        self._merge(partial(plan_last, count=made))

    def _new_segment(self, nodes: Integers) -> closing[SegmentWriter]:
        # A commit makes at most one segment, so no name is ever used for two.
        return closing(
            SegmentWriter(
                self._folder / f"{_PREFIX}{self._catalogue.state['commits'] + 1:06}", nodes, self._centroids
            )
        )

    def _flush(self) -> None:
        fields = Candidates.of(self._fresh, self._dimensions)
        entries, lengths = invert(fields.trees, fields.equivalence)
        with self._new_segment(np.concatenate([fields.trees.values, fields.written.values])) as output:
            output.add_rows(
                np.array(list(self._numbers.values())),
                lengths,
                fields,
                list(map(partitions_of, fields.vectors, self._centroids)),
            )
            output.add_postings(entries)
            self._catalogue.add_segment(output.finish())
        self._catalogue.add_formulas(self._numbers)

    def _merge(self, choose: Callable[[list[Size]], range]) -> bool:
        """Rewrite the chosen segments as one, in a commit of its own. False if none is chosen."""
        entries, dead = self._catalogue.contents()
        sizes = [Size(entry.rows, entry.rows - len(entry.among(dead)), entry.bytes) for entry in entries]
        if not (chosen := choose(sizes)):
            return False
        for position in chosen:
            self._catalogue.drop_segment(entries[position])
        if any(sizes[position].live for position in chosen):
            segments = [Segment(self._folder, entries[position], self._dimensions) for position in chosen]
            for segment in segments:  # A merge makes new checksums, which would hide any damage.
                segment.verify()
            with self._new_segment(np.concatenate([segment.nodes for segment in segments])) as output:
                merge(segments, dead, output)
                self._catalogue.add_segment(output.finish())
        self._catalogue.commit()
        self._catalogue.begin()
        self.sweep()
        return True

    def sweep(self) -> None:
        """Remove the segments that were merged away, or that a crash left uncommitted."""
        current = {entry.name for entry in self._catalogue.contents()[0]}
        for folder in self._folder.glob(_PREFIX + "*"):
            if folder.name not in current:
                shutil.rmtree(folder, ignore_errors=True)
