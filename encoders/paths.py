"""Leaf-root path terms, after Approach0 (Zhong and Zanibbi, ECIR 2019), with subtrees and symbol pairs."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .packing import (
    ARITY,
    FAMILY_MASK,
    FAMILY_SHIFT,
    SIDED,
    SYMBOL_SHIFT,
    WRAPPER,
    Packed,
    links,
    mix,
    subtree_hashes,
)

# Raised whenever a tree would get other words or other terms.
TERMS_VERSION = 1

TYPED_PATH, SYMBOL_PATH, OPERATOR_PATH, SUBTREE, SHAPE, PAIR = range(6)
_KIND_BITS = 3
_LEAF_REACH = 4  # ancestors on a leaf's path
_OPERATOR_REACH = 2
MOST_TERMS_PER_NODE = 2 * (_LEAF_REACH + 1) + 2


@njit(cache=True, nogil=True)
def _term(kind: int, value: int) -> int:
    """32 bits, with the kind of term in the lowest."""
    return (mix(value, kind) >> 32) & (0xFFFFFFFF >> _KIND_BITS << _KIND_BITS) | kind


@njit(cache=True, nogil=True)
def terms_of(tree: Packed) -> NDArray[np.int64]:
    """A tree's terms, each as often as it occurs."""
    parents, places = links(tree)
    symbols = tree >> SYMBOL_SHIFT
    families = (tree >> FAMILY_SHIFT) & FAMILY_MASK
    subtrees = subtree_hashes(symbols, parents, places)
    shapes = subtree_hashes(families, parents, places)
    terms = np.empty(len(tree) * MOST_TERMS_PER_NODE, np.int64)
    count = 0
    last_leaf = -1
    for node in range(len(tree)):
        is_leaf = not tree[node] & ARITY
        terms[count] = _term(SYMBOL_PATH if is_leaf else OPERATOR_PATH, symbols[node])
        count += 1
        if not is_leaf:
            terms[count] = _term(SUBTREE, subtrees[node])
            terms[count + 1] = _term(SHAPE, shapes[node])
            count += 2
        else:
            if last_leaf >= 0:
                terms[count] = _term(PAIR, mix(symbols[last_leaf], symbols[node]))
                count += 1
            last_leaf = node
        path, child, reach = 0, node, _LEAF_REACH if is_leaf else _OPERATOR_REACH
        while child and reach:
            parent, place = parents[child], places[child]
            child = parent
            # Passing over scripts and signs lets `x`, `x_i` and `-x^2` share their paths.
            if tree[parent] & WRAPPER and place == 1:
                continue
            path = mix(path, families[parent] * 4 + (min(place, 2) if tree[parent] & SIDED else 0))
            terms[count] = _term(TYPED_PATH if is_leaf else OPERATOR_PATH, mix(path, families[node]))
            count += 1
            if is_leaf:
                terms[count] = _term(SYMBOL_PATH, mix(path, symbols[node]))
                count += 1
            reach -= 1
    return terms[:count]
