"""Merge neighbouring segments, dropping deleted formulas, so that many small commits never slow a search."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .kernels import gather
from .segment import COUNT_BITS, MAX_ROWS, Segment, SegmentWriter

_FAN_IN = 8
# How much is in memory at once.
_ROWS, _POSTINGS = 100_000, 2_000_000


def plan(rows: Sequence[int], live: Sequence[int]) -> range:
    """The segments to rewrite as one, given each one's rows and how many are not deleted. Often none."""
    for position in range(len(rows)):
        if 2 * live[position] < rows[position]:
            return range(position, position + 1)
    # A segment joins only those that outweigh it, so a row is rewritten a logarithmic number of times.
    for first in range(len(rows) - _FAN_IN + 1):
        later = sum(live[first + 1 :])
        if live[first] <= later and live[first] + later <= MAX_ROWS:
            return range(first, len(rows))
    return range(0)


def merge(segments: Sequence[Segment], dead: NDArray[np.int64], output: SegmentWriter) -> None:
    renumberings = []  # for each segment, the new number of each row, or -1
    written = 0
    for segment in segments:
        alive = np.ones(segment.entry.rows, bool)
        alive[segment.rows_of(dead)] = False
        kept = np.flatnonzero(alive)
        renumberings.append(np.where(alive, np.cumsum(alive) - 1 + written, -1))
        written += len(kept)
        for start in range(0, len(kept), _ROWS):
            rows = kept[start : start + _ROWS]
            trees, offsets = gather(segment.trees, segment.tree_ends[rows], segment.tree_ends[rows + 1])
            vectors = [field[rows] for field in segment.vectors]
            output.add_rows(
                segment.numbers[rows], segment.keys[rows], segment.lengths[rows], trees, offsets, vectors
            )
    # Terms are hashes, so equal ranges of them hold about equal numbers of postings.
    ranges = sum(len(segment.postings) for segment in segments) // _POSTINGS + 1
    lows = ((np.arange(ranges) << 32) // ranges).astype(np.uint32)
    cuts = [np.append(np.searchsorted(segment.terms, lows), len(segment.terms)) for segment in segments]
    for number in range(ranges):
        parts = zip(segments, cuts, renumberings, strict=True)
        entries = [_entries(segment, cut[number], cut[number + 1], new) for segment, cut, new in parts]
        output.add_postings(np.sort(np.concatenate(entries)))


def _entries(segment: Segment, low: int, high: int, renumbering: NDArray[np.int64]) -> NDArray[np.uint64]:
    ends = segment.posting_ends[low : high + 1]
    postings = segment.postings[ends[0] : ends[-1]]
    terms = np.repeat(segment.terms[low:high].astype(np.int64), np.diff(ends))
    rows = renumbering[postings >> COUNT_BITS]
    entries = terms << 32 | rows << COUNT_BITS | postings & ((1 << COUNT_BITS) - 1)
    kept: NDArray[np.uint64] = entries[rows >= 0].view(np.uint64)
    return kept
