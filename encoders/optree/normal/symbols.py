"""One form for decimals, names and the fonts of vectors."""

import re
from collections.abc import Set
from fractions import Fraction
from functools import lru_cache

from ..notation import SYMBOLS
from ..tree import FRACTION, NUMBER, OTHER, SUB, TEXT, VARIABLE, Kind, Node
from .building import leaf_at, over, replaced

_ARROW, _BOLD = r"\vec", r"\mathbf{"
_DECIMAL = re.compile(r"\d?\.\d{1,3}|\d+\.0+")
# Other decimals are measurements, which are better compared with each other than with fractions.
DENOMINATORS = (2, 4, 5, 8, 10)
_NAME = re.compile(r"\\?[A-Za-z]{2,}")


def leaf(node: Node) -> tuple[str, Node] | None:
    """What this leaf's notation is about, and its normal form, if that is another."""
    found = _leaf(node.kind, node.label)
    if found is None:
        return None
    topic, kind, labels = found
    leaves = [leaf_at(node, kind, label) for label in labels]
    return topic, over(node, FRACTION, *leaves) if len(leaves) > 1 else leaves[0]


@lru_cache(maxsize=4096)
def _leaf(kind: Kind, label: str) -> tuple[str, Kind, tuple[str, ...]] | None:
    if kind is NUMBER and len(label) < 20 and _DECIMAL.fullmatch(label):
        value = Fraction(label)
        if value.denominator == 1:
            return "decimals", NUMBER, (str(value),)
        if value.denominator in (DENOMINATORS if value < 1 else DENOMINATORS[:1]):
            return "decimals", NUMBER, (str(value.numerator), str(value.denominator))
    # `\Var`, `\mathrm{Var}` and `\operatorname{var}` are one name. Capitals throughout, as in `SO`, count.
    if kind is TEXT and _NAME.fullmatch(label) and label.istitle():
        return "names", TEXT, (label.lower(),)
    if kind is OTHER and _NAME.fullmatch(label) and label not in SYMBOLS and label[0] == "\\":
        return "names", TEXT, (label[1:].lower() if label[1:].istitle() else label[1:],)
    return None


def has_vectors(labels: Set[str]) -> bool:
    return _ARROW in labels or _BOLD in "".join(labels)


def plain_vectors(tree: Node) -> Node | None:
    """Bold and arrow vectors as plain letters. One stays bold if its plain letter is there too."""
    nodes = list(tree.walk())
    # A plain letter with a subscript is a component of the vector, and one under an arrow is the vector.
    marked = {id(node.children[0]) for node in nodes if node.head in (SUB, _ARROW)}
    plain = {node.label for node in nodes if node.kind is VARIABLE and id(node) not in marked}

    def change(node: Node) -> Node | None:
        if node.kind is VARIABLE and node.label.startswith(_BOLD):
            letter = node.label[len(_BOLD) : -1]
            return None if letter in plain else node._replace(label=letter)
        if node.head != _ARROW:
            return None
        vector = node.children[0]
        if vector.kind is VARIABLE:
            return leaf_at(
                node, VARIABLE, f"{_BOLD}{vector.label}}}" if vector.label in plain else vector.label
            )
        return vector._replace(start=node.start, end=node.end) if vector.head == SUB else None

    changed = replaced(tree, change)
    return None if changed is tree else changed
