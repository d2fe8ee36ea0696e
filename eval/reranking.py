"""Re-rank the pool that another run retrieved."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice

from ..errors import FormulaError, ForteError
from ..retriever.index import Index
from ..retriever.records import Occurrence
from .ids import canonical, resolve
from .measures import in_trec_order
from .posts import with_posts
from .retrieval import judged_rows
from .runs import Ranked, Run, RunFormat
from .topics import Topic

# For each id of a run, an occurrence of each spelling that it stands for. Only a visual id has several.
Pool = dict[str, list[Occurrence]]


def rerank_run(
    index: Index,
    topics: Iterable[Topic],
    run: Run,
    *,
    k: int,
    weight: float | None,
    format: RunFormat,
    warn: Callable[[str], None],
    post_share: float = 0.0,
) -> Iterator[Ranked]:
    """Each topic's rows of `run` in forte's order, up to `k`. Ties keep the order of the run.

    Ids that the index lacks come last, unless `format` is not the run's and so cannot name them.
    """
    listed: dict[str, list[Ranked]] = defaultdict(list)
    for row in run.rows:
        listed[canonical(row.topic)].append(row)
    ids = {row.id for row in run.rows}
    try:
        pool = find_pool(index, ids, run.format, warn)
    except ForteError as error:
        raise ForteError(f"{run.path}: {error}") from error
    has_posts = bool(index.info().documents)
    for topic in topics:
        rows = in_trec_order(listed[canonical(topic.id)])
        if not rows:
            warn(f"topic {topic.id} is not in {run.path}")
            continue
        occurrences = [occurrence for row in rows for occurrence in pool.get(row.id, ())]
        try:
            scores = index.score(topic.formula, [one.formula for one in occurrences], weight)
        except FormulaError as error:
            warn(f"topic {topic.id} gets no rows: {error}")
            continue
        ranked = sorted(zip(scores, occurrences, strict=True), key=lambda pair: -pair[0])
        ranked = with_posts(index, topic, ranked, post_share) if has_posts else ranked
        lacking = [row for row in rows if row.id not in pool and format == run.format]
        last = (row._replace(topic=topic.id, score=-float(rank)) for rank, row in enumerate(lacking, 1))
        yield from islice([*judged_rows(topic, ranked, format), *last], k)


def find_pool(index: Index, ids: Collection[str], format: RunFormat, warn: Callable[[str], None]) -> Pool:
    """The occurrences behind the ids of a run in this format, with a warning if the index lacks some."""

    def by_id(wanted: Sequence[str]) -> Pool:
        return {id: [occurrence] for id, occurrence in index.get(wanted).items()}

    def as_judged(wanted: Sequence[str]) -> Pool:
        """A TREC run names an occurrence by its visual id if it has one."""
        found = by_id(wanted)
        plain = {id: rows for id, rows in found.items() if not rows[0].visual_id}
        return plain if found and len(plain) == len(found) else plain | spellings_of(index, wanted)

    pool = resolve(ids, by_id if format == "arqmath" else as_judged)
    if ids and not pool:
        raise ForteError(f"the index has none of the ids to re-rank, such as {min(ids)}")
    if lacking := sorted(set(ids) - pool.keys()):
        warn(f"the index lacks {len(lacking):,} of the {len(ids):,} ids to re-rank, such as {lacking[0]}")
    return pool


def spellings_of(index: Index, visual_ids: Iterable[str]) -> Pool:
    """For each of these visual ids, the first occurrence of each spelling. It reads every occurrence."""
    wanted, found = set(visual_ids), dict[str, dict[str, Occurrence]]()
    for row in index.searcher.scan():
        if row.visual_id and row.visual_id in wanted:
            found.setdefault(row.visual_id, {}).setdefault(row.formula, row)
    return {visual_id: list(spellings.values()) for visual_id, spellings in found.items()}
