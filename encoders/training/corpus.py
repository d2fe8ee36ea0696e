"""The formulas to train on: each distinct tree once, with its neighbours, and a held-out part."""

import hashlib
import random
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ...errors import FormulaError, ForteError
from ..optree import Node, parse_searchable
from ..packing import Packed, pack

_HELD_OUT_ONE_IN = 20
_NEAR = 4  # how far apart in reading order two associated formulas may be


def is_held_out(key: int) -> bool:
    """It depends on the tree's key alone, so no formula is in both parts, in any spelling or corpus."""
    return key % _HELD_OUT_ONE_IN == 0


class Split:
    """The training or the held-out part of a corpus. A formula's number is its position in `trees`."""

    def __init__(self) -> None:
        self.trees: list[Node] = []
        self.packed: list[Packed] = []
        self._groups: dict[str, list[int]] = {}
        self._first_seen: list[tuple[list[int], int]] = []  # each formula's first group, and position in it

    def __len__(self) -> int:
        return len(self.trees)

    def add(self, tree: Node, packed: Packed, group: str) -> int:
        """Add a formula from the thread or document `group`, and return its number."""
        members = self._groups.setdefault(group, [])
        self._first_seen.append((members, len(members)))
        members.append(len(self.trees))
        self.trees.append(tree)
        self.packed.append(packed)
        return members[-1]

    def repeat(self, number: int, group: str) -> None:
        """Record another occurrence of a formula, so that it is a neighbour there too."""
        self._groups.setdefault(group, []).append(number)

    @cached_property
    def by_size(self) -> list[int]:
        numbers: list[int] = np.argsort([len(tree) for tree in self.packed], kind="stable").tolist()
        return numbers

    def associate(self, number: int, rng: random.Random) -> int | None:
        """Another formula from near this one in its post, thread or document."""
        members, position = self._first_seen[number]
        near = [
            other for other in members[max(position - _NEAR, 0) : position + _NEAR + 1] if other != number
        ]
        return rng.choice(near) if near else None


class Corpus:
    def __init__(self, rows: Iterable[tuple[str, str]], *, training: bool = True) -> None:
        """Each row is a formula and the name of its thread or document. Unreadable ones are passed over.

        Without `training`, only the held-out side is kept.
        """
        self.training, self.held_out = Split(), Split()
        numbers: dict[int, int] = {}
        shared: dict[tuple[object, ...], Node] = {}
        for text, group in rows:
            try:
                tree = parse_searchable(text).tree
            except FormulaError:
                continue
            key, packed = pack(tree)
            split = self.held_out if is_held_out(key) else self.training
            if split is self.training and not training:
                continue
            if key in numbers:
                split.repeat(numbers[key], group)
            else:
                numbers[key] = split.add(_share(tree, shared), packed, group)
        self.digest = hashlib.sha256(np.array(list(numbers), "<i8").tobytes()).hexdigest()

    def check_trainable(self) -> None:
        if len(self.training) < 2:
            raise ForteError("training needs at least two different formulas that are not held out")


def _share(node: Node, shared: dict[tuple[object, ...], Node]) -> Node:
    """An equal tree that reuses the subtrees in `shared`, which takes a fraction of the memory."""
    children = tuple([_share(child, shared) for child in node.children])
    key = (node.kind, node.label, *map(id, children))
    return shared.get(key) or shared.setdefault(key, Node(node.kind, node.label, children))
