"""What the alignment reads of a tree, worked out once."""

from typing import NamedTuple

import numpy as np

from ....encoders.compiled import kernel
from ....encoders.packing import (
    ARITY,
    RENAMABLE,
    SYMBOL_SHIFT,
    WILD,
    WRAPPER,
    Floats,
    Integers,
    Packed,
    mix,
    write_hashes,
    write_links,
    write_prominence,
)
from ..parameters import AlignmentParameters

MOST_NODES = 256  # The cost is bounded by reading only the first nodes of a huge query.


class Outline(NamedTuple):
    """A tree's first nodes, with what the alignment reads of each."""

    codes: Packed
    parents: Integers
    ends: Integers  # of its subtree
    skips: Floats  # what its subtree's score is multiplied by when its parent is skipped
    hashes: Packed
    weights: Floats
    usages: Packed  # for a variable, a hash of the operators that it stands under, in all its uses
    # Whether to take pains over the renaming, which changes no ranking of formulas that are merely similar.
    # If not, `hashes` and `usages` are left out, and so the query must have no wildcard.
    is_careful: bool


class Pattern(NamedTuple):
    """The query's tree, made ready to be aligned with many formulas."""

    query: Outline
    letters: Integers  # for a variable or a wildcard, the node where it first stands; otherwise -1
    parameters: AlignmentParameters


@kernel
def pattern_of(tree: Packed, rarities: Floats, parameters: AlignmentParameters) -> Pattern:
    """A node's weight is its prominence times its entry in `rarities`, scaled so that all sum to 1."""
    integers, floats = room_for_outline(len(tree))
    query = outline(tree, min(len(tree), MOST_NODES), len(tree) > 0, parameters, integers, floats)
    codes, weights, total = query.codes, query.weights, 0.0
    letters = np.full(len(codes), -1)
    for node in range(len(codes)):
        weights[node] *= rarities[node]
        total += weights[node]
        for earlier in range(node, -1, -1):
            is_same = (codes[earlier] ^ codes[node]) >> SYMBOL_SHIFT == 0
            if is_same and codes[earlier] & (RENAMABLE | WILD) and codes[node] & (RENAMABLE | WILD):
                letters[node] = earlier
    for node in range(len(codes)):
        weights[node] /= total
    return Pattern(query, letters, parameters)


@kernel
def room_for_outline(nodes: int) -> tuple[Integers, Floats]:
    """The arrays that `outline` needs for any tree of up to this many nodes."""
    return np.empty((6, nodes), np.int64), np.empty((2, nodes))


@kernel
def outline(
    tree: Packed,
    most: int,
    is_careful: bool,
    parameters: AlignmentParameters,
    integers: Integers,
    floats: Floats,
) -> Outline:
    """Of the first `most` nodes. It is written in the last two arguments, and lasts until they are reused."""
    size, skips, weights = min(len(tree), most), floats[0], floats[1, : len(tree)]
    parents, ends, hashes, usages = integers[0], integers[1], integers[2, : len(tree)], integers[3]
    positions, firsts = integers[4], integers[5]
    write_links(tree, parents, positions, firsts)
    write_hashes(tree[: len(tree) * is_careful], parents, positions, hashes)
    write_prominence(tree, parents, positions, parameters.script_weight, weights)
    for node in range(size):
        ends[node], usages[node] = node + 1, 0
        decorated = positions[node] == 1 and tree[parents[node]] & WRAPPER
        skips[node] = parameters.skip_decoration if decorated else parameters.skip_operator
    for node in range(size - 1, 0, -1):
        ends[parents[node]] = max(ends[parents[node]], ends[node])
    count = 0
    for summing in (True, False):
        for node in range(1, size * is_careful):
            if tree[node] & RENAMABLE:
                slot = 0
                while slot < count and tree[firsts[slot]] != tree[node]:
                    slot += 1
                if slot == count:
                    firsts[slot], count = node, count + 1
                if summing:
                    usages[firsts[slot]] += mix(tree[parents[node]] | ARITY, positions[node])
                else:
                    usages[node] = usages[firsts[slot]]
    return Outline(tree[:size], parents, ends, skips, hashes, weights, usages, is_careful)
