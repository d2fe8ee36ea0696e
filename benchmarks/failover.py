"""Kill a data node while indexing and another while searching, and check that nothing is lost.

python benchmarks/failover.py DATA [--port 9210]

It starts a manager and two data nodes on three ports from the given one, and erases them at the end.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from opensearchpy import OpenSearch

from forte import Hit, Index, Occurrence
from forte.eval.topics import read_topics
from forte.retriever.sources import Sources

SCRIPT = Path(__file__).parents[1] / "scripts" / "opensearch"
TRANSPORT = 100  # a node's transport port is this far above its HTTP port


def node(action: str, port: int, *settings: str) -> None:
    environment = os.environ | {"FORTE_OPENSEARCH_HEAP": "1g"}
    subprocess.run([SCRIPT, action, str(port), *settings], check=True, env=environment)


def start(port: int, manager: int) -> None:
    node(
        "start",
        port,
        f"cluster.name=forte-failover-{manager}",
        f"transport.port={port + TRANSPORT}",
        f"discovery.seed_hosts=127.0.0.1:{manager + TRANSPORT}",
        f"cluster.initial_cluster_manager_nodes=node-{manager}",
        f"node.roles=[{'cluster_manager' if port == manager else 'data'}]",
    )


def top_tens(index: Index, queries: list[str]) -> list[list[Hit]]:
    return [index.search(query) for query in queries]


def shared(ours: list[list[Hit]], theirs: list[list[Hit]]) -> float:
    pairs = zip(ours, theirs, strict=True)
    return sum(len({hit.formula for hit in a} & {hit.formula for hit in b}) for a, b in pairs) / sum(
        map(len, theirs)
    )


def check(data: Path, manager: int, first: int, second: int) -> bool:
    rows = [row for row in Sources([data / "arqmath"], "arqmath") if isinstance(row, Occurrence)]
    queries = [topic.formula for topic in read_topics(data / "arqmath" / "topics-2022.xml")]
    with tempfile.TemporaryDirectory() as folder, Index.create(folder) as embedded:
        embedded.add(rows, on_skip=lambda row: None, jobs=2)
        expected, totals, stored = (
            top_tens(embedded, queries),
            embedded.info()[:2],
            embedded.get(r.id for r in rows),
        )

    def interrupted() -> Iterator[Occurrence]:
        yield from rows[: len(rows) // 2]
        print("Killing a data node during indexing")
        threading.Timer(0.5, node, ("kill", first)).start()
        yield from rows[len(rows) // 2 :]

    index = Index.create(f"http://127.0.0.1:{first},127.0.0.1:{second}/failover", shards=2, replicas=1)
    print(index.add(interrupted(), on_skip=lambda row: None, jobs=2))
    before = top_tens(index, queries)
    whole = index.info()[:2] == totals and index.get(stored) == stored
    print(
        f"every row is there: {whole}; top ten shared with the embedded store: {shared(before, expected):.1%}"
    )

    start(first, manager)
    OpenSearch(f"http://127.0.0.1:{manager}", timeout=600).cluster.health(
        wait_for_status="green", timeout="9m"
    )
    print("Killing the other data node during searching")
    killer = threading.Timer(2, node, ("kill", second))
    killer.start()
    rounds = [top_tens(index, queries)]
    while killer.is_alive() or len(rounds) < 2:
        rounds.append(top_tens(index, queries))
    still_whole = index.info()[:2] == totals and index.get(stored) == stored
    least = min(shared(found, expected) for found in rounds)
    searches = len(rounds) * len(queries)
    print(f"every row is there: {still_whole}; {searches} searches, none failed, {least:.1%} shared")
    return whole and still_whole and min(least, shared(before, expected)) >= 0.9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--port", type=int, default=9210)
    arguments = parser.parse_args()
    ports = range(arguments.port, arguments.port + 3)
    try:
        for port in ports:
            node("erase", port)
            start(port, ports[0])
        passed = check(arguments.data, *ports)
    finally:
        for port in ports:
            node("erase", port)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
