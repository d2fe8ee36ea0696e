import random

import numpy as np
import pytest

from forte import parse
from forte.encoders.optree import to_latex
from forte.encoders.optree.normal import normalise
from forte.encoders.packing import pack
from forte.encoders.training.corpus import Corpus, Row
from forte.encoders.training.rewriting import rewrite
from forte.encoders.training.teacher import Teacher
from forte.encoders.training.variation import vary


def test_no_tree_is_on_both_sides_in_any_spelling():
    spellings = [spelling % number for number in range(300) for spelling in ("x^{%d}", "$ {x} ^ { %d } $")]
    corpus = Corpus(Row(spelling, "") for spelling in [*spellings, ""])
    assert len(corpus.held_out) > 5
    assert (
        len({*corpus.training.trees, *corpus.held_out.trees})
        == len(corpus.training) + len(corpus.held_out)
        == 300
    )


def test_an_associate_is_from_the_same_passage():
    split = Corpus([Row("a", "1"), Row("b", "2"), Row("c", "1"), Row("d", "3")]).training
    labels = [tree.label for tree in split.trees]
    assert labels[split.associate(labels.index("a"), random.Random(0))] == "c"
    assert split.associate(labels.index("d"), random.Random(0)) is None


def test_the_teacher_prefers_a_formula_in_other_letters(corpus):
    packed = [pack(parse(text).tree)[1] for text in ("a^2+b^2=c^2", "x^2+y^2=z^2", r"\int f")]
    same, renamed, other = Teacher(corpus.training.packed).similarities(packed)[0]
    assert same == pytest.approx(1) and same > renamed > 0.5 > other


def value(node):
    operands = [value(child) for child in node.children]
    rules = {
        "+": lambda: sum(operands),
        "-": lambda: -operands[0],
        r"\cdot": lambda: np.prod(operands),
        r"\frac": lambda: operands[0] / operands[1],
        "^": lambda: operands[0] ** operands[1],
        r"\sqrt": lambda: operands[0] ** (1 / [*operands, 2][1]),
        "exp": lambda: np.exp(operands[0]),
    }
    return (
        rules[node.label]()
        if operands
        else {"x": 1.3, "y": 0.7, "e": np.e}.get(node.label) or float(node.label)
    )


def test_rewriting_keeps_a_formulas_value():
    tree = normalise(parse(r"\frac{x(y+2)}{3}-\sqrt[3]{x+\frac1y}+e^{\sqrt x}\exp(y)+(x-y)^2+y^{x+1}").tree)
    rewritten = {rewrite(tree, random.Random(seed)) for seed in range(50)}
    assert len(rewritten) > 20
    assert [value(one) for one in rewritten] == pytest.approx([value(tree)] * len(rewritten))


def test_a_variation_is_a_tree_that_can_be_written(trees):
    rng = random.Random(0)
    varied = [rewrite(vary(tree, rng.choice(trees), rng), rng) for tree in trees * 20]
    assert all(map(to_latex, (tree for tree in varied if not tree.is_empty)))
    assert len(set(varied)) > 10 * len(trees)
