"""The compiled alignment, beside a slow twin that works on trees by recursion."""

import random
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest

from forte import parse
from forte.encoders import packing
from forte.encoders.packing import ARITY, RENAMABLE, UNORDERED, WRAPPER, pack, prominence
from forte.encoders.training.variation import vary
from forte.retriever.ranking.alignment import trees as fast
from forte.retriever.sources import Sources


class Tree:
    """Nodes are their numbers, depth first."""

    def __init__(self, tree):
        self.words = pack(tree)[1].tolist()
        self.children = [[] for _ in self.words]
        for node, parent in enumerate(packing.links(np.array(self.words))[0][1:], 1):
            self.children[parent].append(node)

    def below(self, node):
        return {node}.union(*map(self.below, self.children[node]))

    def habits(self, letter):
        return sorted(
            (word | ARITY, 0 if word & UNORDERED else place)
            for word, children in zip(self.words, self.children, strict=True)
            for place, child in enumerate(children)
            if self.words[child] == letter and letter & RENAMABLE
        )

    def passes(self, node):
        decorates = self.words[node] & WRAPPER
        for place, child in enumerate(self.children[node]):
            yield child, fast.PAST_DECORATION if decorates and not place else fast.PAST_OPERATOR


def family(word):
    return word >> packing.FAMILY_SHIFT & packing.FAMILY_MASK


def credit(word, other):
    if bool(word & ARITY) != bool(other & ARITY):
        return 0
    if word >> packing.SYMBOL_SHIFT == other >> packing.SYMBOL_SHIFT:
        return 1
    if word & other & RENAMABLE:
        return fast.OTHER_LETTER
    if family(word) == family(other):
        return fast.KINDRED_OPERATOR if word & ARITY else fast.KINDRED_LEAF
    return 0 if word & ARITY else fast.OTHER_LEAF


def slow_attempt(query, formula, weights, guess):
    """The score, the renaming, and whether a second attempt is due."""

    def together(options):
        return sum(worth for worth, _ in options), [pair for _, pairs in options for pair in pairs]

    def first_best(options):
        return max(options, key=lambda option: option[0])

    def any_order(ours, theirs):
        chosen, rows, columns = [], dict(enumerate(ours)), dict(enumerate(theirs))
        while rows and columns:
            cells = [
                (row, column)
                for row in rows
                for column in sorted(columns, key=lambda column: column < min(row, len(theirs)))
            ]
            row, column = max(cells, key=lambda cell: best(ours[cell[0]], theirs[cell[1]])[0])
            chosen.append(best(rows.pop(row), columns.pop(column)))
        return together(chosen)

    @cache
    def in_order(ours, theirs):
        if not ours or not theirs:
            return 0, []
        paired = [together([best(ours[0], theirs[0]), in_order(ours[1:], theirs[1:])])]
        paired = paired if best(ours[0], theirs[0])[0] else []
        return first_best([*paired, in_order(ours[1:], theirs), in_order(ours, theirs[1:])])

    @cache
    def rooted(node, other):
        word, its = query.words[node], formula.words[other]
        ours, theirs = query.children[node], formula.children[other]
        clashes = word & its & RENAMABLE and guess.get(word, its) != its
        below = 0, []
        if ours and theirs and family(word) == family(its) and (word | its) & UNORDERED:
            below = any_order(ours, theirs)
        elif len(ours) == len(theirs) <= 2:
            below = together(list(map(best, ours, theirs)))
        elif family(word) == family(its):
            below = in_order(tuple(ours), tuple(theirs))
        own = weights[node] * (fast.CLASHING_LETTER if clashes else credit(word, its))
        if not clashes and query.habits(word) and query.habits(word) == formula.habits(its):
            own += weights[node] * fast.SAME_HABITS
        return own + below[0], [(node, other, 1), *below[1]]

    @cache
    def best(node, other):
        skips = [(best(child, other), share) for child, share in query.passes(node)]
        skips += [(best(node, child), share) for child, share in formula.passes(other)]
        passed = [
            (w * share, [(*pair[:2], pair[2] * share) for pair in pairs]) for (w, pairs), share in skips
        ]
        worth, pairs = first_best([rooted(node, other), *passed])
        return worth, pairs if worth else []

    pairs, worths = [], []
    for piece in range(fast.PIECES):
        roots = [
            rooted(node, other)
            for node, other in product(range(len(query.words)), range(len(formula.words)))
            if not query.below(node) & {pair[0] for pair in pairs}
            and not formula.below(other) & {pair[1] for pair in pairs}
            and (not piece or query.children[node] or query.words[node] == formula.words[other])
        ]
        worth, found = first_best([(0, []), *roots])
        pairs += [(node, other, share * (fast.LATER_PIECE if piece else 1)) for node, other, share in found]
        worths.append(worth)
    letters = [(query.words[node], formula.words[other]) for node, other, _ in sorted(pairs)]
    votes = Counter(pair for pair in letters if pair[0] & pair[1] & RENAMABLE)
    names = {}
    for old, new in sorted(votes, key=lambda pair: -votes[pair] - (pair[0] == pair[1]) / 2):
        if old not in names and new not in names.values():
            names[old] = new
    shown = prominence(np.array(formula.words))
    ours = theirs = clashes = 0
    for node, other, share in pairs:
        word, its = query.words[node], formula.words[other]
        clash = (word, its) in votes and names.get(word) != its
        earned = share * (fast.CLASHING_LETTER if clash else credit(word, its))
        ours, theirs, clashes = ours + weights[node] * earned, theirs + shown[other] * earned, clashes + clash
    score = 1 / (0.85 / ours + 0.15 * shown.sum() / theirs) if ours else 0
    return score, names, clashes and worths[0] > fast.WORTH_A_RETRY


def slow_score(query, formula, weights):
    score, names, again = slow_attempt(query, formula, weights, {})
    return max(score, slow_attempt(query, formula, weights, names)[0]) if again else score


def test_the_kernel_agrees_with_its_slow_twin():
    rng = random.Random(0)
    trees = [parse(row.formula).tree for row in Sources([], "sample")]
    trees = [tree for tree in trees if len(list(tree.walk())) < 30]
    for _ in range(300):
        query = rng.choice(trees)
        formula = vary(query, rng.choice(trees), rng) if rng.random() < 0.6 else rng.choice(trees)
        words = pack(query)[1]
        pattern = fast.pattern_of(words, np.array([rng.uniform(0.5, 6) for _ in words]))
        expected = slow_score(Tree(query), Tree(formula), pattern.query.weights)
        assert fast.align(pattern, pack(formula)[1]).score == pytest.approx(expected), (query, formula)


def score(query, formula, rare=""):
    tree = parse(query).tree
    rarities = np.array([5.0 if node.label == rare else 1.0 for node in tree.walk()])
    return fast.align(fast.pattern_of(pack(tree)[1], rarities), pack(parse(formula).tree)[1]).score


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("x+x", "y+y", "y+z"),
        ("x+x", "y+y", "x+z"),
        ("x+y", "a+b", "a+a"),
        (r"\frac{x+1}{2}", r"\frac{1+x}{2}", r"\frac{2}{x+1}"),
        ("x^2+1", "x^2+1=0", r"x^2+1=\int_0^1 f(t)\,dt"),
        ("x+y", "x_1+y_1", "x!+y!"),
        (r"\frac{a+1}{\sqrt b}", r"(a+1)\cap\sqrt b\cap c", r"(a+1)\cap 7\cap c"),
        (r"a^2+b^2+ab^3", r"xy^3+y^2+x^2", r"xy^3+y^2+z^2"),
    ],
)
def test_preferences(query, better, worse):
    assert score(query, better) > score(query, worse)


def test_order_is_free_only_where_it_commutes():
    assert score(r"2x+\sin y=1", r"1=\sin y+x2") == pytest.approx(1)
    assert score("1<x", "x<1") < 0.7


def test_a_rare_symbol_counts_for_more():
    query, formulas = r"\aleph+1", (r"\aleph+2", r"\infty+1")
    assert score(query, formulas[0], rare=r"\aleph") > score(query, formulas[1], rare=r"\aleph")
    assert score(query, formulas[0], rare="1") < score(query, formulas[1], rare="1")


def test_only_the_start_of_a_huge_pair_is_read():
    huge = pack(parse("+".join(f"x_{{{number}}}" for number in range(1500))).tree)[1]
    aligned = fast.align(fast.pattern_of(huge, np.ones(len(huge))), huge)
    assert aligned.partners.tolist() == list(range(fast.MOST_NODES))
    assert np.count_nonzero(aligned.covered) == fast.MOST_NODES and not aligned.fits
