"""Merge neighbouring segments, dropping deleted formulas, so that many small commits never slow a search."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....encoders.packing import Integers
from .postings import MAX_ROWS, ROW_SHIFT, Entries, Lists, decode
from .segment import Segment, SegmentWriter

_FAN_IN = 8
_MOST_BYTES = 1 << 32  # of the segments in one merge, which keeps every offset within 32 bits
# How much is in memory at once.
_ROWS, _POSTINGS = 100_000, 2_000_000


class Size(NamedTuple):
    rows: int
    live: int  # rows that are not deleted
    bytes: int


def plan(sizes: Sequence[Size]) -> range:
    """The segments to rewrite as one. Often none."""
    for position, size in enumerate(sizes):
        if 2 * size.live < size.rows:
            return range(position, position + 1)
    # A segment joins only those that outweigh it, so a row is rewritten a logarithmic number of times.
    for first in range(len(sizes) - _FAN_IN + 1):
        live = sum(size.live for size in sizes[first:])
        if _FAN_IN * sizes[first].live <= 2 * live and _fit(sizes[first:]):
            return range(first, len(sizes))
    return range(0)


def plan_last(sizes: Sequence[Size], count: int) -> range:
    """As many of the last `count` segments as fit in one, if that is two or more."""
    for first in range(len(sizes) - count, len(sizes) - 1):
        if _fit(sizes[first:]):
            return range(first, len(sizes))
    return range(0)


def _fit(sizes: Sequence[Size]) -> bool:
    return sum(size.live for size in sizes) <= MAX_ROWS and sum(size.bytes for size in sizes) <= _MOST_BYTES


def merge(segments: Sequence[Segment], dead: Integers, output: SegmentWriter) -> None:
    renumberings = []  # for each segment, the new index of each row, or -1
    written = 0
    for segment in segments:
        alive = np.ones(segment.entry.rows, bool)
        alive[segment.rows_of(dead)] = False
        kept = np.flatnonzero(alive)
        renumberings.append(np.where(alive, np.cumsum(alive) - 1 + written, -1))
        written, partitions = written + len(kept), segment.partitions()
        for start in range(0, len(kept), _ROWS):
            rows = kept[start : start + _ROWS]
            output.add_rows(
                segment.numbers[rows],
                segment.lengths[rows],
                segment.fields(rows),
                [field[rows] for field in partitions],
            )
    # Terms are hashes, so equal ranges of them hold about equal numbers of postings.
    lists = [segment.posting_lists for segment in segments]
    ranges = sum(len(stored.codes) for stored in lists) // _POSTINGS + 1
    lows = ((np.arange(ranges) << 32) // ranges).astype(np.uint32)
    cuts = [np.append(np.searchsorted(stored.terms, lows), len(stored.terms)) for stored in lists]
    for number in range(ranges):
        parts = zip(lists, cuts, renumberings, strict=True)
        entries = [_entries(stored.between(cut[number], cut[number + 1]), new) for stored, cut, new in parts]
        output.add_postings(np.sort(np.concatenate(entries)))


def _entries(lists: Lists, renumbering: Integers) -> Entries:
    terms, rows, levels = decode(lists)
    rows = renumbering[rows]
    kept: Entries = (terms << 32 | rows << ROW_SHIFT | levels)[rows >= 0].view(np.uint64)
    return kept
