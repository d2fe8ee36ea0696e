"""For ARQMath's Task 2: a formula ranks higher if its post answers the topic's question."""

from collections.abc import Sequence
from statistics import median
from typing import TYPE_CHECKING

from ..errors import FormulaError
from ..retriever.records import Occurrence
from .topics import Topic

if TYPE_CHECKING:
    from ..retriever.index import Index

Scored = tuple[float, Occurrence]


def with_posts(index: "Index", topic: Topic, scored: Sequence[Scored], share: float) -> list[Scored]:
    """The occurrences, best first, with `share` of each score given by its post's score for the question.

    An occurrence whose post the index lacks gets the median post's. With no posts, nothing changes.
    """
    posts = {row.id: row.owner or row.post_id for _, row in scored if row.post_id}
    if not share or not posts or not (question := topic.question):
        return list(scored)
    try:
        weighed = index.searcher.weigh_documents(question, ids=sorted(set(posts.values())))
    except FormulaError:
        return list(scored)
    scores = dict.fromkeys(weighed.ids.values(), 0.0) | dict(weighed.best())
    if not scores:
        return list(scored)
    usual = median(scores.values())
    mixed = [
        ((1 - share) * score + share * scores.get(posts.get(row.id, ""), usual), row) for score, row in scored
    ]
    return sorted(mixed, key=lambda pair: -pair[0])
