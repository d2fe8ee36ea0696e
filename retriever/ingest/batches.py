"""The rows and fields that a write holds in memory, bounded by their size as well as their number."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...encoders.fields import Fields
from ..records import Document, Draft, Occurrence, Record, characters

# A batch ends at either limit, since one row can be a thousand times as long as another.
BATCH_ROWS, _BATCH_CHARACTERS = 1000, 2_000_000
_CHARACTERS_A_FORMULA = 200  # so that a batch of documents is about as much work as one of rows
_CACHE_BYTES = 500_000_000
_LONGEST_CACHED = 1000  # characters; longer spellings seldom repeat
_ENTRY_BYTES = 650  # what the Python objects of one entry take, besides their data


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


class SpellingCache:
    """The fields of recent spellings. Most rows of a real collection repeat one, and need no encoding."""

    def __init__(self) -> None:
        self._fields: OrderedDict[str, Fields] = OrderedDict()  # the least recently used first
        self._bytes = 0

    def among(self, spellings: Iterable[str]) -> dict[str, Fields]:
        """The fields of those of `spellings` that are held."""
        found = {spelling: self._fields[spelling] for spelling in spellings if spelling in self._fields}
        for spelling in found:
            self._fields.move_to_end(spelling)
        return found

    def update(self, encoded: Iterable[tuple[str, Fields]]) -> None:
        for spelling, fields in encoded:
            if len(spelling) <= _LONGEST_CACHED and spelling not in self._fields:
                # A vector is a row of its batch's matrix, all of which it would otherwise keep alive.
                vectors = tuple([vector.copy() for vector in fields.vectors])
                self._fields[spelling] = fields._replace(vectors=vectors)
                self._bytes += _size(spelling, fields)
        while self._bytes > _CACHE_BYTES:
            self._bytes -= _size(*self._fields.popitem(last=False))


def _size(spelling: str, fields: Fields) -> int:
    codes = fields.tree.nbytes + fields.written.nbytes + fields.equivalence.nbytes
    return _ENTRY_BYTES + len(spelling) + codes + sum([vector.nbytes for vector in fields.vectors])
