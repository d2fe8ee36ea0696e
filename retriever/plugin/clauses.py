"""The query by which a site's server proposes documents. It needs no statistics, and runs no script."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from ...encoders.fields import Vector
from ..ranking.parameters import DEFAULTS
from ..ranking.prose import content_stems
from ..ranking.query import Query, Search
from ..ranking.weights import weigh
from ..search.prose import split_delimited
from ..stores.opensearch.client import Json
from ..stores.opensearch.queries import ELASTICSEARCH, MAX_CLAUSES, nearest, path_clause
from .attachment import FIELD, Attachment

_WORD = re.compile(r"[^\W_]+")
_WORD_CLAUSES, _REPEATS = 240, 2  # With the paths' clauses, this leaves a site over 200 of its 1,024.
# What a formula's paths, an equivalence key and a vector weigh beside the words, which the server scores.
_PATHS, _KEYS, _VECTORS = 2.0, 1.0, 2.0
_MOST_NEIGHBOURS = 200


def query_clause(query: Query, size: int, attachment: Attachment, kept: Json | None = None) -> Json:
    """Matches the documents with any of the words or a similar formula, of which `size` will be asked for.

    Vectors are sought within `kept`.
    """
    searches = [search for search in query.searches if search.formula]
    clauses = list(filter(None, [_words_clause(query, attachment)]))
    for _, group in groupby(searches, lambda search: search.group):
        either, vectors = list[Json](), {}
        for search in group:
            if query.weight < 1 or not attachment.knn:
                either += _by_paths(search, MAX_CLAUSES // len(searches))
            vectors[b"".join(vector.tobytes() for vector in search.vectors)] = (
                search.vectors
            )  # Several notations of a formula share theirs.
        for fields in vectors.values() if query.weight and attachment.knn else ():
            either += _by_vectors(fields, min(size, _MOST_NEIGHBOURS), attachment, kept)
        nested = [{"nested": {"path": FIELD, "score_mode": "max", "query": clause}} for clause in either]
        clauses.append({"dis_max": {"queries": nested, "tie_breaker": 0.3}})
    return {"bool": {"should": clauses}} if clauses else {"match_none": {}}


def _words_clause(query: Query, attachment: Attachment) -> Json | None:
    text = (
        query.documents.text
        if query.documents
        else " ".join(dict.fromkeys(search.words for search in query.searches))
    )
    words = _words(text, _WORD_CLAUSES // len(attachment.fields))
    fields = attachment.boosted_fields(scaled=True)
    wanted = {"query": words, "fields": fields, "type": "most_fields", "lenient": True}
    return {"multi_match": wanted} if words else None


def _by_paths(search: Search, most: int) -> Iterator[Json]:
    assert search.formula
    # The server's BM25 multiplies each term by its idf, so here they are all equally rare.
    weights = weigh(search.formula, 2, np.ones_like(search.formula.terms), DEFAULTS)
    lists = [(weights.paths, _PATHS), (weights.other_paths, _PATHS), (weights.key_paths, _KEYS)]
    wanted = [(paths, boost) for paths, boost in lists if len(paths.terms)]
    for paths, boost in wanted:
        yield _boosted(path_clause(paths, None, f"{FIELD}.", max(most // len(wanted), 1)), boost)


def _by_vectors(
    vectors: Sequence[Vector], depth: int, attachment: Attachment, kept: Json | None
) -> Iterator[Json]:
    for number, vector in enumerate(vectors):
        search = nearest(f"{FIELD}.vector_{number}", vector.tolist(), depth, attachment.engine, kept)
        if attachment.engine == ELASTICSEARCH:
            del search["knn"]["k"]  # As a clause, it takes this only from version 8.15.
            yield _boosted(search, _VECTORS)
        else:  # OpenSearch scores the inner product of the bytes.
            yield _boosted(search["query"], _VECTORS / max(float(np.square(vector, dtype=float).sum()), 1))


def _boosted(clause: Json, boost: float) -> Json:
    return {"bool": {"must": clause, "boost": boost}}


def _words(text: str, most: int) -> str:
    """The words of the prose, and then no more of its formulas' letters, numbers and commands than those."""
    prose, formulas = split_delimited(text)
    words = _without_repeats(
        [word for word in _WORD.findall(prose) if content_stems(word)] or _WORD.findall(prose)
    )
    letters = _without_repeats(_WORD.findall(" ".join(formulas)))
    return " ".join([*words, *letters[: len(words)]][:most])


def _without_repeats(words: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    kept = []
    for word in words:
        seen[word.lower()] += 1
        if seen[word.lower()] <= _REPEATS:
            kept.append(word)
    return kept
