"""Align the query's tree with a formula's: their best common subtrees, under one renaming of variables.

docs/ranking.md gives the method. The credits were set by reading failures on the three stand-in benchmarks.
"""

from typing import NamedTuple

import numpy as np

from ....encoders.compiled import inner_kernel, kernel
from ....encoders.packing import (
    ARITY,
    FAMILY_MASK,
    FAMILY_SHIFT,
    RENAMABLE,
    SYMBOL_SHIFT,
    UNORDERED,
    WILD,
    WRAPPER,
    Packed,
    links,
    mix,
    prominence,
    subtree_hashes,
)
from ..paths import LENGTH_SHARE
from .children import Floats, Integers, Scratch, in_any_order, in_order, list_children

# What a node earns of its weight beside another that is not the same symbol.
OTHER_LETTER, CLASHING_LETTER, KINDRED_OPERATOR, KINDRED_LEAF, OTHER_LEAF = 0.8, 0.15, 0.7, 0.35, 0.1
# What is left of a subtree's worth when a node above it, on either side, is passed over.
PAST_DECORATION, PAST_OPERATOR = 0.85, 0.75
SAME_HABITS = 1e-4  # only breaks ties, toward the letter that is used in the same ways
PIECES, LATER_PIECE = 3, 0.5
# A clash of letters may be only an unlucky order of operands, so a formula this close is aligned again.
WORTH_A_RETRY = 0.6
# The cost is bounded by reading only the first nodes of a huge query, and of a huge formula.
MOST_NODES, _MOST_CELLS = 256, 1 << 16


class Outline(NamedTuple):
    """A tree's first nodes, with what the alignment reads of each."""

    words: Packed
    parents: Integers
    ends: Integers  # of its subtree
    passes: Floats  # what its worth is multiplied by when its parent is passed over
    hashes: Packed
    weights: Floats
    habits: Packed  # for a variable, a hash of what it stands under, in all its places


class Pattern(NamedTuple):
    query: Outline
    letters: Integers  # for a variable or a wildcard, the node where it first stands; otherwise -1
    other_letter: float


class Alignment(NamedTuple):
    score: float
    partners: Integers  # for each node of the query, the formula's, or -1
    credits: Floats  # for each node of the query, the share of its weight that it earned
    covered: Floats  # likewise for the formula's nodes
    names: Packed  # what each letter became, at its first node; otherwise 0
    fits: bool  # the whole query is there, perhaps in other letters
    clashes: bool
    hope: float  # what the first piece would be worth if no letter clashed


def pattern_of(tree: Packed, rarities: Floats) -> Pattern:
    """`rarities` says how much each node's symbol tells."""
    query = outline(tree, MOST_NODES)
    words, firsts = query.words.tolist(), dict[int, int]()
    letters = [
        firsts.setdefault(word >> SYMBOL_SHIFT, node) if word & (RENAMABLE | WILD) else -1
        for node, word in enumerate(words)
    ]
    weights = (query.weights * rarities)[: len(words)]
    return Pattern(query._replace(weights=weights / weights.sum()), np.array(letters), OTHER_LETTER)


@kernel
def outline(tree: Packed, most: int) -> Outline:
    parents, places = links(tree)
    size = min(len(tree), most)
    ends, passes = np.empty(size, np.int64), np.empty(size)
    for node in range(size):
        ends[node] = node + 1
        passes[node] = (
            PAST_DECORATION if places[node] == 1 and tree[parents[node]] & WRAPPER else PAST_OPERATOR
        )
    for node in range(size - 1, 0, -1):
        ends[parents[node]] = max(ends[parents[node]], ends[node])
    habits, firsts, count = np.zeros(size, np.int64), np.empty(size, np.int64), 0
    for summing in (True, False):
        for node in range(1, size):
            if tree[node] & RENAMABLE:
                slot = 0
                while slot < count and tree[firsts[slot]] != tree[node]:
                    slot += 1
                if slot == count:
                    firsts[slot], count = node, count + 1
                if summing:
                    habits[firsts[slot]] += mix(tree[parents[node]] | ARITY, places[node])
                else:
                    habits[node] = habits[firsts[slot]]
    return Outline(
        tree[:size], parents, ends, passes, subtree_hashes(tree, parents, places), prominence(tree), habits
    )


@kernel
def align(pattern: Pattern, tree: Packed) -> Alignment:
    size = len(pattern.letters)
    formula = outline(tree, _MOST_CELLS // size)
    width = len(formula.words)
    grid = np.empty((size + 1) * (width + 1))
    scratch = Scratch(np.empty(size, np.int64), np.empty(width, np.int64), np.empty(size, np.int64), grid)
    rooted, table = np.empty((size, width)), np.empty((size, width))
    best = _attempt(pattern, formula, np.zeros(size, np.int64), rooted, table, scratch)
    if best.clashes and best.hope > WORTH_A_RETRY:
        again = _attempt(pattern, formula, best.names, rooted, table, scratch)
        if again.score > best.score:
            return again
    return best


@kernel
def _attempt(
    pattern: Pattern, formula: Outline, guess: Packed, rooted: Floats, table: Floats, scratch: Scratch
) -> Alignment:
    """Align in favour of a guess at the renaming, then score under the renaming that most pairs bear out."""
    query, letters, _ = pattern
    size, width = table.shape
    _fill(pattern, formula, guess, rooted, table, scratch)
    partners, shares, hope = np.full(size, -1), np.zeros(size), 0.0
    spent, spent_there = np.zeros(size, np.int64), np.zeros(width, np.int64)
    for piece in range(PIECES):
        node, other = _best_root(query, formula, rooted, spent, spent_there, piece)
        if node < 0:
            break
        partners[node], shares[node] = other, LATER_PIECE if piece else 1.0
        hope = max(hope, rooted[node, other])
        _trace(query, formula, node, rooted, table, scratch, partners, shares)
        for one in range(node, query.ends[node]):
            if partners[one] >= 0:
                _spend(query, spent, one, one + 1)
                whole = query.words[one] & (WILD | ARITY) == WILD
                _spend(formula, spent_there, partners[one], formula.ends[partners[one]] if whole else 0)
    names = _rename(pattern, formula, partners)
    credits, covered = np.zeros(size), np.zeros(len(formula.weights))
    ours, fits, clashes = 0.0, len(query.hashes) == size, False
    for node in range(size):
        word, other = query.words[node], partners[node]
        if other < 0:
            fits = False
            continue
        credit = _credit(word, formula.words[other], pattern.other_letter)
        name = _name(word, formula.words[other], formula.hashes[other])
        if name and name != names[letters[node]]:
            credit, clashes, fits = CLASHING_LETTER, True, False
        fits &= shares[node] == 1 and (credit == 1 or name != 0)
        credits[node] = covered[other] = credit * shares[node]
        ours += query.weights[node] * credits[node]
    for node in range(size):
        if query.words[node] & (WILD | ARITY) == WILD and partners[node] >= 0:
            _absorb(pattern, formula, node, partners, credits[node], covered)
    theirs = whole_formula = 0.0
    for other in range(len(covered)):
        theirs += formula.weights[other] * covered[other]
        whole_formula += formula.weights[other]
    score = 1 / ((1 - LENGTH_SHARE) / ours + LENGTH_SHARE * whole_formula / theirs) if ours else 0.0
    return Alignment(score, partners, credits, covered, names, fits, clashes, hope)


@inner_kernel
def _credit(word: int, other: int, other_letter: float) -> float:
    is_leaf = word & ARITY == 0
    if is_leaf != (other & ARITY == 0):
        return 1.0 if is_leaf and word & WILD else 0.0
    if word & WILD:
        return 0.0 if other & WRAPPER else 1.0  # A script or a sign is not what a wildcard operator asks for.
    if (word ^ other) >> SYMBOL_SHIFT == 0:
        return 1.0
    if word & other & RENAMABLE:
        return other_letter
    if (word ^ other) >> FAMILY_SHIFT & FAMILY_MASK:
        return OTHER_LEAF if is_leaf else 0.0
    return KINDRED_LEAF if is_leaf else KINDRED_OPERATOR


@inner_kernel
def _name(word: int, other: int, subtree: int) -> int:
    """What a variable or a wildcard becomes beside another node; 0 for any other pair."""
    if word & WILD:
        return subtree if word & ARITY == 0 else 0 if other & WRAPPER or not other & ARITY else other | ARITY
    return other if word & other & RENAMABLE else 0


@inner_kernel
def _is_free(word: int, other: int) -> bool:
    """Whether two operators' children may pair at all but by their places."""
    if word & WILD == 0 and (word ^ other) >> FAMILY_SHIFT & FAMILY_MASK:
        return False
    return bool((word | other) & UNORDERED or word & WILD or (word ^ other) & ARITY or word & ARITY > 2)


@inner_kernel
def _pair(query: Outline, formula: Outline, node: int, other: int, table: Floats, scratch: Scratch) -> float:
    word, rows = query.words[node], list_children(node, query.ends, scratch.ours)
    columns = list_children(other, formula.ends, scratch.theirs)
    if word & WILD or (word | formula.words[other]) & UNORDERED:
        return in_any_order(table, rows, columns, scratch)
    return in_order(table, rows, columns, scratch)


@inner_kernel
def _fill(
    pattern: Pattern, formula: Outline, guess: Packed, rooted: Floats, table: Floats, scratch: Scratch
) -> None:
    """What each pair of subtrees is worth: in `rooted` with their roots paired, and in `table` at best."""
    query, letters, other_letter = pattern
    words, ends = formula.words, formula.ends
    size, width = table.shape
    for node in range(size - 1, -1, -1):
        word, weight, arity = query.words[node], query.weights[node], query.words[node] & ARITY
        for other in range(width):
            rooted[node, other] = weight * _credit(word, words[other], other_letter)
        for other in range(width if query.habits[node] else 0):
            rooted[node, other] += weight * SAME_HABITS * (formula.habits[other] == query.habits[node])
        if letters[node] >= 0 and guess[letters[node]]:
            for other in range(width):
                name = _name(word, words[other], formula.hashes[other])
                if name and name != guess[letters[node]] and rooted[node, other]:
                    rooted[node, other] = weight * CLASHING_LETTER
        for other in range(width - 1 if node + 1 < query.ends[node] else 0):
            if words[other] & ARITY and _is_free(word, words[other]):
                rooted[node, other] += _pair(query, formula, node, other, table, scratch)
            elif words[other] & ARITY == arity and arity <= 2:
                below, second, theirs = table[node + 1, other + 1], query.ends[node + 1], ends[other + 1]
                if second < query.ends[node] and theirs < ends[other]:
                    below += table[second, theirs]
                rooted[node, other] += below
        for other in range(width):
            table[node, other] = rooted[node, other]
        child = node + 1
        while child < query.ends[node]:
            passed = query.passes[child]
            for other in range(width):
                table[node, other] = max(table[node, other], table[child, other] * passed)
            child = query.ends[child]
        for other in range(width - 1, 0, -1):
            above = formula.parents[other]
            table[node, above] = max(table[node, above], table[node, other] * formula.passes[other])


@inner_kernel
def _best_root(
    query: Outline, formula: Outline, rooted: Floats, spent: Integers, spent_there: Integers, piece: int
) -> tuple[int, int]:
    """The best pair of subtrees that no piece has used. A later piece is never a lone unlike leaf."""
    best, found = 0.0, (-1, -1)
    for node in range(len(spent)):
        word = query.words[node]
        if spent[node] or (piece and word & (WILD | ARITY) == WILD):
            continue
        for other in range(len(spent_there)):
            better = rooted[node, other] > best and not spent_there[other]
            if better and (not piece or word & ARITY or word == formula.words[other]):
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
    """Follow the choices behind a piece's worth, from its paired root down."""
    for node in range(root, query.ends[root]):
        other = partners[node]
        while other >= 0 and node != root and table[node, other] != rooted[node, other]:
            worth, child = table[node, other], node + 1
            while child < query.ends[node] and table[child, other] * query.passes[child] != worth:
                child = query.ends[child]
            if child < query.ends[node]:
                partners[child], shares[child], other = other, shares[node] * query.passes[child], -1
                break
            other += 1
            while table[node, other] * formula.passes[other] != worth:
                other = formula.ends[other]
            shares[node] *= formula.passes[other]
        partners[node] = other
        word = query.words[node]
        if other < 0 or not word & ARITY or not formula.words[other] & ARITY:
            continue
        free = _is_free(word, formula.words[other])
        if free:
            _pair(query, formula, node, other, table, scratch)
        elif (word ^ formula.words[other]) & ARITY or word & ARITY > 2:
            continue
        child, theirs = node + 1, other + 1
        while child < query.ends[node] and theirs < formula.ends[other]:
            partner = scratch.partners[child] if free else theirs
            if partner >= 0 and table[child, partner] > 0:
                partners[child], shares[child] = partner, shares[node]
            child, theirs = query.ends[child], theirs if free else formula.ends[theirs]


@inner_kernel
def _spend(tree: Outline, spent: Integers, node: int, end: int) -> None:
    """Mark the nodes from `node` up to `end`, and every subtree that holds `node`."""
    for below in range(node + 1, end):
        spent[below] = 1
    while node >= 0 and not spent[node]:
        spent[node], node = 1, tree.parents[node]


@kernel
def _rename(pattern: Pattern, formula: Outline, partners: Integers) -> Packed:
    """The commonest pairs of letters win, one to one. Two wildcards may stand for the same thing."""
    words, letters, size = pattern.query.words, pattern.letters, len(partners)
    names, offers, votes = np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(size, np.int64)
    most = 0
    for node in range(size):
        if partners[node] >= 0:
            offers[node] = _name(words[node], formula.words[partners[node]], formula.hashes[partners[node]])
        if offers[node]:
            first = letters[node]
            while letters[first] != letters[node] or offers[first] != offers[node]:
                first += 1
            votes[first] += 2 + (first == node and offers[node] == words[node])
            most = max(most, votes[first])
    for level in range(most, 1, -1):
        for node in range(size):
            if votes[node] == level and not names[letters[node]]:
                taken = False
                for letter in range(0 if words[node] & WILD else size):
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
        used = False
        for partner in partners:
            used |= child <= partner < formula.ends[child]
        for below in range(child, child if used else formula.ends[child]):
            covered[below] = credit
        child = formula.ends[child]
