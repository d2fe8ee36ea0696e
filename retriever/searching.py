"""Query, candidates, fused hits."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from .fusion import Scores, dense_scores, fuse, with_text
from .hits import Hit
from .matching import CONTAINS, EXACT, KINDS, PART, SIMILAR, match_kinds
from .options import Options
from .pairing import Integers
from .query import Query
from .scoring import path_scores
from .stores.protocol import Candidates, Mention, Request, Snapshot
from .symbolic import symbolic_scores

# Each list proposes at least this many, so that the top ten hardly depend on k. As many of both are aligned.
_LEAST_DEPTH = 200
_WILD_DEPTH, _FILTERED_DEPTH = 1000, 3000
# Formulas that hold the query are long and its parts are short, so length decides what a filter looks at.
_LENGTH_SHARES = {frozenset([CONTAINS]): 0.01, frozenset([PART]): 0.95}


class _Scored(NamedTuple):
    keys: Integers
    score: Scores
    symbolic: Scores
    dense: Scores | None
    kinds: Integers


def request(query: Query, options: Options) -> Request:
    least = _FILTERED_DEPTH if options.kinds else _WILD_DEPTH if query.wild else _LEAST_DEPTH
    share = _LENGTH_SHARES.get(options.kinds, query.paths.length_share)
    return Request(
        query.paths._replace(length_share=share) if options.weight < 1 else None,
        query.vectors if options.weight > 0 else (),
        max(options.k, least),
    )


def search(snapshot: Snapshot, query: Query | None, options: Options) -> list[Hit]:
    if query is None:
        mentions = snapshot.mentions(options.text, options.k, [])
        keys = np.fromiter(mentions, np.int64)
        scored = _Scored(
            keys, _text_scores(mentions, keys), np.zeros(len(keys)), None, np.full_like(keys, SIMILAR)
        )
    else:
        wanted = request(query, options)
        found, mentions = snapshot.candidates(wanted), {}
        if query.other_paths and wanted.paths:
            more = snapshot.candidates(Request(query.other_paths, (), wanted.depth))
            found = _with(snapshot, found, more.keys.tolist())
        if options.text:
            mentions = snapshot.mentions(options.text, wanted.depth, found.keys.tolist())
            found = _with(snapshot, found, mentions)
        scored = _score(query, found, mentions, options, wanted.depth)
    return list(islice(_hits(snapshot, query, scored, mentions, options), options.k))


def _with(snapshot: Snapshot, found: Candidates, keys: Iterable[int]) -> Candidates:
    return found.joined(snapshot.fetch(sorted({*keys}.difference(found.keys.tolist()))))


def _score(
    query: Query, found: Candidates, mentions: Mapping[int, Mention], options: Options, depth: int
) -> _Scored:
    """Every candidate gets all the scores that are cheap, and the best by those are aligned."""
    keys, trees, offsets, vectors = found
    paths = path_scores(query.paths, trees, offsets)
    if query.other_paths:
        paths = np.maximum(paths, path_scores(query.other_paths, trees, offsets))
    dense = dense_scores(query.vectors, vectors) if vectors else np.zeros(len(keys))
    text = _text_scores(mentions, keys)

    def total(symbolic: Scores, dense: Scores, text: Scores) -> Scores:
        fused = fuse(symbolic, dense, options.weight)
        return with_text(fused, text) if options.text else fused

    rows = np.lexsort((keys, keys != query.key, -total(paths, dense, text)))
    if not query.wild:
        packed = query.readings[0].packed
        if options.kinds:
            rows = rows[np.isin(match_kinds(packed, trees, offsets, rows), list(options.kinds))]
        # However poor its vector, the query in another order must not be dropped.
        rest = rows[depth:][np.diff(offsets)[rows[depth:]] == len(packed)]
        rows = np.concatenate([rows[:depth], rest[match_kinds(packed, trees, offsets, rest) == EXACT]])
    symbolic, kinds = symbolic_scores(query, found, rows, paths[rows])
    if options.kinds:
        kept = np.isin(kinds, list(options.kinds))
        rows, symbolic, kinds = rows[kept], symbolic[kept], kinds[kept]
    # An exact match is the query, whatever its vector says, so it comes first unless vectors alone are asked.
    dense = np.where((kinds == EXACT) & (options.weight < 1), 1, dense[rows])
    return _Scored(
        keys[rows], total(symbolic, dense, text[rows]), symbolic, dense if vectors else None, kinds
    )


def _text_scores(mentions: Mapping[int, Mention], keys: Integers) -> Scores:
    """As shares of the best."""
    if not mentions:
        return np.zeros(len(keys))
    best = max(mention.score for mention in mentions.values())
    return np.array([mentions[key].score / best if key in mentions else 0.0 for key in keys.tolist()])


def _hits(
    snapshot: Snapshot,
    query: Query | None,
    scored: _Scored,
    mentions: Mapping[int, Mention],
    options: Options,
) -> Iterator[Hit]:
    order = np.lexsort((scored.keys, scored.symbolic != 1, -scored.score))
    text = _text_scores(mentions, scored.keys) if options.text else None
    # One page is enough, unless a cluster holds formulas whose occurrences are not yet written.
    for start in range(0, len(order), options.k):
        rows = order[start : start + options.k]
        keys, kinds = scored.keys[rows].tolist(), scored.kinds[rows].tolist()
        places = snapshot.occurrences(keys, options.occurrences, per_visual_id=options.per_visual_id)
        columns = (scored.score, scored.symbolic, scored.dense, text)
        figures = zip(
            *([None] * len(rows) if own is None else own[rows].tolist() for own in columns), strict=True
        )
        for key, kind, (score, symbolic, dense, words) in zip(keys, kinds, figures, strict=True):
            if key not in places or not places[key].first:
                continue
            listed, total = places[key]
            if key in mentions and not options.per_visual_id:  # The place that has the words comes first.
                leading = mentions[key].occurrence
                listed = (leading, *(row for row in listed if row.id != leading.id))[: options.occurrences]
            yield Hit(
                listed[0].formula,
                score or 0.0,
                symbolic or 0.0,
                dense,
                words,
                KINDS[kind],
                listed,
                total,
                query,
            )
