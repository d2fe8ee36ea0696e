"""Trees as the arrays that the model reads: symbols in depth-first order, each with its position."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..optree import Kind, Node
from .vocabulary import END, PAD, Vocabulary


@dataclass(frozen=True)
class Bounds:
    """The largest tree that the model sees whole. Larger ones are approximated, never refused."""

    depth: int
    degree: int
    nodes: int


class Walk(NamedTuple):
    """A tree's symbols in depth-first order.

    `positions` has `depth` bytes for each: the child numbers, from 1, on the path from the root, then zeros.
    """

    symbols: list[int]
    positions: bytes


class Batch(NamedTuple):
    symbols: NDArray[np.int64]  # formula, step
    positions: NDArray[np.uint8]  # formula, step, level
    lengths: NDArray[np.int64]


def traverse(tree: Node, vocabulary: Vocabulary, bounds: Bounds, *, ends: bool = False) -> Walk:
    """The encoder's input or, with an end node after every function's children, the decoder's target.

    The other types never have children, so an end node after them would say nothing.
    A node below the last level takes its ancestor's position, children past the last number share it,
    and the walk stops at the bound on nodes.
    """
    symbols, positions = [], []
    depth, degree = bounds.depth, bounds.degree
    stack: list[tuple[Node | None, bytes]] = [(tree, b"")]
    left = bounds.nodes
    while stack and (left or stack[-1][0] is None):
        node, path = stack.pop()
        positions.append(path[:depth].ljust(depth, b"\0"))
        if node is None:
            symbols.append(END)
            continue
        symbols.append(vocabulary.id_of(node))
        left -= 1
        children: Sequence[Node | None] = (
            (*node.children, None) if ends and node.kind is Kind.FUNCTION else node.children
        )
        for number in range(len(children), 0, -1):
            stack.append((children[number - 1], path + _BYTES[min(number, degree)]))
    return Walk(symbols, b"".join(positions))


_BYTES = [bytes([number]) for number in range(256)]


def pad(walks: Sequence[Walk], depth: int) -> Batch:
    """The walks as arrays of one length. `depth` is that of the bounds which they were made with."""
    lengths = [len(walk.symbols) for walk in walks]
    longest = max(lengths)
    symbols = np.array([walk.symbols + [PAD] * (longest - len(walk.symbols)) for walk in walks], np.int64)
    positions = bytearray().join([walk.positions.ljust(longest * depth, b"\0") for walk in walks])
    return Batch(
        symbols, np.ndarray((len(walks), longest, depth), np.uint8, positions), np.array(lengths, np.int64)
    )
