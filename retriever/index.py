"""The index: the one class that programs use."""

import hashlib
import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

from ..encoders.fields import FieldEncoder
from ..encoders.models import Model, find_model
from ..encoders.optree import TREE_VERSION, parse_searchable
from ..encoders.paths import TERMS_VERSION
from ..errors import ForteError
from . import indexing, searching
from .fusion import DEFAULT_WEIGHT
from .records import BadRow, Hit, Occurrence, Report
from .stores import store_at
from .stores.protocol import Settings, Store

Location = str | os.PathLike[str]
Row = str | tuple[str, str] | Occurrence | BadRow

MAX_K = 10_000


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


class Index:
    """Formulas to search, kept in a folder. Get one from `create` or `open`; threads may share it."""

    def __init__(self, store: Store, device: str) -> None:
        self._store = store
        self._device = device
        self._encoders: dict[tuple[str, ...], FieldEncoder] = {}

    @classmethod
    def create(
        cls, location: Location, *, encoders: Sequence[Location] = ("forte",), device: str = "auto"
    ) -> Self:
        """A new, empty index. `encoders` are shipped names or model folders; with none it has paths alone."""
        store = store_at(location)
        if store.exists():
            raise ForteError(f"{location} holds an index already; open it instead")
        with store.writer(new_settings(encoders)):
            return cls(store, device)

    @classmethod
    def open(cls, location: Location, *, device: str = "auto") -> Self:
        store = store_at(location)
        with store.snapshot():
            return cls(store, device)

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

    def delete(self, ids: Iterable[str]) -> int:
        """Remove occurrences, and return how many were there. A formula goes with its last occurrence."""
        with self._store.writer() as writer:
            return writer.delete([ids] if isinstance(ids, str) else list(ids))

    def get(self, ids: Iterable[str]) -> dict[str, Occurrence]:
        """The occurrences with these ids, less those that the index lacks."""
        with self._store.snapshot() as snapshot:
            return snapshot.get([ids] if isinstance(ids, str) else list(ids))

    def search(
        self,
        query: str,
        k: int = 10,
        weight: float | None = None,
        *,
        occurrences: int = 100,
        per_visual_id: bool = False,
    ) -> list[Hit]:
        """The `k` best formulas for a query in LaTeX or MathML.

        `weight` is the dense share, from 0 to 1; the index has a default. Each hit lists its first
        `occurrences`, or with `per_visual_id` the first of each ARQMath visual id.
        """
        if not 1 <= k <= MAX_K:
            raise ForteError(f"k must be from 1 to {MAX_K:,}, not {k}")
        if weight is not None and not 0 <= weight <= 1:
            raise ForteError(f"the weight must be from 0 to 1, not {weight}")
        if not 1 <= occurrences <= MAX_K:
            raise ForteError(f"the number of occurrences must be from 1 to {MAX_K:,}, not {occurrences}")
        formula = parse_searchable(query)
        with self._store.snapshot() as snapshot:
            settings = snapshot.settings
            check_versions(settings)
            if weight and not settings.models:
                raise ForteError("this index has no vectors, so the weight must be 0")
            [fields] = self._encoder(settings.models).encode([formula])
            weight = settings.weight if weight is None else weight
            return searching.search(snapshot, fields, k, weight, occurrences, per_visual_id=per_visual_id)

    def info(self) -> Info:
        with self._store.snapshot() as snapshot:
            models, weight = snapshot.settings[:2]
            encoders = tuple(EncoderInfo(model.type, model.dimension, model.checksum) for model in models)
            return Info(*snapshot.totals(), weight, encoders)

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _encoder(self, models: Sequence[Model]) -> FieldEncoder:
        # The models can change under an open index, when another process replaces it.
        checksums = tuple(model.checksum for model in models)
        encoder = self._encoders.get(checksums)
        if encoder is None:
            encoder = FieldEncoder(models, self._device)
            self._encoders = {checksums: encoder}
        return encoder


def build(
    location: Location,
    rows: Iterable[Occurrence | BadRow],
    *,
    encoders: Sequence[Location] | None,
    replace: bool,
    on_skip: Callable[[BadRow], None],
    device: str,
    jobs: int,
) -> Report:
    """Add rows to an index, making or replacing it as needed. No good row at all is an error."""
    store = store_at(location)
    wanted = new_settings(("forte",) if encoders is None else encoders)
    with store.writer(wanted if replace or not store.exists() else None) as writer:
        check_versions(writer.settings)
        held, asked = ([model.checksum for model in each.models] for each in (writer.settings, wanted))
        if encoders is not None and sorted(held) != sorted(asked):
            raise ForteError(
                f"{location} was built with other encoders; leave --encoder out, or add --replace"
            )
        report = indexing.add(writer, rows, on_skip, device, jobs)
        if not report.added + report.replaced + report.unchanged:
            raise ForteError("no formula could be read, so the index is left as it was")
        return report


def new_settings(encoders: Sequence[Location]) -> Settings:
    names = [encoders] if isinstance(encoders, str) else encoders
    models = {model.checksum: model for model in map(find_model, names)}
    return Settings(tuple(models.values()), DEFAULT_WEIGHT if models else 0.0, TREE_VERSION, TERMS_VERSION)


def check_versions(settings: Settings) -> None:
    if (settings.tree_version, settings.terms_version) != (TREE_VERSION, TERMS_VERSION):
        raise ForteError("the index was built by a newer forte; upgrade forte to use it")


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
    try:
        "".join(row[:-1]).encode()
    except UnicodeEncodeError:
        return BadRow(ascii(row.source or row.id), row.line, "the text is not valid Unicode")
    return row


def _warn(row: BadRow) -> None:
    warnings.warn(f"skipped {row}", stacklevel=2)
