"""The final scores of a shortlist, with each formula aligned."""

from typing import NamedTuple

import numpy as np

from ..ranking.fusion import Scores, total_scores
from ..ranking.kinds import EXACT, SIMILAR, Integers
from ..ranking.query import Query
from ..ranking.symbolic import Formulas, symbolic_scores
from ..threads import side_by_side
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


def rerank(shortlist: Shortlist, options: Options) -> Scored:
    query, found, rows, paths, dense, text = shortlist
    formulas, half = Formulas(*found[:4]), len(rows) // 2
    halves = side_by_side(
        lambda: symbolic_scores(query, formulas, rows[:half], paths[:half]),
        lambda: symbolic_scores(query, formulas, rows[half:], paths[half:]),
    )
    symbolic = np.concatenate([scores for scores, _ in halves])
    kinds = np.concatenate([kinds for _, kinds in halves])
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
