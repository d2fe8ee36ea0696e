"""Rewrites that keep a formula's meaning and change its paths, so that vectors learn what paths miss."""

import random

from ..optree import Kind, Node
from ..optree.notation import COMMUTATIVE
from ..optree.tree import FRACTION, NEGATION, OVER, PRODUCT, ROOT, SUM, SUP, UNDER

_ZERO, _ONE, _TWO = (Node(Kind.NUMBER, digit) for digit in "012")
_E = Node(Kind.VARIABLE, "e")
_RATE = 0.3


def rewrite(node: Node, rng: random.Random) -> Node:
    """The tree with some of its operators, chosen at random, in an equivalent form or order."""
    if not node.children:
        return node
    children = [rewrite(child, rng) for child in node.children]
    if rng.random() < _RATE and not any(child.head in (UNDER, OVER) for child in children):
        if equal := _equivalent(node.label, children):
            return equal
        if node.label in COMMUTATIVE:
            rng.shuffle(children)
    return _node(node.label, *children)


def _equivalent(label: str, operands: list[Node]) -> Node | None:
    first, last, pair = operands[0], operands[-1], len(operands) == 2
    if label == ROOT:
        return _node(SUP, first, _node(FRACTION, _ONE, last if pair else _TWO))
    if label == "exp" and len(operands) == 1:
        return _node(SUP, _E, first)
    if label == SUP and first == _E:
        return _node("exp", last)
    if label == FRACTION and first == _ONE and last.kind is not Kind.NUMBER:
        return _node(SUP, last, _node(NEGATION, _ONE))
    if label == FRACTION and first != _ONE and last.kind is Kind.NUMBER:
        return _node(PRODUCT, _node(FRACTION, _ONE, last), *_operands(first, PRODUCT))
    if label == "=" and pair and last == _ZERO and first.head == SUM and len(first.children) == 2:
        return _node("=", first.children[0], _negated(first.children[1]))
    if label == "=" and pair and first.head == SUM and last != _ZERO:
        return _node("=", _node(SUM, *first.children, *map(_negated, _operands(last, SUM))), _ZERO)
    return None


def _operands(node: Node, label: str) -> tuple[Node, ...]:
    return node.children if node.head == label else (node,)


def _negated(node: Node) -> Node:
    return node.children[0] if node.head == NEGATION else _node(NEGATION, node)


def _node(label: str, *children: Node) -> Node:
    return Node(Kind.FUNCTION, label, children)
