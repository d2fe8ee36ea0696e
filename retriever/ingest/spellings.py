"""What a write remembers of the spellings that it has encoded. Most rows of a real collection repeat one."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from ...encoders.fields import Fields
from ..ranking.candidates import Candidates

_CACHE_BYTES = 300_000_000
_LONGEST_CACHED = 1000  # characters; longer spellings seldom repeat
_ENTRY_BYTES = 650  # what the Python objects of one entry take, besides their data
_SORTED_AT_ONCE = 50_000


class SpellingCache:
    """The fields of recent spellings.

    With `fetch`, which reads formulas from the index by their keys, it also keeps the key of every older
    spelling. Reading its fields back is far quicker than encoding it again.
    """

    def __init__(self, fetch: Callable[[Sequence[int]], Candidates] | None = None) -> None:
        self._fields: OrderedDict[str, Fields] = OrderedDict()  # the least recently used first
        self._bytes = 0
        self._fetch, self._older = fetch, _Keys()

    def among(self, spellings: Collection[str]) -> dict[str, Fields]:
        """The fields of those of `spellings` that are held."""
        found = {spelling: self._fields[spelling] for spelling in spellings if spelling in self._fields}
        for spelling in found:
            self._fields.move_to_end(spelling)
        if self._fetch and (older := self._older.among([text for text in spellings if text not in found])):
            keys = list({key for key, _ in older.values()})
            stored = {fields.key: fields for fields in self._fetch(keys).rows()}
            found |= {
                spelling: stored[key]._replace(unknown=unknown)
                for spelling, (key, unknown) in older.items()
                if key in stored
            }
        return found

    def update(self, encoded: Iterable[tuple[str, Fields]]) -> None:
        for spelling, fields in encoded:
            if len(spelling) <= _LONGEST_CACHED and spelling not in self._fields:
                # A vector is a row of its batch's matrix, all of which it would otherwise keep alive.
                vectors = tuple([vector.copy() for vector in fields.vectors])
                self._fields[spelling] = fields._replace(vectors=vectors)
                self._bytes += _size(spelling, fields)
        while self._bytes > _CACHE_BYTES:
            oldest = self._fields.popitem(last=False)
            self._bytes -= _size(*oldest)
            if self._fetch:
                self._older.add(*oldest)


class _Keys:
    """Each spelling's key and unknown commands, in 24 bytes. They are found once they have been sorted."""

    def __init__(self) -> None:
        self._sorted = np.empty((3, 0), np.int64)  # the spellings' hashes, the keys, and numbers of commands
        self._waiting: list[tuple[int, int, int]] = []
        self._numbers: dict[tuple[str, ...], int] = {}
        self._commands: list[tuple[str, ...]] = []

    def add(self, spelling: str, fields: Fields) -> None:
        number = self._numbers.setdefault(fields.unknown, len(self._commands))
        self._commands += [fields.unknown] * (number == len(self._commands))
        self._waiting.append((hash(spelling), fields.key, number))
        if len(self._waiting) >= _SORTED_AT_ONCE:
            new = np.array(sorted(self._waiting), np.int64).T
            self._sorted = np.insert(self._sorted, np.searchsorted(self._sorted[0], new[0]), new, axis=1)
            self._waiting = []

    def among(self, spellings: Sequence[str]) -> dict[str, tuple[int, tuple[str, ...]]]:
        if not self._sorted.size:
            return {}
        hashes = np.fromiter(map(hash, spellings), np.int64)
        slots = np.searchsorted(self._sorted[0], hashes).clip(max=self._sorted.shape[1] - 1)
        nearest = self._sorted[:, slots]
        return {
            spellings[at]: (int(nearest[1, at]), self._commands[nearest[2, at]])
            for at in np.flatnonzero(nearest[0] == hashes).tolist()
        }


def _size(spelling: str, fields: Fields) -> int:
    codes = fields.tree.nbytes + fields.written.nbytes + fields.equivalence.nbytes
    return _ENTRY_BYTES + len(spelling) + codes + sum([vector.nbytes for vector in fields.vectors])
