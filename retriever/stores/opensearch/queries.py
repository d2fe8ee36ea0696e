"""The searches that propose candidates: one for paths, and one for each vector field."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...ranking.paths import PathQuery
from ..protocol import Request
from .documents import tokens

Json = dict[str, Any]

OPENSEARCH, ELASTICSEARCH = "opensearch", "elasticsearch"
MAX_CLAUSES = 500  # A server allows 1,024 by default, and time grows with them.
# A long query's rarest terms can all belong to one formula, and would then find no other.
_EQUALLY_RARE = 100
# Only formulas that hold one of the rarest terms are scored; scoring all took four times as long.
_POSTINGS_PER_HIT = 100
_FETCH = {"stored_fields": "_none_", "docvalue_fields": ["packed"], "track_total_hits": False}
# `ranking.paths.normalised`, for the server to run.
_NORMALISED = "_score / (params.fixed + params.share * Math.max(_score, doc['length'].value * params.mean))"


class _Token(NamedTuple):
    text: str
    repeat: int
    weight: float
    frequency: int


def candidate_searches(request: Request, engine: str) -> list[Json]:
    """They can also be sent to the alias, whose other indices lack the fields that they name."""
    paths, vectors, depth = request.paths, request.vectors, request.depth
    searches = [
        _nearest(f"vector_{field}", vector.tolist(), depth, engine)
        for field, vector in enumerate(vectors)
        if vector is not None
    ]
    if paths is not None:
        searches.insert(0, _by_paths(paths, depth))
    return [search | {"size": depth} | _FETCH for search in searches]


def fetching(keys: Sequence[int]) -> Json:
    return {"query": {"ids": {"values": list(map(str, keys))}}, "size": len(keys)} | _FETCH


def _by_paths(paths: PathQuery, depth: int) -> Json:
    """The field's similarity is `boolean`, so a term scores its boost: the idf over all shards."""
    rare, common = [], []
    budget = _POSTINGS_PER_HIT * depth
    for token in sorted(_useful_tokens(paths), key=lambda token: token.frequency):
        clause = {"term": {"paths": {"value": token.text, "boost": round(token.weight, 5)}}}
        # A formula that holds a repeat holds the first occurrence too.
        if budget > 0 and not token.repeat:
            rare.append(clause)
            budget -= token.frequency
        else:
            common.append(clause)
    shared = {"bool": {"must": {"bool": {"should": rare}}, "should": common}} if rare else {"match_none": {}}
    params = paths.normaliser._asdict()
    return {
        "query": {"script_score": {"query": shared, "script": {"source": _NORMALISED, "params": params}}},
        "sort": [{"_score": "desc"}, {"key": {"order": "asc", "unmapped_type": "long"}}],
    }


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
    return (first + spare)[:MAX_CLAUSES]


def _nearest(field: str, vector: list[int], depth: int, engine: str) -> Json:
    if engine == ELASTICSEARCH:
        return {"knn": {"field": field, "query_vector": vector, "k": depth, "num_candidates": depth}}
    return {"query": {"knn": {field: {"vector": vector, "k": depth, "ignore_unmapped": True}}}}
