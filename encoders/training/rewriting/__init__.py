"""Rewrites that keep a formula's meaning and change its paths, so that vectors learn what paths miss.

They work on normal trees, and take every letter for a positive number.
"""

import random
from collections import defaultdict
from collections.abc import Callable

from ...optree import Node
from ...optree.normal import normalise
from ...optree.tree import OVER, UNDER
from . import algebra, functions, series, statements
from .building import substituted

# A rule returns None if it does not apply to the node.
Rule = Callable[[Node, random.Random], Node | None]

RULES: dict[str, list[Rule]] = defaultdict(list)
for _module in (algebra, functions, series, statements):
    for _labels, _rule in _module.RULES:
        for _label in _labels:
            RULES[_label].append(_rule)

_STEPS = (1, 1, 2, 3)


def rewrite(tree: Node, rng: random.Random) -> Node:
    """The normal tree after one to three rules, chosen at random. It is the same object if none applies."""
    for _ in range(rng.choice(_STEPS)):
        choices = _choices(tree)
        rng.shuffle(choices)
        for node, rule in choices:
            if equal := rule(node, rng):
                tree = normalise(substituted(tree, node, equal))
                break
    return tree


def _choices(node: Node) -> list[tuple[Node, Rule]]:
    """Each node with each rule for its operator. Limits are left alone, since `k=0` there is no equation."""
    if node.head in ("", UNDER, OVER):
        return []
    here = [(node, rule) for rule in RULES.get(node.label, ())]
    return here + [choice for child in node.children for choice in _choices(child)]
