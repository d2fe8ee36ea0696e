"""Query, candidates, fused hits."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ..ranking.alignment.children import Integers
from ..ranking.fusion import Scores, dense_scores, fuse, with_text
from ..ranking.kinds import CONTAINS, EXACT, KINDS, PART, SIMILAR, match_kinds
from ..ranking.paths import path_scores
from ..ranking.symbolic import symbolic_scores
from ..stores.protocol import Candidates, Listing, Request, Snapshot, WordMatch
from ..threads import side_by_side
from .hits import Hit
from .options import Options
from .query import Query

# A shortlist within this many times `k` is nearly all hits, so occurrences are read while it is aligned.
_NEARLY_ALL = 1.25
_UNLISTED = Listing((), 0)


class _Shortlist(NamedTuple):
    rows: Integers  # among the candidates
    paths: Scores
    dense: Scores
    text: Scores


class _Scored(NamedTuple):
    keys: Integers
    score: Scores
    symbolic: Scores
    dense: Scores | None
    kinds: Integers


def request(query: Query, options: Options) -> Request:
    parameters = query.parameters
    least = parameters.wildcard_depth if query.wild else parameters.depth
    least = parameters.filtered_depth if options.kinds else least
    shares = {(CONTAINS,): parameters.contains_length_share, (PART,): parameters.part_length_share}
    share = shares.get(tuple(options.kinds), parameters.length_share)
    return Request(
        query.paths._replace(length_share=share) if options.weight < 1 else None,
        query.vectors if options.weight > 0 else (),
        max(options.k, least),
    )


def search(snapshot: Snapshot, query: Query | None, options: Options) -> list[Hit]:
    listing = partial(snapshot.occurrences, limit=options.occurrences, per_visual_id=options.per_visual_id)
    listings: dict[int, Listing] = {}
    if query is None:
        word_matches = snapshot.word_matches(options.text, options.k, [])
        keys = np.fromiter(word_matches, np.int64)
        scored = _Scored(
            keys, _text_scores(word_matches, keys), np.zeros(len(keys)), None, np.full_like(keys, SIMILAR)
        )
    else:
        wanted = request(query, options)
        found, word_matches = _candidates(snapshot, query, wanted, options.text)
        shortlist = _shortlist(query, found, word_matches, options, wanted.depth)
        scoring = partial(_score, query, found, shortlist, options)
        if 0 < len(shortlist.rows) <= _NEARLY_ALL * options.k:
            listings, scored = side_by_side(partial(listing, found.keys[shortlist.rows].tolist()), scoring)
        else:
            scored = scoring()
    return list(islice(_hits(listing, listings, query, scored, word_matches, options), options.k))


def _candidates(
    snapshot: Snapshot, query: Query, wanted: Request, text: str
) -> tuple[Candidates, dict[int, WordMatch]]:
    found = snapshot.candidates(wanted)
    if query.other_paths and wanted.paths:
        more = snapshot.candidates(Request(query.other_paths, (), wanted.depth))
        found = _with(snapshot, found, more.keys.tolist())
    if not text:
        return found, {}
    word_matches = snapshot.word_matches(text, wanted.depth, found.keys.tolist())
    return _with(snapshot, found, word_matches), word_matches


def _with(snapshot: Snapshot, found: Candidates, keys: Iterable[int]) -> Candidates:
    return found.joined(snapshot.fetch(sorted({*keys}.difference(found.keys.tolist()))))


def _shortlist(
    query: Query, found: Candidates, word_matches: Mapping[int, WordMatch], options: Options, depth: int
) -> _Shortlist:
    """Every candidate gets all the scores that are cheap, and the best by those are to be aligned."""
    keys, (trees, offsets), vectors = found.keys, found.trees, found.vectors

    def by_paths(offsets: Integers) -> Scores:
        own = path_scores(query.paths, trees, offsets)
        return np.maximum(own, path_scores(query.other_paths, trees, offsets)) if query.other_paths else own

    half = len(keys) // 2
    paths = np.concatenate(
        side_by_side(partial(by_paths, offsets[: half + 1]), partial(by_paths, offsets[half:]))
    )
    dense = dense_scores(query.vectors, vectors) if vectors else np.zeros(len(keys))
    text = _text_scores(word_matches, keys)
    rows = np.lexsort((keys, keys != query.key, -_total(paths, dense, text, options, query)))
    if not query.wild:
        packed = query.readings[0].packed
        if options.kinds:
            rows = rows[np.isin(match_kinds(packed, trees, offsets, rows), list(options.kinds))]
        # However poor its vector, the query in another order must not be dropped.
        rest = rows[depth:][np.diff(offsets)[rows[depth:]] == len(packed)]
        rows = np.concatenate([rows[:depth], rest[match_kinds(packed, trees, offsets, rest) == EXACT]])
    return _Shortlist(rows, paths[rows], dense[rows], text[rows])


def _score(query: Query, found: Candidates, shortlist: _Shortlist, options: Options) -> _Scored:
    rows, paths, dense, text = shortlist
    half = len(rows) // 2
    halves = side_by_side(
        partial(symbolic_scores, query, found, rows[:half], paths[:half]),
        partial(symbolic_scores, query, found, rows[half:], paths[half:]),
    )
    symbolic = np.concatenate([scores for scores, _ in halves])
    kinds = np.concatenate([kinds for _, kinds in halves])
    # An exact match is the query, whatever its vector says, so it comes first unless vectors alone are asked.
    dense = np.where((kinds == EXACT) & (options.weight < 1), 1, dense)
    kept = np.isin(kinds, list(options.kinds)) if options.kinds else slice(None)
    return _Scored(
        found.keys[rows[kept]],
        _total(symbolic, dense, text, options, query)[kept],
        symbolic[kept],
        dense[kept] if found.vectors else None,
        kinds[kept],
    )


def _total(symbolic: Scores, dense: Scores, text: Scores, options: Options, query: Query) -> Scores:
    fused = fuse(symbolic, dense, options.weight)
    return with_text(fused, text, query.parameters.text_share) if options.text else fused


def _text_scores(word_matches: Mapping[int, WordMatch], keys: Integers) -> Scores:
    """As shares of the best."""
    if not word_matches:
        return np.zeros(len(keys))
    best = max(match.score for match in word_matches.values())
    return np.array([word_matches[key].score / best if key in word_matches else 0.0 for key in keys.tolist()])


def _hits(
    listing: Callable[[list[int]], dict[int, Listing]],
    listings: dict[int, Listing],
    query: Query | None,
    scored: _Scored,
    word_matches: Mapping[int, WordMatch],
    options: Options,
) -> Iterator[Hit]:
    order = np.lexsort((scored.keys, scored.symbolic != 1, -scored.score))
    text = _text_scores(word_matches, scored.keys) if options.text else None
    # One page is enough, unless a cluster holds formulas whose occurrences are not yet written.
    for start in range(0, len(order), options.k):
        rows = order[start : start + options.k]
        keys, kinds = scored.keys[rows].tolist(), scored.kinds[rows].tolist()
        if unlisted := [key for key in keys if key not in listings]:
            listings |= listing(unlisted)
        columns = (scored.score, scored.symbolic, scored.dense, text)
        figures: list[list[Any]] = [
            [None] * len(rows) if own is None else own[rows].tolist() for own in columns
        ]
        for key, kind, score, symbolic, dense, words in zip(keys, kinds, *figures, strict=True):
            listed, total = listings.get(key, _UNLISTED)
            if not listed:
                continue
            if key in word_matches and not options.per_visual_id:  # The place that has the words comes first.
                leading = word_matches[key].occurrence
                listed = (leading, *(row for row in listed if row.id != leading.id))[: options.occurrences]
            yield Hit(listed[0].formula, score, symbolic, dense, words, KINDS[kind], listed, total, query)
