"""What the benchmarks share: collections, their topics and judgments, and building an index of one."""

import argparse
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from forte import Index
from forte.eval.measures import Evaluation, evaluate, guess_protocol
from forte.eval.qrels import Qrels, read_qrels
from forte.eval.runs import Ranked
from forte.eval.topics import Topic, load_topics
from forte.eval.tuning import DEFAULT_MEASURES
from forte.retriever.stores import store_at

_STAND_INS = {
    "ntcir12": ["ntcir12/formulas.tsv", "corpus"],
    "arqmath": ["arqmath"],
    "pool": ["arqmath2020/formulas.tsv", "corpus"],
}
_STAND_IN_TASKS = [
    ("NTCIR", "ntcir12", "ntcir12/topics.xml", "ntcir12/qrels-concrete.txt"),
    ("2020 pool", "pool", "arqmath/topics-2020.xml", "arqmath2020/qrels.txt"),
    ("ARQMath 2020", "arqmath", "arqmath/topics-2020.xml", "arqmath/qrels-2020-subset.txt"),
    ("ARQMath 2022", "arqmath", "arqmath/topics-2022.xml", "arqmath/qrels-2022-subset.txt"),
]
_TITLES = {
    "bpref_full": "bpref full",
    "bpref_partial": "bpref partial",
    "ndcg_prime": "nDCG'",
    "map_prime": "MAP'",
    "p10_prime": "P'@10",
}


class Task(NamedTuple):
    name: str
    corpus: str
    topics: list[Topic]  # those that have judgments
    qrels: Qrels

    @property
    def measures(self) -> tuple[str, ...]:
        return DEFAULT_MEASURES[guess_protocol(self.qrels)] + ("map_prime", "p10_prime") * (
            self.corpus == "pool"
        )

    def evaluate(self, rows: Iterable[Ranked]) -> Evaluation:
        return evaluate(rows, self.qrels, guess_protocol(self.qrels))


class Built(NamedTuple):
    rows: int
    formulas: int
    seconds: float
    memory: int  # of the command and its workers together, at its peak
    bytes: int

    def __str__(self) -> str:
        return (
            f"{self.rows:,} rows, {self.formulas:,} formulas in {self.seconds:.0f} s "
            f"({self.rows / self.seconds:,.0f} rows a second), "
            f"{self.memory / 1e9:.2f} GB of memory, {self.bytes / 1e6:.0f} MB stored"
        )


def new_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="holds arqmath/, arqmath2020/, ntcir12/ and corpus/")
    parser.add_argument(
        "--collection",
        nargs="+",
        action="append",
        metavar=("CORPUS", "SOURCE"),
        help="a name (arqmath and ntcir12 have their layouts) and its sources, in place of the stand-ins",
    )
    parser.add_argument(
        "--task", nargs=4, action="append", metavar=("NAME", "CORPUS", "TOPICS", "QRELS"), help="likewise"
    )
    return parser


def read_suite(arguments: argparse.Namespace) -> tuple[dict[str, list[Path]], list[Task]]:
    """Each collection's sources, and the tasks on them. Relative paths are under the data folder."""
    data: Path = arguments.data
    named = {corpus: sources for corpus, *sources in arguments.collection or []} or _STAND_INS
    tasks = []
    for name, corpus, topics, judgments in arguments.task or _STAND_IN_TASKS:
        if corpus in named:
            qrels = read_qrels(data / judgments)
            tasks.append(
                Task(name, corpus, [one for one in load_topics(data / topics) if one.id in qrels], qrels)
            )
    return {corpus: [data / source for source in sources] for corpus, sources in named.items()}, tasks


def layout_of(collection: str) -> str | None:
    """What `--corpus` is for a collection. Any but the two official ones is plain tables."""
    return collection if collection in ("arqmath", "ntcir12") else None


def index_arguments(collection: str, sources: Sequence[Path]) -> list[object]:
    """The arguments of `forte index` that build the collection afresh."""
    return [*(["--corpus", collection] if layout_of(collection) else []), *sources, "--replace"]


def open_collection(work: Path, corpus: str, sources: Sequence[Path]) -> Index:
    """The collection's index in the folder `work`, which is built first unless an earlier run finished it."""
    location = str(work / "forte" / corpus)
    if any(Path(location).glob("*/job")) or not store_at(location).exists():
        print(f"{corpus}:", build(location, *index_arguments(corpus, sources)))
    return Index.open(location)


def titles(tasks: Sequence[Task]) -> list[str]:
    return [f"{task.name} {_TITLES[name]}" for task in tasks for name in task.measures]


def means(tasks: Sequence[Task], evaluations: Sequence[Evaluation]) -> list[float]:
    return [
        own.measures[name] for task, own in zip(tasks, evaluations, strict=True) for name in task.measures
    ]


def line(*cells: object) -> str:
    """A row of a Markdown table."""
    return (
        "| "
        + " | ".join(f"{cell:.3f}".lstrip("0") if isinstance(cell, float) else str(cell) for cell in cells)
        + " |"
    )


def build(location: str, *arguments: object) -> Built:
    """Run `forte index` with these arguments."""
    command = [sys.executable, "-m", "forte", "index", *map(str, arguments), "--index", location]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command)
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
    return Built(info.occurrences, info.formulas, seconds, peak, info.bytes)
