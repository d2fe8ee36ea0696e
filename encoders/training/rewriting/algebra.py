"""The laws of sums, products, quotients and powers."""

from random import Random

from ...optree import Node
from ...optree.shapes import factors_of
from ...optree.tree import FRACTION, NEGATION, PRODUCT, ROOT, SUM, SUP
from .building import (
    ONE,
    TWO,
    added,
    call,
    difference,
    divided,
    multiplied,
    negated,
    operands_of,
    raised,
    without,
)


def quotient_of(term: Node) -> tuple[Node, Node]:
    """The numerator, with the term's sign, and the denominator."""
    if operands_of(term, NEGATION, 1):
        above, below = quotient_of(term.children[0])
        return negated(above), below
    above, below = operands_of(term, FRACTION, 2) or (term, ONE)
    return above, below


def _expand_product(node: Node, rng: Random) -> Node | None:
    """`a(b+c)` is `ab+ac`."""
    for position, factor in enumerate(node.children):
        if terms := operands_of(factor, SUM):
            return added(multiplied([*without(node.children, position), term]) for term in terms)
    return None


def _take_out_factor(node: Node, rng: Random) -> Node | None:
    """`ab-ac+d` is `a(b-c)+d`."""
    signed = [bool(operands_of(term, NEGATION, 1)) for term in node.children]
    factors = [
        factors_of(negated(term) if sign else term) for term, sign in zip(node.children, signed, strict=True)
    ]
    for common in rng.choice(factors):
        inside, outside = [], []
        for term, sign, term_factors in zip(node.children, signed, factors, strict=True):
            if common in term_factors:
                rest = multiplied(without(term_factors, term_factors.index(common)))
                inside.append(negated(rest) if sign else rest)
            else:
                outside.append(term)
        if len(inside) > 1 and common != ONE:
            return added([multiplied([common, added(inside)]), *outside])
    return None


def _split_fraction(node: Node, rng: Random) -> Node | None:
    """`(a+b)/c` is `a/c+b/c`."""
    above, below = quotient_of(node)
    terms = operands_of(above, SUM)
    return added(ONE if term == below else divided(term, below) for term in terms) if terms else None


def _join_fractions(node: Node, rng: Random) -> Node | None:
    """`a/b+c` is `(a+cb)/b`."""
    quotients = list(map(quotient_of, node.children))
    belows = [below for below in dict.fromkeys(below for _, below in quotients) if below != ONE]
    if not 1 <= len(belows) <= 2:
        return None
    terms = (multiplied([above, *(part for part in belows if part != below)]) for above, below in quotients)
    return divided(added(terms), multiplied(belows))


def _expand_square(node: Node, rng: Random) -> Node | None:
    """`(a-b)^2` is `a^2-2ab+b^2`."""
    terms = operands_of(node.children[0], SUM, 2)
    if not terms or node.children[-1] != TWO:
        return None
    sizes = [negated(term) if operands_of(term, NEGATION, 1) else term for term in terms]
    first, last = (size if size == ONE else raised(size, TWO) for size in sizes)
    return added([first, multiplied([TWO, *terms]), last])


def _factor_squares(node: Node, rng: Random) -> Node | None:
    """`a^2-b^2` is `(a-b)(a+b)`."""
    if len(node.children) != 2:
        return None
    squares = node.children[0], negated(node.children[1])
    roots = [square.children[0] if square.children else square for square in squares]
    if not all(square == ONE or operands_of(square, SUP, 2)[1:] == (TWO,) for square in squares):
        return None
    return multiplied([difference(*roots), added(roots)])


def _spread_power(node: Node, rng: Random) -> Node | None:
    """`(ab)^n` is `a^n b^n`, and likewise for a quotient and under a root."""
    base, *rest = node.children
    if base.head not in (PRODUCT, FRACTION):
        return None
    powers = (part if part == ONE else call(node.label, part, *rest) for part in base.children)
    return call(base.label, *powers)


def _join_powers(node: Node, rng: Random) -> Node | None:
    """`a^n b^n` is `(ab)^n`, and likewise for a quotient."""
    powers = [operands_of(child, SUP, 2) for child in node.children]
    if len(powers) < 2 or not all(power and power[1] == powers[0][1] for power in powers):
        return None
    return raised(call(node.label, *(power[0] for power in powers)), powers[0][1])


def _split_exponent(node: Node, rng: Random) -> Node | None:
    """`x^{a+b}` is `x^a x^b`."""
    base, terms = node.children[0], operands_of(node.children[-1], SUM, 2)
    if not terms:
        return None
    return multiplied(
        base if term == ONE else divided(ONE, base) if term == negated(ONE) else raised(base, term)
        for term in terms
    )


def _spread_sign(node: Node, rng: Random) -> Node | None:
    """`-(a-b)` is `-a+b`."""
    terms = operands_of(node.children[0], SUM)
    return added(map(negated, terms)) if terms else None


RULES = [
    ([PRODUCT], _expand_product),
    ([SUM], _take_out_factor),
    ([FRACTION], _split_fraction),
    ([SUM], _join_fractions),
    ([SUP], _expand_square),
    ([SUM], _factor_squares),
    ([SUP, ROOT], _spread_power),
    ([PRODUCT, FRACTION], _join_powers),
    ([SUP], _split_exponent),
    ([NEGATION], _spread_sign),
]
