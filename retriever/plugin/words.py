"""Score the readable words of a site's hits by BM25 among those hits alone.

The server's own scores count every document and all its markup, so they would give away what is hidden.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...encoders.packing import Floats
from ...encoders.words import stems
from ..ranking.documents import bm25, term_weights
from ..ranking.found import FoundWords, found_words
from ..ranking.query import DocumentQuery
from ..stores.opensearch.client import Json
from .attachment import Attachment
from .values import read_document, values_at

# Chinese and Japanese put no spaces between words, and a server takes each of these characters for one.
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
LEAST_SCORE = 1e-6  # of a hit that the server found by a form of a word that forte's stems miss


class _Words(NamedTuple):
    """The stems of one field of a hit."""

    readable: Counter[str]
    unread: frozenset[str]  # those that are only in hidden text or in markup
    hides_text: bool  # whether any of those stands outside a tag


def word_scores(
    asked: DocumentQuery, hits: Sequence[Json], attachment: Attachment, *, by_words_alone: bool
) -> tuple[Floats, FoundWords]:
    """Each hit's score, which sums those of its fields times their boosts, and which of the words it has.

    Args:
        by_words_alone: whether the server found the hits for nothing but the words. One that it may have
            found by hidden text then scores 0, and has no part in the scores of the others.
    """
    words = _stems(" ".join(asked.words)) if _IDEOGRAPH.search(asked.text) else asked.words
    read = [[_words_of(_texts(hit, name), name, attachment) for name in attachment.fields] for hit in hits]
    rows = [row for row, hit in enumerate(read) if not by_words_alone or _is_found_openly(hit, words)]
    frequencies = {
        stem: sum(any(stem in field.readable for field in read[row]) for row in rows)
        for stem in {*words, *asked.letters}
    }
    terms = term_weights(words, asked.letters, len(rows), frequencies, asked.parameters)
    weights = np.array([*terms.values()])
    scores, held = np.zeros(len(hits)), np.zeros((len(hits), len(terms)))
    for at, boost in enumerate(attachment.boosts or [1] * len(attachment.fields)) if terms else ():
        field = [read[row][at].readable for row in rows]
        counts = np.array([[counts[stem] for stem in terms] for counts in field])
        held[rows] += counts
        lengths = np.array([counts.total() for counts in field])
        scores[rows] += boost * bm25(weights, counts, lengths, lengths.mean(), asked.parameters)
    scores[rows] += LEAST_SCORE * by_words_alone
    return scores, found_words(words, terms, held, len(rows), frequencies)


def _is_found_openly(hit: Sequence[_Words], words: Sequence[str]) -> bool:
    """The site's analyser may find a form that forte's stems miss. That counts if it cannot be hidden."""
    return any(stem in field.readable for field in hit for stem in words) or not any(
        field.hides_text or field.unread.intersection(words) for field in hit
    )


def _texts(hit: Json, field: str) -> tuple[str, ...]:
    return tuple(value for value in values_at(hit.get("_source", {}), field) if isinstance(value, str))


@lru_cache(maxsize=2048)  # Each page of a search has the same hits.
def _words_of(texts: tuple[str, ...], field: str, attachment: Attachment) -> _Words:
    from ..sources.documents.visibility import all_text  # Building a query need not wait for the readers.

    document, _ = read_document("-", {field: texts}, attachment._replace(fields=(field,)))
    readable, markup = Counter(_stems(f"{document.title}\n{document.text}")), " ".join(texts)
    unread = frozenset(_stems(markup)).difference(readable)
    return _Words(readable, unread, not unread.isdisjoint(_stems(all_text(markup))))


def _stems(text: str) -> list[str]:
    return stems(_IDEOGRAPH.sub(r" \g<0> ", text))
