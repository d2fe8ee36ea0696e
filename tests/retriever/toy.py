"""A toy collection for the tests of the stores."""

from contextlib import closing

from forte import Occurrence
from forte.retriever.ingest.apply import WriteOptions, apply
from forte.retriever.ingest.feed import Feed
from forte.retriever.ingest.plan import plan_build
from forte.retriever.stores import store_at
from forte.retriever.stores.protocol import DEFAULT_LAYOUT


def rows(count, start=0):
    return [
        Occurrence(f"id{number}", rf"x^{{{number}}}+\frac{{y}}{{{number % 7}}}")
        for number in range(start, start + count)
    ]


def ranking(index, query=r"x^3+\frac y3"):
    return [
        (sorted(row.id for row in hit.occurrences), round(hit.score, 3)) for hit in index.search(query, 1000)
    ]


def build(
    location, formulas, *, encoders=None, layout=DEFAULT_LAYOUT, replace=False, sources=None, on_skip=print
):
    """`forte index` on rows instead of files. It is resumed as a build of `sources` would be."""
    feed = Feed(formulas)
    feed.fingerprint = sources.fingerprint() if sources else ""
    with closing(store_at(location)) as store:
        return apply(
            plan_build(store, feed, encoders, None, layout, replace=replace), store, WriteOptions(on_skip)
        )


def rebuild(location, formulas, **options):
    return build(location, formulas, **{"replace": True} | options)


def counts(index):
    """How many formulas and occurrences it holds."""
    info = index.info()
    return info.formulas, info.occurrences
