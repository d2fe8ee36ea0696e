"""The query by which a site's server proposes documents. It needs no statistics, and runs no script."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ...encoders.fields import FieldEncoder, Vector
from ...encoders.optree import Node
from ..ranking.parameters import DEFAULTS
from ..ranking.prose import content_stems
from ..ranking.query import prepare
from ..search.prose import split_delimited
from ..stores.opensearch.client import Json
from ..stores.opensearch.queries import ELASTICSEARCH, MAX_CLAUSES, nearest, path_clause
from ..stores.protocol import Interest
from .attachment import FIELD, Attachment

_WORD = re.compile(r"[^\W_]+")
_WORD_CLAUSES, _REPEATS = 240, 2  # With the paths' clauses, this leaves a site over 200 of its 1,024.
# What a formula's paths, an equivalence key and a vector weigh beside the words, which the server scores.
_PATHS, _KEYS, _VECTORS = 2.0, 1.0, 2.0
_MOST_NEIGHBOURS = 200


def query_clause(
    interest: Interest, attachment: Attachment, encoder: FieldEncoder, kept: Json | None = None
) -> Json:
    """Matches the documents with any of the words or a similar formula. Vectors are sought within `kept`."""
    share = MAX_CLAUSES // max(sum(map(len, interest.formulas)), 1)
    clauses = [
        {
            "dis_max": {
                "queries": [
                    {"nested": {"path": FIELD, "score_mode": "max", "query": clause}}
                    for tree, normal in trees
                    for clause in _for_formula(tree, normal, interest, attachment, encoder, kept, share)
                ],
                "tie_breaker": 0.3,
            }
        }
        for trees in interest.formulas
    ]
    if words := words_clause(interest, attachment):
        clauses.insert(0, words)
    return {"bool": {"should": clauses}} if clauses else {"match_none": {}}


def words_clause(interest: Interest, attachment: Attachment) -> Json | None:
    """The part of `query_clause` that scores the words, if there are any."""
    words = _words(interest.words, _WORD_CLAUSES // len(attachment.fields))
    fields = attachment.boosted_fields(scaled=True)
    wanted = {"query": words, "fields": fields, "type": "most_fields", "lenient": True}
    return {"multi_match": wanted} if words else None


def _for_formula(
    tree: Node,
    normal: Node | None,
    interest: Interest,
    attachment: Attachment,
    encoder: FieldEncoder,
    kept: Json | None,
    most: int,
) -> Iterator[Json]:
    query = prepare(tree, encoder, _equally_rare, DEFAULTS, normal)
    if interest.weight < 1 or not attachment.knn:
        lists = [(query.paths, _PATHS), (query.other_paths, _PATHS), (query.equivalence.paths, _KEYS)]
        wanted = [(paths, boost) for paths, boost in lists if paths]
        for paths, boost in wanted:
            yield _boosted(path_clause(paths, None, f"{FIELD}.", max(most // len(wanted), 1)), boost)
    if interest.weight and attachment.knn and not normal:
        yield from _by_vectors(query.vectors, min(interest.depth, _MOST_NEIGHBOURS), attachment, kept)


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


def _equally_rare(terms: NDArray[np.int64]) -> tuple[int, NDArray[np.int64]]:
    """The server's BM25 multiplies each term by its idf, so the clause must not."""
    return 2, np.ones_like(terms)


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
