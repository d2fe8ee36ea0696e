"""The final scores of a shortlist, with each formula aligned."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..ranking.fusion import Scores, total_scores
from ..ranking.kinds import EXACT, SIMILAR, Integers
from ..ranking.query import Query
from ..ranking.symbolic import Formulas, aligned_scores, symbolic_scores
from .options import Options
from .shortlist import Shortlist


class Scored(NamedTuple):
    """Formulas, with the columns of their hits. A score that the search does not have is None."""

    keys: Integers
    score: Scores
    symbolic: Scores
    dense: Scores | None
    text: Scores | None
    kinds: Integers
    query: Query | None


def rerank(shortlist: Shortlist, options: Options, first: Callable[[], object] = tuple) -> Scored:
    """A second core aligns a long shortlist while this thread calls `first`."""
    query, found, rows, paths, by_keys, dense, text = shortlist
    aligned = aligned_scores(query, Formulas(found.trees, found.written), rows, paths, first)
    symbolic, kinds = symbolic_scores(query, shortlist.keys, aligned, by_keys)
    # An exact match is the query, whatever its vector says, so it comes first unless vectors alone are asked.
    dense = np.where((kinds == EXACT) & (options.weight < 1), 1, dense)
    kept = np.isin(kinds, list(options.kinds)) if options.kinds else slice(None)
    return Scored(
        shortlist.keys[kept],
        total_scores(symbolic, dense, text, options.weight, query.parameters)[kept],
        symbolic[kept],
        dense[kept] if found.vectors else None,
        None if text is None else text[kept],
        np.full_like(kinds, SIMILAR) if query.name else kinds[kept],  # Words have no kinds of match.
        query,
    )
