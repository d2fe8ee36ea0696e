"""The kind of match between the query's tree and a formula's.

Hashes of subtrees find the trees that are equal, and rule out most renamings. They cannot prove one, so
a renaming counts only when a search has found it.
"""

from typing import NamedTuple

import numpy as np

from ...encoders.compiled import inner_kernel, kernel
from ...encoders.packing import (
    ARITY,
    RENAMABLE,
    SYMBOL_SHIFT,
    UNORDERED,
    Integers,
    Packed,
    Ragged,
    links,
    mix,
    subtree_hashes,
)

KINDS = ("exact", "renamed", "equivalent", "contains", "part", "similar")
EXACT, RENAMED, EQUIVALENT, CONTAINS, PART, SIMILAR = range(len(KINDS))

_ROUNDS = 3
_MOST_BACKTRACKS = 20_000  # A renaming that takes more to find is missed.


class _Tree(NamedTuple):
    codes: Packed
    parents: Integers
    positions: Integers
    ends: Integers  # of each node's subtree
    hashes: Packed  # of each subtree
    shapes: Packed  # the same, with every variable alike


@kernel
def match_kinds(query: Packed, formulas: Ragged, rows: Integers) -> Integers:
    """The number in KINDS for each of the given rows. Trees alone never show that a match is `equivalent`."""
    (trees, offsets), kinds = formulas, np.empty(len(rows), np.int64)
    ours, our_symbols = _describe(query), _symbol_bits(query)
    for slot in range(len(rows)):
        tree = trees[offsets[rows[slot]] : offsets[rows[slot] + 1]]
        size, symbols = len(tree), _symbol_bits(tree)
        # Every other kind needs all the symbols of the smaller tree to be in the larger, letters aside.
        lacks, adds = our_symbols & ~symbols, symbols & ~our_symbols
        if not size or (size >= len(query) and lacks) or (size <= len(query) and adds):
            kinds[slot] = SIMILAR
            continue
        theirs = _describe(tree)
        if theirs.hashes[0] == ours.hashes[0]:
            kinds[slot] = EXACT
        elif size == len(query):
            kinds[slot] = RENAMED if _is_renamed(theirs, 0, ours) else SIMILAR
        elif size > len(query):
            kinds[slot] = CONTAINS if _holds(theirs, ours) else SIMILAR
        else:
            kinds[slot] = PART if _holds(ours, theirs) else SIMILAR
    return kinds


@inner_kernel
def _symbol_bits(codes: Packed) -> int:
    """A bit for each symbol that is not a variable. Some symbols share one."""
    bits = 0
    for code in codes:
        bits |= 0 if code & RENAMABLE else 1 << (code >> SYMBOL_SHIFT & 63)
    return bits


@kernel
def _describe(codes: Packed) -> _Tree:
    parents, positions = links(codes)
    ends, labels = np.zeros(len(codes), np.int64), np.empty(len(codes), np.int64)
    for node in range(len(codes) - 1, -1, -1):
        ends[node] = max(ends[node], node + 1)
        labels[node] = 0 if codes[node] & RENAMABLE else codes[node]
        if node:
            ends[parents[node]] = max(ends[parents[node]], ends[node])
    hashes, shapes = subtree_hashes(codes, parents, positions), subtree_hashes(labels, parents, positions)
    return _Tree(codes, parents, positions, ends, hashes, shapes)


@kernel
def _holds(whole: _Tree, part: _Tree) -> bool:
    """Whether `part` is a subtree, or some of the operands of a sum or the like, perhaps in other letters."""
    top, taken = part.codes[0], np.zeros(len(whole.codes), np.int64)
    for node in range(len(whole.codes)):
        code = whole.codes[node]
        if whole.hashes[node] == part.hashes[0]:
            return True
        # One letter is not a part of every formula that has another.
        if len(part.codes) == 1 or code | ARITY != top | ARITY:
            continue
        if code == top and _is_renamed(whole, node, part):
            return True
        if code & UNORDERED and code & ARITY > top & ARITY:
            if _has_operands(whole, whole.hashes, node, part, part.hashes, taken):
                return True
            alike = _has_operands(whole, whole.shapes, node, part, part.shapes, taken)
            if alike and _maps_into(whole, whole.shapes[node:], node, part, part.shapes):
                return True
    return False


@inner_kernel
def _has_operands(
    whole: _Tree, theirs: Packed, root: int, part: _Tree, ours: Packed, taken: Integers
) -> bool:
    """Whether each operand of `part` has an operand of `root` to itself, with the same hash."""
    for node in range(root, whole.ends[root]):
        taken[node] = 0
    wanted = 1
    while wanted < len(part.codes):
        operand = root + 1
        while operand < whole.ends[root] and (taken[operand] or theirs[operand] != ours[wanted]):
            operand = whole.ends[operand]
        if operand == whole.ends[root]:
            return False
        taken[operand], wanted = 1, part.ends[wanted]
    return True


@kernel
def _is_renamed(whole: _Tree, root: int, part: _Tree) -> bool:
    """Whether the subtree at `root` is `part` with its variables renamed one to one."""
    if whole.shapes[root] != part.shapes[0] or whole.ends[root] - root != len(part.codes):
        return False
    if len(part.codes) == 1:
        return True
    theirs, ours = _usage_hashes(whole.codes[root : whole.ends[root]]), _usage_hashes(part.codes)
    return bool(theirs[0] == ours[0]) and _maps_into(whole, theirs, root, part, ours)


@kernel
def _usage_hashes(tree: Packed) -> Packed:
    """A hash of each subtree in which a variable is known by where it is used, and not by its letter.

    This is colour refinement. It leaves the search for a renaming few choices.
    """
    size = len(tree)
    parents, positions = links(tree)
    labels, firsts = np.empty(size, np.int64), _first_uses(tree)
    for node in range(size):
        labels[node] = 0 if tree[node] & RENAMABLE else tree[node]
    for _ in range(_ROUNDS):
        contexts = subtree_hashes(labels, parents, positions)
        colours = np.zeros(size, np.int64)
        for node in range(1, size):
            contexts[node] = mix(mix(contexts[parents[node]], positions[node]), contexts[node])
            colours[firsts[node]] += contexts[node]
        for node in range(size):
            if tree[node] & RENAMABLE:
                labels[node] = colours[firsts[node]]
    return subtree_hashes(labels, parents, positions)


@kernel
def _first_uses(tree: Packed) -> Integers:
    firsts = np.zeros(len(tree), np.int64)
    for node in range(len(tree)):
        while tree[firsts[node]] != tree[node]:
            firsts[node] += 1
    return firsts


@kernel
def _maps_into(whole: _Tree, theirs: Packed, root: int, part: _Tree, ours: Packed) -> bool:
    """Search by backtracking for an image below `root` of each node of `part`, under one renaming.

    A node and its image must have the same hash. `theirs` starts at `root`.
    """
    size, firsts = len(part.codes), _first_uses(part.codes)
    images, taken = np.zeros(size, np.int64), np.zeros(len(whole.codes), np.int64)
    images[0], node, backtracks = root, 1, 0
    while 0 < node < size and backtracks < _MOST_BACKTRACKS:
        above = images[part.parents[node]]
        taken[images[node]] = 0
        image = whole.ends[images[node]] if images[node] else above + 1
        while image < whole.ends[above] and (
            taken[image]
            or theirs[image - root] != ours[node]
            or whole.positions[image] != part.positions[node]
            or not _agrees(whole.codes, image, part.codes, node, firsts, images)
        ):
            image = whole.ends[image]
        if image < whole.ends[above]:
            images[node], taken[image], node = image, 1, node + 1
        else:
            images[node], node, backtracks = 0, node - 1, backtracks + 1
    return node == size


@inner_kernel
def _agrees(whole: Packed, image: int, part: Packed, node: int, firsts: Integers, images: Integers) -> bool:
    """Whether the two are one symbol, or letters in keeping with the images of the earlier nodes."""
    if not part[node] & whole[image] & RENAMABLE:
        return bool(part[node] == whole[image])
    if firsts[node] < node:
        return bool(whole[images[firsts[node]]] == whole[image])
    fresh = True
    for earlier in range(1, node):
        fresh &= whole[images[earlier]] != whole[image]
    return fresh
