"""Rank with no filter, and under one that keeps everything.

python benchmarks/filtering.py DATA WORK

It uses the indexes that ranking.py, memory.py and answers.py keep in WORK. The last row searches them
with the weights that a cluster uses under a filter, since the large collections are slow to put on one.
"""

from pathlib import Path
from statistics import fmean

import answers
import memory
import numpy as np
from tasks import line, means, new_parser, open_collection, read_suite, titles

from forte import Index
from forte.eval.answers import run_questions
from forte.eval.measures import DEPTH
from forte.eval.retrieval import run_topics
from forte.retriever.filters import Where
from forte.retriever.ranking.query import Search
from forte.retriever.ranking.weights import Weights
from forte.retriever.stores.embedded.snapshot import EmbeddedSnapshot
from forte.retriever.stores.opensearch.reference import weigh_by_reference

_KEEPS_EVERYTHING = {"source": {"ne": "/no such source"}}
_ROWS = {
    "none": None,
    "keeps everything": _KEEPS_EVERYTHING,
    "the same, with a cluster's table": _KEEPS_EVERYTHING,
}


def _weights_of_a_cluster(snapshot: EmbeddedSnapshot, search: Search) -> Weights | None:
    kept = snapshot.frequencies(np.empty(0, np.int64))[0]
    return search.formula and weigh_by_reference(search.formula, kept, search.parameters)


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    collections, tasks = read_suite(arguments)
    indexes = {corpus: open_collection(work, corpus, sources) for corpus, sources in collections.items()}
    library, recalls = memory.open_library(data / "library", work), memory.read_recalls(data / "library")
    posts, years = answers.posts_index(data, work), [answers.read_year(data, year) for year in answers.YEARS]
    columns = [
        *titles(tasks),
        "from memory, first",
        "top ten",
        *(f"answers {year}" for year in answers.YEARS),
    ]
    print(line("filter", *columns), "|---" * (len(columns) + 1) + "|", sep="\n")
    for label, where in _ROWS.items():
        if "cluster" in label:
            EmbeddedSnapshot.weights = _weights_of_a_cluster  # type: ignore[method-assign, assignment]

        def seen(index: Index, where: Where = where) -> Index:
            return index.restricted(where) if where else index

        runs = [
            task.evaluate(
                run_topics(
                    seen(indexes[task.corpus]), task.topics, k=DEPTH, weight=None, format="trec", warn=print
                )
            )
            for task in tasks
        ]
        recalled = memory.shares(list(memory.outcomes(seen(library), recalls)), [])
        answered = (
            fmean(year.scores(list(run_questions(seen(posts), year.topics, k=DEPTH, warn=print))))
            for year in years
        )
        print(line(label, *means(tasks, runs), *recalled, *answered), flush=True)


if __name__ == "__main__":
    main()
