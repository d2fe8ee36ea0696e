"""The steps of every search. The proposer varies where a result comes from, and the collector its kind."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ..ranking.pool import Pool, Proposer
from ..ranking.query import Query
from ..ranking.scoring import Scored, score
from ..threads import collector_paused
from .suggestions import with_suggestions

T = TypeVar("T")
Collector = Callable[[Query, Sequence[Scored], Pool], T]  # It is given the scores of each of the searches.


def search(query: Query, source: Proposer, collect: Collector[T]) -> T:
    """Propose candidates for an analysed query, score them, and collect the result."""
    with collector_paused():
        pool = source.propose(query)
        scored = [score(query, *proposed) for proposed in zip(query.searches, pool.proposals, strict=True)]
        return collect(*with_suggestions(query, scored, pool))
