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

from ....encoders.packing import Ragged
from ....errors import ForteError
from ....files import sync_folder
from ..protocol import Candidates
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
    "written": "<u2",
    "wide-written": "<u4",
    "written-ends": "<u4",
    "equivalence": "<i8",
    "equivalence-ends": "<u4",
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
        self.nodes, self._arrays = arrays["words"], arrays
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

    def fields(self, rows: Integers) -> Candidates:
        trees, written = (
            self._column("trees", "tree-ends", rows),
            self._column("written", "written-ends", rows),
        )
        return Candidates(
            self.keys[rows],
            trees._replace(values=self.nodes[trees.values]),
            written._replace(values=self.nodes[written.values]),
            self._column("equivalence", "equivalence-ends", rows),
            tuple(field[rows] for field in self.vectors),
        )

    def _column(self, name: str, ends: str, rows: Integers) -> Ragged:
        if ends not in self._arrays:
            return Ragged(np.empty(0, np.int64), np.zeros(len(rows) + 1, np.int64))
        starts = self._arrays[ends][rows].astype(np.int64)
        sizes = self._arrays[ends][rows + 1] - starts
        offsets = np.append(0, np.cumsum(sizes))
        values = self._arrays[name if name in self._arrays else f"wide-{name}"]
        return Ragged(values[np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)], offsets)

    def lists(self, low: int, high: int) -> Lists:
        """Of the terms between these places."""
        ends = self.posting_ends[low : high + 1].astype(np.int64)
        frequencies = self.frequencies[low:high].astype(np.int64)
        return Lists(self.terms[low:high], frequencies, ends[1:] - ends[0], self.postings[ends[0] : ends[-1]])


class SegmentWriter:
    """Appends to a new segment's files, so that no segment need ever be in memory whole."""

    def __init__(self, folder: Path, nodes: Integers) -> None:
        """`nodes` includes every node of the trees to come."""
        folder.mkdir()
        self._folder = folder
        self._nodes = np.unique(nodes)
        self._open: dict[str, BinaryIO] = {}
        self._checksums: dict[str, int] = {}
        self._numbers: list[int] = []
        self._rows = self._postings = 0
        self._ends: dict[str, int] = {}

    def add_rows(self, numbers: NDArray[Any], lengths: NDArray[Any], fields: Candidates) -> None:
        if not self._rows:
            self._append("words", self._nodes)
            for name in ("tree-ends", "written-ends", "equivalence-ends", "posting-ends"):
                self._append(name, np.zeros(1))
        self._numbers += [int(numbers[0]), int(numbers[-1])]
        for name, values in {"numbers": numbers, "keys": fields.keys, "lengths": lengths}.items():
            self._append(name, values)
        wide = "wide-" * (len(self._nodes) > 1 << 16)
        self._append(f"{wide}trees", np.searchsorted(self._nodes, fields.trees.values))
        self._append(f"{wide}written", np.searchsorted(self._nodes, fields.written.values))
        self._append("equivalence", fields.equivalence.values)
        for name, column in {
            "tree": fields.trees,
            "written": fields.written,
            "equivalence": fields.equivalence,
        }.items():
            self._append(f"{name}-ends", column.offsets[1:] + self._ends.get(name, 0))
            self._ends[name] = self._ends.get(name, 0) + len(column.values)
        self._rows += len(numbers)
        for field, own in enumerate(fields.vectors):
            self._append(f"vectors-{field}", own)
            for part, bits in enumerate(signs(own)):
                self._append(f"signs-{field}-{part}", bits)

    def add_postings(self, entries: Entries) -> None:
        """Whole lists, which come in order from call to call too."""
        terms, frequencies, ends, codes = postings.encode(entries)
        columns: dict[str, NDArray[Any]] = {
            "terms": terms,
            "frequencies": frequencies,
            "posting-ends": ends + self._postings,
            "postings": codes,
        }
        for name, values in columns.items():
            self._append(name, values)
        self._postings += len(codes)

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
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if stamp.size else b""
    if (verify or status.st_mtime_ns != stamp.written) and zlib.crc32(content) != stamp.checksum:
        raise ForteError(f"{path} is damaged: its checksum has changed")
    return np.frombuffer(content, _type_of(path.name))
