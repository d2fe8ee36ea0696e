"""A toy collection for the tests of the stores."""

from forte import Occurrence
from forte.retriever.ingest.building import build


def rows(count, start=0):
    return [
        Occurrence(f"id{number}", rf"x^{{{number}}}+\frac{{y}}{{{number % 7}}}")
        for number in range(start, start + count)
    ]


def ranking(index, query=r"x^3+\frac y3"):
    return [
        (sorted(row.id for row in hit.occurrences), round(hit.score, 3)) for hit in index.search(query, 1000)
    ]


def rebuild(location, formulas, **options):
    return build(location, formulas, **{"replace": True, "on_skip": print} | options)[0]
