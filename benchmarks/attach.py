"""Attach to an index such as a site has, and measure its ranking, its speed and its safety beside writers.

python benchmarks/attach.py DATA WORK URL [--seconds 60]

URL names an index that is made, and deleted at the end. It holds the answers of DATA/answers, each with its
question's title and text.
"""

import argparse
import random
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from answers import YEARS, Year, posts_index, read_year, threads
from documents import latency, short_query
from tasks import line

from forte import Index, plugin
from forte.eval.answers import run_questions
from forte.eval.measures import DEPTH, evaluate
from forte.retriever.plugin.scanning import scan
from forte.retriever.stores.opensearch.address import parse_address
from forte.retriever.stores.opensearch.bulk import Action, send
from forte.retriever.stores.opensearch.client import Client, Json
from forte.retriever.stores.opensearch.engines import engine_of

_FIELDS = ["title", "question", "body"]
_BOOSTED = ["title", "question", "body^3"]  # The answer's own words must outweigh its question's two fields.
_MEASURES = ("ndcg_prime", "map_prime", "p10_prime")
_WRITERS, _DELETED = 4, 0.1


def make_site(client: Client, posts: dict[str, Json]) -> None:
    name = client.address.name
    properties = {field: {"type": "text"} for field in _FIELDS} | {
        name: {"type": "keyword"} for name in ("tags", "type")
    }
    settings = {"number_of_replicas": 0} | ({"knn": True} if engine_of(client) == "opensearch" else {})
    client.request("PUT", f"/{name}", {"settings": settings, "mappings": {"properties": properties}})
    send(client, name, [Action("index", id, source) for id, source in posts.items()], print)


def attach(url: str) -> float:
    """How many seconds the whole command takes."""
    start, fields = time.perf_counter(), [part for field in _BOOSTED for part in ("--field", field)]
    subprocess.run([sys.executable, "-m", "forte", "attach", url, *fields], check=True)
    return time.perf_counter() - start


def measures(index: Index, years: Sequence[Year]) -> list[float]:
    runs = (
        evaluate(run_questions(index, own.topics, k=DEPTH, warn=print), own.qrels, "arqmath") for own in years
    )
    return [run.measures[name] for run in runs for name in _MEASURES]


def edit(client: Client, posts: dict[str, Json], ids: list[str], deadline: float) -> int:
    """Edit and delete these documents, and `posts` alike. Half of the edits leave a stale field."""
    rng, name, edits = random.Random(ids[0]), client.address.name, 0
    while time.monotonic() < deadline:
        id, change = rng.choice(ids), {"body": f"Edit {edits} has $x^{{{edits}}}+{rng.randrange(10**6)}$."}
        if rng.random() < _DELETED:
            client.request("DELETE", f"/{name}/_doc/{id}")
            ids.remove(id)
            del posts[id]
        elif rng.random() < 0.5:
            client.request("POST", f"/{name}/_update/{id}", {"doc": change}, retry_on_conflict="5")
            posts[id] = posts[id] | change
        else:
            posts[id] = posts[id] | change
            client.request("PUT", f"/{name}/_doc/{id}", posts[id])
        edits += 1
        time.sleep(0.05)
    return edits


def beside_writers(
    client: Client, url: str, posts: dict[str, Json], queries: Sequence[str], seconds: float
) -> str:
    deadline, ids = time.monotonic() + seconds, list(posts)

    def attaching() -> int:
        return sum(bool(attach(url)) for _ in iter(lambda: time.monotonic() < deadline, False))

    with ThreadPoolExecutor(_WRITERS + 1) as pool, Index.open(url) as index:
        writers = [pool.submit(edit, client, posts, ids[own::_WRITERS], deadline) for own in range(_WRITERS)]
        attacher, searches = pool.submit(attaching), 0
        while time.monotonic() < deadline:
            index.search_documents(queries[searches % len(queries)])
            searches += 1
        edits, runs = sum(own.result() for own in writers), attacher.result()
    attach(url)
    mapping = client.request("GET", f"/{client.address.name}/_mapping")
    stored = {hit["_id"]: hit["_source"] for hits in scan(client, client.address.name, True) for hit in hits}
    fields = {id: source.pop("forte", []) for id, source in stored.items()}
    lost = sum(stored.get(id) != posts.get(id) for id in {*stored, *posts})

    def formulas(value: list[Json]) -> list[tuple[str, list[str]]]:
        return [(own["key"], own["formula"]) for own in value]

    wanted = partial(plugin.field_value, mapping=mapping, on_skip=lambda _: None)
    stale = sum(formulas(fields[id]) != formulas(wanted(source)) for id, source in stored.items())
    done = f"{edits:,} edits, {runs} runs of attach, {searches:,} searches"
    return f"{done}: {lost} edits lost, {stale} documents stale"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("url")
    parser.add_argument("--seconds", type=float, default=60, help="how long the writers go on")
    arguments = parser.parse_args()
    years = [read_year(arguments.data, year) for year in YEARS]
    own = posts_index(arguments.data, arguments.work)
    posts: dict[str, Json] = {
        answer.id: {
            "title": question.title,
            "question": question.text.replace("\n", "\n\n"),
            "body": answer.text.replace("\n", "\n\n"),
            "tags": answer.fields.get("tags", []),
            "type": "answer",
        }
        for answer, question in threads(own)
    }
    queries = list(filter(None, (short_query(topic) for year in years for topic in year.topics)))
    client = Client(parse_address(arguments.url))
    make_site(client, posts)
    try:
        seconds = attach(arguments.url)
        print(f"{len(posts):,} documents in {seconds:.0f} s: {len(posts) / seconds:.0f} a second", flush=True)
        with Index.open(arguments.url) as site:
            print(
                "filtered top ten:", latency(partial(site.search_documents, where="tags=calculus"), queries)
            )
            print(line("index", *(f"{year} {name}" for year in YEARS for name in _MEASURES)))
            print(
                line("forte's own", *measures(own, years)),
                line("the site's", *measures(site, years)),
                sep="\n",
            )
        print(beside_writers(client, arguments.url, posts, queries, arguments.seconds))
    finally:
        client.request("DELETE", f"/{client.address.name}")


if __name__ == "__main__":
    main()
