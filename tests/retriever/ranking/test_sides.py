import numpy as np
import pytest

from forte import parse
from forte.encoders.packing import links, pack
from forte.retriever.ranking.alignment.outlines import pattern_of
from forte.retriever.ranking.alignment.trees import align
from forte.retriever.ranking.parameters import DEFAULTS
from forte.retriever.ranking.sides import answering_sides, sides_of


def packed(latex):
    return pack(parse(latex).tree)[1]


@pytest.mark.parametrize(
    ("latex", "count"),
    [
        ("x+1", 1),
        (r"a=b\le c,\quad x>0", 5),
        (r"x,y\in A", 2),
        (r"\sum_{i=1}^n i", 1),
        (r"a\overset{1}{=}b", 2),
    ],
)
def test_sides_are_what_relations_and_connectives_join(latex, count):
    assert len(set(sides_of(packed(latex), links(packed(latex))[0]).tolist()) - {-1}) == count


@pytest.mark.parametrize(
    ("query", "formula", "kept"),
    [
        (r"\sqrt x", r"y=2^n=\sqrt t=\frac12", r"\sqrt t"),
        (r"n!=\sqrt x", r"n!=2^n=\sqrt t=\frac12", r"n!=\sqrt t"),
        (r"n!\le\sqrt x", r"1=n!\le 2^n=\sqrt t", r"n!\le\sqrt t"),
        (r"a^2=b!", r"x>0\implies c^2=d!,\quad y<1", r"c^2=d!"),
        (r"a^2=b!", r"c^2=d!", None),
        (r"\sqrt x", r"1+\sqrt x", None),
    ],
)
def test_a_formula_is_cut_down_to_the_sides_that_answer(query, formula, kept):
    ours, tree = packed(query), packed(formula)
    pattern = pattern_of(ours, np.ones(len(ours)), DEFAULTS.symbolic.alignment)
    alignment = align(pattern, tree)
    cut = answering_sides(
        sides_of(ours, links(ours)[0]), tree, alignment.partners, alignment.credits * pattern.query.weights
    )
    assert cut.tolist() == (packed(kept).tolist() if kept else [])
