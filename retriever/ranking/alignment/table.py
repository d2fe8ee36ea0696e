"""Score each subtree of the query against each subtree of a formula. `fill` states the recurrence.

The candidates of one query share most of their subtrees, so each subtree's column of scores is kept.
"""

from typing import NamedTuple

import numpy as np

from ....encoders.compiled import inner_kernel, kernel
from ....encoders.packing import (
    ARITY,
    RENAMABLE,
    SYMBOL_SHIFT,
    UNORDERED,
    WILD,
    WRAPPER,
    Floats,
    Integers,
    Packed,
    family,
    mix,
)
from ..parameters import AlignmentParameters
from .children import Scratch, in_any_order, in_order, list_children
from .outlines import Outline, Pattern

SAME_USAGE = 1e-4  # only breaks ties, toward the letter that stands under the same operators
_MOST_KEPT = 2048  # columns, so that they stay in the processor's cache


class Tables(NamedTuple):
    """For one query: a row for each of its nodes, and a column for each different subtree of the formulas."""

    rooted: Floats
    table: Floats
    peaks: Floats  # the highest of each column of `rooted`
    keys: Packed  # for each column, a hash of all that it depends on
    by_key: Integers  # the last column whose key has these low bits
    columns: Integers  # for each node of the formula at hand
    filled: Integers  # its one value is the number of columns in use


@kernel
def new_tables(size: int, width: int, formulas: int) -> Tables:
    """For a query of `size` nodes, and this many formulas of up to `width`."""
    count = width + min(width * (formulas - 1), _MOST_KEPT)
    rooted, table, keys = np.empty((count, size)).T, np.empty((count, size)).T, np.zeros(count, np.int64)
    by_key, columns = np.zeros(2 * _MOST_KEPT, np.int64), np.empty(width, np.int64)
    return Tables(rooted, table, np.empty(count), keys, by_key, columns, np.zeros(1, np.int64))


@inner_kernel
def credit_of(code: int, other: int, parameters: AlignmentParameters) -> float:
    """The share of its weight that a node of the query earns when it is paired with this other."""
    is_leaf = code & ARITY == 0
    if is_leaf != (other & ARITY == 0):
        return 1.0 if is_leaf and code & WILD else 0.0
    if code & WILD:
        return 0.0 if other & WRAPPER else 1.0  # A script or a sign is not what a wildcard operator asks for.
    if (code ^ other) >> SYMBOL_SHIFT == 0:
        return 1.0
    if code & other & RENAMABLE:
        return parameters.other_letter
    if family(code) != family(other):
        return parameters.other_leaf if is_leaf else 0.0
    return parameters.related_leaf if is_leaf else parameters.related_operator


@inner_kernel
def name_of(code: int, other: int, subtree: int) -> int:
    """What a variable or a wildcard becomes beside another node; 0 for any other pair."""
    if code & WILD:
        return subtree if code & ARITY == 0 else 0 if other & WRAPPER or not other & ARITY else other | ARITY
    return other if code & other & RENAMABLE else 0


@inner_kernel
def needs_pairing(code: int, other: int) -> bool:
    """Whether two operators' children need a search for their best pairing, rather than pairing in turn."""
    if code & WILD == 0 and family(code) != family(other):
        return False
    return bool((code | other) & UNORDERED or code & WILD or (code ^ other) & ARITY or code & ARITY > 2)


@inner_kernel
def pair_children(
    query: Outline, formula: Outline, node: int, other: int, tables: Tables, scratch: Scratch
) -> float:
    """The best total score. Each child of `node` gets its partner in `scratch.partners`."""
    code, rows = query.codes[node], list_children(node, query.ends, scratch.ours)
    count = list_children(other, formula.ends, scratch.theirs)
    for position in range(count):
        scratch.places[position] = tables.columns[scratch.theirs[position]]
    if code & WILD or (code | formula.codes[other]) & UNORDERED:
        return in_any_order(tables.table, rows, count, scratch)
    return in_order(tables.table, rows, count, scratch)


@inner_kernel
def fill(pattern: Pattern, formula: Outline, guess: Packed, tables: Tables, scratch: Scratch) -> None:
    """Score every pair of a subtree `q` of the query and a subtree `f` of the formula, from the leaves up.

        rooted[q, f] = weight(q) * credit(q, f) + the sum of table[q', f'] over the best pairing of children
        table[q, f]  = max(rooted[q, f],
                           table[q', f] * skip(q') for each child q' of q,
                           table[q, f'] * skip(f') for each child f' of f)

    So `rooted` pairs the two roots, and `table` may skip either. Children pair in any order under a
    commutative operator, and otherwise in their order. `guess` is a renaming to favour, or all zeros.
    """
    _, _, _, keys, by_key, columns, filled = tables
    width, seed = len(formula.codes), 0
    if filled[0] + width > len(keys):
        filled[0] = 0
    for node in range(len(guess) * formula.is_careful):
        seed += mix(node, guess[node]) if guess[node] else 0
    for other in range(width - 1, -1, -1):
        key, usage, shared = seed + formula.codes[other], formula.usages[other], 0
        for node in range(len(guess) if usage else 0):
            shared += pattern.query.usages[node] == usage
        key = mix(key, usage if shared else 0)
        child = other + 1
        while child < formula.ends[other]:
            key, child = mix(key, keys[columns[child]]), formula.ends[child]
        key += formula.hashes[other] if seed else 0
        place = (key >> 32) & (len(by_key) - 1)
        columns[other] = column = by_key[place]
        if column >= filled[0] or keys[column] != key:
            columns[other] = by_key[place] = column = filled[0]
            keys[column], filled[0] = key, column + 1
            _fill_column(pattern, formula, guess, other, tables, scratch)


@inner_kernel
def _fill_column(
    pattern: Pattern, formula: Outline, guess: Packed, other: int, tables: Tables, scratch: Scratch
) -> None:
    """The columns of the children of `other` are filled already."""
    query, letters, parameters = pattern
    size, ends, theirs, usage = len(guess), formula.ends, formula.codes[other], formula.usages[other]
    table, columns = tables.table, tables.columns
    column = np.uint64(columns[other])
    for node in range(size):
        table[node, column] = 0
    child = other + 1
    while child < ends[other]:
        below, skip = np.uint64(columns[child]), formula.skips[child]
        for node in range(size):
            table[node, column] = max(table[node, column], table[node, below] * skip)
        child = ends[child]
    peak = 0.0
    for node in range(size - 1, -1, -1):
        code, weight = query.codes[node], query.weights[node]
        score = weight * credit_of(code, theirs, parameters)
        if usage and query.usages[node] == usage:
            score += weight * SAME_USAGE
        if letters[node] >= 0 and guess[letters[node]]:
            name = name_of(code, theirs, formula.hashes[other])
            if name and name != guess[letters[node]] and score:
                score = weight * parameters.clashing_letter
        if other + 1 < ends[other] and node + 1 < query.ends[node]:
            if needs_pairing(code, theirs):
                score += pair_children(query, formula, node, other, tables, scratch)
            elif code & ARITY == theirs & ARITY <= 2:
                paired = table[node + 1, columns[other + 1]]
                second = query.ends[node + 1]
                last = ends[other + 1]
                if second < query.ends[node] and last < ends[other]:
                    paired += table[second, columns[last]]
                score += paired
        tables.rooted[node, column], peak = score, max(peak, score)
        table[node, column] = best = max(table[node, column], score)
        if node:
            above = query.parents[node]
            table[above, column] = max(table[above, column], best * query.skips[node])
    tables.peaks[column] = peak
