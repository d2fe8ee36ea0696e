"""One formula of a query, made ready for one index: its terms and nodes weigh more the rarer they are."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...encoders.fields import FieldEncoder, Vector
from ...encoders.optree import Node
from ...encoders.optree.normal import normalise
from ...encoders.optree.normal.equivalence import equivalence_keys
from ...encoders.optree.wildcards import examples, readings, with_letters
from ...encoders.packing import WILD, Packed, distinct, pack
from ...encoders.paths import key_terms, terms_by_node, terms_of
from .alignment.outlines import Pattern, pattern_of
from .equivalence import KeyQuery, key_query
from .parameters import Parameters
from .paths import PathQuery, idf, path_query

Integers = NDArray[np.int64]
# The number of formulas in the index, and the number that hold each of the given terms.
Frequencies = Callable[[Integers], tuple[int, Integers]]


class Reading(NamedTuple):
    tree: Node
    packed: Packed
    pattern: Pattern


# The query in its normal form or as written. It has one reading, unless its wildcards allow several.
Form = tuple[Reading, ...]


class Query(NamedTuple):
    key: int
    normal: Form
    written: Form  # the same object, if the normal form changes nothing
    wild: bool
    paths: PathQuery  # of the first reading
    other_paths: PathQuery | None  # of examples of the others
    equivalence: KeyQuery
    vectors: tuple[Vector, ...]
    parameters: Parameters
    confidence: float = 1.0  # that this is the formula that was meant; it scales the symbolic score
    name: str = ""  # if the user gave only words, what the built-in sample calls this formula


def prepare(
    tree: Node, encoder: FieldEncoder, count: Frequencies, parameters: Parameters, normal: Node | None = None
) -> Query:
    """Prepare the query whose tree as written is `tree`. `normal` stands in for its normal form."""
    written = readings(tree)
    normals = [normal] if normal else list(map(normalise, written))
    lettered = with_letters(tree)
    vectors = encoder.vectors(lettered, normals[0] if lettered is tree and not normal else None)
    return _symbolic(tree, written, normals, count, parameters)._replace(vectors=vectors)


def _symbolic(
    tree: Node, written: Sequence[Node], normals: Sequence[Node], count: Frequencies, parameters: Parameters
) -> Query:
    """The query without its vectors, from each of its readings as written and in normal form."""
    keys, packed_written = zip(*map(pack, written), strict=True)
    same = all(one is other for one, other in zip(normals, written, strict=True))
    packed = packed_written if same else [pack(one)[1] for one in normals]
    wild = bool((packed[0] & WILD).any())
    others = [pack(normalise(example))[1] for example in examples(written[1:])]
    equivalence = np.empty(0, np.int64) if wild else equivalence_keys(normals[0], tree, query=True)
    trees = [*packed, *([] if same else packed_written), *others]
    terms = distinct(np.concatenate([*map(terms_of, trees), key_terms(equivalence)]))
    formulas, frequencies = count(terms)
    rarities = parameters.least_rarity + idf(formulas, frequencies)

    def frequencies_of(own: Integers) -> Integers:
        return frequencies[np.searchsorted(terms, own)]

    def reading(tree: Node, codes: Packed, *, indexed: bool = True) -> Reading:
        own, starts = terms_by_node(codes)
        symbols = np.searchsorted(terms, own[np.minimum(starts[:-1], len(own) - 1)])
        # The index holds normal trees, so a symbol that they never have is not known to be rare.
        rarity = np.where(frequencies[symbols] | indexed, rarities[symbols], parameters.wildcard_rarity)
        # As in text search, a symbol that is written five times does not say five times as much.
        damped = rarity / np.sqrt(np.bincount(symbols)[symbols])
        weights = np.where(codes & WILD, parameters.wildcard_rarity, damped)
        return Reading(tree, codes, pattern_of(codes, weights, parameters.alignment))

    def paths(trees: Sequence[Packed]) -> PathQuery:
        own = distinct(np.concatenate(list(map(terms_of, trees))))
        return path_query(trees, own, formulas, frequencies_of(own), parameters)

    form = tuple(map(reading, normals, packed))
    pairs = zip(written, packed_written, strict=True)
    return Query(
        keys[0],
        form,
        form if same else tuple(reading(*pair, indexed=False) for pair in pairs),
        wild,
        paths(packed[:1]),
        paths(others) if others else None,
        key_query(equivalence, frequencies_of(key_terms(equivalence)), parameters),
        (),
        parameters,
    )
