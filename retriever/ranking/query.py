"""One formula of a query, made ready for one index: its terms and nodes weigh more the rarer they are."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...encoders.fields import FieldEncoder, Vector
from ...encoders.optree import Node
from ...encoders.optree.wildcards import examples, readings, with_letters
from ...encoders.packing import WILD, Packed, pack
from ...encoders.paths import terms_by_node, terms_of
from .alignment.trees import Pattern, pattern_of
from .parameters import Parameters
from .paths import PathQuery, idf, path_query

# The number of formulas in the index, and the number that hold each of the given terms.
Frequencies = Callable[[NDArray[np.int64]], tuple[int, NDArray[np.int64]]]


class Reading(NamedTuple):
    tree: Node
    packed: Packed
    pattern: Pattern


class Query(NamedTuple):
    key: int
    readings: tuple[Reading, ...]  # one, unless its wildcards can be read in several ways
    wild: bool
    paths: PathQuery  # of the first reading
    other_paths: PathQuery | None  # of examples of the others
    vectors: tuple[Vector, ...]
    parameters: Parameters


def prepare(tree: Node, encoder: FieldEncoder, count: Frequencies, parameters: Parameters) -> Query:
    trees = readings(tree)
    keys, packed = zip(*map(pack, trees), strict=True)
    wild = bool((packed[0] & WILD).any())
    others = [pack(example)[1] for example in examples(trees[1:])]
    terms = _distinct_terms([*packed, *others])
    formulas, frequencies = count(terms)
    rarities = parameters.least_rarity + idf(formulas, frequencies)

    def reading(tree: Node, codes: Packed) -> Reading:
        own, starts = terms_by_node(codes)
        symbols = np.searchsorted(terms, own[np.minimum(starts[:-1], len(own) - 1)])
        # As in text search, a symbol that is written five times does not say five times as much.
        damped = rarities[symbols] / np.sqrt(np.bincount(symbols)[symbols])
        weights = np.where(codes & WILD, parameters.wildcard_rarity, damped)
        return Reading(tree, codes, pattern_of(codes, weights, parameters.alignment))

    def paths(trees: Sequence[Packed]) -> PathQuery:
        own = _distinct_terms(trees) if others else terms
        return path_query(trees, own, formulas, frequencies[np.searchsorted(terms, own)], parameters)

    vectors = encoder.vectors(with_letters(tree))
    all_readings = tuple(map(reading, trees, packed))
    return Query(
        keys[0], all_readings, wild, paths(packed[:1]), paths(others) if others else None, vectors, parameters
    )


def _distinct_terms(trees: Sequence[Packed]) -> NDArray[np.int64]:
    return np.unique(np.concatenate(list(map(terms_of, trees))))
