"""What a store does: keep fields, and supply candidates. Scoring and fusion are the same for all stores."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ...encoders.fields import FieldEncoder, Fields, Vector
from ...encoders.models import Model
from ...encoders.optree import Node
from ...encoders.packing import Ragged, concatenate
from ...errors import ForteError
from ..filters import Filter
from ..ranking.paths import PathQuery
from ..records import Document, Occurrence
from ..values import FieldType, Scalar
from .documents import Encoded, Held, Removed
from .passages import Passage


class Settings(NamedTuple):
    """What an index was built with, and so what a query must be encoded with."""

    models: tuple[Model, ...]
    weight: float
    tree_version: int
    terms_version: int
    shares: tuple[float, ...] = ()  # how the vector fields divide the dense weight; equally, if empty
    text_model: Model | None = None  # gives each document a vector of its text
    # What `forte tune` chose for documents: the formulas' share of a score, then perhaps the text vector's.
    document_shares: tuple[float, ...] = ()

    @property
    def all_models(self) -> tuple[Model, ...]:
        return (*self.models, self.text_model) if self.text_model else self.models

    def recorded(self) -> dict[str, Any]:
        """As JSON can hold them, with each model's checksum in its place."""
        checksums = [model.checksum for model in self.models]
        return self._asdict() | {
            "models": checksums,
            "text_model": self.text_model and self.text_model.checksum,
        }


class Layout(NamedTuple):
    """How a cluster spreads a new index. None leaves it to the template."""

    shards: int | None = None
    replicas: int | None = None


DEFAULT_LAYOUT = Layout()
FORMAT = 2  # of the indexes that are written, in a folder and on a cluster
MAX_DEPTH = 10_000  # the most that a cluster returns for one search

Located = tuple[int, Occurrence]  # an occurrence, after the key of its formula


class Request(NamedTuple):
    """The best `depth` formulas by paths and by each vector, together. Ties go to the lower key."""

    paths: PathQuery | None
    vectors: Sequence[Vector | None]  # None leaves that field's list out
    depth: int
    further: Sequence[PathQuery] = ()  # more lists by terms: for equivalence keys, and a wildcard's readings


class Vanished(ForteError):
    """What was being read is gone. If it was replaced, a new snapshot will succeed."""


class Outdated(ForteError):
    """The index can be read, but neither searched nor added to."""

    def __init__(self) -> None:
        super().__init__(
            "the index was built by an older forte; run `forte upgrade` on it, which loses nothing"
        )


class Attached(ForteError):
    """The index is a site's own, with the field that `forte attach` adds. Only the plugin writes to it."""

    def __init__(self, location: object) -> None:
        super().__init__(f"{location} is a site's own index; only `forte attach` changes it")


class DamagedManifest(ForteError):
    """What says which generation is live cannot be read. A fresh writer repairs that."""


class Totals(NamedTuple):
    formulas: int
    occurrences: int
    bytes: int
    documents: int = 0


class Candidates(NamedTuple):
    """The stored `Fields` of some formulas, a row for each."""

    keys: NDArray[np.int64]
    trees: Ragged
    written: Ragged  # an empty row where the tree as written is the one in `trees`
    equivalence: Ragged
    vectors: tuple[Vector, ...]  # a matrix for each vector field

    @classmethod
    def of(cls, formulas: Sequence[Fields], dimensions: Sequence[int]) -> "Candidates":
        """These formulas, whose vector fields have these dimensions."""
        return cls(
            np.array([fields.key for fields in formulas], np.int64),
            concatenate([fields.tree for fields in formulas]),
            concatenate([fields.written for fields in formulas]),
            concatenate([fields.equivalence for fields in formulas]),
            tuple(
                np.array([fields.vectors[field] for fields in formulas], np.int8).reshape(-1, dimension)
                for field, dimension in enumerate(dimensions)
            ),
        )

    def rows(self) -> Iterator[Fields]:
        for row, key in enumerate(self.keys.tolist()):
            vectors = tuple([field[row] for field in self.vectors])
            yield Fields(key, self.trees.row(row), vectors, self.written.row(row), self.equivalence.row(row))

    def joined(self, *others: "Candidates") -> "Candidates":
        """These rows, and then those of the others."""
        keys, trees, written, equivalence, vectors = zip(self, *others, strict=True)
        return Candidates(
            np.concatenate(keys),
            Ragged.joined(*trees),
            Ragged.joined(*written),
            Ragged.joined(*equivalence),
            tuple(map(np.concatenate, zip(*vectors, strict=True))),
        )


class Listing(NamedTuple):
    """The first occurrences of a formula, and how many it has in all."""

    first: tuple[Occurrence, ...]
    total: int


Handles = NDArray[np.int64]  # A store's own numbers for documents, good for one snapshot. None is 0.


class TermStatistics(NamedTuple):
    """Of all the documents in an index, whatever the filter."""

    documents: int
    mean_length: float
    frequencies: NDArray[np.int64]  # how many hold each term


class Holdings(NamedTuple):
    """Different pairs of a formula and a document that holds it."""

    keys: NDArray[np.int64]
    documents: Handles


class DocumentFeatures(NamedTuple):
    """What ranks some documents, a row for each, in the order of their handles."""

    documents: Handles
    parents: Handles  # 0 where there is none, or the filter hides it
    lengths: NDArray[np.int64]  # in terms
    counts: NDArray[np.int64]  # a column for each term that was asked for
    vectors: Vector | None  # None in an index with no text encoder; zeros for a document with no vector
    word_scores: NDArray[np.float64] | None = None  # a site's server scores the words itself


class Documents(Protocol):
    """Proposes documents, and reads them. One that is absent or hidden is left out of every answer."""

    def statistics(self, terms: Sequence[str]) -> TermStatistics: ...

    def by_words(self, weights: Mapping[str, float], depth: int, k1: float, b: float) -> Handles:
        """The best by BM25 over their own text, best first. A term's weight includes its idf."""

    def by_vector(self, vector: Vector, depth: int) -> Handles:
        """The nearest to the vector of a text, best first."""

    def holding(self, keys: Sequence[int], limit: int, among: Handles | None = None) -> Holdings:
        """The documents of the first formula, then of the second, and so on, up to `limit` pairs."""

    def children(self, documents: Handles) -> Handles:
        """The documents whose parent is one of these."""

    def features(self, documents: Handles, terms: Sequence[str]) -> DocumentFeatures: ...

    def read(self, documents: Handles) -> dict[int, Document]: ...

    def ids(self, documents: Handles) -> dict[int, str]: ...

    def find(self, ids: Sequence[str]) -> dict[str, int]:
        """The handles of the documents with these ids."""

    def occurrences(self, documents: Handles, keys: Sequence[int] | None = None) -> dict[int, list[Located]]:
        """Each document's occurrences of these formulas, or of any, in the order they were indexed."""


class Browser(Protocol):
    """What a reader sees beside the hits. An `id` is an occurrence's; one that is hidden gives nothing."""

    def common_values(self, field: str, limit: int) -> list[tuple[Scalar, int]]:
        """A field's stored values, the commonest first, each with how many documents or rows have it."""

    def sources(self, limit: int) -> list[str]:
        """The first of the different sources, in order."""

    def further_occurrences(self, id: str, offset: int, limit: int) -> Listing:
        """The occurrences of the same formula, from the one at `offset` on."""

    def passages_around(self, id: str, offset: int, count: int) -> list[Passage]:
        """Passages of the same record or file, starting `offset` after the occurrence's own, or before it."""


class Searchable(Protocol):
    """What ranking reads."""

    settings: Settings

    @property
    def documents(self) -> Documents: ...

    def frequencies(self, terms: NDArray[np.int64]) -> tuple[int, NDArray[np.int64]]:
        """The number of formulas, and the number that hold each term."""

    def candidates(self, request: Request) -> Candidates: ...

    def fetch(self, keys: Sequence[int]) -> Candidates:
        """The formulas with these keys, in any order, less those that the index lacks."""

    def word_frequencies(self, stems: Sequence[str]) -> tuple[int, list[int]]:
        """The number of passages, and the number that hold each stem."""

    def occurrences_near(self, stems: Sequence[str], depth: int, keys: Sequence[int]) -> list[Located]:
        """Occurrences in the passages that hold any of the stems, which are ranked by BM25.

        All those of the best `depth` passages, up to `MAX_DEPTH` in all; and for each formula in `keys`, one
        from the best further passage that holds it, among the best `MAX_DEPTH`.
        """

    def occurrences(self, keys: Sequence[int], limit: int, *, per_visual_id: bool) -> dict[int, Listing]:
        """In the order they were indexed. `per_visual_id` keeps only the first of each visual id."""


class Snapshot(Searchable, Protocol):
    """All that can be read of an index at one moment."""

    layout: Layout

    @property
    def browser(self) -> Browser: ...

    def fields(self) -> dict[str, FieldType]:
        """The user's fields. Under a filter, only those that a document which it keeps has."""

    def restricted(self, filter: Filter) -> "Snapshot":
        """A view that reads only what the filter keeps, and chooses its best candidates among those.

        The frequencies of terms stay those of the whole index, so a filter changes no term's weight.
        """

    @property
    def revision(self) -> str:
        """A name for what the index holds, which changes with every write."""

    def totals(self) -> Totals: ...

    def explain(self, request: Request) -> str:
        """What `candidates` would send to the server."""

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]: ...

    def scan(self) -> Iterator[Occurrence]:
        """Every occurrence, in the order they were indexed."""

    def get_documents(self, ids: Sequence[str]) -> dict[str, Document]: ...

    def scan_documents(self) -> Iterator[Document]: ...

    def field_types(self) -> dict[str, FieldType]:
        """The user's fields. One stays when its last value has been deleted."""

    def stamps(self) -> dict[str, str]: ...

    def verify(self) -> None:
        """Read everything, and raise an error that names what is damaged."""


class Interest(NamedTuple):
    """What a query is about, in enough detail to choose the documents worth ranking."""

    words: str
    formulas: Sequence[Sequence[tuple[Node, Node | None]]]  # each one's trees, with any stand-in normal form
    weight: float  # of the vectors
    depth: int  # how many hits must be ranked


@runtime_checkable
class Site(Protocol):
    """A snapshot of a site's own index, which has no table of formulas. A search ranks a window of it."""

    def window(
        self, interest: Interest, encoder: FieldEncoder, ids: Sequence[str] | None = None
    ) -> Searchable:
        """The documents that the server ranks best, or those with `ids`, as an index of their own."""


class Writer(Protocol):
    """Commits as it goes, and when its context ends well. An error loses only what came since."""

    settings: Settings

    def get(self, ids: Sequence[str], *, own: bool = False) -> dict[str, Occurrence]:
        """What is stored under these ids. Without `own`, rows that this writer put may be left out."""

    def fetch(self, keys: Sequence[int]) -> Candidates:
        """The formulas with these keys, in any order. Those that were put lately may be left out."""

    def put(self, rows: Iterable[tuple[Occurrence, Fields]]) -> None:
        """A row's `owner`, if it has one, is a document that has been put, with the row's source and name."""

    def replaced(self) -> int:
        """Wait for the rows that were put, and say how many of them replaced an earlier one."""

    def delete(self, ids: Sequence[str]) -> int: ...

    def ids_from(self, source: str, inside: str, limit: int) -> list[str]:
        """Up to `limit` of the rows in no document whose source is `source`, or starts with `inside`."""

    def held(self, ids: Sequence[str]) -> dict[str, Held]:
        """What is known of the documents with these ids."""

    def put_documents(self, documents: Sequence[Encoded]) -> None:
        """Store documents with distinct ids. Each replaces its earlier self and formulas in one step."""

    def delete_documents(self, ids: Sequence[str]) -> Removed:
        """Remove each document with all its formulas in one step."""

    def documents_from(self, source: str, inside: str) -> list[str]:
        """The ids of the documents whose source is `source`, or starts with `inside`."""

    def field_types(self) -> dict[str, FieldType]: ...

    def add_fields(self, types: Mapping[str, FieldType]) -> None:
        """A field is added before any row or document has a value for it."""

    def stamps(self) -> dict[str, str]:
        """The state of each document when it was indexed, by its source."""

    def stamp(self, stamps: Mapping[str, str | None]) -> None:
        """Record states, no sooner than the rows put so far. None forgets a document."""

    def set_weight(self, weight: float, shares: Sequence[float]) -> None: ...

    def set_document_shares(self, shares: Sequence[float]) -> None: ...


class Store(Protocol):
    location: str  # for messages, so without credentials

    def exists(self) -> bool: ...

    def snapshot(self) -> AbstractContextManager[Snapshot]: ...

    def writer(
        self, fresh: Settings | None = None, layout: Layout = DEFAULT_LAYOUT, job: str = ""
    ) -> AbstractContextManager[Writer]:
        """With `fresh` settings, start from nothing; searches see the old index until the context ends.

        `job` names what the fresh index is built from. The same job resumes what it left unfinished.
        Without `fresh`, an index of an older format raises `Outdated`. Any writer removes what a kill left
        of a replaced index.
        """

    def close(self) -> None: ...
