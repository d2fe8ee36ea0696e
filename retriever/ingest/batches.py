"""What passes between the steps of a write, in batches that are bounded by size as well as by number."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ...encoders.fields import Vector
from ..records import BadRow, Document, Occurrence, Record, characters
from ..stores.batches import Row
from ..stores.documents import Encoded
from ..values import FieldType

# A batch ends at either limit, since one row can be a thousand times as long as another.
BATCH_ROWS, _BATCH_CHARACTERS = 1000, 2_000_000
_CHARACTERS_A_FORMULA = 200  # so that a batch of documents is about as much work as one of rows


class Removal(NamedTuple):
    """Of what came from `source`, or from inside it. With no more said, all of that goes."""

    source: str
    loose_rows: bool = True  # whether the rows that are in no document go
    documents: Collection[str] | None = None  # only the documents with these ids go


class Edit(NamedTuple):
    """All that a write changes besides putting rows, in the order in which it is done."""

    stamps: Mapping[str, str | None] = MappingProxyType({})  # None forgets a file
    removals: Sequence[Removal] = ()
    field_types: Mapping[str, FieldType] = MappingProxyType({})


class Change(NamedTuple):
    """A document that is to be written."""

    document: Document
    outcome: str  # how its formulas are counted: added, replaced or unchanged
    vector: Vector | None  # the stored one, if the text is the same


class Batch(NamedTuple):
    """The rows or the documents that the index lacks, and the edit that must come before them."""

    edit: Edit
    rows: list[Occurrence]
    changes: list[Change]
    characters: int
    progress: tuple[float, int]  # the share of the input that has been read, and the records so far


class Part(NamedTuple):
    """A batch that has been encoded."""

    batch: Batch
    rows: list[Row]
    documents: list[Encoded]  # one for each of its changes
    faults: list[BadRow]  # the formulas that the parser refused


def batched(records: Iterable[Record]) -> Iterator[tuple[list[Record], int]]:
    """Runs of occurrences or of documents, never of both, each with about its length in characters."""
    run: list[Record] = []
    count = size = 0
    for record in records:
        is_row = isinstance(record, Occurrence)
        if run and is_row != isinstance(run[0], Occurrence):
            yield run, size
            run, count, size = [], 0, 0
        run.append(record)
        size += (length := characters(record))
        count += 1 if is_row else 1 + length // _CHARACTERS_A_FORMULA
        if count >= BATCH_ROWS or size > _BATCH_CHARACTERS:
            yield run, size
            run, count, size = [], 0, 0
    if run:
        yield run, size
