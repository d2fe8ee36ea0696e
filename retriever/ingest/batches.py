"""The rows that a write holds in memory, bounded by their size as well as their number."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..records import Document, Draft, Occurrence, Record, characters

# A batch ends at either limit, since one row can be a thousand times as long as another.
BATCH_ROWS, _BATCH_CHARACTERS = 1000, 2_000_000
_CHARACTERS_A_FORMULA = 200  # so that a batch of documents is about as much work as one of rows


class Batch(NamedTuple):
    """Occurrences or documents, and never both."""

    rows: list[Occurrence]
    documents: list[Document | Draft]
    characters: int


def batched(records: Iterable[Record]) -> Iterator[Batch]:
    rows: list[Occurrence] = []
    documents: list[Document | Draft] = []
    count = size = 0
    for record in records:
        if documents if isinstance(record, Occurrence) else rows:
            yield Batch(rows, documents, size)
            rows, documents, count, size = [], [], 0, 0
        size += (own := characters(record))
        if isinstance(record, Occurrence):
            rows.append(record)
        else:
            documents.append(record)
            count += own // _CHARACTERS_A_FORMULA
        if (count := count + 1) >= BATCH_ROWS or size > _BATCH_CHARACTERS:
            yield Batch(rows, documents, size)
            rows, documents, count, size = [], [], 0, 0
    if count:
        yield Batch(rows, documents, size)
