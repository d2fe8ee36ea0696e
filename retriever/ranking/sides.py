"""Cut a chain or a list of clauses down to the sides that answer the query.

The *sides* of a formula are what its relations and connectives join: `a=b\\le c,\\ x>0` has five. With only
some of them kept, it is a formula of its own, such as `b` or `a\\le c`, and can be scored as one.
"""

import numpy as np

from ...encoders.compiled import kernel
from ...encoders.packing import ARITY, CONNECTIVE, LIMIT, RELATION, Floats, Integers, Packed, links


@kernel
def sides_of(tree: Packed, parents: Integers) -> Integers:
    """For each node, the root of the side that holds it. Relations, connectives and their labels have -1."""
    sides, joins = np.full(len(tree), -1), np.zeros(len(tree), np.int64)
    for node in range(len(tree)):
        above = joins[parents[node]] if node else CONNECTIVE
        if not above:
            sides[node] = sides[parents[node]]
        elif tree[node] & RELATION or tree[node] & above & CONNECTIVE:
            joins[node] = tree[node] & (RELATION | CONNECTIVE)
        elif not (node and tree[node] & LIMIT):
            sides[node] = node
    return sides


@kernel
def answering_sides(ours: Integers, tree: Packed, partners: Integers, earned: Floats) -> Packed:
    """The tree with only the side that best answers each side of the query; empty if it has no others.

    `ours` is `sides_of` the query. Its nodes were aligned with `partners`, and have `earned` these weights.
    """
    parents = links(tree)[0]
    theirs = sides_of(tree, parents)
    kept, votes = np.zeros(len(tree), np.int64), np.zeros(len(tree))
    best = -1
    for node in range(len(partners)):
        if ours[node] >= 0 and partners[node] >= 0 and theirs[partners[node]] >= 0:
            side = theirs[partners[node]]
            votes[side] += earned[node]
            best = side if best < 0 or votes[side] > votes[best] else best
        if best >= 0 and (node + 1 == len(partners) or ours[node + 1] != ours[node]):
            kept[best], best = 1, -1
            for side in range(len(votes)):
                votes[side] = 0
    # Now count the children that each relation or connective keeps. One that keeps a single child goes.
    dropped = 0
    for node in range(len(tree) - 1, 0, -1):
        dropped += theirs[node] == node and not kept[node]
        if kept[node]:
            kept[parents[node]] += 1
    pruned, size = np.empty(len(tree), np.int64), 0
    for node in range(len(tree) if dropped else 0):
        if theirs[node] >= 0 and kept[theirs[node]]:
            pruned[size], size = tree[node], size + 1
        elif theirs[node] < 0 and kept[node] > 1:
            pruned[size], size = tree[node] & ~ARITY | kept[node], size + 1
    return pruned[:size]
