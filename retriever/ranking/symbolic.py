"""The symbolic score of the best candidates, and how each matches.

A formula is scored on its normal tree, on the sides of it that answer the query, as it is written, and by
its equivalence keys. docs/ranking.md says how these combine.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...encoders.compiled import kernel
from ...encoders.packing import CONNECTIVE, RELATION, RENAMABLE, Packed, Ragged
from ..threads import side_by_side
from .alignment.children import Floats, Integers
from .alignment.outlines import Pattern, outline, room_for_outline
from .alignment.trees import align_in, new_room
from .kinds import CONTAINS, EQUIVALENT, EXACT, PART, RENAMED, SIMILAR, match_kinds
from .paths import path_scores
from .query import Form, Query
from .sides import answering_sides, sides_of

_NO_SIDES = 2.0  # a share of the query that no formula covers
_MANY = 300  # rows, which take long enough to align that another thread is worth waking


class Formulas(NamedTuple):
    """The trees of some formulas, a row for each."""

    trees: Ragged
    written: Ragged  # an empty row where the tree as written is the one in `trees`


class _Aligned(NamedTuple):
    """What `_align_rows` finds for each row."""

    scores: Floats
    kinds: Integers  # of match, as the alignment shows them
    side_scores: Floats  # of its answering sides, aligned as a formula of their own
    sides: Packed  # the trees of those, end to end; most rows have none
    ends: Integers


def aligned_scores(
    query: Query, found: Formulas, rows: Integers, paths: Floats, first: Callable[[], object] = tuple
) -> tuple[Floats, Integers]:
    """The score and the kind of match that the trees of these rows show. Their path scores are given.

    If the rows are many, another core aligns their normal trees while this thread calls `first`.
    """
    parameters = query.parameters
    least = parameters.side_threshold if parameters.side_share and not query.wild else _NO_SIDES

    def as_written() -> list[tuple[Integers, Floats, Integers]]:
        first()
        scored = []
        for some, trees in _written(query, found, rows):
            own = _align(query.written, trees, rows[some], _NO_SIDES)
            scored.append((some, *_score(query, query.written, own, trees, rows[some], paths[some])))
        return scored

    as_normal = partial(_align, query.normal, found.trees, rows, least)
    written, normal = (
        side_by_side(as_written, as_normal) if len(rows) >= _MANY else (as_written(), as_normal())
    )
    scores, normal_kinds = _score(query, query.normal, normal, found.trees, rows, paths)
    if len((sides := Ragged(normal[0].sides, normal[0].ends)).values):
        cut = np.flatnonzero(sides.sizes)
        own_paths = path_scores(query.paths, sides.values, np.append(sides.offsets[cut], len(sides.values)))
        aligned = [normal[0]._replace(scores=normal[0].side_scores[cut])]
        alone = _score(query, query.normal, aligned, sides, cut, own_paths)[0]
        scores[cut] += parameters.side_share * np.maximum(alone - scores[cut], 0)
    written_kinds = normal_kinds.copy()
    for some, own_scores, own_kinds in written:
        written_kinds[some], change = own_kinds, own_scores - scores[some]
        scores[some] += np.where(change < 0, parameters.written_loss, parameters.written_gain) * change
    return scores, _combined(normal_kinds, written_kinds)


def symbolic_scores(
    query: Query, keys: Integers, aligned: tuple[Floats, Integers], by_keys: tuple[Integers, Floats]
) -> tuple[Floats, Integers]:
    """The symbolic score and the kind of match of formulas, from `aligned_scores` and `shared_keys`."""
    (scores, kinds), (key_kinds, gains) = aligned, by_keys
    scores, kinds = scores + gains * (1 - scores), np.minimum(kinds, key_kinds)
    inexact, reordered = query.parameters.inexact_ceiling, query.parameters.reordered_ceiling
    scores = np.where(kinds == EXACT, inexact + (reordered - inexact) * scores, inexact * scores)
    scores[keys == query.key] = 1
    return query.confidence * scores, kinds


def kinds_of(query: Query, found: Formulas, rows: Integers) -> Integers:
    """The kind of match that the trees of these rows show with no alignment, which wildcards would need."""
    normal = match_kinds(query.normal[0].packed, *found.trees, rows)
    written = normal.copy()
    for some, trees in _written(query, found, rows):
        written[some] = match_kinds(query.written[0].packed, *trees, rows[some])
    return _combined(normal, written)


def _combined(normal: Integers, written: Integers) -> Integers:
    """A formula is `exact` or `renamed` only as written. If only its normal form is, it is `equivalent`."""
    kinds: Integers = np.minimum(np.maximum(normal, EQUIVALENT), written)
    return kinds


def _written(query: Query, found: Formulas, rows: Integers) -> list[tuple[Integers, Ragged]]:
    """The slots of `rows` where the query or the formula is written otherwise, and where their trees are."""
    differs = found.written.offsets[rows + 1] > found.written.offsets[rows]
    groups = [(differs, found.written), (~differs & (query.written is not query.normal), found.trees)]
    return [(np.flatnonzero(chosen), trees) for chosen, trees in groups if chosen.any()]


def _align(form: Form, trees: Ragged, rows: Integers, least: float) -> list[_Aligned]:
    """With each reading of the form."""
    return [_align_rows(reading.pattern, *trees, rows, least) for reading in form]


def _score(
    query: Query, form: Form, aligned: Sequence[_Aligned], trees: Ragged, rows: Integers, paths: Floats
) -> tuple[Floats, Integers]:
    """Scores and kinds for one form of the query, from the alignments of its readings with these rows."""
    parameters = query.parameters
    scores = reduce(np.maximum, [own.scores for own in aligned])
    kinds = match_kinds(form[0].packed, *trees, rows)
    closer = (kinds == RENAMED) & (len(form[0].packed) > 1)
    if query.wild:
        fits = np.min([own.kinds for own in aligned], axis=0)
        kinds, closer = np.minimum(kinds, fits), fits != SIMILAR
    share = parameters.wildcard_path_share if query.wild else parameters.path_share
    constants = share, parameters.renamed_gain, parameters.containment_gain, parameters.similar_loss
    _blend(scores, paths, kinds, closer, np.array(constants, float))
    return scores, kinds


@kernel
def _blend(
    scores: Floats, paths: Floats, kinds: Integers, closer: NDArray[np.bool_], constants: Floats
) -> None:
    """Mix the path scores into the alignments' `scores`, and move each by its kind of match."""
    share, renamed_gain, containment_gain, similar_loss = (
        constants[0],
        constants[1],
        constants[2],
        constants[3],
    )
    for slot in range(len(scores)):
        score, kind = share * paths[slot] + (1 - share) * scores[slot], kinds[slot]
        gain = renamed_gain if closer[slot] else containment_gain if CONTAINS <= kind <= PART else 0.0
        scores[slot] = min(score + gain * (1 - score), 1.0) * (1 - similar_loss if kind >= PART else 1.0)


@kernel
def _align_rows(pattern: Pattern, trees: Packed, offsets: Integers, rows: Integers, least: float) -> _Aligned:
    """A row that covers more than `least` of the query is cut down to its answering sides too."""
    side_scores = np.zeros(len(rows))
    scores, kinds = np.empty(len(rows)), np.empty(len(rows), np.int64)
    longest = nodes = 0
    for row in rows:
        size = offsets[row + 1] - offsets[row]
        longest, nodes = max(longest, size), nodes + size
    sides, ends = np.empty(nodes, np.int64), np.zeros(len(rows) + 1, np.int64)
    codes = pattern.query.codes
    ours, earned = sides_of(codes, pattern.query.parents), np.empty(len(codes))
    room, (integers, floats) = new_room(pattern, longest, len(rows)), room_for_outline(longest)
    partners, credits, covered, names = room.partners, room.credits, room.covered, room.names
    for slot in range(len(rows)):
        tree = trees[offsets[rows[slot]] : offsets[rows[slot] + 1]]
        formula = outline(tree, room.width, pattern.parameters, integers, floats)
        scores[slot], fits = align_in(room, pattern, formula)
        kind = EXACT if fits else SIMILAR
        for node in range(len(codes) if fits else 0):
            if codes[node] & RENAMABLE and names[pattern.letters[node]] != codes[node]:
                kind = RENAMED
        for other in range(len(tree) if fits else 0):
            if not covered[other]:
                kind = CONTAINS
        kinds[slot], ends[slot + 1], total = kind, ends[slot], 0.0
        for node in range(len(codes)):
            earned[node] = pattern.query.weights[node] * credits[node]
            total += earned[node]
        if total > least and tree[0] & (RELATION | CONNECTIVE):
            for code in answering_sides(ours, tree, partners, earned):
                sides[ends[slot + 1]] = code
                ends[slot + 1] += 1
        if ends[slot + 1] > ends[slot]:
            formula = outline(
                sides[ends[slot] : ends[slot + 1]], room.width, pattern.parameters, integers, floats
            )
            side_scores[slot] = align_in(room, pattern, formula)[0]
    return _Aligned(scores, kinds, side_scores, sides[: ends[-1]], ends)
