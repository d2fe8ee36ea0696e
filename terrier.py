"""forte as PyTerrier transformers. It needs the `pyterrier` extra."""

import warnings

import pandas as pd
import pyterrier as pt

from .errors import FormulaError
from .eval.reranking import find_pool
from .eval.retrieval import run_topics
from .eval.topics import Topic
from .retriever.index import Index

__all__ = ["Reranker", "Retriever"]


class Retriever(pt.Transformer):
    """From `qid` and a formula in `query` to ranked `docno`s, which are the ids that `forte run` writes."""

    def __init__(self, index: Index, k: int = 1000, weight: float | None = None) -> None:
        self.index, self.k, self.weight = index, k, weight

    def transform(self, topics: pd.DataFrame) -> pd.DataFrame:
        pt.validate.query_frame(topics, extra_columns=["query"])
        wanted = [Topic(*pair) for pair in zip(topics["qid"], topics["query"], strict=True)]
        rows = run_topics(self.index, wanted, k=self.k, weight=self.weight, format="trec", warn=warnings.warn)
        found = pd.DataFrame([row[:3] for row in rows], columns=["qid", "docno", "score"])
        found["rank"] = found.groupby("qid").cumcount()
        return topics.merge(found.astype({"qid": topics["qid"].dtype}), on="qid")

    def __repr__(self) -> str:
        return "forte"


class Reranker(pt.Transformer):
    """Scores and ranks another transformer's results for the formula in `query`.

    The formulas are those of a `text` column if there is one, and otherwise those that the index holds under
    each `docno`. A `docno` that it lacks scores zero, with a warning.
    """

    def __init__(self, index: Index, weight: float | None = None) -> None:
        self.index, self.weight = index, weight

    def transform(self, results: pd.DataFrame) -> pd.DataFrame:
        pt.validate.result_frame(results, extra_columns=["query"])
        if "text" in results:
            spellings = [[text] for text in results["text"]]
        else:
            docnos = list(map(str, results["docno"]))
            pool = find_pool(self.index, set(docnos), "trec", warnings.warn)
            spellings = [[row.formula for row in pool.get(docno, ())] for docno in docnos]
        scores = [0.0] * len(results)
        for query, rows in results.groupby("query", sort=False).indices.items():
            pairs = [(row, formula) for row in rows for formula in spellings[row]]
            try:
                scored = self.index.score(query, [formula for _, formula in pairs], self.weight)
            except FormulaError as error:
                warnings.warn(f"topic {results['qid'].iloc[rows[0]]} scores zero: {error}", stacklevel=2)
                continue
            for (row, _), score in zip(pairs, scored, strict=True):
                scores[row] = max(scores[row], score)
        ranked = pt.model.add_ranks(results.assign(score=pd.Series(scores, results.index, float)))
        return ranked.sort_values(["qid", "rank"], ignore_index=True)

    def __repr__(self) -> str:
        return "forte-rerank"
