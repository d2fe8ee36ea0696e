"""The steps of a search, in order: candidates, a shortlist, final scores and hits."""

from collections.abc import Mapping

import numpy as np

from ..ranking.fusion import Scores
from ..ranking.kinds import SIMILAR, Integers
from ..ranking.query import Query
from ..stores.protocol import Snapshot, WordMatch
from ..threads import side_by_side
from .candidates import depth, gather, including
from .collecting import Collector
from .hits import Hit
from .options import Options
from .reranking import Scored, rerank
from .shortlist import shortlist

# A shortlist within this many times `k` is nearly all hits, so occurrences are read while it is aligned.
_NEARLY_ALL = 1.25


def search(snapshot: Snapshot, query: Query | None, options: Options) -> list[Hit]:
    """The hits for a formula, for the words in `options`, or for both."""
    if query is None:
        return _by_words(snapshot, options)
    found, word_matches, text = gather(snapshot, query, options), {}, None
    if options.text:
        word_matches = snapshot.word_matches(options.text, depth(query, options), found.keys.tolist())
        found = including(snapshot, found, word_matches)
        text = _text_scores(word_matches, found.keys)
    best, collector = shortlist(query, found, text, options), Collector(snapshot, options, word_matches)
    if len(best.rows) > _NEARLY_ALL * options.k:
        return collector.top(rerank(best, options))
    return collector.top(side_by_side(lambda: collector.read(best.keys), lambda: rerank(best, options))[1])


def _by_words(snapshot: Snapshot, options: Options) -> list[Hit]:
    word_matches = snapshot.word_matches(options.text, options.k, [])
    keys = np.fromiter(word_matches, np.int64)
    text = _text_scores(word_matches, keys)
    scored = Scored(keys, text, np.zeros(len(keys)), None, text, np.full_like(keys, SIMILAR), None)
    return Collector(snapshot, options, word_matches).top(scored)


def _text_scores(word_matches: Mapping[int, WordMatch], keys: Integers) -> Scores:
    """Each formula's score for the words, divided by the highest."""
    best = max((match.score for match in word_matches.values()), default=1)
    return np.array([word_matches[key].score / best if key in word_matches else 0.0 for key in keys.tolist()])
