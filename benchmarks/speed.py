"""Time indexing and searching on the first collection, beside Approach0 or on a server.

python benchmarks/speed.py DATA WORK [--server URL]

The indexes go in WORK, where benchmarks/ranking.py finds them. The queries are the ARQMath 2022 topics.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import approach0
import numpy as np
from filelock import FileLock
from tasks import Task, build, index_arguments, line, means, new_parser, read_suite, titles

import forte
from forte import Hit, Index
from forte.eval.measures import DEPTH
from forte.eval.retrieval import run_topics
from forte.eval.topics import Topic, load_topics
from forte.retriever.stores.embedded import nearest, path_scan

ROUNDS = 5


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def read(hits: Sequence[Hit]) -> list[tuple[float, str]]:
    return [(hit.score, hit.occurrences[0].id) for hit in hits]


def latencies(search: Callable[[str], object], queries: Sequence[str]) -> list[float]:
    """Milliseconds for each query, after a pass over them all to warm up."""
    return [milliseconds(partial(search, query)) for query in [*queries] * 2][len(queries) :]


def searching(index: Index, k: int = 10, **options: Any) -> Callable[[str], object]:
    """A search that also reads each hit's score and first id."""
    return lambda query: read(index.search(query, k, **options))


def alternating(timings: Mapping[str, Callable[[], list[float]]]) -> dict[str, list[float]]:
    """Each query's median over rounds in which the timings take turns, so a slow minute slows them all."""
    rounds = [[timing() for timing in timings.values()] for _ in range(ROUNDS)]
    return {
        name: np.median([times[turn] for times in rounds], axis=0).tolist()
        for turn, name in enumerate(timings)
    }


@contextmanager
def on_one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def beside_peer(index: Index, peer: approach0.Approach0, topics: Sequence[Topic]) -> None:
    formulas = [topic.formula for topic in topics]

    def pinned(timing: Callable[[], list[float]]) -> Callable[[], list[float]]:
        return on_one_core()(timing)

    for k in (10, DEPTH):
        timings = {
            "forte": pinned(partial(latencies, searching(index, k), formulas)),
            "Approach0": pinned(partial(peer.latencies, topics, k)),
        }
        if k == DEPTH:
            timings["search_many"] = lambda: [
                milliseconds(lambda: [*map(read, index.search_many(formulas, DEPTH))])
            ]
        times = alternating(timings)
        ours, theirs = times["forte"], times["Approach0"]
        print(f"top {k:,}: forte {summary(ours)}; Approach0 {summary(theirs)}")
        print(f"  {median(theirs) / median(ours):.2f} times as fast")
    [together] = times["search_many"]
    print(f"all topics: search_many {together:,.0f} ms; Approach0 {sum(theirs):,.0f} ms")
    print(f"  {sum(theirs) / together:.2f} times as fast")


def other_searches(index: Index, data: Path, formulas: Sequence[str]) -> None:
    """Top tens on one core, under a broad filter and a narrow one, and with wildcards."""
    wildcards = [topic.formula for topic in load_topics(data / "ntcir12" / "topics.xml")[20:]]
    sources = {"broad filter": data / "corpus", "narrow filter": data / "ntcir12" / "formulas.tsv"}
    timings = {
        name: partial(latencies, searching(index, where={"source": path}), formulas)
        for name, path in sources.items()
    }
    with on_one_core():
        for name, times in alternating(
            timings | {"wildcards": partial(latencies, searching(index), wildcards)}
        ).items():
            print(f"{name}:", summary(times))


def first_search(formula: str) -> str:
    """Of a copy of the package that has Python's byte code, as pip leaves it, and no compiled kernel."""
    with TemporaryDirectory() as scratch:
        left_out = shutil.ignore_patterns("*.kernel", ".*", "tests", "build")
        shutil.copytree(Path(forte.__file__).parent, Path(scratch, "forte"), ignore=left_out)
        environment = os.environ | {"PYTHONPATH": scratch, "NUMBA_CACHE_DIR": scratch}
        run = partial(subprocess.run, cwd=scratch, env=environment, capture_output=True, check=True)
        run([sys.executable, "-m", "compileall", "forte"])
        search = milliseconds(partial(run, [sys.executable, "-m", "forte", "search", formula]))
        compiling = milliseconds(FileLock(Path(scratch, "forte", "compiling.lock")).acquire)
    return f"{search / 1000:.1f} s, and {compiling / 1000:.0f} s more in the background"


def summary(times: Sequence[float]) -> str:
    return f"median {median(times):.1f} ms, 99th percentile {np.percentile(times, 99):.1f} ms"


def agreement(index: Index, formulas: Sequence[str], k: int, weight: float | None = None) -> float:
    """The share of the top k that score as well as those of an exhaustive search to depth 1,000."""
    found = [index.search(formula, k, weight, occurrences=1) for formula in formulas]
    with (
        patch.object(path_scan, "_POSTINGS_PER_HIT", 10**9),
        patch.object(nearest, "_LEAST_PER_HIT", 10**9),
    ):
        least = [index.search(formula, DEPTH, weight, occurrences=1)[:k][-1].score for formula in formulas]
    return fmean(hit.score >= bound for hits, bound in zip(found, least, strict=True) for hit in hits)


def process(*arguments: str) -> str:
    run = partial(
        subprocess.run, [sys.executable, "-m", "forte", *arguments], capture_output=True, check=True
    )
    return f"median {median(milliseconds(run) for _ in range(7)):.0f} ms"


def compare_stores(tasks: Sequence[Task], stores: dict[str, dict[str, Index]]) -> None:
    print(line("store", *titles(tasks)))
    for label, indexes in stores.items():
        runs = (
            run_topics(indexes[task.corpus], task.topics, k=DEPTH, weight=None, format="trec", warn=print)
            for task in tasks
        )
        print(line(label, *means(tasks, list(map(Task.evaluate, tasks, runs)))))
    for task in tasks:
        ours, theirs = (
            {
                (topic.id, hit.occurrences[0].id)
                for topic in task.topics
                for hit in indexes[task.corpus].search(topic.formula)
            }
            for indexes in stores.values()
        )
        print(f"{task.name}: {len(ours & theirs) / len(ours):.1%} of the top ten shared")


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--reuse", action="store_true", help="search the indexes without building them again")
    parser.add_argument("--server", metavar="URL", help="index there, and compare with the indexes in WORK")
    arguments = parser.parse_args()
    collections, tasks = read_suite(arguments)
    topics = load_topics(arguments.data / "arqmath" / "topics-2022.xml")
    formulas = [topic.formula for topic in topics]
    folders = {corpus: str(arguments.work / "forte" / corpus) for corpus in collections}
    locations = (
        {corpus: f"{arguments.server}/{corpus}" for corpus in collections} if arguments.server else folders
    )
    first = next(iter(collections))
    for corpus, sources in {} if arguments.reuse else collections.items():
        print(f"{corpus}:", build(locations[corpus], *index_arguments(corpus, sources)))
    index = Index.open(locations[first])
    if arguments.server:
        print("forte, top 10:", summary(latencies(searching(index), formulas)))
        stores = {"embedded": folders, "server": locations}
        return compare_stores(
            tasks,
            {
                label: {corpus: Index.open(places[corpus]) for corpus in places}
                for label, places in stores.items()
            },
        )
    peer = approach0.prepare(arguments.work, collections[first], first)
    beside_peer(index, peer, topics)
    other_searches(index, arguments.data, formulas)
    print("Approach0's build:", peer.build)
    print(f"agreement of the top ten: {agreement(index, formulas, 10):.3f}")
    print(f"agreement of the nearest 100 vectors: {agreement(index, formulas, 100, 1):.3f}")
    print("forte --help:", process("--help"))
    print("forte search:", process("search", topics[0].formula, "--index", folders[first]))
    print("the first search:", first_search("a^3+b^3+c^3-3abc"))
    if not arguments.reuse:
        plain = str(arguments.work / "forte" / "paths-only")
        print(
            "no vectors:",
            build(plain, *index_arguments(first, collections[first]), "--encoder", "none"),
        )
    return None


if __name__ == "__main__":
    main()
