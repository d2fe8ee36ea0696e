"""forte as a PyTerrier transformer. It needs the `pyterrier` extra."""

import warnings

import pandas as pd
import pyterrier as pt

from .eval.retrieval import run_topics
from .eval.topics import Topic
from .retriever.index import Index

__all__ = ["Retriever"]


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
