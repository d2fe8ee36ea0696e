"""The identities of named functions, as a table of patterns in LaTeX."""

from functools import partial
from random import Random

from ...optree import Kind, Node, parse
from ...optree.normal import normalise
from ...optree.shapes import flattened
from ...optree.tree import PRODUCT, SUM, branch

# Each is used in both directions. The letters `a`, `b` and `c` stand for any subtree.
IDENTITIES = [
    (r"\tan a", r"\frac{\sin a}{\cos a}"),
    (r"\cot a", r"\frac{\cos a}{\sin a}"),
    (r"\sec a", r"\frac1{\cos a}"),
    (r"\csc a", r"\frac1{\sin a}"),
    (r"\sin(2a)", r"2\sin a\cos a"),
    (r"\cos(2a)", r"\cos^2a-\sin^2a"),
    (r"\sin^2a", r"1-\cos^2a"),
    (r"\cos^2a", r"1-\sin^2a"),
    (r"\sin(a+b)", r"\sin a\cos b+\cos a\sin b"),
    (r"\cos(a+b)", r"\cos a\cos b-\sin a\sin b"),
    (r"\exp(ia)", r"\cos a+i\sin a"),
    (r"\sinh a", r"\frac{\exp(a)-\exp(-a)}2"),
    (r"\cosh a", r"\frac{\exp(a)+\exp(-a)}2"),
    (r"\tanh a", r"\frac{\exp(a)-\exp(-a)}{\exp(a)+\exp(-a)}"),
    (r"\exp(a+b)", r"\exp(a)\exp(b)"),
    (r"\exp(-a)", r"\frac1{\exp(a)}"),
    (r"\log(ab)", r"\log a+\log b"),
    (r"\log\frac ab", r"\log a-\log b"),
    (r"\log(a^b)", r"b\log a"),
    (r"\log_b a", r"\frac{\log a}{\log b}"),
    (r"\binom ab", r"\frac{a!}{b!(a-b)!}"),
    (r"(a+1)!", r"(a+1)\cdot a!"),
    (r"\Gamma(a+1)", r"a!"),
    (r"\sqrt[b]{a^c}", r"a^{c/b}"),
    (r"(a^b)^c", r"a^{bc}"),
]
_HOLES = "abc"


def _matches(pattern: Node, node: Node, filled: dict[str, Node]) -> bool:
    """Whether the node has this pattern. `filled` is given what stands for each letter."""
    if pattern.kind is Kind.VARIABLE and pattern.label in _HOLES:
        return filled.setdefault(pattern.label, node) == node
    return (
        pattern.label == node.label
        and len(pattern.children) == len(node.children)
        and all(_matches(*pair, filled) for pair in zip(pattern.children, node.children, strict=True))
    )


def _fill(pattern: Node, filled: dict[str, Node]) -> Node:
    if not pattern.children:
        return filled.get(pattern.label, pattern)
    children = [_fill(child, filled) for child in pattern.children]
    return (flattened if pattern.label in (SUM, PRODUCT) else branch)(pattern.label, children, 0, 0)


def _replace(pattern: Node, equal: Node, node: Node, rng: Random) -> Node | None:
    filled: dict[str, Node] = {}
    return _fill(equal, filled) if _matches(pattern, node, filled) else None


_TREES = [[normalise(parse(side).tree) for side in identity] for identity in IDENTITIES]
RULES = [
    ([pattern.label], partial(_replace, pattern, equal))
    for sides in _TREES
    for pattern, equal in (sides, sides[::-1])
]
