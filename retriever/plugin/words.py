"""Score the words of a site's hits by BM25 among those hits alone.

The server's own scores count every document, so they would give away the words of hidden ones.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...encoders.packing import Floats
from ...encoders.words import stems
from ..ranking.documents import bm25, term_weights
from ..ranking.found import FoundWords, found_words
from ..ranking.query import DocumentQuery
from ..stores.opensearch.client import Json
from .attachment import Attachment
from .values import values_at

# Chinese and Japanese put no spaces between words, and a server takes each of these characters for one.
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


def word_scores(
    asked: DocumentQuery, hits: Sequence[Json], attachment: Attachment
) -> tuple[Floats, FoundWords]:
    """Each hit's score, which sums those of its fields times their boosts, and which of the words it has."""
    fields = [[Counter(_stems(_text(hit, name))) for hit in hits] for name in attachment.fields]
    words = _stems(" ".join(asked.words)) if _IDEOGRAPH.search(asked.text) else asked.words
    frequencies = {
        stem: sum(any(stem in counts for counts in hit) for hit in zip(*fields, strict=True))
        for stem in {*words, *asked.letters}
    }
    terms = term_weights(words, asked.letters, len(hits), frequencies, asked.parameters)
    scores, held = np.zeros(len(hits)), np.zeros((len(hits), len(terms)))
    for field, boost in zip(fields, attachment.boosts or [1] * len(fields), strict=True) if terms else ():
        counts = np.array([[counts[stem] for stem in terms] for counts in field])
        held += counts
        lengths = np.array([counts.total() for counts in field])
        scores += boost * bm25(np.array([*terms.values()]), counts, lengths, lengths.mean(), asked.parameters)
    return scores, found_words(words, terms, held, len(hits), frequencies)


def _text(hit: Json, field: str) -> str:
    return " ".join(value for value in values_at(hit.get("_source", {}), field) if isinstance(value, str))


def _stems(text: str) -> list[str]:
    return stems(_IDEOGRAPH.sub(r" \g<0> ", text))
