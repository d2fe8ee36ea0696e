"""What the equivalence keys that a formula shares with the query say about it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...encoders.optree.normal.equivalence import LETTERS, is_near_miss
from ...encoders.optree.normal.equivalence import PART as PART_KEY
from ...encoders.packing import Ragged
from ...encoders.paths import key_terms
from .kinds import CONTAINS, EQUIVALENT, PART, SIMILAR, Integers
from .parameters import Parameters
from .paths import PathQuery

Floats = NDArray[np.float64]


class KeyQuery(NamedTuple):
    """The keys that a formula might share with the query, sorted, and what each would show."""

    keys: Integers  # without the bits that tell of their letters
    lettered: Integers  # with them
    kinds: Integers
    gains: Floats
    paths: PathQuery | None  # finds the formulas that have them; None if the index has none


def key_query(keys: Integers, frequencies: Integers, parameters: Parameters) -> KeyQuery:
    """`frequencies` says how many formulas have each of the query's `keys`, for their whole or a part."""
    # A short form such as `a=bc` is equivalent to hundreds of formulas, so a key counts by its rarity.
    rarities = 1 / (1 + frequencies / parameters.common_key)
    whole = keys & PART_KEY == 0
    gains = parameters.equivalent_gain * rarities * np.where(whole, 1, parameters.equivalent_part_share)
    wanted = np.concatenate([keys & ~PART_KEY, keys | PART_KEY])
    kinds = np.concatenate([np.where(whole, EQUIVALENT, PART), np.where(whole, CONTAINS, SIMILAR)])
    both = np.concatenate([gains, gains * parameters.equivalent_side_share])
    order = np.lexsort((kinds, wanted & ~LETTERS))
    if not parameters.equivalent_gain:
        order = order[:0]
    held = np.flatnonzero(frequencies * gains)
    paths = None
    if len(held):
        terms, firsts = np.unique(key_terms(keys[held]), return_index=True)
        weights = gains[held][firsts]
        total = float(weights.sum())
        # Among those that have one key, the shortest come first, since they are most likely all of it.
        paths = PathQuery(
            terms, np.ones_like(terms), frequencies[held][firsts], weights, total, total / 100, 0.1
        )
    return KeyQuery(wanted[order] & ~LETTERS, wanted[order], kinds[order], both[order], paths)


def shared_keys(query: KeyQuery, stored: Ragged) -> tuple[Integers, Floats]:
    """For each formula, the kind of match that its keys show, and the gain that they earn it."""
    count = len(stored.offsets) - 1
    kinds, gains = np.full(count, SIMILAR), np.zeros(count)
    if len(query.keys):
        keys = stored.values & ~LETTERS
        slots = np.minimum(np.searchsorted(query.keys, keys), len(query.keys) - 1)
        shared = np.flatnonzero(query.keys[slots] == keys)
        rows = np.searchsorted(stored.offsets, shared, "right") - 1
        near = is_near_miss(query.lettered[slots[shared]], stored.values[shared])
        np.minimum.at(kinds, rows, np.where(near, SIMILAR, query.kinds[slots[shared]]))
        np.maximum.at(gains, rows, query.gains[slots[shared]])
    return kinds, gains
