"""Write to one generation of an index. A segment is on disk before the commit that names it."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from ....encoders.fields import Fields
from ....encoders.packing import concatenate
from ...records import Occurrence
from ..protocol import Settings
from .catalogue import Catalogue
from .kernels import invert
from .merging import merge, plan
from .segment import Segment, SegmentWriter

_PREFIX = "segment-"
# A commit is made when any of these is reached, which bounds both memory and the work lost to a crash.
COMMIT_FORMULAS, _COMMIT_NODES, _COMMIT_OCCURRENCES = 50_000, 2_000_000, 500_000


class EmbeddedWriter:
    def __init__(self, folder: Path, catalogue: Catalogue, settings: Settings) -> None:
        self.settings = settings
        self.after_commit: Callable[[], None] = lambda: None
        self._folder = folder
        self._catalogue = catalogue
        self._fresh: dict[int, Fields] = {}  # formulas that are in no segment yet
        self._vacated: set[int] = set()  # formulas that lost an occurrence
        self._nodes = self._changes = 0
        self._replaced = 0
        self._sweep()
        catalogue.begin()

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]:
        return self._catalogue.get(ids)

    def put(self, rows: Iterable[tuple[Occurrence, Fields]]) -> None:
        given = list(rows)
        latest = {occurrence.id: (occurrence, fields) for occurrence, fields in given}
        earlier = self._catalogue.keys_of(list(latest))
        self._vacated.update(earlier.values())
        unseen = {fields.key: fields for _, fields in latest.values() if fields.key not in self._fresh}
        for key in self._catalogue.known(list(unseen)):
            del unseen[key]
        self._fresh |= unseen
        new = len(latest) - len(earlier)
        self._catalogue.put(((fields.key, occurrence) for occurrence, fields in latest.values()), new)
        self._nodes += sum(len(fields.tree) for fields in unseen.values())
        self._changes += len(latest)
        self._replaced += len(given) - new
        if (
            len(self._fresh) >= COMMIT_FORMULAS
            or self._nodes >= _COMMIT_NODES
            or self._changes >= _COMMIT_OCCURRENCES
        ):
            self.commit()

    def replaced(self) -> int:
        return self._replaced

    def delete(self, ids: Sequence[str]) -> int:
        keys = self._catalogue.keys_of(ids)
        self._vacated.update(keys.values())
        self._catalogue.delete(keys)
        self._changes += len(keys)
        return len(keys)

    def set_weight(self, weight: float) -> None:
        self._catalogue.set_weight(weight)
        self._changes += 1

    def commit(self) -> None:
        if not self._changes:
            return
        if self._fresh:
            self._flush(list(self._fresh.values()))
        self._catalogue.bury_orphans(self._vacated)
        self._fresh, self._vacated = {}, set()
        self._nodes = self._changes = 0
        self._catalogue.commit()
        self.after_commit()
        self._catalogue.begin()
        while self._merge():
            self._catalogue.commit()
            self._catalogue.begin()
            self._sweep()

    def _new_segment(self) -> closing[SegmentWriter]:
        # A commit makes at most one segment, so no name is ever used for two.
        return closing(SegmentWriter(self._folder / f"{_PREFIX}{self._catalogue.state()[0] + 1:06}"))

    def _flush(self, formulas: list[Fields]) -> None:
        first = max((entry.last for entry in self._catalogue.segments()), default=-1) + 1
        numbers = np.arange(first, first + len(formulas))
        keys = np.array([fields.key for fields in formulas], np.int64)
        trees, offsets = concatenate([fields.tree for fields in formulas])
        entries, lengths = invert(trees, offsets)
        vectors = [np.stack(field) for field in zip(*(fields.vectors for fields in formulas), strict=True)]
        with self._new_segment() as output:
            output.add_rows(numbers, keys, lengths, trees, offsets, vectors)
            output.add_postings(entries)
            self._catalogue.add_segment(output.finish())
        self._catalogue.add_formulas(sorted(zip(keys.tolist(), numbers.tolist(), strict=True)))

    def _merge(self) -> bool:
        entries, dead = self._catalogue.segments(), self._catalogue.dead()
        live = [
            entry.rows - int(np.count_nonzero((entry.first <= dead) & (dead <= entry.last)))
            for entry in entries
        ]
        chosen = plan([entry.rows for entry in entries], live)
        for position in chosen:
            self._catalogue.drop_segment(entries[position])
        if any(live[position] for position in chosen):
            dimensions = [model.dimension for model in self.settings.models]
            with self._new_segment() as output:
                merge(
                    [Segment(self._folder, entries[position], dimensions) for position in chosen],
                    dead,
                    output,
                )
                self._catalogue.add_segment(output.finish())
        return bool(chosen)

    def _sweep(self) -> None:
        """Remove the segments that were merged away, or that a crash left uncommitted."""
        current = {entry.name for entry in self._catalogue.segments()}
        for folder in self._folder.glob(_PREFIX + "*"):
            if folder.name not in current:
                shutil.rmtree(folder, ignore_errors=True)
