"""Index and search synthetic documents, which a seeded generator derives from real posts.

python benchmarks/documents.py DATA WORK [--documents 20000 200000] [--reuse]

Each is a post of DATA/answers with a passage of another added, and with the letters and digits of some of its
formulas drawn again. The queries are the Task 1 topics: whole, and cut down to four words and two formulas.
"""

import argparse
import json
import random
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from answers import YEARS, documents_of, posts_index, read_year
from scale import with_other_letters
from speed import milliseconds
from tasks import build, line

from forte import Document, Index
from forte.eval.topics import Topic
from forte.retriever.ranking.prose import content_stems
from forte.retriever.search.prose import split_delimited

_CHANGED = 0.1  # the share of the formulas that get other letters
_TEAMS = 1000


def synthetic(real: Sequence[Document], count: int, rng: random.Random) -> Iterator[dict[str, Any]]:
    def varied(passage: str) -> str:
        parts = re.split(r"(\$\$?[^$]+\$\$?)", passage)
        parts[1::2] = (
            with_other_letters(own, rng) if rng.random() < _CHANGED else own for own in parts[1::2]
        )
        return "".join(parts)

    for number in range(count):
        post, other = rng.choices(real, k=2)
        passages = [*post.text.split("\n"), rng.choice(other.text.split("\n"))]
        yield {
            "id": number,
            "title": post.title,
            "body": "\n\n".join(map(varied, passages)),
            "tags": post.fields.get("tags", []),
            "year": rng.randrange(2010, 2025),
            "team": f"t{rng.randrange(_TEAMS)}",
        }


def short_query(topic: Topic) -> str | None:
    """The first four words that say something, and the two longest formulas of up to 80 characters."""
    prose, formulas = split_delimited(topic.question)
    words = [word for word in re.findall(r"[A-Za-z]{4,}", prose) if content_stems(word)]
    longest = sorted({own for own in formulas if len(own) <= 80}, key=lambda own: (-len(own), own))[:2]
    return " ".join([*words[:4], *(f"${own}$" for own in longest)]) if len(longest) == 2 else None


def latency(search: Callable[[str], Sequence[Any]], queries: Sequence[str]) -> str:
    """The median of the second pass, with each hit's snippet made."""
    times = [milliseconds(lambda: [hit.snippet for hit in search(query)]) for query in [*queries] * 2]  # noqa: B023
    return f"{median(times[len(queries) :]):.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--documents", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--reuse", action="store_true", help="search the indexes without building them again")
    arguments = parser.parse_args()
    real = documents_of(posts_index(arguments.data, arguments.work))
    topics = [topic for year in YEARS for topic in read_year(arguments.data, year).topics]
    short = list(filter(None, map(short_query, topics)))
    print(line("documents", "top ten", "with a third kept", "with a thousandth kept", "a whole question"))
    for count in arguments.documents:
        folder = arguments.work / f"documents-{count}"
        if not arguments.reuse:
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / "posts.jsonl").open("w", encoding="utf-8") as file:
                file.writelines(json.dumps(own) + "\n" for own in synthetic(real, count, random.Random(0)))
            print(build(str(folder / "index"), folder / "posts.jsonl", "--replace"))
        with Index.open(folder / "index") as index:
            filters = (None, "year>=2020", "team=t7")
            times = [latency(partial(index.search_documents, where=where), short) for where in filters]
            whole = latency(index.search_documents, [topic.question for topic in topics])
        print(line(f"{count:,}", *times, whole), flush=True)


if __name__ == "__main__":
    main()
