"""Which children each operator takes, learned from the corpus, so that every decoded tree is valid."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from ..optree import Kind, Node
from ..optree.tree import OVER, ROW, UNDER
from .vocabulary import Vocabulary

# What can come next among a node's children. Limits and rows are parts of some operators, not operands.
OPERAND, FINISH = "operand", "finish"
PARTS = (UNDER, OVER, ROW)
_MANY = 3  # An operator that takes this many operands takes any number.


class Slot(NamedTuple):
    """A node that awaits a child: its operator, how many operands it has so far, and the last role."""

    operator: int
    operands: int = 0
    last: str = ""

    def after(self, role: str) -> "Slot":
        return Slot(self.operator, min(self.operands + (role == OPERAND), _MANY), role)


def role_of(kind: Kind, label: str) -> str:
    return label if kind is Kind.FUNCTION and label in PARTS else OPERAND


class Grammar:
    def __init__(self, rules: Iterable[Sequence[int | str]]) -> None:
        """Each rule is a slot's three fields, and a role that may fill it."""
        self.rules = sorted(map(tuple, rules))
        self._roles: dict[object, frozenset[str]] = defaultdict(frozenset)
        for *slot, role in self.rules:
            self._roles[tuple(slot)] |= {str(role)}

    @classmethod
    def observe(cls, trees: Iterable[Node], vocabulary: Vocabulary) -> Self:
        """The rules that these trees use."""
        rules = set()
        for tree in trees:
            for node in tree.walk():
                if node.kind is not Kind.FUNCTION:
                    continue
                slot = Slot(vocabulary.id_of(node))
                for child in node.children:
                    role = role_of(child.kind, child.label)
                    rules.add((*slot, role))
                    slot = slot.after(role)
                    if slot[1:] == (_MANY, OPERAND):
                        rules.add((*slot, FINISH))
                rules.add((*slot, FINISH))
        return cls(rules)

    def roles(self, slot: Slot) -> frozenset[str]:
        """What may come next. A slot that the corpus never had can only be finished."""
        return self._roles.get(slot, frozenset([FINISH]))
