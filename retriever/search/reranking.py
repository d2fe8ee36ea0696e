"""The final scores of a shortlist, with each formula aligned."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..ranking.fusion import Scores, total_scores
from ..ranking.kinds import EXACT, SIMILAR, Integers
from ..ranking.query import Query
from ..ranking.symbolic import Formulas, aligned_scores, symbolic_scores
from ..threads import cut_up, shared_out
from .options import Options
from .shortlist import Shortlist

_PIECE = 200  # formulas that a thread takes at a time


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
    """A second core starts to align while this thread calls `first`, and then the two share the rest."""
    query, found, rows, paths, by_keys, dense, text = shortlist
    formulas = Formulas(found.trees, found.written)
    pieces = cut_up(len(rows), min(_PIECE, max(len(rows) // 2, 1)))
    results = shared_out(lambda own: aligned_scores(query, formulas, rows[own], paths[own]), pieces, first)
    scores, kinds = map(np.concatenate, zip(*results, strict=True))
    symbolic, kinds = symbolic_scores(query, shortlist.keys, (scores, kinds), by_keys)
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
