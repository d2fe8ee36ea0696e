"""The compiled search for wildcards' values, beside a slow twin that shares out operands in every way."""

import random
from itertools import product

import numpy as np

from forte import parse
from forte.encoders.optree import Kind, Node
from forte.encoders.optree.wildcards import Reading
from forte.encoders.packing import MARKS, concatenate, pack
from forte.retriever.ranking.alignment.substitution import substituted_kinds, substitution
from forte.retriever.ranking.kinds import CONTAINS, EXACT, RENAMED, SIMILAR

FREE = ("+", r"\cdot")


def form(node):
    below = list(map(form, node.children))
    return node.label, tuple(sorted(below) if node.label in FREE else below)


def placings(ours, theirs, known, may_spare=False):
    """Each extension of the `known` letters and values under which `ours` is `theirs`."""
    if ours.is_wildcard or ours.kind is theirs.kind is Kind.VARIABLE:
        others = [value for name, value in known.items() if name != ours.label and name.isalpha()]
        if known.get(ours.label, form(theirs)) == form(theirs) and (
            ours.is_wildcard or form(theirs) not in others
        ):
            yield known | {ours.label: form(theirs)}
    elif ours.label == theirs.label and ours.label not in FREE:
        yield from placed_in_turn(list(zip(ours.children, theirs.children, strict=True)), known)
    elif ours.label == theirs.label:
        for owners in product(range(len(ours.children) + may_spare), repeat=len(theirs.children)):
            pairs = []
            for at, child in enumerate(ours.children):
                taken = tuple(one for one, owner in zip(theirs.children, owners, strict=True) if owner == at)
                if len(taken) == 1 or (taken and child.is_wildcard):
                    pairs.append((child, taken[0] if len(taken) == 1 else theirs._replace(children=taken)))
            if len(pairs) == len(ours.children):
                yield from placed_in_turn(pairs, known)


def placed_in_turn(pairs, known):
    if not pairs:
        yield known
    for more in placings(*pairs[0], known) if pairs else ():
        yield from placed_in_turn(pairs[1:], more)


def slow_kind(query, formula):
    wholes = list(placings(query, formula, {}))
    if any(all(value[0] == name for name, value in known.items() if name.isalpha()) for known in wholes):
        return EXACT
    parts = (known for node in formula.walk() for known in placings(query, node, {}, may_spare=True))
    return RENAMED if wholes else SIMILAR if next(parts, None) is None else CONTAINS


def random_latex(draw, leaves, depth):
    if not depth or draw.random() < 0.3:
        return draw.choice(leaves)
    first, second = (random_latex(draw, leaves, depth - 1) for _ in range(2))
    return draw.choice([f"({first}+{second})", rf"({first}\cdot {second})", rf"\frac{{{first}}}{{{second}}}"])


def unmarked(tree: Node):
    """The twin knows no order that matters."""
    return pack(tree)[1] & ~MARKS


def test_the_kernel_agrees_with_its_slow_twin():
    draw, seen = random.Random(0), set()
    for _ in range(150):
        latex = random_latex(draw, ["?a", "?a", "?b", "x", "y", "2"], 2)
        query = parse(latex).tree
        if not query.children:
            continue
        values = [random_latex(draw, "xyz2", 1) for _ in range(2)]
        filled = latex.replace("?a", values[0]).replace("?b", values[1])
        texts = [filled, filled.replace("x", "w"), f"{filled}+z", random_latex(draw, "xy2", 3)]
        formulas = [tree for text in texts if len(list((tree := parse(text).tree).walk())) < 14]
        wishes, expected = (
            np.array(Reading(query, {}).wishes_of(query)),
            [slow_kind(query, one) for one in formulas],
        )
        trees = concatenate([unmarked(one) for one in formulas])
        assert (
            substituted_kinds(unmarked(query), wishes, trees, np.arange(len(formulas))).tolist() == expected
        ), texts
        assert [substitution(unmarked(query), wishes, unmarked(one)).kind for one in formulas] == expected
        seen.update(expected)
    assert seen == {EXACT, RENAMED, CONTAINS, SIMILAR}
