"""A query's formula, weighted for one collection: its terms, nodes and keys weigh more the rarer they are."""

from typing import NamedTuple

import numpy as np

from ...encoders.compiled import inner_kernel, kernel
from ...encoders.optree.normal.equivalence import PART
from ...encoders.packing import WILD, Floats, Integers, Packed, Ragged
from ...encoders.paths import key_terms, terms_by_node, weighted_terms
from .parameters import Parameters, SymbolicParameters
from .paths import MAX_COUNT, PathQuery, idf
from .query import QueryFormula

# Among the formulas that have one key the shortest come first, since they are most likely all of it.
_KEY_LENGTH_SHARE, _KEY_TERMS = 0.1, 100


class Weights(NamedTuple):
    """All that the scoring kernels read of the query."""

    key: int
    trees: Ragged  # as in `QueryFormula`
    wishes: Ragged  # likewise
    readings: int
    normal: int  # the row of `trees` where the normal readings start
    written: int  # likewise those as written, which may be the same
    wild: bool
    rarities: Floats  # for each node of the readings
    paths: PathQuery  # of the first reading
    other_paths: PathQuery  # of examples of the others; it has no terms if there are none
    equivalence: Integers
    gains: Floats  # what each of those keys earns a formula that has it
    key_paths: PathQuery  # finds the formulas that have them
    parameters: SymbolicParameters


def weigh(formula: QueryFormula, formulas: int, frequencies: Integers, parameters: Parameters) -> Weights:
    """`frequencies` says how many of the collection's `formulas` hold each of the formula's `terms`."""
    readings, written = len(formula.normal), len(formula.written)
    keys = formula.equivalence[: None if parameters.symbolic.equivalent_gain else 0]
    rarities, paths, other_paths, gains, key_paths = _weigh(
        formula.trees, readings, written, keys, formula.terms, frequencies, formulas, parameters.symbolic
    )
    weighted = rarities, paths, other_paths, keys, gains, key_paths
    return Weights(
        formula.key,
        formula.trees,
        formula.wishes,
        readings,
        0,
        written,
        formula.wild,
        *weighted,
        parameters.symbolic,
    )


class _Vocabulary(NamedTuple):
    terms: Integers  # sorted
    frequencies: Integers
    idfs: Floats


@kernel
def _weigh(
    trees: Ragged,
    readings: int,
    written: int,
    keys: Integers,
    terms: Integers,
    frequencies: Integers,
    formulas: int,
    parameters: SymbolicParameters,
) -> tuple[Floats, PathQuery, PathQuery, Floats, PathQuery]:
    vocabulary = _Vocabulary(terms, frequencies, idf(formulas, frequencies))
    codes, offsets = trees
    rarities = np.empty(offsets[readings + written])
    for row in range(readings + written):
        start, stop = offsets[row], offsets[row + 1]
        _write_rarities(codes[start:stop], row < readings, vocabulary, parameters, rarities[start:stop])
    paths = _path_query(codes, offsets[:2], vocabulary, parameters)
    other_paths = _path_query(codes, offsets[readings + written :], vocabulary, parameters)
    gains = np.empty(len(keys))
    counts = np.zeros_like(vocabulary.terms)
    weights = np.empty_like(vocabulary.idfs)
    for number, term in enumerate(key_terms(keys)):
        slot = _slot_of(terms, term)
        # A short form such as `a=bc` is equivalent to hundreds of formulas, so a key counts by its rarity.
        gains[number] = parameters.equivalent_gain / (
            1 + vocabulary.frequencies[slot] / parameters.common_key
        )
        gains[number] *= parameters.equivalent_part_share if keys[number] & PART else 1.0
        if vocabulary.frequencies[slot] and gains[number] and not counts[slot]:
            counts[slot], weights[slot] = 1, gains[number]
    return (
        rarities,
        paths,
        other_paths,
        gains,
        _of_counted(vocabulary, counts, weights, _KEY_LENGTH_SHARE, _KEY_TERMS),
    )


@kernel
def _write_rarities(
    tree: Packed, is_normal: bool, vocabulary: _Vocabulary, parameters: SymbolicParameters, rarities: Floats
) -> None:
    terms, starts = terms_by_node(tree)
    slots, uses = np.empty(len(tree), np.int64), np.zeros_like(vocabulary.terms)
    for node in range(len(tree)):
        slots[node] = _slot_of(vocabulary.terms, terms[min(starts[node], len(terms) - 1)])
        uses[slots[node]] += 1
    for node in range(len(tree)):
        slot = slots[node]
        # An index holds normal trees, so a symbol that they never have is not known to be rare.
        is_known = is_normal or vocabulary.frequencies[slot] > 0
        rarity = parameters.least_rarity + vocabulary.idfs[slot] if is_known else parameters.wildcard_rarity
        # As in text search, a symbol that is written five times does not say five times as much.
        rarities[node] = parameters.wildcard_rarity if tree[node] & WILD else rarity / uses[slot] ** 0.5


@kernel
def _path_query(
    codes: Packed, offsets: Integers, vocabulary: _Vocabulary, parameters: SymbolicParameters
) -> PathQuery:
    """Weigh the terms of some trees. Each counts as in the tree that has most of it."""
    size = len(vocabulary.terms)
    counts, weights = np.zeros(size, np.int64), np.zeros(size)
    for row in range(len(offsets) - 1):
        tree = codes[offsets[row] : offsets[row + 1]]
        counted = np.zeros(size, np.int64)
        summed = np.zeros(size)
        terms, shares = weighted_terms(tree, parameters.alignment.script_weight, parameters.letter_weight)
        for at in range(len(terms)):
            slot = _slot_of(vocabulary.terms, terms[at])
            counted[slot], summed[slot] = counted[slot] + 1, summed[slot] + shares[at]
            counts[slot], weights[slot] = max(counts[slot], counted[slot]), max(weights[slot], summed[slot])
    for slot in range(size):
        weights[slot] *= vocabulary.idfs[slot] / max(counts[slot], 1)
        # Most examples of a wildcard are in no formula, and must not count as the rarest of terms.
        is_held = len(offsets) <= 2 or vocabulary.frequencies[slot] > 0
        counts[slot] = min(counts[slot], MAX_COUNT) if is_held else 0
    return _of_counted(vocabulary, counts, weights, parameters.length_share, 0)


@kernel
def _of_counted(
    vocabulary: _Vocabulary, counts: Integers, weights: Floats, length_share: float, length: int
) -> PathQuery:
    """The query of the terms that have a count. Unless `length` is given, it is as long as those together."""
    terms, frequencies = np.empty_like(counts), np.empty_like(counts)
    size, counted, total = 0, 0, 0.0
    for slot in range(len(counts)):
        if counts[slot]:
            counted, total = counted + counts[slot], total + counts[slot] * weights[slot]
            terms[size], frequencies[size] = vocabulary.terms[slot], vocabulary.frequencies[slot]
            counts[size], weights[size], size = counts[slot], weights[slot], size + 1
    mean = total / max(length if length else counted, 1)
    return PathQuery(
        terms[:size], counts[:size], frequencies[:size], weights[:size], total, mean, length_share
    )


@inner_kernel
def _slot_of(terms: Integers, term: int) -> int:
    """A binary search for a term that is there."""
    low, size = 0, len(terms)
    while size > 1:
        low += size // 2 if terms[low + size // 2] <= term else 0
        size -= size // 2
    return low
