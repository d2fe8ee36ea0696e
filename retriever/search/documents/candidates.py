"""Gather the documents that a question's words, formulas and vector propose, and score each by all three."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ....encoders.fields import FieldEncoder
from ....encoders.texts import DocumentEncoder
from ...ranking import documents as ranking
from ...ranking.documents import Evidence
from ...ranking.fusion import Scores, dense_scores
from ...ranking.parameters import DocumentParameters
from ...stores.protocol import MAX_DEPTH, Documents, Handles, Searchable
from ..options import WINDOW, Options
from .matches import Matches
from .question import Question

_NONE = np.empty(0, np.int64)
_DEEPER = 4  # times as many formulas are tried, when too few documents hold the best ones


class Ranker(NamedTuple):
    """What a search for documents takes from the index, and from the caller."""

    snapshot: Searchable
    answers: (
        Searchable | None
    )  # if only answers are wanted, the view of them; `snapshot` has their questions too
    options: Options  # its weight is that of the formulas' vectors
    parameters: DocumentParameters
    encoder: FieldEncoder
    text_encoder: DocumentEncoder | None


class Candidates(NamedTuple):
    documents: Handles
    evidence: Evidence
    terms: dict[str, float]  # the weight of each stem that was searched for
    matches: list[Matches]  # for each formula of the question


def gather(ranker: Ranker, question: Question, given: Handles | None = None) -> Candidates:
    """The documents that the question proposes, or else the `given` ones, with their scores."""
    documents, parameters, options = ranker.snapshot.documents, ranker.parameters, ranker.options
    depth = max(options.least_depth, parameters.depth)
    terms, mean_length = _terms(documents, question, parameters)
    vector = None
    if ranker.text_encoder and question.words:
        vector = ranker.text_encoder.encode([question.text], query=True)[0]
    matches = _matches(ranker, question, depth)
    proposed = given
    if proposed is None:
        lists = [_by_formulas(matches, depth)]
        lists += [documents.by_words(terms, depth, parameters.k1, parameters.b)] if terms else []
        lists += [documents.by_vector(vector, depth)] if vector is not None and vector.any() else []
        proposed = np.unique(np.concatenate(lists))
        proposed = np.union1d(proposed, documents.children(proposed))
    if ranker.answers:
        proposed = ranker.answers.documents.features(proposed, ()).documents
    family = _Family(documents, proposed, list(terms))
    if ranker.answers and not family.has_parents:  # These are no threads, and answers may be rare among them.
        return gather(ranker._replace(snapshot=ranker.answers, answers=None), question, given)
    for one in matches:
        one.complete(family.features.documents)
    words = formulas = dense = None
    if question.words:
        _, _, lengths, counts, _, own = family.features
        if own is None:
            own = ranking.bm25(np.array(list(terms.values())), counts, lengths, mean_length, parameters)
        words = family.read(own, ranking.text_with_parent, parameters)
        words /= words.max(initial=0) or 1
    if matches:
        formulas = _mean(
            matches,
            [
                family.read(one.scores(family.features.documents), ranking.formula_with_parent, parameters)
                for one in matches
            ],
        )
    if vector is not None and family.features.vectors is not None:
        cosines = dense_scores([vector], [family.features.vectors], [1.0])
        dense = family.read(cosines, ranking.text_with_parent, parameters)
    evidence = Evidence(words, formulas, dense, sum(one.weight for one in matches))
    return Candidates(family.candidates, evidence, terms, matches)


class _Family:
    """Some candidates, and the `features` of them and of their parents together."""

    def __init__(self, documents: Documents, candidates: Handles, terms: Sequence[str]) -> None:
        self.features = own = documents.features(candidates, terms)
        self.candidates, self.has_parents = own.documents, bool(own.parents.any())
        if len(missing := np.setdiff1d(own.parents[own.parents != 0], own.documents)):
            self.features = documents.features(np.union1d(own.documents, missing), terms)
        members = self.features.documents
        self._rows = np.searchsorted(members, own.documents)
        self._parents = np.where(
            np.isin(own.parents, members), np.searchsorted(members, own.parents), self._rows
        )

    def read(
        self,
        scores: Scores,
        with_parent: Callable[[Scores, Scores, DocumentParameters], Scores],
        parameters: DocumentParameters,
    ) -> Scores:
        """Each candidate's score when read with its parent. `scores` has one for each row of features."""
        return with_parent(scores[self._rows], scores[self._parents], parameters)


def _terms(
    documents: Documents, question: Question, parameters: DocumentParameters
) -> tuple[dict[str, float], float]:
    """The weight of each stem to search for, and the mean length of a document."""
    stems = list(dict.fromkeys([*question.words, *question.letters]))
    count, mean_length, frequencies = documents.statistics(stems)
    held = dict(zip(stems, frequencies.tolist(), strict=True))
    return ranking.term_weights(question.words, question.letters, count, held, parameters), mean_length


def _matches(ranker: Ranker, question: Question, depth: int) -> list[Matches]:
    """A few documents may hold all the best formulas. With no words to find others, the lists then grow."""
    options = ranker.options
    enough = options.k if options.offset is None else WINDOW // 10
    while True:
        deep = options._replace(k=depth, offset=None)
        matches = [Matches(ranker.snapshot, searches, ranker.encoder, deep) for searches in question.formulas]
        is_whole = depth == MAX_DEPTH or all(len(one.keys) < depth for one in matches)
        if question.words or is_whole or len(_holders(matches)) >= enough:
            return matches
        depth = min(_DEEPER * depth, MAX_DEPTH)


def _holders(matches: Sequence[Matches]) -> Handles:
    return np.unique(np.concatenate([_NONE, *(one.holders for one in matches)]))


def _by_formulas(matches: Sequence[Matches], depth: int) -> Handles:
    holders = _holders(matches)
    if len(holders) <= depth:
        return holders
    scores = _mean(matches, [one.scores(holders) for one in matches])
    return holders[np.argsort(-scores, kind="stable")[:depth]]


def _mean(matches: Sequence[Matches], scores: Sequence[Scores]) -> Scores:
    return ranking.formula_scores([one.weight for one in matches], scores)
