"""Sums, products and integrals over a variable."""

from random import Random
from typing import NamedTuple

from ...optree import Kind, Node
from ...optree.normal.building import replaced
from ...optree.shapes import factors_of
from ...optree.tree import DIFFERENTIAL, DOTS, OVER, PRODUCT, SUM, SUP, UNDER
from .algebra import quotient_of
from .building import ONE, ZERO, added, call, divided, multiplied, operands_of, shifted, substituted

_SUM, _PRODUCT, _INTEGRAL, _INFINITY = r"\sum", r"\prod", r"\int", r"\infty"


class _Series(NamedTuple):
    term: Node
    variable: Node
    first: Node
    last: Node

    def term_at(self, value: Node) -> Node:
        return replaced(substituted(self.term, self.variable, value), _simplified)


def _series(node: Node) -> _Series | None:
    if [child.head for child in node.children[1:]] != [UNDER, OVER]:
        return None
    term, under, over = node.children
    start = operands_of(under.children[0], "=", 2)
    if not start or start[0].kind is not Kind.VARIABLE:
        return None
    return _Series(term, start[0], start[1], over.children[0])


def _simplified(node: Node) -> Node | None:
    """A node whose operands have just become numbers, as an author would write it."""
    if node.head == SUM:
        return shifted(node, 0)
    if node.head == PRODUCT:
        return ZERO if ZERO in node.children else multiplied(node.children)
    if node.head == SUP:
        return {ZERO: ONE, ONE: node.children[0]}.get(node.children[1])
    return None


def _write_out(node: Node, rng: Random) -> Node | None:
    """A series is its first terms, dots, and any last term."""
    if not (series := _series(node)):
        return None
    terms = [series.term_at(shifted(series.first, step)) for step in range(rng.choice((2, 3)))]
    terms.append(Node(Kind.OTHER, DOTS))
    if series.last.label != _INFINITY:
        terms.append(series.term_at(series.last))
    return added(terms) if node.label == _SUM else multiplied(terms)


def _shift_index(node: Node, rng: Random) -> Node | None:
    """A series from 1 to `n` is one from 0 to `n-1`, or the reverse."""
    if not (series := _series(node)):
        return None
    step = 1 if series.first == ZERO else -1
    last = series.last if series.last.label == _INFINITY else shifted(series.last, step)
    start = call("=", series.variable, shifted(series.first, step))
    return call(
        node.label, series.term_at(shifted(series.variable, -step)), call(UNDER, start), call(OVER, last)
    )


def _split_terms(node: Node, rng: Random) -> Node | None:
    """The sum or the integral of `a+b` is that of `a` and that of `b`."""
    terms = operands_of(node.children[0], SUM)
    return added(call(node.label, term, *node.children[1:]) for term in terms) if terms else None


def _take_out_constants(node: Node, rng: Random) -> Node | None:
    """The factors that do not depend on the variable may stand before a sum or an integral."""
    series, rest = _series(node), node.children[1:]
    variables = [series.variable] if series else [dx.children[0] for dx in rest if dx.head == DIFFERENTIAL]
    constant: tuple[list[Node], list[Node]] = [], []
    varying: tuple[list[Node], list[Node]] = [], []
    for side, part in enumerate(quotient_of(node.children[0])):
        for factor in factors_of(part):
            (varying if any(leaf in variables for leaf in factor.walk()) else constant)[side].append(factor)
    outside, inside = (divided(*map(multiplied, sides)) for sides in (constant, varying))
    return multiplied([outside, call(node.label, inside, *rest)]) if ONE not in (outside, inside) else None


RULES = [
    ([_SUM, _PRODUCT], _write_out),
    ([_SUM, _PRODUCT], _shift_index),
    ([_SUM, _INTEGRAL], _split_terms),
    ([_SUM, _INTEGRAL], _take_out_constants),
]
