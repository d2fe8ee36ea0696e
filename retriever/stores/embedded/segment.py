"""A segment: some formulas' fields and postings, in flat little-endian arrays that never change."""

import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....errors import ForteError
from ....files import sync_folder

# A posting is a row above a one-byte count, in 32 bits.
COUNT_BITS = 8
MAX_ROWS = 1 << (32 - COUNT_BITS)

_TYPES = {
    "numbers": "<i8",  # each row's serial number in the index, ascending
    "keys": "<i8",
    "lengths": "<i4",  # in terms
    "trees": "<i8",
    "tree-ends": "<i8",
    "terms": "<u4",  # ascending
    "posting-ends": "<i8",
    "postings": "<u4",
}

# A file's size and CRC-32, by its name.
Files = dict[str, tuple[int, int]]


class Entry(NamedTuple):
    """A segment as the catalogue records it."""

    name: str
    first: int  # serial numbers
    last: int
    rows: int
    files: Files


class Segment:
    def __init__(self, folder: Path, entry: Entry, dimensions: Sequence[int]) -> None:
        self.entry = entry
        arrays = {name: _map(folder / entry.name / name, size) for name, (size, _) in entry.files.items()}
        self.numbers, self.keys, self.lengths = arrays["numbers"], arrays["keys"], arrays["lengths"]
        self.trees, self.tree_ends = arrays["trees"], arrays["tree-ends"]
        self.terms, self.posting_ends, self.postings = (
            arrays["terms"],
            arrays["posting-ends"],
            arrays["postings"],
        )
        self.vectors = [
            arrays[f"vectors-{field}"].reshape(-1, width) for field, width in enumerate(dimensions)
        ]

    def rows_of(self, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        """The rows of those among the sorted serial numbers that are this segment's."""
        low, high = np.searchsorted(numbers, [self.entry.first, self.entry.last + 1])
        return np.searchsorted(self.numbers, numbers[low:high])


class SegmentWriter:
    """Appends to a new segment's files, so that no segment need ever be in memory whole."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder = folder
        self._open: dict[str, BinaryIO] = {}
        self._files: Files = {}
        self._serials: list[int] = []
        self._words = self._postings = 0
        self._append("tree-ends", np.zeros(1))
        self._append("posting-ends", np.zeros(1))

    def add_rows(
        self,
        numbers: NDArray[np.int64],
        keys: NDArray[np.int64],
        lengths: NDArray[np.integer[Any]],
        trees: NDArray[np.int64],
        offsets: NDArray[np.int64],
        vectors: Sequence[NDArray[np.int8]],
    ) -> None:
        self._serials += [*numbers[:1].tolist(), *numbers[-1:].tolist()]
        columns = {"numbers": numbers, "keys": keys, "lengths": lengths, "trees": trees}
        for name, values in columns.items():
            self._append(name, values)
        self._append("tree-ends", offsets[1:] + self._words)
        self._words += len(trees)
        for field, values in enumerate(vectors):
            self._append(f"vectors-{field}", values)

    def add_postings(self, entries: NDArray[np.uint64]) -> None:
        """Each entry is a term above a posting. They come in order, from call to call too."""
        terms = (entries >> np.uint64(32)).astype(np.uint32)
        ends = np.flatnonzero(np.append(terms[1:] != terms[:-1], len(terms) > 0)) + 1
        self._append("terms", terms[ends - 1])
        self._append("posting-ends", ends + self._postings)
        self._append("postings", entries)
        self._postings += len(entries)

    def finish(self) -> Entry:
        for file in self._open.values():
            file.flush()
            os.fsync(file.fileno())
        self.close()
        sync_folder(self._folder)
        sync_folder(self._folder.parent)
        rows = self._files["keys"][0] // 8
        return Entry(self._folder.name, self._serials[0], self._serials[-1], rows, self._files)

    def close(self) -> None:
        for file in self._open.values():
            file.close()

    def _append(self, name: str, values: NDArray[Any]) -> None:
        if name not in self._open:
            self._open[name] = (self._folder / name).open("wb")
        content = values.astype(_TYPES.get(name, "i1"), copy=False).tobytes()
        self._open[name].write(content)
        size, checksum = self._files.get(name, (0, 0))
        self._files[name] = size + len(content), zlib.crc32(content, checksum)


def _map(path: Path, size: int) -> NDArray[Any]:
    found = path.stat().st_size
    if found != size:
        raise ForteError(f"{path} is damaged: it has {found:,} bytes, and should have {size:,}")
    return np.asarray(np.memmap(path, _TYPES.get(path.name, "i1"), "r"))
