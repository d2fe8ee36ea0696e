"""Equations and inequalities, rearranged or put in other words."""

from random import Random

from ...optree import Node
from ...optree.shapes import factors_of, is_statement
from ...optree.tree import ROOT, SUP, UNDER
from .algebra import quotient_of
from .building import (
    ONE,
    TWO,
    ZERO,
    added,
    call,
    difference,
    divided,
    multiplied,
    negated,
    operands_of,
    raised,
    terms_of,
    without,
)

_RELATIONS = ["=", "<", r"\le"]


def _sides(node: Node) -> tuple[Node, ...]:
    """The two sides, or none for a chain or a line that goes on from another."""
    plain = len(node.children) == 2 and not any(side.is_empty or is_statement(side) for side in node.children)
    return node.children if plain else ()


def _move_term(node: Node, rng: Random) -> Node | None:
    """`a+b=c` is `a=c-b`, and `a=c` is `a-c=0`."""
    if not (sides := _sides(node)):
        return None
    turn = rng.choice((1, -1))
    source, target = sides[::turn]
    terms = terms_of(source)
    if len(terms) == 1 and (ZERO in sides or not all(side.children for side in sides)):
        return None
    position = rng.randrange(len(terms))
    return call(node.label, *(added(without(terms, position)), difference(target, terms[position]))[::turn])


def _clear_denominators(node: Node, rng: Random) -> Node | None:
    """`a/b=c` is `a=cb`."""
    if not (sides := _sides(node)) or ZERO in sides:
        return None
    (left, left_below), (right, right_below) = map(quotient_of, sides)
    if left_below == right_below:
        return None
    return call(node.label, multiplied([left, right_below]), multiplied([right, left_below]))


def _divide(node: Node, rng: Random) -> Node | None:
    """`ab=c` is `a=c/b`."""
    if not (sides := _sides(node)) or ZERO in sides:
        return None
    turn = rng.choice((1, -1))
    source, target = sides[::turn]
    if len(factors := factors_of(source)) < 2:
        return None
    position = rng.randrange(len(factors))
    return call(
        node.label, *(multiplied(without(factors, position)), divided(target, factors[position]))[::turn]
    )


def _invert(node: Node, rng: Random) -> Node | None:
    """A root, a square, an exponential or a logarithm of one side is its inverse of the other."""
    for turn in (1, -1) if _sides(node) else ():
        source, target = node.children[::turn]
        inverses = {ROOT: raised(target, TWO), "exp": call("log", target), "log": call("exp", target)}
        if operands_of(source, SUP, 2)[1:] == (TWO,):
            inverse = call(ROOT, target)
        elif len(source.children) == 1 and source.label in inverses:
            inverse = inverses[source.label]
        else:
            continue
        if target not in (ZERO, ONE):
            return call(node.label, *(source.children[0], inverse)[::turn])
    return None


def _open_bars(node: Node, rng: Random) -> Node | None:
    """`|a|<b` is `-b<a<b`."""
    if not (sides := _sides(node)) or not (inside := operands_of(sides[0], "|…|", 1)):
        return None
    return call(node.label, negated(sides[1]), inside[0], sides[1])


def _tend(node: Node, rng: Random) -> Node | None:
    r"""`\lim a=b` is `a\to b`."""
    if not (sides := _sides(node)) or not (parts := operands_of(sides[0], "lim", 2)):
        return None
    return call(r"\to", parts[0], sides[1]) if parts[1].head == UNDER else None


def _divides(node: Node, rng: Random) -> Node | None:
    r"""`a\equiv b\pmod n` is `n\mid a-b`."""
    if not (sides := _sides(node)) or not (parts := operands_of(sides[1], r"\bmod", 2)):
        return None
    return call(r"\mid", parts[1], difference(sides[0], parts[0]))


RULES = [
    (_RELATIONS, _move_term),
    (_RELATIONS, _clear_denominators),
    (_RELATIONS, _divide),
    (_RELATIONS, _invert),
    (["<", r"\le"], _open_bars),
    (["="], _tend),
    ([r"\equiv"], _divides),
]
