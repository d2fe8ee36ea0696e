"""Find formulas by a description or by a loose version, and show what the catalogue is worth.

python benchmarks/vague.py LIBRARY WORK

LIBRARY is as for memory.py, with vague-queries.tsv.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from memory import Outcome, Recall, open_library, outcomes, read_recalls, shares
from tasks import line

from forte import Index
from forte.retriever.catalogue.concepts import concepts
from forte.retriever.index import view_of
from forte.retriever.ranking.parameters import DEFAULTS, PARTS, Parameters

_KINDS = ("described", "loose")
_DEPTH = 100  # to which a concept is looked for that leads to a target


def without_its_concepts(index: Index, recall: Recall) -> Outcome:
    """The outcome once every concept that leads to one of the query's targets has been taken out."""
    numbers, left_out = {concept.name: number for number, concept in enumerate(concepts())}, frozenset[int]()
    while True:
        parameters = DEFAULTS._replace(catalogue=DEFAULTS.catalogue._replace(left_out=left_out))
        hits = view_of(index, parameters=parameters).search(recall.query, _DEPTH, syntax="auto")
        leading = {numbers[hit.concept] for hit in hits if recall.is_answered_by(hit) and hit.concept}
        if leading <= left_out:
            [outcome] = outcomes(index, [recall], parameters)
            return outcome._replace(rank=None) if leading else outcome  # A name cannot be taken out.
        left_out |= leading


def document_ranks(index: Index, recalls: Sequence[Recall], parameters: Parameters) -> Iterator[int]:
    """For each query, the rank of the first section that states a target, or 0."""
    rows, view = list(index.searcher.scan()), view_of(index, parameters=parameters)
    for recall in recalls:
        lines = {number for target in recall.targets for number in target.lines}
        near = (row for row in rows if row.line in lines)
        right = {row.owner for row in near if any(target.is_stated_by(row) for target in recall.targets)}
        hits = view.search_documents(recall.query)
        yield next((rank for rank, hit in enumerate(hits, 1) if hit.id in right), 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    every = read_recalls(arguments.library, "vague-queries.tsv")
    kinds = [[recall for recall in every if recall.kind == kind] for kind in _KINDS]
    columns = [f"{kind}, {depth}" for kind in _KINDS for depth in ("first", "top ten")]
    print(line("search", *columns), "|---" * (len(columns) + 1) + "|", sep="\n")
    rankings = {"": DEFAULTS, ", with no catalogue": DEFAULTS.changed(**PARTS["names"])}
    with open_library(arguments.library, arguments.work) as index:
        for label, parameters in rankings.items():
            found = (list(outcomes(index, recalls, parameters)) for recalls in kinds)
            print(line(f"formulas{label}", *(share for kind in found for share in shares(kind, []))))
        found = ([without_its_concepts(index, recall) for recall in recalls] for recalls in kinds)
        label = "formulas, with the targets' concepts taken out"
        print(line(label, *(share for kind in found for share in shares(kind, []))))
        for label, parameters in rankings.items():
            ranks = [list(document_ranks(index, recalls, parameters)) for recalls in kinds]
            cells = (fmean(0 < rank <= depth for rank in kind) for kind in ranks for depth in (1, 10))
            print(line(f"documents{label}", *cells))


if __name__ == "__main__":
    main()
