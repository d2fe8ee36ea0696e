"""The searches that propose candidates: one for paths, and one for each vector field. None runs a script."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...ranking.paths import PathQuery
from ..proposing import Request
from .documents import tokens

Json = dict[str, Any]

OPENSEARCH, ELASTICSEARCH = "opensearch", "elasticsearch"
MAX_CLAUSES = 500  # A server allows 1,024 by default, and time grows with them.
# A long query's rarest terms can all belong to one formula, and would then find no other.
_EQUALLY_RARE = 100
# Only formulas that hold one of the rarest terms are scored; scoring all took four times as long.
_POSTINGS_PER_HIT = 100
_FETCH = {"stored_fields": "_none_", "docvalue_fields": ["packed"], "track_total_hits": False}
# With this `c`, `ln(1 + cx) / cx` is within 6% of `1 / (1 + x)` up to x = 2: a formula 11 times the query.
_STEEPNESS = 2.6


class _Token(NamedTuple):
    text: str
    repeat: int
    weight: float
    frequency: int


def candidate_searches(request: Request, engine: str, kept: Json | None = None) -> list[Json]:
    """They can also be sent to the alias, whose other indices lack the fields that they name.

    With the query `kept`, each list is of the best among the formulas that match it.
    """
    depth = request.depth
    searches = [_by_paths(paths, depth, kept) for paths in request.paths]
    searches += [
        nearest(f"vector_{field}", vector.tolist(), depth, engine, kept)
        for field, vector in enumerate(request.vectors)
        if vector is not None
    ]
    return [search | {"size": depth} | _FETCH for search in searches]


def fetching(keys: Sequence[int]) -> Json:
    return {"query": {"ids": {"values": list(map(str, keys))}}, "size": len(keys)} | _FETCH


def _by_paths(paths: PathQuery, depth: int, kept: Json | None) -> Json:
    # The rarest terms may be in no formula that is kept, so then any term will do.
    query = (
        {"bool": {"must": path_clause(paths, None), "filter": kept}} if kept else path_clause(paths, depth)
    )
    return {"query": query, "sort": [{"_score": "desc"}, {"key": {"order": "asc", "unmapped_type": "long"}}]}


def path_clause(paths: PathQuery, depth: int | None, prefix: str = "", most: int = MAX_CLAUSES) -> Json:
    """A query that scores formulas by about their path score.

    In forte's own index the field's similarity is `boolean`, so a term scores its boost, which holds the idf.

    Args:
        depth: how many formulas are wanted. With None, all that share a term are scored.
        prefix: what precedes the names of the formulas' fields.
        most: how many terms it may name.
    """
    rare, common = [], []
    budget = math.inf if depth is None else _POSTINGS_PER_HIT * depth
    for token in sorted(_useful_tokens(paths)[:most], key=lambda token: token.frequency):
        clause = {"term": {f"{prefix}paths": {"value": token.text, "boost": round(token.weight, 5)}}}
        # A formula that holds a repeat holds the first occurrence too.
        if budget > 0 and not token.repeat:
            rare.append(clause)
            budget -= token.frequency
        else:
            common.append(clause)
    if not rare:
        return {"match_none": {}}
    shared = {"bool": {"must": {"bool": {"should": rare}}, "should": common}}
    return {"function_score": {"query": shared, "functions": _damping(paths, f"{prefix}length")}}


def _damping(paths: PathQuery, field: str) -> list[Json]:
    """Functions whose product is close to `1 / (fixed + share * mean * length)`, the path score's divisor.

    Only a script can compute that itself. The difference moves only the last candidates of a list.
    """
    share, mean, fixed = paths.length_share, paths.mean, (1 - paths.length_share) * paths.total
    scaled = {"field": field, "factor": max(_STEEPNESS * share * mean / fixed, 1e-9), "missing": 1}
    return [
        {"field_value_factor": scaled | {"modifier": "ln1p"}},
        {"field_value_factor": scaled | {"modifier": "reciprocal"}},
        {"weight": 1 / fixed},
    ]


def _useful_tokens(paths: PathQuery) -> list[_Token]:
    """The weightiest that any formula holds. A term's first occurrence says more than its tenth."""
    slots = np.repeat(np.arange(len(paths.terms)), paths.counts * (paths.frequencies > 0))
    columns = (
        tokens(paths.terms[slots]).split(),
        paths.weights[slots].tolist(),
        paths.frequencies[slots].tolist(),
    )
    held = [
        _Token(text, int(text[-2:], 16), weight, frequency)
        for text, weight, frequency in zip(*columns, strict=True)
    ]
    first: list[_Token] = []
    spare: list[_Token] = []
    taken: Counter[int] = Counter()
    for token in sorted(held, key=lambda token: -token.weight / math.sqrt(token.repeat + 1)):
        taken[token.frequency] += 1
        (first if taken[token.frequency] <= _EQUALLY_RARE else spare).append(token)
    return first + spare


def nearest(field: str, vector: list[int], depth: int, engine: str, kept: Json | None = None) -> Json:
    """A search for the `depth` nearest vectors, among those that match the query `kept` if there is one."""
    wanted = {"k": depth} | ({"filter": kept} if kept else {})
    if engine == ELASTICSEARCH:
        return {"knn": {"field": field, "query_vector": vector, "num_candidates": depth} | wanted}
    return {"query": {"knn": {field: {"vector": vector, "ignore_unmapped": True} | wanted}}}
