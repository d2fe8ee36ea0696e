"""The compiled terms, beside a slow twin that spells each term out."""

from collections import Counter, defaultdict

import numpy as np

from forte import parse
from forte.encoders import paths
from forte.encoders.optree import Kind, Node
from forte.encoders.optree.notation import ACCENTS, BIG, INFIX, NAMES
from forte.encoders.packing import RENAMABLE, SIDED, SYMBOL_SHIFT, UNORDERED, WILD, WRAPPER, family, pack


def code(node):
    return int(pack(node)[1][0])


def symbol(node):
    return code(node) >> SYMBOL_SHIFT


def shape(node):
    below = [shape(child) for child in node.children]
    free = code(node) & UNORDERED
    return family.py_func(code(node)), tuple(
        sorted((0 if free else at + 1, one) for at, one in enumerate(below))
    )


def with_ancestors(node, above=()):
    """Each node, with the operators above it from the nearest, and the side of each that it is on."""
    yield node, above
    for position, child in enumerate(node.children, 1):
        skipped = code(node) & WRAPPER and position == 1
        side = min(position, 2) if code(node) & SIDED else 0
        yield from with_ancestors(child, above if skipped else ((node, side), *above))


def spelled_terms(tree):
    terms, symbols, uses = [], [], defaultdict(list)
    for node, above in with_ancestors(tree):
        own, is_leaf = code(node), not node.children
        kind = paths.VARIABLE_PATH if own & RENAMABLE else paths.CONSTANT_PATH
        kind = kind if is_leaf else paths.OPERATOR_PATH
        families = tuple((family.py_func(code(one)), side) for one, side in above[:4])
        operators = tuple((symbol(one), side) for one, side in above[:4])
        if not own & WILD:
            terms.append((kind, symbol(node)))
        if not is_leaf:
            terms.append((paths.SHAPE, shape(node)))
        symbols.append(0 if own & (RENAMABLE | WILD) else symbol(node))
        if len(symbols) > 2:
            terms.append((paths.TRIGRAM, *symbols[-3:]))
        for reach in range(1, len(families) + 1):
            terms.append((paths.TYPED_PATH if is_leaf else kind, family.py_func(own), families[:reach]))
            if is_leaf and not own & WILD:
                terms.append((kind, symbol(node), operators[:reach]))
        if own & (RENAMABLE | WILD):
            terms += [(paths.REPEAT, *sorted([earlier, families[:2]])) for earlier in uses[own][::-1][:3]]
            uses[own].append(families[:2])
    return terms


def test_the_kernel_agrees_with_its_slow_twin(trees):
    pairs = set()
    for tree in [*trees[:150], parse(r"?a^2+\frac{?a}{?b}").tree]:
        pairs.update(zip(paths.terms_of(pack(tree)[1]).tolist(), spelled_terms(tree), strict=True))
    # Each hash stands for one term, and each term has one hash.
    assert len(pairs) == len({term for term, _ in pairs}) == len({spelled for _, spelled in pairs})
    assert all(term & paths.KIND_MASK == spelled[0] for term, spelled in pairs)


def test_operators_share_a_family_only_by_design():
    def family_of(label):
        return family.py_func(code(Node(Kind.FUNCTION, label, (Node(Kind.VARIABLE, "x"),))))

    members = Counter(map(family_of, {*INFIX, *BIG, *NAMES, *ACCENTS}))
    assert family_of(r"\bmod") != family_of(r"\not\coloneqq") and family_of("<") == family_of(r"\le")
    # A family of the table has a small number, and any other operator has its symbol's whole hash.
    assert all(number < 100 for number, count in members.items() if count > 1)
    assert np.count_nonzero(np.array(list(members)) >= 100) > 200
