"""Find the rows that share most with a query, from the postings that say most about it.

The commonest terms of a query make up nearly all of its postings, and hardly tell one formula from another.
So a search reads the terms with the most weight for each posting, up to a budget, and estimates each row's
path score from those. Its best rows are then scored from their trees, as all candidates are.
"""

from collections.abc import Sequence

import numpy as np

from ....encoders.compiled import kernel
from ....encoders.packing import Integers
from ...ranking.paths import PathQuery, normalised
from ...ranking.top import SCALE, Top, drain, least_score, new_top, offer
from .links import ITEM_SHIFT, Marks
from .live import LiveSegment
from .postings import LEVELS, Codes, PostingLists, find_lists, gap_of, level_of

# These were chosen by how well the top ten agree with an exhaustive scan's, and on the ranking benchmarks.
_POSTINGS_PER_HIT = 250
_LEAST_TERMS = 6  # so that a query with only common terms is not judged by one of them
_SPARE = 40  # further rows, since an estimate misplaces some of the best
_BLOCK = 1 << 14  # rows, whose sums stay in the processor's cache
_WHOLE = 1 << 30  # A query's weight is scaled to this, so that sums do not depend on their order.


def best_by_paths(segments: Sequence[LiveSegment], query: PathQuery, depth: int, effort: float) -> Integers:
    """The items of about the best `depth` rows. `effort` multiplies the budget of postings."""
    order, count = _reading_order(query, _POSTINGS_PER_HIT * depth * effort)
    count = max(count, _LEAST_TERMS)
    while True:
        is_whole = count >= len(order)
        top = new_top(depth if is_whole else depth + _SPARE)
        for number, live in enumerate(segments):
            segment = live.segment
            rows = segment.lengths, segment.keys, live.hidden
            _scan(query, order[:count], is_whole, segment.posting_lists, *rows, number << ITEM_SHIFT, top)
        items = drain(top)
        if is_whole or len(items) >= depth:
            return items
        count *= 2  # The rows that have these terms are hidden, or are the same few.


@kernel
def _reading_order(query: PathQuery, budget: float) -> tuple[Integers, int]:
    """The slots of the terms that the index has, by weight for each posting; and how many fit the budget."""
    terms = new_top(len(query.terms))
    for slot in range(len(query.terms)):
        if query.frequencies[slot]:
            worth = np.log(max(query.weights[slot] / query.frequencies[slot], 1e-20))
            offer(terms, int((1 + worth / 50) * SCALE), slot << 32, slot)
    order, count = drain(terms), 0
    for slot in order:
        budget -= query.frequencies[slot]
        count += budget >= 0
    return order, count


@kernel
def _scan(
    query: PathQuery,
    slots: Integers,
    is_whole: bool,
    lists: PostingLists,
    lengths: Codes,
    keys: Integers,
    hidden: Marks,
    first_item: int,
    top: Top,
) -> None:
    """Offer to `top` the rows of one segment that have a term in one of these `slots` of the query."""
    terms, credits, read = np.empty_like(slots), np.empty((len(slots), len(LEVELS)), np.int32), 0.0
    for at in range(len(slots)):
        weight, count = query.weights[slots[at]], query.counts[slots[at]]
        terms[at], read = query.terms[slots[at]], read + weight * count
        for level in range(len(LEVELS)):
            credits[at, level] = min(LEVELS[level], count) * max(int(weight / query.total * _WHOLE), 1)
    # A row is taken to share as much of the unread terms as of those that were read, if it is long enough.
    held = 0.0
    for slot in range(len(query.terms)):
        held += query.weights[slot] * query.counts[slot] if query.frequencies[slot] else 0.0
    unit, scale = query.total / _WHOLE, 1.0 if is_whole else held / read
    _, cursors, stops = find_lists(lists, terms)
    codes, reached = lists.codes, np.zeros(len(slots), np.int64)
    sums, touched, least = np.zeros(_BLOCK, np.int32), np.empty(_BLOCK + 1, np.uint16), 0
    for start in range(0, len(keys), _BLOCK):
        stop, count = min(start + _BLOCK, len(keys)), np.uint64(0)
        for at in range(len(slots)):
            cursor, last, row = np.uint64(cursors[at]), np.uint64(stops[at]), reached[at]
            while cursor < last:
                code = codes[cursor]
                if row + gap_of(code) >= stop:
                    break
                row, stored, cursor = row + gap_of(code), np.uint64(level_of(code)), cursor + np.uint64(1)
                touched[count] = place = np.uint64(row - start)
                count += np.uint64((sums[place] == 0) & (stored > 0))
                sums[place] += credits[at, stored]
            cursors[at], reached[at] = cursor, row
        for offset in touched[:count]:
            shared, sums[offset], row = sums[offset], 0, start + np.int64(offset)
            if shared < least or (len(hidden) and hidden[row]):
                continue
            length = float(lengths[row])
            estimate = min(shared * unit * scale, max(shared * unit, length * query.mean))
            score = int(normalised(query, estimate, length) * SCALE)
            if score >= least_score(top):
                offer(top, score, keys[row], first_item + row)  # type: ignore[arg-type]
        # No row that shares less than this can enter any more, however short it is.
        bound, share = least_score(top) / SCALE, query.length_share
        least = int(bound * (1 - share) / (1 - bound * share) / scale * _WHOLE) - 1
