"""How common each term is in mathematics at large, which weighs a query's formulas under a filter.

A cluster's own frequencies would give away what the filter hides, and it cannot count them for only the
documents that are kept. scripts/reference_terms.py writes the table.
"""

from functools import cache
from pathlib import Path

import numpy as np

from ....encoders.packing import Integers
from ....encoders.paths import EQUIVALENCE, KIND_MASK
from ...ranking.parameters import Parameters
from ...ranking.paths import PathQuery
from ...ranking.query import QueryFormula
from ...ranking.weights import Weights, weigh

TABLE = Path(__file__).with_name("reference.npz")


def weigh_by_reference(formula: QueryFormula, kept: int, parameters: Parameters) -> Weights:
    """The query's weights, for a search among about `kept` formulas."""
    counted, frequencies = reference_frequencies(formula.terms)
    weights = weigh(formula, counted, frequencies, parameters)

    def expected(paths: PathQuery) -> PathQuery:
        """With the number of postings that each term is likely to have here. Any term may have some."""
        return paths._replace(frequencies=paths.frequencies * kept // counted + 1)

    return weights._replace(
        paths=expected(weights.paths),
        other_paths=expected(weights.other_paths),
        key_paths=expected(weights.key_paths),
    )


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
