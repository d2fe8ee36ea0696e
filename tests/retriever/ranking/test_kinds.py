"""Kinds of match, beside a slow twin that tries every renaming."""

import random
from collections import Counter
from itertools import combinations, groupby, permutations

import numpy as np
import pytest

from forte import parse
from forte.encoders.optree import Kind, Node
from forte.encoders.optree.constants import fixed_letters
from forte.encoders.optree.notation import COMMUTATIVE
from forte.encoders.optree.order import kept_orders
from forte.encoders.packing import concatenate, pack
from forte.retriever.ranking.kinds import KINDS, claimed_and_loose_kinds, matched_nodes


def kind(query, formula, loose=False):
    query, formula = (parse(one).tree if isinstance(one, str) else one for one in (query, formula))
    return KINDS[
        claimed_and_loose_kinds(pack(query)[1], concatenate([pack(formula)[1]]), np.zeros(1, np.int64))[
            loose
        ][0]
    ]


def canonical(node, names=None):
    children = [canonical(child, names) for child in node.children]
    label = names[node.label] if names and node.kind is Kind.VARIABLE else node.label
    return label, tuple(sorted(children) if node.label in COMMUTATIVE else children)


def renamings(part, whole):
    ours, theirs = (
        {node.label for node in tree.walk() if node.kind is Kind.VARIABLE} for tree in (part, whole)
    )
    return [canonical(part, dict(zip(ours, new, strict=True))) for new in permutations(theirs, len(ours))]


def holds(whole, part):
    wanted = renamings(part, whole) if part.children else [canonical(part)]
    return any(
        (label, operands) == own
        or (operands and label == own[0] and label in COMMUTATIVE and Counter(operands) <= Counter(own[1]))
        for own in map(canonical, whole.walk())
        for label, operands in wanted
    )


def slow_kind(query, formula):
    if canonical(query) == canonical(formula):
        return "exact"
    if canonical(formula) in renamings(query, formula):
        return "renamed"
    return "contains" if holds(formula, query) else "part" if holds(query, formula) else "similar"


def marks(tree):
    nodes = list(tree.walk())
    labels = {node.label for node in nodes}
    return fixed_letters(tree, labels), kept_orders(nodes, labels)


def fits(ours, theirs, names, orders, partly=False):
    """Whether some order of the operands makes the two alike, and changes no order that is kept."""
    label = names[ours.label] if ours.kind is Kind.VARIABLE else ours.label
    count, others = len(ours.children), len(theirs.children)
    if label != theirs.label or (count != others and not (partly and label in COMMUTATIVE)):
        return False
    mine, its = orders.get(id(ours), [False] * count), orders.get(id(theirs), [False] * others)
    for places in permutations(range(others), count) if label in COMMUTATIVE else [range(count)]:
        crossed = [(a, b) for a, b in combinations(range(count), 2) if places[a] > places[b]]
        runs = [taken for taken, _ in groupby(at in places for at in range(others) if its[at])]
        if (
            sum(runs) < 2
            and not any((mine[a] and mine[b]) or (its[places[a]] and its[places[b]]) for a, b in crossed)
            and all(fits(ours.children[a], theirs.children[at], names, orders) for a, at in enumerate(places))
        ):
            return True
    return False


def slow_claim(query, formula):
    sizes = [len(list(tree.walk())) for tree in (query, formula)]
    part, whole = (query, formula) if sizes[0] <= sizes[1] else (formula, query)
    (our_fixed, orders), (their_fixed, more) = marks(part), marks(whole)
    ours, theirs = (
        sorted({node.label for node in tree.walk() if node.kind is Kind.VARIABLE}) for tree in (part, whole)
    )
    for new in [tuple(ours), *permutations(theirs, len(ours))]:
        names = dict(zip(ours, new, strict=True))
        changed = {old for old in names if old != names[old]}
        if any(old in our_fixed or names[old] in their_fixed for old in changed):
            continue
        if sizes[0] == sizes[1]:
            if fits(part, whole, names, orders | more):
                return "renamed" if changed else "exact"
        elif (part.children or not changed) and any(
            fits(part, node, names, orders | more, partly=True) for node in whole.walk()
        ):
            return "contains" if part is query else "part"
    return "similar"


def random_tree(rng, depth):
    if not depth or rng.random() < 0.15:
        return Node(Kind.NUMBER, "2") if rng.random() < 0.1 else Node(Kind.VARIABLE, rng.choice("abcd"))
    label = rng.choice(["+", "+", r"\cdot", "^"])
    count = 2 if label == "^" else rng.randint(2, 3)
    return Node(Kind.FUNCTION, label, tuple(random_tree(rng, depth - 1) for _ in range(count)))


def disguised(node, names, rng):
    """Renamed and reordered, now and then with one letter wrong or an operand left out."""
    children = [disguised(child, names, rng) for child in node.children]
    if node.label in COMMUTATIVE:
        children = rng.sample(children, len(children) if rng.random() < 0.8 else 2)
    label = rng.choice("abcd") if node.label in names and rng.random() < 0.1 else names.get(node.label)
    return Node(node.kind, label or node.label, tuple(children))


def test_the_kernel_agrees_with_its_slow_twin():
    rng, seen = random.Random(0), Counter()
    for _ in range(1500):
        tree = random_tree(rng, rng.randint(1, 3))
        source = tree if rng.random() < 0.7 else rng.choice(list(tree.walk()))
        pair = [tree, disguised(source, dict(zip("abcd", rng.sample("abcd", 4), strict=True)), rng)]
        rng.shuffle(pair)
        loose, claimed = kind(*pair, loose=True), kind(*pair)
        assert (loose, claimed) == (slow_kind(*pair), slow_claim(*pair)), list(map(str, pair))
        seen.update([loose, *["refused"] * (claimed != loose)])
    assert len(seen) == 6 and min(seen.values()) > 50


@pytest.mark.parametrize(
    ("query", "formula", "partners"),
    [
        ("AB", "BA", [0, 1, 2]),
        ("ab", "ba", [0, 2, 1]),
        ("a^2", "x^2+a^2", [4, 5, 6]),
        ("1+a^2", "b^2", [-1, -1, 0, 1, 2]),
    ],
)
def test_the_matched_nodes_bear_out_the_claim(query, formula, partners):
    assert matched_nodes(*(pack(parse(one).tree)[1] for one in (query, formula))).tolist() == partners


@pytest.mark.parametrize(
    ("query", "formula", "expected"),
    [
        (r"\sin a\cos b+\cos a\sin b", r"\sin x\cos x+\sin y\cos y", "similar"),
        (r"\sin a\cos b+\cos a\sin b", r"\sin y\cos x+\sin x\cos y", "renamed"),
        ("a^b+b^a", "x^x+y^y", "similar"),
        ("a^b+b^a", r"\sqrt{x^x+y^y}", "similar"),
        ("ab+bc+cd+de+ef+fa", "ab+bc+ca+de+ef+fd", "similar"),
        ("ab+bc+cd+de+ef+fa", "uw+xz+uz+vy+wy+vx", "renamed"),
        ("a+b", "x+y+z", "contains"),
        ("A^TA", "A^TBA", "similar"),
        ("A^TA", "BA^TA", "contains"),
        ("a^2+b^2", "x^2+y^2+2xy", "contains"),
        ("a^2+a", "x^2+y+z", "similar"),
    ],
)
def test_a_renaming_is_one_to_one_throughout(query, formula, expected):
    assert kind(query, formula) == expected
