"""The steps of a search, in order: candidates, a shortlist, final scores and hits."""

from collections.abc import Sequence

import numpy as np

from ...encoders.fields import FieldEncoder
from ..ranking.kinds import SIMILAR
from ..ranking.query import Query
from ..stores.protocol import Searchable
from .alternatives import Alternative
from .candidates import depth, gather, including
from .collecting import Collector
from .hits import Hit
from .options import Options
from .reranking import Scored, rerank
from .shortlist import shortlist
from .words import match_words, text_scores

# A shortlist within this many times `k` is nearly all hits, so occurrences are read while it is aligned.
_NEARLY_ALL = 1.25
_JUST_BELOW = 0.999


def search(snapshot: Searchable, searches: Sequence[Alternative], encoder: FieldEncoder) -> list[Hit]:
    """The best hits of all the searches that a query stands for."""
    best: dict[int, Hit] = {}
    for one in searches:
        query = one.prepared(encoder, snapshot.frequencies)
        hits = _search(snapshot, query, one.options) if query else _by_words(snapshot, one)
        if len(searches) == 1:
            return list(hits.values())[one.options.offset :]
        ceiling = _JUST_BELOW * max(hit.score for hit in best.values()) if one.yields and best else 1
        for key, hit in hits.items():
            hit.score *= ceiling
            if key not in best or hit.score > best[key].score:
                best[key] = hit
    options, order = (
        searches[0].options,
        sorted(best, key=lambda key: (-best[key].score, best[key].symbolic != 1, key)),
    )
    return [best[key] for key in order[options.offset : options.end]]


def _search(snapshot: Searchable, query: Query, options: Options) -> dict[int, Hit]:
    """The hits for a formula and any words in `options`, by their keys."""
    found, word_matches, text = gather(snapshot, query, options), {}, None
    if options.text:
        word_matches = match_words(
            snapshot, options.text, depth(query, options), found.keys.tolist(), query.parameters
        )
        found = including(snapshot, found, word_matches)
        text = text_scores(word_matches, found.keys)
    best, collector = shortlist(query, found, text, options), Collector(snapshot, options, word_matches)
    if len(best.rows) > _NEARLY_ALL * options.end:
        return collector.top(rerank(best, options))
    return collector.top(rerank(best, options, lambda: collector.read(best.keys)))


def _by_words(snapshot: Searchable, search: Alternative) -> dict[int, Hit]:
    options = search.options
    word_matches = match_words(snapshot, options.text, options.least_depth, (), search.parameters)
    keys = np.fromiter(word_matches, np.int64)
    text = text_scores(word_matches, keys)
    scored = Scored(keys, text, np.zeros(len(keys)), None, text, np.full_like(keys, SIMILAR), None)
    return Collector(snapshot, options, word_matches).top(scored)
