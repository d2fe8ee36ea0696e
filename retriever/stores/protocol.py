"""What a store does: keep fields, and supply candidates. Scoring and fusion are the same for all stores."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ...encoders.fields import Fields, Vector
from ...encoders.models import Model
from ...encoders.packing import Packed
from ...errors import ForteError
from ..records import Occurrence
from ..scoring import PathQuery


class Settings(NamedTuple):
    """What an index was built with, and so what a query must be encoded with."""

    models: tuple[Model, ...]
    weight: float
    tree_version: int
    terms_version: int


class Layout(NamedTuple):
    """How a cluster spreads a new index. None leaves it to the template."""

    shards: int | None = None
    replicas: int | None = None


DEFAULT_LAYOUT = Layout()


class Request(NamedTuple):
    """The best `depth` formulas by paths and by each vector, together. Ties go to the lower key."""

    paths: PathQuery | None
    vectors: Sequence[Vector]
    depth: int


class Vanished(ForteError):
    """What was being read is gone. If it was replaced, a new snapshot will succeed."""


class Totals(NamedTuple):
    formulas: int
    occurrences: int
    bytes: int


class Candidates(NamedTuple):
    """Stored fields, a row for each formula. Row `i` has the tree `trees[offsets[i]:offsets[i + 1]]`."""

    keys: NDArray[np.int64]
    trees: Packed
    offsets: NDArray[np.int64]
    vectors: tuple[Vector, ...]


class Places(NamedTuple):
    """The first occurrences of a formula, and how many it has in all."""

    first: tuple[Occurrence, ...]
    total: int


class Snapshot(Protocol):
    """What one search reads."""

    settings: Settings

    def totals(self) -> Totals: ...

    def frequencies(self, terms: NDArray[np.int64]) -> tuple[int, NDArray[np.int64]]:
        """The number of formulas, and the number that hold each term."""

    def candidates(self, request: Request) -> Candidates: ...

    def explain(self, request: Request) -> str:
        """What `candidates` would send to the server."""

    def occurrences(self, keys: Sequence[int], limit: int, *, per_visual_id: bool) -> dict[int, Places]:
        """In the order they were indexed. `per_visual_id` keeps only the first of each visual id."""

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]: ...


class Writer(Protocol):
    """Commits as it goes, and when its context ends well. An error loses only what came since."""

    settings: Settings

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]:
        """What is stored under these ids. Rows that this writer put may be left out."""

    def put(self, rows: Iterable[tuple[Occurrence, Fields]]) -> None: ...

    def replaced(self) -> int:
        """Wait for the rows that were put, and say how many of them replaced an earlier one."""

    def delete(self, ids: Sequence[str]) -> int: ...


class Store(Protocol):
    location: str  # for messages, so without credentials

    def exists(self) -> bool: ...

    def snapshot(self) -> AbstractContextManager[Snapshot]: ...

    def writer(
        self, fresh: Settings | None = None, layout: Layout = DEFAULT_LAYOUT
    ) -> AbstractContextManager[Writer]:
        """With `fresh` settings, start from nothing; searches see the old index until the context ends."""

    def close(self) -> None: ...
