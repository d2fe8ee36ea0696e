"""What a search asks of the store: how long the lists of candidates are, and their union."""

from collections.abc import Iterable

from ..ranking.kinds import CONTAINS, PART
from ..ranking.query import Query
from ..stores.protocol import Candidates, Request, Searchable
from .options import Options


def depth(query: Query, options: Options) -> int:
    """How many formulas each list proposes, and how many of them all are aligned."""
    parameters = query.parameters
    least = parameters.wildcard_depth if query.wild else parameters.depth
    return max(options.least_depth, parameters.filtered_depth if options.kinds else least)


def request(query: Query, options: Options) -> Request:
    parameters = query.parameters
    shares = {
        frozenset([CONTAINS]): parameters.contains_length_share,
        frozenset([PART]): parameters.part_length_share,
    }
    share = shares.get(options.kinds, parameters.length_share)
    return Request(
        query.paths._replace(length_share=share) if options.weight < 1 else None,
        [
            vector if options.weight * part else None
            for vector, part in zip(query.vectors, options.shares, strict=True)
        ],
        depth(query, options),
        [own for own in (query.other_paths, query.equivalence.paths) if own and options.weight < 1],
    )


def gather(snapshot: Searchable, query: Query, options: Options) -> Candidates:
    """The formulas on all of the query's lists."""
    return snapshot.candidates(request(query, options))


def including(snapshot: Searchable, found: Candidates, keys: Iterable[int]) -> Candidates:
    """The candidates, and the formulas with these keys too."""
    missing = sorted({*keys}.difference(found.keys.tolist()))
    return found.joined(snapshot.fetch(missing)) if missing else found
