"""Kinds of match, beside a slow twin that tries every renaming."""

import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from forte import parse
from forte.encoders.optree import Kind, Node
from forte.encoders.optree.notation import COMMUTATIVE
from forte.encoders.packing import concatenate, pack
from forte.retriever.ranking.kinds import KINDS, match_kinds


def kind(query, formula):
    query, formula = (parse(one).tree if isinstance(one, str) else one for one in (query, formula))
    return KINDS[match_kinds(pack(query)[1], concatenate([pack(formula)[1]]), np.zeros(1, np.int64))[0]]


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
        assert kind(*pair) == slow_kind(*pair), list(map(str, pair))
        seen[kind(*pair)] += 1
    assert len(seen) == 5 and min(seen.values()) > 50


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
        ("a^2+b^2", "x^2+y^2+2xy", "contains"),
        ("a^2+a", "x^2+y+z", "similar"),
    ],
)
def test_a_renaming_is_one_to_one_throughout(query, formula, expected):
    assert kind(query, formula) == expected
