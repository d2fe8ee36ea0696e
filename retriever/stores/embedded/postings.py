"""Posting lists: for each term, the rows that hold it and about how often, in 16-bit codes.

A code is the gap from the last row, above three bits for the level of the count. A code of level 0 holds the
high bits of a long gap. In memory, an entry is one number: the term, then the row, then the level.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....encoders.compiled import kernel
from ....encoders.packing import Ragged
from ....encoders.paths import MOST_TERMS_PER_NODE, key_terms, terms_of
from ...ranking.paths import MAX_COUNT

Integers = NDArray[np.int64]
Entries = NDArray[np.uint64]
Codes = NDArray[np.uint16]

ROW_SHIFT, MAX_ROWS = 8, 1 << 24
_LEVEL_BITS, _GAP_BITS = 3, 13
_LEVEL_MASK, _GAP_MASK = (1 << _LEVEL_BITS) - 1, (1 << _GAP_BITS) - 1
# Counts are rounded up to these. That only chooses candidates, which are then scored from their trees.
LEVELS = np.array([0, 1, 2, 3, 4, 7, 15, MAX_COUNT])


class Lists(NamedTuple):
    terms: NDArray[np.uint32]
    frequencies: Integers
    ends: Integers
    codes: Codes


def invert(trees: Ragged, equivalence: Ragged) -> tuple[Entries, Integers]:
    """The formulas' entries in order, and each one's length, which counts only the terms of its tree."""
    entries, lengths = _occurrences_of_terms(*trees)
    rows = np.repeat(np.arange(len(lengths)), equivalence.sizes)
    entries = np.concatenate([entries, key_terms(equivalence.values) << 32 | rows << ROW_SHIFT])
    distinct, counts = np.unique(entries.view(np.uint64), return_counts=True)
    return distinct | np.searchsorted(LEVELS, np.minimum(counts, MAX_COUNT)).astype(np.uint64), lengths


@kernel
def _occurrences_of_terms(trees: Integers, offsets: Integers) -> tuple[Integers, Integers]:
    entries = np.empty(len(trees) * MOST_TERMS_PER_NODE, np.int64)
    lengths = np.empty(len(offsets) - 1, np.int64)
    size = 0
    for row in range(len(lengths)):
        terms = terms_of(trees[offsets[row] : offsets[row + 1]])
        lengths[row] = len(terms)
        for term in terms:
            entries[size] = term << 32 | row << ROW_SHIFT
            size += 1
    return entries[:size], lengths


def encode(entries: Entries) -> Lists:
    terms = (entries >> np.uint64(32)).astype(np.uint32)
    low = entries.astype(np.uint32).astype(np.int64)
    firsts = np.flatnonzero(np.append(len(terms) > 0, terms[1:] != terms[:-1]))
    gaps = np.diff(low >> ROW_SHIFT, prepend=0)
    gaps[firsts] = low[firsts] >> ROW_SHIFT
    long = gaps > _GAP_MASK
    ends = np.cumsum(1 + long)
    codes = np.empty(len(entries) + np.count_nonzero(long), np.uint16)
    codes[ends - 1] = (gaps & _GAP_MASK) << _LEVEL_BITS | low & _LEVEL_MASK
    codes[ends[long] - 2] = gaps[long] >> _GAP_BITS << _LEVEL_BITS
    frequencies = np.diff(firsts, append=len(entries))
    return Lists(terms[firsts], frequencies, ends[firsts + frequencies - 1], codes)


def decode(lists: Lists) -> tuple[Integers, Integers, Integers]:
    """Each entry's term, row and level."""
    codes = lists.codes.astype(np.int64)
    levels = codes & _LEVEL_MASK
    reached = np.cumsum(codes >> _LEVEL_BITS << _GAP_BITS * (levels == 0))
    before = np.append(0, reached[lists.ends - 1])[:-1]
    rows = reached[levels > 0] - np.repeat(before, lists.frequencies)
    return np.repeat(lists.terms.astype(np.int64), lists.frequencies), rows, levels[levels > 0]


@kernel
def count_marked(starts: Integers, stops: Integers, codes: Codes, marked: NDArray[np.bool_]) -> Integers:
    """How many rows on each list are marked."""
    counts = np.zeros(len(starts), np.int64)
    for slot in range(len(starts)):
        row = 0
        for code in codes[starts[slot] : stops[slot]]:
            level = code & _LEVEL_MASK
            row += int(code) >> _LEVEL_BITS << (0 if level else _GAP_BITS)
            counts[slot] += level > 0 and row < len(marked) and marked[row]
    return counts


@kernel
def add_credits(credits: Codes, starts: Integers, stops: Integers, codes: Codes, shared: Codes) -> None:
    """Add to each row's entry in `shared` what its level on each list earns."""
    size = np.uint64(len(shared))
    for slot in range(len(starts)):
        row, earned = np.uint64(0), credits[slot]
        for code in codes[starts[slot] : stops[slot]]:
            level = code & _LEVEL_MASK
            row += np.uint64(int(code) >> _LEVEL_BITS << (0 if level else _GAP_BITS))
            if row < size:  # A damaged file must not write outside the array.
                shared[row] += earned[np.uint64(level)]
