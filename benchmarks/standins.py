"""Index the two stand-in collections, then measure ranking and speed.

python benchmarks/standins.py DATA WORK [--server URL]

DATA holds arqmath/, ntcir12/ and corpus/. The indexes go in WORK, and are kept for the next run.
"""

import argparse
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from forte import Index
from forte.eval.measures import evaluate, guess_protocol
from forte.eval.qrels import read_qrels
from forte.eval.retrieval import run_topics
from forte.eval.topics import read_topics

SOURCES = {"ntcir12": ["ntcir12/formulas.tsv", "corpus"], "arqmath": ["arqmath"]}
WEIGHTS = (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0)
FOLDS = 5


class Task(NamedTuple):
    name: str
    collection: str
    topics: str
    qrels: str
    measures: tuple[str, ...]


TASKS = (
    Task("NTCIR", "ntcir12", "topics.xml", "qrels-concrete.txt", ("bpref_full", "bpref_partial")),
    Task("ARQMath 2020", "arqmath", "topics-2020.xml", "qrels-2020-subset.txt", ("ndcg_prime",)),
    Task("ARQMath 2022", "arqmath", "topics-2022.xml", "qrels-2022-subset.txt", ("ndcg_prime",)),
)

# Each topic's value, in the order of the judgments, under the name of its column.
Columns = dict[str, list[float]]


def build(data: Path, collection: str, location: str) -> None:
    """Run the real command, and sample the memory of it and its workers together."""
    sources = [str(data / source) for source in SOURCES[collection]]
    command = [sys.executable, "-m", "forte", "index", "--corpus", collection, *sources, "--index", location]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*command, "--replace"])
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(
                peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)])
            )
        time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    seconds = time.perf_counter() - start
    with Index.open(location) as index:
        info = index.info()
    print(
        f"{collection}: {info.occurrences:,} rows, {info.formulas:,} formulas in {seconds:.0f} s "
        f"({info.occurrences / seconds:,.0f} rows a second), "
        f"{peak / 1e9:.2f} GB of memory, {info.bytes / 1e6:.0f} MB stored"
    )


def measure(data: Path, indexes: dict[str, Index], weight: float | None) -> Columns:
    columns = {}
    for task in TASKS:
        qrels = read_qrels(data / task.collection / task.qrels)
        topics = [topic for topic in read_topics(data / task.collection / task.topics) if topic.id in qrels]
        rows = run_topics(indexes[task.collection], topics, k=1000, weight=weight, format="trec", warn=print)
        per_topic = evaluate(list(rows), qrels, guess_protocol(qrels)).per_topic
        for name in task.measures:
            columns[f"{task.name} {name}"] = [per_topic[topic][name] for topic in qrels]
    return columns


def cross_validate(by_weight: dict[float, Columns]) -> tuple[Columns, list[float]]:
    """Score each fold of topics at the weight that did best on the others, averaged over the columns."""

    def fitness(weight: float, fold: int) -> float:
        columns = by_weight[weight].values()
        return sum(
            statistics.mean(v for at, v in enumerate(values) if at % FOLDS != fold) for values in columns
        )

    chosen = [max(by_weight, key=lambda weight: fitness(weight, fold)) for fold in range(FOLDS)]
    held_out = {
        name: [by_weight[chosen[at % FOLDS]][name][at] for at in range(len(values))]
        for name, values in by_weight[0].items()
    }
    return held_out, chosen


def print_ranking(data: Path, indexes: dict[str, Index]) -> None:
    by_weight = {weight: measure(data, indexes, weight) for weight in WEIGHTS}
    held_out, chosen = cross_validate(by_weight)
    print("| weight |", " | ".join(held_out), "|")
    for label, columns in [*by_weight.items(), (f"cross-validated {chosen}", held_out)]:
        print(
            f"| {label} |", " | ".join(f"{statistics.mean(values):.3f}" for values in columns.values()), "|"
        )


def print_agreement(data: Path, remote: dict[str, Index], embedded: dict[str, Index]) -> None:
    for label, indexes in (("embedded", embedded), ("server", remote)):
        means = (
            f"{name} {statistics.mean(values):.3f}" for name, values in measure(data, indexes, None).items()
        )
        print(f"{label}:", ", ".join(means))
    for task in TASKS:
        topics = read_topics(data / task.collection / task.topics)
        ours, theirs = (
            {
                (topic.id, hit.occurrences[0].id)
                for topic in topics
                for hit in indexes[task.collection].search(topic.formula)
            }
            for indexes in (remote, embedded)
        )
        print(
            f"{task.name}: {len(ours & theirs) / len(theirs):.1%} of the top ten shared, over {len(topics)} topics"
        )


def print_latency(data: Path, index: Index) -> None:
    queries = [topic.formula for topic in read_topics(data / "arqmath" / "topics-2022.xml")]
    for k in (10, 1000):
        milliseconds = []
        for query in queries * 2:
            start = time.perf_counter()
            index.search(query, k)
            milliseconds.append(1000 * (time.perf_counter() - start))
        warm = sorted(milliseconds[len(queries) :])
        print(f"top {k:,}: median {statistics.median(warm):.0f} ms, slowest of {len(warm)} {warm[-1]:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work")
    parser.add_argument("--reuse", action="store_true", help="measure the indexes without rebuilding them")
    parser.add_argument("--server", metavar="URL", help="index there, and compare with the indexes in WORK")
    arguments = parser.parse_args()
    folders = {collection: f"{arguments.work}/{collection}" for collection in SOURCES}
    locations = {name: f"{arguments.server}/{name}" for name in SOURCES} if arguments.server else folders
    if not arguments.reuse:
        for collection, location in locations.items():
            build(arguments.data, collection, location)
    indexes = {collection: Index.open(location) for collection, location in locations.items()}
    if arguments.server:
        print_agreement(
            arguments.data, indexes, {name: Index.open(folder) for name, folder in folders.items()}
        )
    else:
        print_ranking(arguments.data, indexes)
    print_latency(arguments.data, indexes["ntcir12"])


if __name__ == "__main__":
    main()
