"""Trees as the arrays that the model reads: symbols in depth-first order, each with its position."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..optree import Node
from .vocabulary import END, PAD, Vocabulary


@dataclass(frozen=True)
class Bounds:
    """The largest tree that the model sees whole. Larger ones are approximated, never refused."""

    depth: int
    degree: int
    nodes: int


class Walk(NamedTuple):
    """`positions` holds `depth` bytes a symbol: its child number at each level from 1, then zeros."""

    symbols: list[int]
    positions: bytes


class Batch(NamedTuple):
    symbols: NDArray[np.int64]  # formula, step
    positions: NDArray[np.uint8]  # formula, step, level
    lengths: NDArray[np.int64]


def traverse(tree: Node, vocabulary: Vocabulary, bounds: Bounds, *, ends: bool = False) -> Walk:
    """The encoder's input or, with an end node after every node's children, the decoder's target.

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
        children: Sequence[Node | None] = (*node.children, None) if ends else node.children
        for number in range(len(children), 0, -1):
            stack.append((children[number - 1], path + _BYTES[min(number, degree)]))
    return Walk(symbols, b"".join(positions))


_BYTES = [bytes([number]) for number in range(256)]


def pad(walks: Sequence[Walk], depth: int) -> Batch:
    lengths = np.array([len(walk.symbols) for walk in walks], np.int64)
    filled = np.arange(lengths.max()) < lengths[:, None]
    symbols = np.full(filled.shape, PAD, np.int64)
    symbols[filled] = [symbol for walk in walks for symbol in walk.symbols]
    positions = np.zeros((*filled.shape, depth), np.uint8)
    positions[filled] = np.frombuffer(b"".join(walk.positions for walk in walks), np.uint8).reshape(-1, depth)
    return Batch(symbols, positions, lengths)


def by_length(walks: Sequence[Walk], cells: int) -> list[list[int]]:
    """The walks' numbers in groups of like length, each of which pads to about `cells` steps at most."""
    groups: list[list[int]] = []
    for number in sorted(range(len(walks)), key=lambda number: len(walks[number].symbols)):
        if not groups or (len(groups[-1]) + 1) * len(walks[number].symbols) > cells:
            groups.append([])
        groups[-1].append(number)
    return groups
