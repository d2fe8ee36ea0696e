"""Time indexing and searching on the first collection, beside Approach0 or on a server.

python benchmarks/speed.py DATA WORK [--server URL]

The indexes go in WORK, where benchmarks/ranking.py finds them. The queries are the ARQMath 2022 topics.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import approach0
import numpy as np
from approach0_worker import PASSES
from filelock import FileLock
from tasks import Task, build, index_arguments, line, means, new_parser, read_suite, titles

import forte
from forte import Hit, Index, parse
from forte.encoders.fields import FieldEncoder
from forte.eval.measures import DEPTH
from forte.eval.retrieval import run_topics
from forte.eval.topics import Topic, load_topics
from forte.retriever.stores import store_at
from forte.retriever.stores.embedded import nearest
from forte.retriever.stores.protocol import Request


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def read(hits: Sequence[Hit]) -> list[tuple[float, str]]:
    return [(hit.score, hit.occurrences[0].id) for hit in hits]


def latencies(index: Index, topics: Sequence[Topic], k: int) -> list[float]:
    """Each topic's median over some passes, after one to warm up. Each hit's score and first id are read."""

    def search(topic: Topic) -> object:
        return read(index.search(topic.formula, k))

    passes = [[milliseconds(partial(search, topic)) for topic in topics] for _ in range(1 + PASSES)]
    return list(map(median, zip(*passes[1:], strict=True)))


def all_at_once(index: Index, topics: Sequence[Topic]) -> float:
    """The median milliseconds of some calls of `search_many` on all the topics."""
    formulas = [topic.formula for topic in topics]
    return median(
        milliseconds(lambda: [*map(read, index.search_many(formulas, DEPTH))]) for _ in range(PASSES)
    )


@contextmanager
def on_one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


@contextmanager
def cores_awake() -> Iterator[None]:
    """Keep every core from sleeping, with a loop on each that gives way to any other work.

    The host of a virtual machine can be slow to wake a core, and may wake it on the processor of another.
    """
    loops = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in os.sched_getaffinity(0)]
    try:
        for loop, core in zip(loops, os.sched_getaffinity(0), strict=True):
            os.sched_setaffinity(loop.pid, [core])
            os.sched_setscheduler(loop.pid, os.SCHED_IDLE, os.sched_param(0))
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def beside_peer(index: Index, peer: approach0.Approach0, topics: Sequence[Topic]) -> None:
    for k in (10, DEPTH):
        print(f"forte, top {k:,}:", summary(latencies(index, topics, k)))
        with on_one_core():
            print(f"forte on one core, top {k:,}:", summary(latencies(index, topics, k)))
        theirs = peer.latencies(topics, k)
        print(f"Approach0, top {k:,}:", summary(theirs))
    print(f"all topics: forte {all_at_once(index, topics):,.0f} ms, Approach0 {sum(theirs):,.0f} ms")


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


def recall(location: str, topics: Sequence[Topic]) -> float:
    """The share of the hundred nearest by an exact scan that the index's own hundred hold."""
    with store_at(location).snapshot() as snapshot:
        encoder = FieldEncoder(snapshot.settings.models)
        requests = [Request(None, encoder.vectors(parse(topic.formula).tree), 100) for topic in topics]
        found = [set(snapshot.candidates(request).keys.tolist()) for request in requests]
        usual, nearest.shortlist_size = nearest.shortlist_size, lambda depth, formulas: formulas
        exact = [snapshot.candidates(request).keys.tolist() for request in requests]
        nearest.shortlist_size = usual
    return fmean(fmean(key in ours for key in wanted) for ours, wanted in zip(found, exact, strict=True))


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
                for hit in own[task.corpus].search(topic.formula)
            }
            for own in stores.values()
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
    folders = {corpus: str(arguments.work / "forte" / corpus) for corpus in collections}
    locations = (
        {corpus: f"{arguments.server}/{corpus}" for corpus in collections} if arguments.server else folders
    )
    first = next(iter(collections))
    for corpus, sources in {} if arguments.reuse else collections.items():
        print(f"{corpus}:", build(locations[corpus], *index_arguments(corpus, sources)))
    index = Index.open(locations[first])
    if arguments.server:
        print("forte, top 10:", summary(latencies(index, topics, 10)))
        stores = {"embedded": folders, "server": locations}
        return compare_stores(
            tasks, {label: {c: Index.open(own[c]) for c in own} for label, own in stores.items()}
        )
    peer = approach0.prepare(arguments.work, collections[first], first)
    beside_peer(index, peer, topics)
    print("With the cores kept awake:")
    with cores_awake():
        beside_peer(index, peer, topics)
    print("Approach0's build:", peer.build)
    print(f"recall at 100: {recall(folders[first], topics):.3f}")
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
