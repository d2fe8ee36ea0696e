"""A segment: some formulas' fields and postings, in flat little-endian arrays that never change."""

import mmap
import os
import zlib
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....encoders.fields import Vector
from ....errors import ForteError
from ....files import sync_folder
from . import postings
from .nearest import signs
from .postings import Entries, Integers, Lists

# By a file's name, less any numbers of its field.
_TYPES = {
    "numbers": "<u4",  # each row's number in the index, ascending
    "keys": "<i8",
    "lengths": "<u2",  # in terms
    "words": "<i8",  # the different nodes of all the trees, ascending
    "trees": "<u2",  # each node's place among the words
    "wide-trees": "<u4",  # instead, if there are too many words
    "tree-ends": "<u4",
    "terms": "<u4",  # ascending
    "frequencies": "<u4",
    "posting-ends": "<u4",
    "postings": "<u2",
    "vectors": "i1",
    "signs": "<i8",
}


class Stamp(NamedTuple):
    size: int
    checksum: int  # CRC-32
    written: int  # the file's time of modification, in nanoseconds


class Entry(NamedTuple):
    """A segment as the catalogue records it."""

    name: str
    first: int  # formulas' numbers
    last: int
    rows: int
    files: dict[str, Stamp]


class Segment:
    def __init__(
        self, folder: Path, entry: Entry, dimensions: Sequence[int], *, verify: bool = False
    ) -> None:
        """Checksums are read for the files touched since they were written, or for all with `verify`."""
        self.entry = entry
        arrays = {
            name: _map(folder / entry.name / name, stamp, verify) for name, stamp in entry.files.items()
        }
        self.numbers, self.keys, self.lengths = arrays["numbers"], arrays["keys"], arrays["lengths"]
        self.words, self._tree_ends = arrays["words"], arrays["tree-ends"]
        self._trees = arrays["trees"] if "trees" in arrays else arrays["wide-trees"]
        self.terms, self.frequencies = arrays["terms"], arrays["frequencies"]
        self.posting_ends, self.postings = arrays["posting-ends"], arrays["postings"]
        self.vectors = [
            arrays[f"vectors-{field}"].reshape(-1, width) for field, width in enumerate(dimensions)
        ]
        self.signs = [
            [arrays[f"signs-{field}-{part}"] for part in range(-(-width // 64))]
            for field, width in enumerate(dimensions)
        ]

    def rows_of(self, numbers: Integers) -> Integers:
        """The rows of those among the sorted numbers that are this segment's."""
        low, high = np.searchsorted(numbers, [self.entry.first, self.entry.last + 1])
        return np.searchsorted(self.numbers, numbers[low:high].astype(np.uint32))

    def trees(self, rows: Integers) -> tuple[Integers, Integers]:
        """These rows' trees end to end, and the size of each."""
        starts = self._tree_ends[rows].astype(np.int64)
        sizes = self._tree_ends[rows + 1] - starts
        places = np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)
        return self.words[self._trees[places]], sizes

    def lists(self, low: int, high: int) -> Lists:
        """Of the terms between these places."""
        ends = self.posting_ends[low : high + 1].astype(np.int64)
        frequencies = self.frequencies[low:high].astype(np.int64)
        return Lists(self.terms[low:high], frequencies, ends[1:] - ends[0], self.postings[ends[0] : ends[-1]])


class SegmentWriter:
    """Appends to a new segment's files, so that no segment need ever be in memory whole."""

    def __init__(self, folder: Path, words: Integers) -> None:
        """`words` includes every node of the trees to come."""
        folder.mkdir()
        self._folder = folder
        self._words = np.unique(words)
        self._open: dict[str, BinaryIO] = {}
        self._checksums: dict[str, int] = {}
        self._numbers: list[int] = []
        self._rows = self._nodes = self._postings = 0

    def add_rows(
        self,
        numbers: NDArray[Any],
        keys: Integers,
        lengths: NDArray[Any],
        trees: Integers,
        sizes: Integers,
        vectors: Sequence[Vector],
    ) -> None:
        if not self._rows:
            for name, values in {
                "words": self._words,
                "tree-ends": np.zeros(1),
                "posting-ends": np.zeros(1),
            }.items():
                self._append(name, values)
        self._numbers += [int(numbers[0]), int(numbers[-1])]
        for name, values in {"numbers": numbers, "keys": keys, "lengths": lengths}.items():
            self._append(name, values)
        self._append(
            "trees" if len(self._words) <= 1 << 16 else "wide-trees", np.searchsorted(self._words, trees)
        )
        self._append("tree-ends", np.cumsum(sizes) + self._nodes)
        self._rows, self._nodes = self._rows + len(keys), self._nodes + len(trees)
        for field, own in enumerate(vectors):
            self._append(f"vectors-{field}", own)
            for part, bits in enumerate(signs(own)):
                self._append(f"signs-{field}-{part}", bits)

    def add_postings(self, entries: Entries) -> None:
        """Whole lists, which come in order from call to call too."""
        terms, frequencies, ends, words = postings.encode(entries)
        columns: dict[str, NDArray[Any]] = {
            "terms": terms,
            "frequencies": frequencies,
            "posting-ends": ends + self._postings,
            "postings": words,
        }
        for name, values in columns.items():
            self._append(name, values)
        self._postings += len(words)

    def finish(self) -> Entry:
        with ExitStack() as stack:
            for file in map(stack.enter_context, self._open.values()):
                file.flush()
                os.fsync(file.fileno())
        sync_folder(self._folder)
        sync_folder(self._folder.parent)
        statuses = {name: (self._folder / name).stat() for name in self._open}
        files = {
            name: Stamp(own.st_size, self._checksums[name], own.st_mtime_ns) for name, own in statuses.items()
        }
        return Entry(self._folder.name, self._numbers[0], self._numbers[-1], self._rows, files)

    def close(self) -> None:
        for file in self._open.values():
            with suppress(OSError):  # Only an abandoned segment has anything left to write.
                file.close()

    def _append(self, name: str, values: NDArray[Any]) -> None:
        if name not in self._open:
            self._open[name] = (self._folder / name).open("wb")
        content = values.astype(_type_of(name), copy=False).tobytes()
        self._open[name].write(content)
        self._checksums[name] = zlib.crc32(content, self._checksums.get(name, 0))


def _type_of(name: str) -> str:
    return _TYPES[name.rstrip("-0123456789")]


def _map(path: Path, stamp: Stamp, verify: bool) -> NDArray[Any]:
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        if status.st_size != stamp.size:
            raise ForteError(
                f"{path} is damaged: it has {status.st_size:,} bytes, and should have {stamp.size:,}"
            )
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if (verify or status.st_mtime_ns != stamp.written) and zlib.crc32(content) != stamp.checksum:
        raise ForteError(f"{path} is damaged: its checksum has changed")
    return np.frombuffer(content, _type_of(path.name))
