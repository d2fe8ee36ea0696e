"""How common each term is in mathematics at large, which weighs a query's formulas under a filter.

An index's own frequencies would give away what the filter hides, and a cluster cannot count them for only the
documents that are kept. scripts/reference_terms.py writes the table.
"""

from functools import cache
from pathlib import Path

import numpy as np

from ...encoders.packing import Integers
from ...encoders.paths import EQUIVALENCE, KIND_MASK

TABLE = Path(__file__).with_name("reference.npz")


def reference_frequencies(terms: Integers) -> tuple[int, Integers]:
    """The number of formulas that were counted, and the number that hold each term; 0 for a rare one."""
    formulas, listed, counts = _table()
    slots = np.minimum(np.searchsorted(listed, terms), len(listed) - 1)
    frequencies = counts[slots] * (listed[slots] == terms)
    # An equivalence key that no formula has is not searched for, and most keys are too rare to be listed.
    return formulas, np.maximum(frequencies, terms & KIND_MASK == EQUIVALENCE)


@cache
def _table() -> tuple[int, Integers, Integers]:
    with np.load(TABLE) as stored:
        terms = np.cumsum(stored["gaps"], dtype=np.int64)
        return int(stored["formulas"]), terms, stored["frequencies"].astype(np.int64)
