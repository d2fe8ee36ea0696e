"""How a formula matches the query, from hashes of their subtrees."""

import numpy as np
from numpy.typing import NDArray

from ...encoders.compiled import kernel
from ...encoders.packing import ARITY, RENAMABLE, UNORDERED, Packed, links, mix, subtree_hashes

KINDS = ("exact", "renamed", "contains", "part", "similar")
EXACT, RENAMED, CONTAINS, PART, SIMILAR = range(len(KINDS))

_ROUNDS = 3


@kernel
def match_kinds(query: Packed, trees: Packed, offsets: NDArray[np.int64], rows: NDArray[np.int64]) -> Packed:
    """The number in KINDS of each of the given rows."""
    kinds = np.empty(len(rows), np.int64)
    parents, places = links(query)
    hashes, letterless = subtree_hashes(query, parents, places), _letterless(query)
    for slot in range(len(rows)):
        tree = trees[offsets[rows[slot]] : offsets[rows[slot] + 1]]
        parents, places = links(tree)
        own = subtree_hashes(tree, parents, places)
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


@kernel
def _letterless(tree: Packed) -> int:
    """A hash that survives renaming variables one to one: each is named by the places where it stands."""
    size = len(tree)
    parents, places = links(tree)
    labels = np.empty(size, np.int64)
    firsts = np.zeros(size, np.int64)  # where each variable's letter first stands
    for node in range(size):
        labels[node] = 0 if tree[node] & RENAMABLE else tree[node]
        while tree[firsts[node]] != tree[node]:
            firsts[node] += 1
    for _ in range(_ROUNDS):
        contexts = subtree_hashes(labels, parents, places)
        names = np.zeros(size, np.int64)
        for node in range(1, size):
            contexts[node] = mix(mix(contexts[parents[node]], places[node]), contexts[node])
            names[firsts[node]] += contexts[node]
        for node in range(size):
            if tree[node] & RENAMABLE:
                labels[node] = names[firsts[node]]
    return int(subtree_hashes(labels, parents, places)[0])


@kernel
def _holds(whole: Packed, hashes: Packed, part: Packed, part_hashes: Packed) -> bool:
    """Whether `part` is a subtree, perhaps in other letters, or some of the operands of a sum or the like."""
    parents, part_parents = links(whole)[0], links(part)[0]
    for node in range(len(whole)):
        if hashes[node] == part_hashes[0]:
            return True
        if len(part) == 1 or whole[node] | ARITY != part[0] | ARITY:
            continue
        end = node + 1
        while end < len(whole) and parents[end] >= node:
            end += 1
        if end - node == len(part) and _letterless(whole[node:end]) == _letterless(part):
            return True
        if whole[node] & UNORDERED and whole[node] & ARITY > part[0] & ARITY:
            taken = np.zeros(len(part), np.int64)
            missing = part[0] & ARITY
            for operand in range(node + 1, end):
                for wanted in range(len(part) if parents[operand] == node else 0):
                    if (
                        part_parents[wanted] == 0
                        and not taken[wanted]
                        and part_hashes[wanted] == hashes[operand]
                    ):
                        taken[wanted] = 1
                        missing -= 1
                        break
            if not missing:
                return True
    return False
