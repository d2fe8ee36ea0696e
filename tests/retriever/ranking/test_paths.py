import math
from collections import Counter

import numpy as np
import pytest

from forte import parse
from forte.encoders.packing import concatenate, pack, prominence
from forte.encoders.paths import terms_of, weighted_terms
from forte.retriever.ranking import paths as scoring
from forte.retriever.ranking.parameters import DEFAULTS
from forte.retriever.ranking.query import analyse_formula
from forte.retriever.ranking.weights import weigh
from forte.retriever.sources import Sources


def packed(text):
    return pack(parse(text).tree)[1]


def test_path_scores_agree_with_a_slow_twin():
    trees = [packed(row.formula) for row in Sources([], "sample")]
    formulas = [Counter(terms_of(tree)) for tree in trees]
    tree = packed(latex := r"\sum_{k=0}^n k^2 x^k")
    query, weights = Counter(terms_of(tree)), Counter()
    held = {term: sum(term in terms for terms in formulas) for term in sorted(query)}
    for term, share in zip(*weighted_terms(tree, 0.5, 0.5), strict=True):
        frequency = max(held[term], 1)
        weights[term] += share * math.log(1 + (len(trees) - frequency + 0.5) / (frequency + 0.5))

    def score(terms):
        shared = sum(weights[term] * count / query[term] for term, count in (query & terms).items())
        own = max(shared, terms.total() * weights.total() / query.total())
        return shared / (0.75 * weights.total() + 0.25 * own)

    formula = analyse_formula(parse(latex).tree)
    frequencies = np.array([held.get(term, 0) for term in formula.terms.tolist()])
    paths = weigh(formula, len(trees), frequencies, DEFAULTS).paths
    assert scoring.path_scores(paths, concatenate(trees)) == pytest.approx(list(map(score, formulas)))


def test_a_script_weighs_half_of_its_line():
    def weights(latex):
        return prominence(packed(latex), 0.5).tolist()

    assert weights("x+y^{a_b}") == [1, 1, 0.5, 1, 0.25, 0.5, 0.25]
    assert weights(r"\frac12+\frac1x") == [1, 0.5, 0.5, 0.5, 1, 1, 1]
