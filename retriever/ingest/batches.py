"""The rows and fields that a write holds in memory, bounded by their size as well as their number."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...encoders.fields import Fields
from ..records import Occurrence, characters

# A batch ends at either limit, since one row can be a thousand times as long as another.
BATCH_ROWS, _BATCH_CHARACTERS = 1000, 2_000_000
_CACHE_BYTES = 500_000_000
_LONGEST_CACHED = 1000  # characters; longer spellings seldom repeat
_ENTRY_BYTES = 650  # what the Python objects of one entry take, besides their data


class Batch(NamedTuple):
    rows: list[Occurrence]
    characters: int


def batched(rows: Iterable[Occurrence]) -> Iterator[Batch]:
    batch: list[Occurrence] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += characters(row)
        if len(batch) == BATCH_ROWS or size > _BATCH_CHARACTERS:
            yield Batch(batch, size)
            batch, size = [], 0
    if batch:
        yield Batch(batch, size)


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
