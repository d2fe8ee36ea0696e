"""The operator tree, and the labels of the nodes that stand for no single written symbol."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Any, NamedTuple


class Kind(IntEnum):
    """FORTE's five symbol types."""

    NUMBER = 0
    FUNCTION = 1
    VARIABLE = 2
    TEXT = 3
    OTHER = 4


NUMBER, FUNCTION, VARIABLE, TEXT, OTHER = Kind

SUM = "+"
NEGATION = "-"
PRODUCT = r"\cdot"
FRACTION = r"\frac"
ROOT = r"\sqrt"
SUB = "_"
SUP = "^"
PRIME = "'"
PRESUB = "presub"
PRESUP = "presup"
UNDER = "under"
OVER = "over"
APPLY = "apply"
INDEX = "index"
DIFFERENTIAL = "d"
LIST = ","
MATRIX = "matrix"
CASES = "cases"
ROW = "row"
DOTS = r"\dots"
WILDCARD = r"\qvar{"
# A fence is labelled by its two brackets with this between them; "." is a missing bracket.
GAP = "…"
TUPLE = "(…)"  # with one child it is a bracket that counts, as in `g^{(k)}` and `∇·(ρv)`
SQUARE = "[…]"
SET = r"\{…\}"
RESTRICTION = ".…|"


class Node(NamedTuple):
    """A symbol and its operands. `start` and `end` locate it in the LaTeX; equality ignores them."""

    kind: Kind
    label: str
    children: tuple[Node, ...] = ()
    start: int = 0
    end: int = 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self[:3] == other[:3]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self[:3])

    def __str__(self) -> str:
        """The tree on one line, as in `(+ a (- b))`."""
        label = f'"{self.label}"' if self.kind is TEXT else self.label or "∅"
        return f"({label} {' '.join(map(str, self.children))})" if self.children else label

    @property
    def head(self) -> str:
        """The operator that this node applies; empty for a leaf, whatever its label."""
        return self.label if self.children else ""

    @property
    def is_empty(self) -> bool:
        """Whether this stands for an operand that is not written, as on the left of `=x`."""
        return not self.label

    @property
    def is_wildcard(self) -> bool:
        return self.kind is OTHER and self.label.startswith(WILDCARD)

    def walk(self) -> Iterator[Node]:
        """Every node, depth first, parents before children."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(node.children[::-1])

    def to_dict(self) -> dict[str, Any]:
        """The canonical form for JSON, with no source positions."""
        fields: dict[str, Any] = {"type": self.kind.name.lower(), "label": self.label}
        if self.children:
            fields["children"] = [child.to_dict() for child in self.children]
        return fields


def branch(label: str, children: Sequence[Node], start: int, end: int) -> Node:
    return tuple.__new__(Node, (FUNCTION, label, tuple(children), start, end))  # quicker than calling Node


def empty(position: int) -> Node:
    return Node(OTHER, "", (), position, position)
