"""Candidates by their ids, with scores that are not yet fused, for runs and for tuning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...ranking.documents import Evidence, best_first
from ...ranking.parameters import DocumentParameters
from .candidates import Ranker, gather
from .question import Question


class Weighed(NamedTuple):
    ids: list[str]
    evidence: Evidence
    parameters: DocumentParameters  # those that a search would fuse it by

    def best(self, parameters: DocumentParameters, k: int | None = None) -> list[tuple[str, float]]:
        """The ids and scores of the best `k` under these parameters, or of all that match."""
        rows, scores = (column[:k].tolist() for column in best_first(self.evidence, parameters))
        return [(self.ids[row], score) for row, score in zip(rows, scores, strict=True)]


def weigh(ranker: Ranker, question: Question, ids: Sequence[str] | None) -> Weighed:
    """The candidates that the question proposes, or else the documents with these `ids`."""
    documents = ranker.snapshot.documents
    given = None if ids is None else np.array(list(documents.find(ids).values()), np.int64)
    handles, evidence, *_ = gather(ranker, question, given)
    known = documents.ids(handles)
    # On a cluster, a document may have been deleted since it was proposed.
    held = np.isin(handles, list(known))
    words, formulas, dense = (None if scores is None else scores[held] for scores in evidence[:3])
    names = [known[handle] for handle in handles[held].tolist()]
    return Weighed(names, Evidence(words, formulas, dense, evidence.formula_weight), ranker.parameters)
