"""Align the query's tree with a formula's: their best common subtrees, under one renaming of variables.

`_fill` states the recurrence, and docs/ranking.md gives the method.
"""

from typing import NamedTuple

import numpy as np

from ....encoders.compiled import inner_kernel, kernel
from ....encoders.packing import (
    ARITY,
    RENAMABLE,
    SYMBOL_SHIFT,
    UNORDERED,
    WILD,
    WRAPPER,
    Packed,
    family,
    links,
    mix,
    prominence,
    subtree_hashes,
)
from ..parameters import AlignmentParameters
from .children import Floats, Integers, Scratch, in_any_order, in_order, list_children

# The cost is bounded by reading only the first nodes of a huge query, and of a huge formula.
MOST_NODES, _MOST_CELLS = 256, 1 << 16


class Outline(NamedTuple):
    """A tree's first nodes, with what the alignment reads of each."""

    codes: Packed
    parents: Integers
    ends: Integers  # of its subtree
    skips: Floats  # what its subtree's score is multiplied by when its parent is skipped
    hashes: Packed
    weights: Floats
    usages: Packed  # for a variable, a hash of the operators that it stands under, in all its uses


class Pattern(NamedTuple):
    """The query's tree, made ready to be aligned with many formulas."""

    query: Outline
    letters: Integers  # for a variable or a wildcard, the node where it first stands; otherwise -1
    parameters: AlignmentParameters


class Alignment(NamedTuple):
    score: float
    partners: Integers  # for each node of the query, the formula's, or -1
    credits: Floats  # for each node of the query, the share of its weight that it earned
    covered: Floats  # likewise for the formula's nodes
    names: Packed  # what each letter became, at its first node; otherwise 0
    fits: bool  # the whole query is there, perhaps in other letters
    clashes: bool
    unclashed: float  # the score of the best common subtree if no letter clashed


def pattern_of(tree: Packed, rarities: Floats, parameters: AlignmentParameters) -> Pattern:
    """A node's weight is its prominence times its entry in `rarities`, scaled so that all sum to 1."""
    query = outline(tree, MOST_NODES, parameters)
    codes, firsts = query.codes.tolist(), dict[int, int]()
    letters = [
        firsts.setdefault(code >> SYMBOL_SHIFT, node) if code & (RENAMABLE | WILD) else -1
        for node, code in enumerate(codes)
    ]
    weights = (query.weights * rarities)[: len(codes)]
    return Pattern(query._replace(weights=weights / weights.sum()), np.array(letters), parameters)


@kernel
def outline(tree: Packed, most: int, parameters: AlignmentParameters) -> Outline:
    parents, positions = links(tree)
    size = min(len(tree), most)
    ends, skips = np.empty(size, np.int64), np.empty(size)
    for node in range(size):
        ends[node] = node + 1
        decorated = positions[node] == 1 and tree[parents[node]] & WRAPPER
        skips[node] = parameters.skip_decoration if decorated else parameters.skip_operator
    for node in range(size - 1, 0, -1):
        ends[parents[node]] = max(ends[parents[node]], ends[node])
    usages, firsts, count = np.zeros(size, np.int64), np.empty(size, np.int64), 0
    for summing in (True, False):
        for node in range(1, size):
            if tree[node] & RENAMABLE:
                slot = 0
                while slot < count and tree[firsts[slot]] != tree[node]:
                    slot += 1
                if slot == count:
                    firsts[slot], count = node, count + 1
                if summing:
                    usages[firsts[slot]] += mix(tree[parents[node]] | ARITY, positions[node])
                else:
                    usages[node] = usages[firsts[slot]]
    hashes = subtree_hashes(tree, parents, positions)
    weights = prominence(tree, parents, positions, parameters.script_weight)
    return Outline(tree[:size], parents, ends, skips, hashes, weights, usages)


@kernel
def align(pattern: Pattern, tree: Packed) -> Alignment:
    size = len(pattern.letters)
    formula = outline(tree, _MOST_CELLS // size, pattern.parameters)
    width = len(formula.codes)
    grid = np.empty((size + 1) * (width + 1))
    scratch = Scratch(np.empty(size, np.int64), np.empty(width, np.int64), np.empty(size, np.int64), grid)
    rooted, table = np.empty((width, size)).T, np.empty((width, size)).T
    best = _attempt(pattern, formula, np.zeros(size, np.int64), rooted, table, scratch)
    if best.clashes and best.unclashed > pattern.parameters.retry_above:
        again = _attempt(pattern, formula, best.names, rooted, table, scratch)
        if again.score > best.score:
            return again
    return best


@kernel
def _attempt(
    pattern: Pattern, formula: Outline, guess: Packed, rooted: Floats, table: Floats, scratch: Scratch
) -> Alignment:
    """Align in favour of a guess at the renaming, then score under the renaming that most pairs bear out."""
    query, letters, parameters = pattern
    size, width = table.shape
    _fill(pattern, formula, guess, rooted, table, scratch)
    partners, shares, unclashed = np.full(size, -1), np.zeros(size), 0.0
    used, used_there = np.zeros(size, np.int64), np.zeros(width, np.int64)
    for turn in range(parameters.subtrees):
        node, other = _best_root(query, formula, rooted, used, used_there, turn)
        if node < 0:
            break
        partners[node], shares[node] = other, parameters.later_subtree if turn else 1.0
        unclashed = max(unclashed, rooted[node, other])
        _trace(query, formula, node, rooted, table, scratch, partners, shares)
        for one in range(node, query.ends[node]):
            if partners[one] >= 0:
                _mark_used(query, used, one, one + 1)
                whole = query.codes[one] & (WILD | ARITY) == WILD
                _mark_used(formula, used_there, partners[one], formula.ends[partners[one]] if whole else 0)
    names = _rename(pattern, formula, partners)
    credits, covered = np.zeros(size), np.zeros(len(formula.weights))
    ours, fits, clashes = 0.0, len(query.hashes) == size, False
    for node in range(size):
        code, other = query.codes[node], partners[node]
        if other < 0:
            fits = False
            continue
        credit = _credit(code, formula.codes[other], parameters)
        name = _name(code, formula.codes[other], formula.hashes[other])
        if name and name != names[letters[node]]:
            credit, clashes, fits = parameters.clashing_letter, True, False
        fits &= shares[node] == 1 and (credit == 1 or name != 0)
        credits[node] = covered[other] = credit * shares[node]
        ours += query.weights[node] * credits[node]
    for node in range(size):
        if query.codes[node] & (WILD | ARITY) == WILD and partners[node] >= 0:
            _absorb(pattern, formula, node, partners, credits[node], covered)
    theirs = whole_formula = 0.0
    for other in range(len(covered)):
        theirs += formula.weights[other] * covered[other]
        whole_formula += formula.weights[other]
    share = parameters.length_share
    score = 1 / ((1 - share) / ours + share * whole_formula / theirs) if ours else 0.0
    return Alignment(score, partners, credits, covered, names, fits, clashes, unclashed)


@inner_kernel
def _credit(code: int, other: int, parameters: AlignmentParameters) -> float:
    """The share of its weight that a node of the query earns when it is paired with this other."""
    is_leaf = code & ARITY == 0
    if is_leaf != (other & ARITY == 0):
        return 1.0 if is_leaf and code & WILD else 0.0
    if code & WILD:
        return 0.0 if other & WRAPPER else 1.0  # A script or a sign is not what a wildcard operator asks for.
    if (code ^ other) >> SYMBOL_SHIFT == 0:
        return 1.0
    if code & other & RENAMABLE:
        return parameters.other_letter
    if family(code) != family(other):
        return parameters.other_leaf if is_leaf else 0.0
    return parameters.related_leaf if is_leaf else parameters.related_operator


@inner_kernel
def _name(code: int, other: int, subtree: int) -> int:
    """What a variable or a wildcard becomes beside another node; 0 for any other pair."""
    if code & WILD:
        return subtree if code & ARITY == 0 else 0 if other & WRAPPER or not other & ARITY else other | ARITY
    return other if code & other & RENAMABLE else 0


@inner_kernel
def _needs_pairing(code: int, other: int) -> bool:
    """Whether two operators' children need a search for their best pairing, rather than pairing in turn."""
    if code & WILD == 0 and family(code) != family(other):
        return False
    return bool((code | other) & UNORDERED or code & WILD or (code ^ other) & ARITY or code & ARITY > 2)


@inner_kernel
def _pair(query: Outline, formula: Outline, node: int, other: int, table: Floats, scratch: Scratch) -> float:
    code, rows = query.codes[node], list_children(node, query.ends, scratch.ours)
    columns = list_children(other, formula.ends, scratch.theirs)
    if code & WILD or (code | formula.codes[other]) & UNORDERED:
        return in_any_order(table, rows, columns, scratch)
    return in_order(table, rows, columns, scratch)


@inner_kernel
def _fill(
    pattern: Pattern, formula: Outline, guess: Packed, rooted: Floats, table: Floats, scratch: Scratch
) -> None:
    """Score every pair of a subtree `q` of the query and a subtree `f` of the formula, from the leaves up.

        rooted[q, f] = weight(q) * credit(q, f) + the sum of table[q', f'] over the best pairing of children
        table[q, f]  = max(rooted[q, f],
                           table[q', f] * skip(q') for each child q' of q,
                           table[q, f'] * skip(f') for each child f' of f)

    So `rooted` pairs the two roots, and `table` may skip either. Children pair in any order under a
    commutative operator, and otherwise in their order. `guess` is a renaming to favour, or all zeros.
    """
    query, letters, parameters = pattern
    codes, ends = formula.codes, formula.ends
    size, width = table.shape
    for other in range(width):
        for node in range(size):
            table[node, other] = 0
    # The inner loops run over the query, which is the same for every formula, so branches are predictable.
    for other in range(width - 1, -1, -1):
        theirs, usage = codes[other], formula.usages[other]
        for node in range(size):
            rooted[node, other] = query.weights[node] * _credit(query.codes[node], theirs, parameters)
        for node in range(size if usage else 0):
            rooted[node, other] += query.weights[node] * parameters.same_usage * (query.usages[node] == usage)
        for node in range(size):
            if letters[node] >= 0 and guess[letters[node]]:
                name = _name(query.codes[node], theirs, formula.hashes[other])
                if name and name != guess[letters[node]] and rooted[node, other]:
                    rooted[node, other] = query.weights[node] * parameters.clashing_letter
        for node in range(size if theirs & ARITY and other + 1 < width else 0):
            code = query.codes[node]
            if node + 1 == query.ends[node]:
                continue
            if _needs_pairing(code, theirs):
                rooted[node, other] += _pair(query, formula, node, other, table, scratch)
            elif code & ARITY == theirs & ARITY <= 2:
                below, second, last = table[node + 1, other + 1], query.ends[node + 1], ends[other + 1]
                if second < query.ends[node] and last < ends[other]:
                    below += table[second, last]
                rooted[node, other] += below
        for node in range(size - 1, 0, -1):
            table[node, other] = best = max(table[node, other], rooted[node, other])
            above = query.parents[node]
            table[above, other] = max(table[above, other], best * query.skips[node])
        table[0, other] = max(table[0, other], rooted[0, other])
        above, skip = formula.parents[other], formula.skips[other]
        for node in range(size if other else 0):
            table[node, above] = max(table[node, above], table[node, other] * skip)


@inner_kernel
def _best_root(
    query: Outline, formula: Outline, rooted: Floats, used: Integers, used_there: Integers, turn: int
) -> tuple[int, int]:
    """The best pair of subtrees with no node in use. After the first, a lone leaf must be the same symbol."""
    best, found = 0.0, (-1, -1)
    for node in range(len(used)):
        code = query.codes[node]
        if used[node] or (turn and code & (WILD | ARITY) == WILD):
            continue
        for other in range(len(used_there)):
            better = rooted[node, other] > best and not used_there[other]
            if better and (not turn or code & ARITY or code == formula.codes[other]):
                best, found = rooted[node, other], (node, other)
    return found


@inner_kernel
def _trace(
    query: Outline,
    formula: Outline,
    root: int,
    rooted: Floats,
    table: Floats,
    scratch: Scratch,
    partners: Integers,
    shares: Floats,
) -> None:
    """Recover the pairs of nodes behind a common subtree's score, from its paired roots down."""
    for node in range(root, query.ends[root]):
        other = partners[node]
        while other >= 0 and node != root and table[node, other] != rooted[node, other]:
            score, child = table[node, other], node + 1
            while child < query.ends[node] and table[child, other] * query.skips[child] != score:
                child = query.ends[child]
            if child < query.ends[node]:
                partners[child], shares[child], other = other, shares[node] * query.skips[child], -1
                break
            other += 1
            while table[node, other] * formula.skips[other] != score:
                other = formula.ends[other]
            shares[node] *= formula.skips[other]
        partners[node] = other
        code = query.codes[node]
        if other < 0 or not code & ARITY or not formula.codes[other] & ARITY:
            continue
        free = _needs_pairing(code, formula.codes[other])
        if free:
            _pair(query, formula, node, other, table, scratch)
        elif (code ^ formula.codes[other]) & ARITY or code & ARITY > 2:
            continue
        child, theirs = node + 1, other + 1
        while child < query.ends[node] and theirs < formula.ends[other]:
            partner = scratch.partners[child] if free else theirs
            if partner >= 0 and table[child, partner] > 0:
                partners[child], shares[child] = partner, shares[node]
            child, theirs = query.ends[child], theirs if free else formula.ends[theirs]


@inner_kernel
def _mark_used(tree: Outline, used: Integers, node: int, end: int) -> None:
    """Mark as used the nodes from `node` up to `end`, and the ancestors of `node`."""
    for below in range(node + 1, end):
        used[below] = 1
    while node >= 0 and not used[node]:
        used[node], node = 1, tree.parents[node]


@kernel
def _rename(pattern: Pattern, formula: Outline, partners: Integers) -> Packed:
    """The commonest pairs of letters win, one to one. Two wildcards may stand for the same thing."""
    codes, letters, size = pattern.query.codes, pattern.letters, len(partners)
    names, offers, votes = np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(size, np.int64)
    most = 0
    for node in range(size):
        if partners[node] >= 0:
            offers[node] = _name(codes[node], formula.codes[partners[node]], formula.hashes[partners[node]])
        if offers[node]:
            first = letters[node]
            while letters[first] != letters[node] or offers[first] != offers[node]:
                first += 1
            votes[first] += 2 + (first == node and offers[node] == codes[node])
            most = max(most, votes[first])
    for level in range(most, 1, -1):
        for node in range(size):
            if votes[node] == level and not names[letters[node]]:
                taken = False
                for letter in range(0 if codes[node] & WILD else size):
                    taken |= names[letter] == offers[node]
                names[letters[node]] = 0 if taken else offers[node]
    return names


@inner_kernel
def _absorb(
    pattern: Pattern, formula: Outline, node: int, partners: Integers, credit: float, covered: Floats
) -> None:
    """A wildcard covers a subtree. One that is written once also takes the operands that are left over."""
    other, uses = partners[node], 0
    for below in range(other, formula.ends[other]):
        covered[below] = credit
    for letter in pattern.letters:
        uses += letter == pattern.letters[node]
    parent = formula.parents[other]
    if uses > 1 or not node or parent < 0 or partners[pattern.query.parents[node]] != parent:
        return
    child = parent + 1
    while child < formula.ends[parent]:
        paired = False
        for partner in partners:
            paired |= child <= partner < formula.ends[child]
        for below in range(child, child if paired else formula.ends[child]):
            covered[below] = credit
        child = formula.ends[child]
