"""Find formulas as a reader recalls them, and show what each part of the ranking is worth.

python benchmarks/memory.py LIBRARY WORK [--ablate] [--misses]

LIBRARY holds books/, queries.tsv and targets.tsv. The index goes in WORK, and is kept for the next run.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from ablations import SYMBOLIC, WORDS
from tasks import build, line

from forte import ForteError, Hit, Index, Occurrence
from forte.retriever.index import view_of
from forte.retriever.ranking.parameters import DEFAULTS, Parameters
from forte.retriever.stores import store_at

_DEPTH = 10
_ENOUGH = 20  # characters, which make a hit more than a fragment of any target


class Target(NamedTuple):
    file: str
    lines: range
    formula: str

    def is_stated_by(self, row: Occurrence) -> bool:
        """Whether the occurrence lies in the target's lines, and is no mere fragment of it."""
        enough = min(_ENOUGH, _size(self.formula) / 2)
        return (
            row.source.endswith(f"/{self.file}") and row.line in self.lines and _size(row.formula) >= enough
        )


class Recall(NamedTuple):
    kind: str
    query: str
    targets: list[Target]

    def is_answered_by(self, hit: Hit) -> bool:
        return any(target.is_stated_by(row) for row in hit.occurrences for target in self.targets)


class Outcome(NamedTuple):
    recall: Recall
    hits: Sequence[Hit]
    rank: int | None  # of the first right hit


def read_recalls(library: Path, queries: str = "queries.tsv") -> list[Recall]:
    def table(name: str) -> list[dict[str, str]]:
        with (library / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    targets = defaultdict(list)
    for row in table("targets.tsv"):
        lines = range(int(row["first_line"]), int(row["last_line"]) + 1)
        targets[row["item"]].append(Target(row["file"], lines, row["formula"]))
    return [Recall(row["kind"], row["query"], targets[row["item"]]) for row in table(queries)]


def open_library(library: Path, work: Path) -> Index:
    location = str(work / "forte" / "library")
    if not store_at(location).exists():
        print(build(location, library / "books"))
    return Index.open(location)


def outcomes(
    index: Index,
    recalls: Sequence[Recall],
    parameters: Parameters = DEFAULTS,
    syntax: str = "auto",
    weight: float | None = None,
) -> Iterator[Outcome]:
    index = view_of(index, parameters=parameters)
    for recall in recalls:
        hits: Sequence[Hit]
        try:
            hits = index.search(recall.query, _DEPTH, weight, syntax=syntax)
        except ForteError:
            hits = []
        right = (rank for rank, hit in enumerate(hits, 1) if recall.is_answered_by(hit))
        yield Outcome(recall, hits, next(right, None))


def shares(found: Sequence[Outcome], kinds: Sequence[str]) -> list[float]:
    """First place and top ten over all queries, and then first place for each kind."""
    by_kind = [fmean(one.rank == 1 for one in found if one.recall.kind == kind) for kind in kinds]
    return [fmean(one.rank == 1 for one in found), fmean(bool(one.rank) for one in found), *by_kind]


def _size(formula: str) -> int:
    return len("".join(formula.split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--ablate", action="store_true", help="also switch off each part in turn")
    parser.add_argument("--misses", action="store_true", help="list the queries that are not answered first")
    arguments = parser.parse_args()
    recalls = read_recalls(arguments.library)
    kinds = sorted({recall.kind for recall in recalls})
    print(line("ranking", "first", "top ten", *kinds), "|---" * (len(kinds) + 3) + "|", sep="\n")
    with open_library(arguments.library, arguments.work) as index:
        usual = list(outcomes(index, recalls, DEFAULTS, "auto"))
        print(line("**forte**", *shares(usual, kinds)))
        print(line("no vectors", *shares(list(outcomes(index, recalls, weight=0)), kinds)))
        others = [(label, parameters, "auto") for label, parameters in (SYMBOLIC | WORDS).items()]
        for label, parameters, syntax in [
            *others,
            ("every query read as LaTeX", DEFAULTS, "latex"),
        ] * arguments.ablate:
            print(line(label, *shares(list(outcomes(index, recalls, parameters, syntax)), kinds)))
    for recall, hits, rank in usual if arguments.misses else ():
        if rank != 1:
            print(f"\n{recall.kind}, rank {rank}: {recall.query}\n  first: {hits[0].formula if hits else ''}")


if __name__ == "__main__":
    main()
