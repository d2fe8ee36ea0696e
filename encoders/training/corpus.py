"""The formulas to train on: each distinct tree once, split for testing, with the company that it keeps."""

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
    """Decided by the tree alone, so no formula is on both sides, in any spelling or in any corpus."""
    return key % _HELD_OUT_ONE_IN == 0


class Split:
    """One side of a corpus. Formulas are known by their numbers in it."""

    def __init__(self) -> None:
        self.trees: list[Node] = []
        self.packed: list[Packed] = []
        self._groups: dict[str, list[int]] = {}
        self._places: list[tuple[list[int], int]] = []  # where each formula was first seen

    def __len__(self) -> int:
        return len(self.trees)

    def add(self, tree: Node, packed: Packed, group: str) -> int:
        members = self._groups.setdefault(group, [])
        self._places.append((members, len(members)))
        members.append(len(self.trees))
        self.trees.append(tree)
        self.packed.append(packed)
        return members[-1]

    def repeat(self, number: int, group: str) -> None:
        self._groups.setdefault(group, []).append(number)

    @cached_property
    def by_size(self) -> list[int]:
        numbers: list[int] = np.argsort([len(tree) for tree in self.packed], kind="stable").tolist()
        return numbers

    def associate(self, number: int, rng: random.Random) -> int | None:
        """Another formula from near this one in its post, thread or document."""
        members, place = self._places[number]
        near = [other for other in members[max(place - _NEAR, 0) : place + _NEAR + 1] if other != number]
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
    """The tree made of subtrees seen before where it can be, which takes a fraction of the memory."""
    children = tuple([_share(child, shared) for child in node.children])
    key = (node.kind, node.label, *map(id, children))
    return shared.get(key) or shared.setdefault(key, Node(node.kind, node.label, children))
