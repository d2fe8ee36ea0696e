"""The compiled alignment, beside a slow twin that works on trees by recursion."""

import random
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest

from forte import parse
from forte.encoders import packing
from forte.encoders.optree import Kind, Node
from forte.encoders.packing import ARITY, RENAMABLE, UNORDERED, WILD, WRAPPER, pack, prominence
from forte.encoders.training.variation import vary
from forte.retriever.ranking.alignment import outlines
from forte.retriever.ranking.alignment import trees as fast
from forte.retriever.ranking.alignment.table import SAME_USAGE
from forte.retriever.ranking.parameters import DEFAULTS
from forte.retriever.ranking.symbolic import _align_rows
from forte.retriever.sources import Sources

P = DEFAULTS.symbolic.alignment


class Tree:
    """Nodes are their numbers, depth first."""

    def __init__(self, tree):
        self.codes = pack(tree)[1].tolist()
        self.children = [[] for _ in self.codes]
        for node, parent in enumerate(packing.links(np.array(self.codes))[0][1:], 1):
            self.children[parent].append(node)

    def form(self, node):
        """The same for equal subtrees, in any free order."""
        below = list(map(self.form, self.children[node]))
        return self.codes[node], tuple(sorted(below) if self.codes[node] & UNORDERED else below)

    def below(self, node):
        return {node}.union(*map(self.below, self.children[node]))

    def usages(self, letter):
        return sorted(
            (code | ARITY, 0 if code & UNORDERED else position)
            for code, children in zip(self.codes, self.children, strict=True)
            for position, child in enumerate(children)
            if self.codes[child] == letter and letter & RENAMABLE
        )

    def skips(self, node):
        decorates = self.codes[node] & WRAPPER
        for position, child in enumerate(self.children[node]):
            yield child, P.skip_decoration if decorates and not position else P.skip_operator


family = packing.family.py_func


def credit(code, other):
    if code & WILD:
        return int(not code & ARITY or bool(other & ARITY and not other & WRAPPER))
    if bool(code & ARITY) != bool(other & ARITY):
        return 0
    if code >> packing.SYMBOL_SHIFT == other >> packing.SYMBOL_SHIFT:
        return 1
    if code & other & RENAMABLE:
        return P.other_letter
    if family(code) == family(other):
        return P.related_operator if code & ARITY else P.related_leaf
    return 0 if code & ARITY else P.other_leaf


def slow_attempt(query, formula, weights, guess):
    """The score, the renaming, and whether a second attempt is due."""

    def named(node, other):
        """What the query's letter or wildcard stands for beside this node, if it can stand for it."""
        code, its = query.codes[node], formula.codes[other]
        if code & WILD and credit(code, its):
            return (its | ARITY) if code & ARITY else formula.form(other)
        return its if code & its & RENAMABLE else None

    def letter(node):
        return query.codes[node] >> packing.SYMBOL_SHIFT

    def is_operand_wildcard(node):
        return query.codes[node] & WILD and not query.children[node]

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
        code, its = query.codes[node], formula.codes[other]
        ours, theirs = query.children[node], formula.children[other]
        name = named(node, other)
        clashes = name and guess.get(letter(node), name) != name
        below = 0, []
        if ours and theirs and (code & WILD or (family(code) == family(its) and (code | its) & UNORDERED)):
            below = any_order(ours, theirs)
        elif len(ours) == len(theirs) <= 2:
            below = together(list(map(best, ours, theirs)))
        elif family(code) == family(its):
            below = in_order(tuple(ours), tuple(theirs))
        own = weights[node] * (P.clashing_letter if clashes else credit(code, its))
        if not clashes and query.usages(code) and query.usages(code) == formula.usages(its):
            own += weights[node] * SAME_USAGE
        return own + below[0], [(node, other, 1), *below[1]]

    @cache
    def best(node, other):
        skips = [(best(child, other), share) for child, share in query.skips(node)]
        skips += [(best(node, child), share) for child, share in formula.skips(other)]
        passed = [
            (w * share, [(*pair[:2], pair[2] * share) for pair in pairs]) for (w, pairs), share in skips
        ]
        worth, pairs = first_best([rooted(node, other), *passed])
        return worth, pairs if worth else []

    pairs, worths = [], []
    for piece in range(P.subtrees):
        used = {pair[1] for pair in pairs}
        used = used.union(*(formula.below(other) for node, other, _ in pairs if is_operand_wildcard(node)))
        roots = [
            rooted(node, other)
            for node, other in product(range(len(query.codes)), range(len(formula.codes)))
            if not query.below(node) & {pair[0] for pair in pairs}
            and not formula.below(other) & used
            and not (piece and is_operand_wildcard(node))
            and (not piece or query.children[node] or query.codes[node] == formula.codes[other])
        ]
        worth, found = first_best([(0, []), *roots])
        pairs += [(node, other, share * (P.later_subtree if piece else 1)) for node, other, share in found]
        worths.append(worth)
    offers = [(node, named(node, other)) for node, other, _ in sorted(pairs) if named(node, other)]
    votes = Counter((letter(node), name) for node, name in offers)
    kept = {(letter(node), name) for node, name in offers if name == query.codes[node]}
    names = {}
    for old, new in sorted(votes, key=lambda pair: -votes[pair] - (pair in kept) / 2):
        if old not in names and (old < 0 or new not in names.values()):  # A wildcard's symbol is negative.
            names[old] = new
    ours, clashes, covered = 0, 0, np.zeros(len(formula.codes))
    for node, other, share in pairs:
        clash = bool(named(node, other)) and names.get(letter(node)) != named(node, other)
        covered[other] = share * (
            P.clashing_letter if clash else credit(query.codes[node], formula.codes[other])
        )
        ours, clashes = ours + weights[node] * covered[other], clashes + clash
    paired, uses = {other for _, other, _ in pairs}, Counter(map(letter, range(len(query.codes))))
    for node, other, _ in sorted(pair for pair in pairs if is_operand_wildcard(pair[0])):
        taken = formula.below(other)
        # One that is written once also takes the operands that nothing else is paired with.
        for parent, its, _ in pairs if uses[letter(node)] == 1 else ():
            if node in query.children[parent] and other in formula.children[its]:
                taken = taken.union(
                    *(one for one in map(formula.below, formula.children[its]) if not one & paired)
                )
        covered[list(taken)] = covered[other]
    shown = prominence(np.array(formula.codes), P.script_weight)
    theirs = shown @ covered
    score = 1 / (0.85 / ours + 0.15 * shown.sum() / theirs) if ours else 0
    return score, names, clashes and worths[0] > fast.RETRY_ABOVE


def slow_score(query, formula, weights):
    score, names, again = slow_attempt(query, formula, weights, {})
    return max(score, slow_attempt(query, formula, weights, names)[0]) if again else score


def with_wildcards(node, rng):
    """Some subtrees and operators give way to wildcards, whose names may repeat."""
    children = tuple(with_wildcards(child, rng) for child in node.children)
    chance = rng.random()
    if chance < 0.1 and children:
        return Node(Kind.FUNCTION, rf"\qvar{{{rng.choice('fg')}}}", children)
    return (
        Node(Kind.OTHER, rf"\qvar{{{rng.choice('abc')}}}")
        if chance > 0.8
        else node._replace(children=children)
    )


@pytest.mark.parametrize("wild", [False, True], ids=["plain", "wildcards"])
def test_the_kernel_agrees_with_its_slow_twin(wild):
    rng = random.Random(0)
    trees = [parse(row.formula).tree for row in Sources([], "sample")]
    trees = [tree for tree in trees if len(list(tree.walk())) < 30]
    for _ in range(300):
        query = rng.choice(trees)
        formula = vary(query, rng.choice(trees), rng) if rng.random() < 0.6 else rng.choice(trees)
        query = with_wildcards(query, rng) if wild else query
        codes = pack(query)[1]
        pattern = outlines.pattern_of(codes, np.array([rng.uniform(0.5, 6) for _ in codes]), P)
        expected = slow_score(Tree(query), Tree(formula), pattern.query.weights)
        assert fast.align(pattern, pack(formula)[1]).score == pytest.approx(expected), (query, formula)


@pytest.mark.parametrize("wild", [False, True], ids=["plain", "wildcards"])
def test_the_columns_kept_from_earlier_formulas_change_nothing(wild):
    rng = random.Random(0)
    trees = [parse(row.formula).tree for row in Sources([], "sample")]
    for query in rng.sample(trees, 12):
        # So many formulas fill the tables, which then start again.
        formulas = [pack(one)[1] for other in trees for one in (other, vary(query, other, rng))]
        codes = pack(with_wildcards(query, rng) if wild else query)[1]
        pattern = outlines.pattern_of(codes, np.array([rng.uniform(0.5, 6) for _ in codes]), P)
        together = _align_rows(
            pattern,
            packing.concatenate(formulas),
            np.arange(len(formulas)),
            np.zeros(len(formulas), int),
            0.4,
        )
        assert together.scores.tolist() == [fast.align(pattern, one).score for one in formulas]
        sides = np.split(together.sides.values, together.sides.offsets[1:-1])
        alone = [fast.align(pattern, one).score if len(one) else 0 for one in sides]
        assert together.side_scores.tolist() == alone


def score(query, formula, rare=""):
    tree = parse(query).tree
    rarities = np.array([5.0 if node.label == rare else 1.0 for node in tree.walk()])
    return fast.align(outlines.pattern_of(pack(tree)[1], rarities, P), pack(parse(formula).tree)[1]).score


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
    aligned = fast.align(outlines.pattern_of(huge, np.ones(len(huge)), P), huge)
    assert aligned.partners.tolist() == list(range(outlines.MOST_NODES))
    assert np.count_nonzero(aligned.covered) == outlines.MOST_NODES
