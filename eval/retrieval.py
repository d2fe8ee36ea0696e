"""Search an index for each topic, and list the ids that the judgments use."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from ..errors import FormulaError, ForteError
from ..retriever.index import Index
from ..retriever.search.hits import Hit
from .runs import SUBMISSION_DEPTH, Ranked, RunFormat
from .topics import Topic

_STEP = 1e-6


def run_topics(
    index: Index,
    topics: Iterable[Topic],
    *,
    k: int,
    weight: float | None,
    format: RunFormat,
    warn: Callable[[str], None],
) -> Iterator[Ranked]:
    """Up to `k` rows a topic, best first. A topic that cannot be searched gets a warning and no rows."""
    if format == "arqmath" and k > SUBMISSION_DEPTH:
        raise ForteError(f"an ARQMath submission has at most {SUBMISSION_DEPTH:,} rows a topic, so lower -k")
    for topic in topics:
        try:
            hits = index.search(topic.formula, k, weight, occurrences=k, per_visual_id=True)
        except FormulaError as error:
            warn(f"topic {topic.id} gets no rows: {error}")
            continue
        if not hits:
            warn(f"topic {topic.id} has no hits")
        yield from islice(_rows(topic, hits, format), k)


def _rows(topic: Topic, hits: list[Hit], format: RunFormat) -> Iterator[Ranked]:
    """ARQMath judges a visual id once, though its spellings may be several trees."""
    seen, score = set(), math.inf
    for hit in hits:
        for occurrence in hit.occurrences:
            judged_as = occurrence.visual_id or occurrence.id
            if judged_as not in seen:
                seen.add(judged_as)
                # Evaluators sort by score alone, so ties are parted to keep this order.
                score = min(hit.score, score - _STEP)
                yield Ranked(
                    topic.id, judged_as if format == "trec" else occurrence.id, score, occurrence.post_id
                )
