"""Arithmetic on trees, for the rules to be written in."""

from collections.abc import Iterable

from ...optree import Kind, Node
from ...optree.shapes import flattened
from ...optree.tree import FRACTION, NEGATION, PRODUCT, SUM, SUP, branch

ZERO, ONE, TWO = (Node(Kind.NUMBER, digit) for digit in "012")


def call(label: str, *operands: Node) -> Node:
    return branch(label, operands, 0, 0)


def operands_of(node: Node, label: str, count: int | None = None) -> tuple[Node, ...]:
    """The operands if the node is this operator, with `count` of them if that is given. Otherwise none."""
    return node.children if node.label == label and count in (None, len(node.children)) else ()


def terms_of(node: Node) -> tuple[Node, ...]:
    return operands_of(node, SUM) or (node,)


def added(terms: Iterable[Node]) -> Node:
    return _joined(SUM, terms, ZERO)


def multiplied(factors: Iterable[Node]) -> Node:
    return _joined(PRODUCT, factors, ONE)


def negated(node: Node) -> Node:
    if node == ZERO:
        return node
    return node.children[0] if operands_of(node, NEGATION, 1) else call(NEGATION, node)


def difference(left: Node, right: Node) -> Node:
    return added([left, *map(negated, terms_of(right))])


def divided(above: Node, below: Node) -> Node:
    return above if below == ONE else call(FRACTION, above, below)


def raised(base: Node, exponent: Node) -> Node:
    return call(SUP, base, exponent)


def shifted(node: Node, step: int) -> Node:
    """The node plus a whole number, which is merged with any that it has."""
    others = []
    for term in terms_of(node):
        sign, size = (-1, term.children[0]) if operands_of(term, NEGATION, 1) else (1, term)
        if size.kind is Kind.NUMBER and size.label.isdecimal():
            step += sign * int(size.label)
        else:
            others.append(term)
    number = Node(Kind.NUMBER, str(abs(step)))
    return added([*others, negated(number) if step < 0 else number])


def without(nodes: tuple[Node, ...], position: int) -> tuple[Node, ...]:
    return nodes[:position] + nodes[position + 1 :]


def substituted(tree: Node, old: Node, new: Node) -> Node:
    """The tree with `new` wherever it has `old`. Sums within sums are merged, and so are products."""
    if tree.label == old.label and tree == old:
        return new
    if not tree.children:
        return tree
    children = [substituted(child, old, new) for child in tree.children]
    return (flattened if tree.label in (SUM, PRODUCT) else branch)(tree.label, children, 0, 0)


def _joined(label: str, operands: Iterable[Node], neutral: Node) -> Node:
    kept = [operand for operand in operands if operand != neutral] or [neutral]
    return flattened(label, kept, 0, 0) if len(kept) > 1 else kept[0]
