"""The index: the one class that programs use."""

import hashlib
import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from ..encoders.fields import FieldEncoder
from ..encoders.models import Model
from ..encoders.optree import Node, parse_searchable
from ..errors import ForteError, QueryError
from .ingest import indexing
from .records import ROW_LIMIT, BadRow, Occurrence, Report
from .search import pipeline
from .search.hits import Hit, Hits
from .search.options import check_weight, choose_options, with_weight
from .search.query import Query, prepare
from .stores import store_at
from .stores.protocol import Layout, Snapshot, Store, Vanished
from .stores.settings import DEFAULT_ENCODERS, Location, check_versions, new_settings

T = TypeVar("T")
Row = str | tuple[str, str] | Occurrence | BadRow

_REPLACEMENTS = 2  # that one search starts again for


class EncoderInfo(NamedTuple):
    type: str
    dimension: int
    checksum: str


class Info(NamedTuple):
    formulas: int
    occurrences: int
    bytes: int
    weight: float
    encoders: tuple[EncoderInfo, ...]
    location: str  # without credentials


class Index:
    """Formulas to search, in a folder or on a cluster. Use `create` or `open`; threads may share one."""

    def __init__(self, store: Store, device: str) -> None:
        self._store = store
        self._device = device
        self._encoders: dict[tuple[str, ...], FieldEncoder] = {}

    @classmethod
    def create(
        cls,
        location: Location,
        *,
        encoders: Sequence[Location] = DEFAULT_ENCODERS,
        shards: int | None = None,
        replicas: int | None = None,
        device: str = "auto",
    ) -> Self:
        """A new, empty index. `encoders` are shipped names or model folders; with none it has paths alone."""
        store = store_at(location)
        if store.exists():
            raise ForteError(f"{store.location} holds an index already; open it instead")
        with store.writer(new_settings(encoders), Layout(shards, replicas)):
            return cls(store, device)

    @classmethod
    def open(cls, location: Location, *, device: str = "auto") -> Self:
        index = cls(store_at(location), device)
        index._read(lambda snapshot: snapshot.settings)
        return index

    def add(
        self, formulas: Iterable[Row], *, on_skip: Callable[[BadRow], None] | None = None, jobs: int = 1
    ) -> Report:
        """Add formulas, `(id, formula)` pairs or occurrences. An id seen before is replaced.

        A formula that cannot be indexed goes to `on_skip`, or becomes a warning. `jobs` above 1 starts worker
        processes, so a script that asks for them needs the `if __name__ == "__main__"` guard.
        """
        rows = map(_occurrence, [formulas] if isinstance(formulas, str | Occurrence) else formulas)
        with self._store.writer() as writer:
            check_versions(writer.settings)
            return indexing.add(writer, rows, on_skip or _warn, self._device, max(jobs, 1))

    def add_files(
        self, *paths: Location, on_skip: Callable[[BadRow], None] | None = None, jobs: int = 1
    ) -> Report:
        """Add the formulas of files and folders, as `forte index` does."""
        from .ingest.following import follow  # Searching need not wait for the readers.
        from .sources import Sources

        sources = Sources([Path(path).expanduser() for path in paths])
        with self._store.writer() as writer:
            check_versions(writer.settings)
            add = partial(indexing.add, writer, sources, on_skip or _warn, self._device, max(jobs, 1))
            return follow(writer, sources, add)[0]

    def delete(self, ids: Iterable[str] = (), *, sources: Iterable[Location] = ()) -> int:
        """Remove occurrences by id, or by the file or folder that they came from, and count them.

        A formula goes with its last occurrence.
        """
        with self._store.writer() as writer:
            deleted = writer.delete(_storable(ids))
            for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
                deleted += indexing.delete_source(writer, os.fspath(source))
            return deleted

    def get(self, ids: Iterable[str]) -> dict[str, Occurrence]:
        """The occurrences with these ids, less those that the index lacks."""
        wanted = _storable(ids)
        return self._read(lambda snapshot: snapshot.get(wanted))

    def search(
        self,
        query: str = "",
        k: int = 10,
        weight: float | None = None,
        *,
        text: str = "",
        match: str | Iterable[str] = (),
        occurrences: int = 100,
        per_visual_id: bool = False,
    ) -> list[Hit]:
        """The `k` best formulas for a query in LaTeX or MathML, for some words, or for both.

        `weight` is the dense share, from 0 to 1; the index has a default. `match` keeps only hits of these
        kinds. Each hit lists its first `occurrences`, or with `per_visual_id` the first of each visual id.
        """
        options = choose_options(k, text, match, occurrences, per_visual_id)
        tree = parse_searchable(query).tree if query.strip() or not options.text else None
        if tree is None and options.kinds:
            raise QueryError("a search by words alone has no kinds of match to choose from")

        def find(snapshot: Snapshot) -> list[Hit]:
            chosen = with_weight(options, weight, snapshot.settings)
            return pipeline.search(snapshot, tree and self._prepare(snapshot, tree), chosen)

        return Hits(self._read(find))

    def explain_query(self, query: str, k: int = 10, weight: float | None = None) -> str:
        """The body of the `_msearch` request that this search would send to a cluster for candidates."""

        def explain(snapshot: Snapshot) -> str:
            options = with_weight(choose_options(k), weight, snapshot.settings)
            prepared = self._prepare(snapshot, parse_searchable(query).tree)
            return snapshot.explain(pipeline.request(prepared, options))

        return self._read(explain)

    def set_weight(self, weight: float) -> None:
        """Store the weight that searches use when they are given none."""
        with self._store.writer() as writer:
            check_weight(weight, writer.settings)
            writer.set_weight(float(weight))

    def info(self) -> Info:
        totals, settings = self._read(lambda snapshot: (snapshot.totals(), snapshot.settings))
        encoders = tuple(
            EncoderInfo(model.type, model.dimension, model.checksum) for model in settings.models
        )
        return Info(*totals, settings.weight, encoders, self._store.location)

    def verify(self) -> None:
        """Read the whole index, and raise `ForteError` with the name of any file that is damaged."""
        self._read(lambda snapshot: snapshot.verify())

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self, reading: Callable[[Snapshot], T]) -> T:
        for _ in range(_REPLACEMENTS):
            with suppress(Vanished), self._store.snapshot() as snapshot:
                return reading(snapshot)
        with self._store.snapshot() as snapshot:
            return reading(snapshot)

    def _prepare(self, snapshot: Snapshot, tree: Node) -> Query:
        check_versions(snapshot.settings)
        return prepare(tree, self._encoder(snapshot.settings.models), snapshot.frequencies)

    def _encoder(self, models: Sequence[Model]) -> FieldEncoder:
        # The models can change under an open index, when another process replaces it.
        checksums = tuple(model.checksum for model in models)
        encoder = self._encoders.get(checksums)
        if encoder is None:
            encoder = FieldEncoder(models, self._device)
            self._encoders = {checksums: encoder}
        return encoder


def _storable(ids: Iterable[str]) -> list[str]:
    """No index holds an id that is not valid Unicode."""
    return [
        name
        for name in ([ids] if isinstance(ids, str) else ids)
        if name.encode(errors="replace").decode() == name
    ]


def _occurrence(row: Row) -> Occurrence | BadRow:
    if isinstance(row, BadRow):
        return row
    if isinstance(row, str):
        row = hashlib.blake2b(row.encode(errors="replace"), digest_size=8).hexdigest(), row
    if not isinstance(row, Occurrence):
        name, formula = row
        row = Occurrence(str(name), formula)
    if not all(isinstance(field, str) for field in row[:-1]) or not row.id:
        return BadRow(str(row.source or row.id), row.line, "the id is empty, or a field is not a string")
    if not isinstance(row.line, int) or not 0 <= row.line < 1 << 32:
        return BadRow(row.source or row.id, 0, "the line is not a line number")
    if sum(map(len, row[:-1])) > 2 * ROW_LIMIT:
        return BadRow(
            row.source or row.id[:100], row.line, f"the fields have over {2 * ROW_LIMIT:,} characters"
        )
    try:
        "".join(row[:-1]).encode()
    except UnicodeEncodeError:
        return BadRow(ascii(row.source or row.id), row.line, "the text is not valid Unicode")
    return row


def _warn(row: BadRow) -> None:
    warnings.warn(f"skipped {row}", stacklevel=2)
