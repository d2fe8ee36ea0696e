"""How a formula matches the query, from hashes of their subtrees."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..encoders.packing import ARITY, RENAMABLE, SYMBOL_SHIFT, UNORDERED, Packed, links, mix, subtree_hashes

KINDS = ("exact", "renamed", "contains", "part", "similar")
EXACT, RENAMED, CONTAINS, PART, SIMILAR = range(len(KINDS))

_ROUNDS = 3


@njit(cache=True, nogil=True)
def match_kinds(query: Packed, trees: Packed, offsets: NDArray[np.int64], rows: NDArray[np.int64]) -> Packed:
    """The number in KINDS of each of the given rows."""
    kinds = np.empty(len(rows), np.int64)
    hashes, letterless = _hashes(query), _letterless(query)
    for slot, row in enumerate(rows):
        tree = trees[offsets[row] : offsets[row + 1]]
        own = _hashes(tree)
        if own[0] == hashes[0]:
            kinds[slot] = EXACT
        elif len(tree) == len(query) and _letterless(tree) == letterless:
            kinds[slot] = RENAMED
        elif len(tree) > len(query) and _holds(tree, own, query, hashes):
            kinds[slot] = CONTAINS
        elif len(tree) < len(query) and _holds(query, hashes, tree, own):
            kinds[slot] = PART
        else:
            kinds[slot] = SIMILAR
    return kinds


@njit(cache=True, nogil=True)
def _hashes(tree: Packed) -> Packed:
    parents, places = links(tree)
    return subtree_hashes(tree >> SYMBOL_SHIFT, parents, places)


@njit(cache=True, nogil=True)
def _letterless(tree: Packed) -> int:
    """A hash that survives renaming variables one to one: each is named by the places where it stands."""
    parents, places = links(tree)
    labels = tree >> SYMBOL_SHIFT
    variables = np.flatnonzero(tree & RENAMABLE)
    firsts = variables.copy()  # where each one's letter first stands
    for slot, node in enumerate(variables):
        firsts[slot] = variables[np.argmax(tree[variables] == tree[node])]
    labels[variables] = 0
    for _ in range(_ROUNDS):
        contexts = subtree_hashes(labels, parents, places)
        for node in range(1, len(tree)):
            contexts[node] = mix(mix(contexts[parents[node]], places[node]), contexts[node])
        names = np.zeros(len(tree), np.int64)
        for slot, node in enumerate(variables):
            names[firsts[slot]] += contexts[node]
        labels[variables] = names[firsts]
    return int(subtree_hashes(labels, parents, places)[0])


@njit(cache=True, nogil=True)
def _holds(whole: Packed, hashes: Packed, part: Packed, part_hashes: Packed) -> bool:
    """Whether `part` is a subtree, perhaps in other letters, or some of the operands of a sum or the like."""
    parents, part_parents = links(whole)[0], links(part)[0]
    sizes = np.ones(len(whole), np.int64)
    for node in range(len(whole) - 1, 0, -1):
        sizes[parents[node]] += sizes[node]
    letterless = _letterless(part)
    for node in range(len(whole)):
        if hashes[node] == part_hashes[0]:
            return True
        if len(part) == 1 or whole[node] >> SYMBOL_SHIFT != part[0] >> SYMBOL_SHIFT:
            continue
        if sizes[node] == len(part) and _letterless(whole[node : node + len(part)]) == letterless:
            return True
        if whole[node] & UNORDERED and whole[node] & ARITY > part[0] & ARITY:
            operands, wanted = hashes[parents == node], part_hashes[part_parents == 0]
            missing = 0
            for operand in wanted:
                missing += np.sum(operands == operand) < np.sum(wanted == operand)
            if not missing:
                return True
    return False
