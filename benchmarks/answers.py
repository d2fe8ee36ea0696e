"""ARQMath's Task 1: forte beside plain BM25 and Approach0, with and without a text encoder.

python benchmarks/answers.py DATA WORK [--text-encoder NAME] [--without-peer]

The indexes go in WORK, and are kept for the next run. Cross-validation has five folds of both years' topics.
"""

import argparse
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import approach0
from tasks import build, line

from forte import Document, Index
from forte.encoders.words import stems
from forte.eval.answers import ranked_answers, weigh_answers
from forte.eval.measures import DEPTH, evaluate
from forte.eval.qrels import Qrels, read_qrels
from forte.eval.runs import Ranked
from forte.eval.topics import Topic, load_topics
from forte.eval.tuning import FORMULA_SHARES, TEXT_WEIGHTS, Weight, fold_weights, held_out
from forte.retriever.ranking.prose import content_stems
from forte.retriever.search.prose import split_delimited
from forte.retriever.stores import store_at

YEARS = (2020, 2022)
_FOLDS = 5
_K1, _B = 1.2, 0.75
_PEER_FORMULAS, _PEER_WORDS = 6, 24  # of a question; the engine takes few keywords
_PEER_BOOSTS = (0.5, 1.0, 2.0, 4.0)  # of a formula beside a word


class Year(NamedTuple):
    topics: list[Topic]
    qrels: Qrels

    def scores(self, rows: Sequence[Ranked]) -> list[float]:
        """Each topic's nDCG'."""
        return [own["ndcg_prime"] for own in evaluate(rows, self.qrels, "arqmath").per_topic.values()]


def read_year(data: Path, year: int) -> Year:
    qrels = read_qrels(data / "answers" / f"qrels-{year}-subset.txt")
    return Year(
        [own for own in load_topics(data / "answers" / f"topics-{year}.xml") if own.id in qrels], qrels
    )


def posts_index(data: Path, work: Path, text_encoder: str | None = None) -> Index:
    location = str(work / "forte" / "-".join(["answers", *re.findall(r"\w+", text_encoder or "")]))
    if not store_at(location).exists():
        options = ["--text-encoder", text_encoder] if text_encoder else []
        print(build(location, data / "answers" / "Posts.xml", *options))
    return Index.open(location)


def documents_of(index: Index) -> list[Document]:
    with store_at(index.info().location).snapshot() as snapshot:
        return list(snapshot.scan_documents())


def threads(index: Index) -> list[tuple[Document, Document]]:
    """Each answer with its question."""
    posts = {post.id: post for post in documents_of(index)}
    return [(own, posts.get(own.parent, Document(""))) for own in posts.values() if own.parent]


def bm25(
    texts: dict[str, str], topics: Sequence[Topic], terms: Callable[[str], list[str]]
) -> Iterator[Ranked]:
    counts = {id: Counter(terms(text)) for id, text in texts.items()}
    held = Counter(term for own in counts.values() for term in own)
    mean = fmean(map(Counter.total, counts.values()))
    damping = {id: _K1 * (1 - _B + _B * own.total() / mean) for id, own in counts.items()}
    for topic in topics:
        weights = {
            term: repeats * math.log1p((len(counts) - held[term] + 0.5) / (held[term] + 0.5))
            for term, repeats in Counter(terms(topic.question)).items()
        }
        for id, own in counts.items():
            shared = weights.keys() & own.keys()
            yield Ranked(
                topic.id, id, sum(weights[term] * own[term] / (own[term] + damping[id]) for term in shared)
            )


def words(text: str) -> list[str]:
    return content_stems(split_delimited(text).words)


def words_and_tokens(text: str) -> list[str]:
    return words(text) + re.findall(r"\\[A-Za-z]+|\S", " ".join(split_delimited(text).formulas))


def cross_validated(label: str, sweeps: Sequence[dict[Weight, list[float]]], current: Weight) -> str:
    chosen = fold_weights(sweeps, _FOLDS, current)
    choices = "; ".join(dict.fromkeys(str(own).strip("(,)") for own in chosen))
    return line(f"{label}, cross-validated ({choices})", *(held_out(sweep, chosen) for sweep in sweeps))


def forte_rows(label: str, index: Index, years: Sequence[Year]) -> Iterator[str]:
    found = [list(weigh_answers(index, year.topics, DEPTH, None, print)) for year in years]
    usual = found[0][0][1].ranking.parameters
    has_vectors = index.info().text_encoder is not None

    def sweep(grid: Sequence[tuple[float, ...]]) -> list[dict[tuple[float, ...], list[float]]]:
        return [
            {
                shares: year.scores(
                    [row for pair in own for row in ranked_answers(*pair, usual.with_shares(shares), DEPTH)]
                )
                for shares in grid
            }
            for year, own in zip(years, found, strict=True)
        ]

    yield line(f"**{label}**", *(fmean(own[()]) for own in sweep([()])))
    grid = [(share, weight)[: 1 + has_vectors] for share in FORMULA_SHARES for weight in TEXT_WEIGHTS]
    current = (usual.formula_share, usual.dense_weight)[: 1 + has_vectors]
    yield cross_validated(label, sweep(list(dict.fromkeys(grid))), current)
    alone = (
        {"the text's vector": (0.0, 1.0)} if has_vectors else {"its words": (0.0,), "its formulas": (1.0,)}
    )
    for name, shares in alone.items():
        yield line(f"forte, {name} alone", *(fmean(own[shares]) for own in sweep([shares])))


def peer_row(work: Path, texts: dict[str, str], years: Sequence[Year]) -> str:
    ids = list(texts)
    documents = [
        approach0.Mixed(stems(own.words), own.formulas) for own in map(split_delimited, texts.values())
    ]
    held = Counter(stem for own in documents for stem in set(own.stems))

    def query(topic: Topic) -> approach0.Mixed:
        weights = {
            stem: n * math.log(len(ids) / held[stem])
            for stem, n in Counter(words(topic.question)).items()
            if held[stem]
        }
        formulas = sorted(dict.fromkeys(split_delimited(topic.question).formulas), key=len, reverse=True)
        return approach0.Mixed(
            sorted(weights, key=lambda stem: -weights[stem])[:_PEER_WORDS], formulas[:_PEER_FORMULAS]
        )

    def scores(year: Year, boost: float) -> list[float]:
        found = approach0.search_documents(work, documents, list(map(query, year.topics)), boost, None)
        pairs = zip(year.topics, found, strict=True)
        return year.scores([Ranked(topic.id, ids[at], score) for topic, hits in pairs for at, score in hits])

    sweeps = [{boost: scores(year, boost) for boost in _PEER_BOOSTS} for year in years]
    return cross_validated("Approach0, words and formulas", sweeps, 1.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--text-encoder", metavar="NAME")
    parser.add_argument("--without-peer", action="store_true", help="leave Approach0 out")
    arguments = parser.parse_args()
    years = [read_year(arguments.data, year) for year in YEARS]
    index = posts_index(arguments.data, arguments.work)
    print(
        line("ranking", *(f"{year} nDCG'" for year in YEARS)),
        "|---|---|---|",
        *forte_rows("forte", index, years),
        sep="\n",
    )
    if name := arguments.text_encoder:
        print(
            *forte_rows(
                "forte with a text encoder", posts_index(arguments.data, arguments.work, name), years
            ),
            sep="\n",
        )
    texts = {
        answer.id: f"{question.title}\n{question.text}\n{answer.text}" for answer, question in threads(index)
    }
    for label, terms in (("words", words), ("words and LaTeX tokens", words_and_tokens)):
        print(
            line(
                f"BM25 on {label}",
                *(fmean(own.scores(list(bm25(texts, own.topics, terms)))) for own in years),
            )
        )
    if not arguments.without_peer:
        print(peer_row(arguments.work, texts, years))


if __name__ == "__main__":
    main()
