"""Why a formula matched: which of its text, and what the query's letters and wildcards became."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...encoders.optree import Kind, Node, is_mathml, parse, to_latex
from ...encoders.optree.limits import MAX_LATEX
from ...encoders.optree.normal import equivalence, normalise, notations
from ...encoders.optree.notation import INFIX
from ...encoders.optree.tree import WILDCARD
from ...encoders.packing import Packed, concatenate, pack
from ...errors import FormulaError
from ..ranking.alignment.outlines import Pattern
from ..ranking.alignment.trees import Alignment, align
from ..ranking.kinds import KINDS, match_kinds
from ..ranking.scoring import Origin
from ..ranking.symbolic import reading_pattern
from ..ranking.weights import Weights

Span = tuple[int, int]

# The kind of match has shown that the structure is there, so letters only break ties in finding it.
_TIE_BREAK = 0.999
_RESEMBLES = 0.6  # the alignment score from which a hit is said to resemble a named formula


class Explanation(NamedTuple):
    latex: str
    spans: tuple[Span, ...] = ()
    renaming: tuple[tuple[str, str], ...] = ()
    reason: str = ""  # what makes the formula, or a side of it, equivalent


class _Aligned(NamedTuple):
    reading: Node  # of the query
    pattern: Pattern
    tree: Node
    packed: Packed
    alignment: Alignment


def explain(origin: Origin, formula: str, match: str) -> Explanation:
    """Why `formula`, whose kind of match is `match`, was found."""
    latex, query, weights = formula, origin.search.formula, origin.weights
    try:
        latex = parse(formula).latex if is_mathml(formula) else formula
        if query is None or weights is None or len(latex) > MAX_LATEX:
            return Explanation(latex)
        written = parse(latex).tree
    except FormulaError:  # An upgrade keeps a formula that the parser has come to refuse.
        return Explanation(latex)
    normal = normalise(written)
    as_normal = _align(weights, query.normal, 0, normal, match)
    if name := origin.search.name:
        close = as_normal.alignment.score >= _RESEMBLES
        return Explanation(latex, reason=f"resembles “{name}” of the built-in sample" if close else "")
    readings = query.written or query.normal
    as_written = _align(weights, readings, weights.written, written, match)
    if match in ("exact", "renamed") or _shows(as_written, match, query.wild):
        return _explain_alignment(latex, as_written, match, query.wild)
    if _shows(as_normal, match, query.wild):
        topics = sorted(notations(readings[0]) | notations(written)) or ["derivatives"]
        reason = f"the same in another notation for {', '.join(topics)}"
        return _explain_alignment(latex, as_normal, match, query.wild)._replace(reason=reason)
    if match != "similar" and (
        found := equivalence.explain(as_normal.reading, as_written.reading, normal, written)
    ):
        return Explanation(
            latex, (found.span,), tuple(pair for pair in found.renaming if pair[0] != pair[1]), found.reason
        )
    closer = max(as_written, as_normal, key=lambda aligned: aligned.alignment.score)
    return _explain_alignment(latex, closer, match, query.wild)


def _align(weights: Weights, readings: list[Node], first: int, tree: Node, match: str) -> _Aligned:
    """With the one of these `readings` that fits best. They start at the row `first` of the query's trees."""
    packed, parameters, aligned = pack(tree)[1], weights.parameters.alignment, []
    if match != "similar":
        parameters = parameters._replace(other_letter=_TIE_BREAK)
    for row, reading in enumerate(readings, first):
        pattern = reading_pattern(weights, row)._replace(parameters=parameters)
        aligned.append(_Aligned(reading, pattern, tree, packed, align(pattern, packed)))
    return max(aligned, key=lambda found: (found.alignment.fits, found.alignment.score))


def _shows(aligned: _Aligned, match: str, wild: bool) -> bool:
    """Whether these two trees are enough to account for the kind of match."""
    if match == "similar":
        return False
    if wild:
        return aligned.alignment.fits
    kind = match_kinds(pack(aligned.reading)[1], concatenate([aligned.packed]), np.zeros(1, np.int64))[0]
    return bool(kind <= KINDS.index(match))


def _explain_alignment(latex: str, aligned: _Aligned, match: str, wild: bool) -> Explanation:
    reading, pattern, tree, packed, alignment = aligned
    nodes, wanted = list(tree.walk()), list(reading.walk())
    whole, related_leaf = match in ("exact", "renamed", "equivalent"), pattern.parameters.related_leaf
    matched = [whole or bool(credit) for credit in alignment.covered]
    renaming: dict[str, str] = {}
    for node, partner in enumerate(alignment.partners.tolist()):
        if partner < 0 or not alignment.credits[node]:
            continue
        ours, theirs = wanted[node], nodes[partner]
        name = alignment.names[pattern.letters[node]]
        if ours.label.startswith(WILDCARD):
            bound = theirs.label if ours.children else _bound(alignment, nodes, partner)
            renaming.setdefault("?" + ours.label[len(WILDCARD) : -1], bound)
        elif ours.kind is theirs.kind is Kind.VARIABLE and name == packed[partner]:
            renaming[ours.label] = theirs.label
        elif not ours.children and ours.label != theirs.label and alignment.covered[partner] <= related_leaf:
            matched[partner] = whole
    changed = tuple(pair for pair in renaming.items() if pair[0] != pair[1] and (match != "exact" or wild))
    return Explanation(latex, _spans(latex, nodes, matched), changed)


def _bound(alignment: Alignment, nodes: list[Node], partner: int) -> str:
    """A wildcard's subtree, with any operands beside it that it took as well."""
    numbers = {id(node): number for number, node in enumerate(nodes)}
    paired = set(alignment.partners.tolist())
    bound = nodes[partner]
    for parent in nodes[:partner]:
        if any(child is bound for child in parent.children):
            spare = [
                child
                for child in parent.children
                if alignment.covered[numbers[id(child)]]
                and not any(numbers[id(node)] in paired for node in child.walk())
            ]
            taken = [
                child for child in parent.children if child is bound or any(child is other for other in spare)
            ]
            if spare and parent.label in INFIX:
                return to_latex(parent._replace(children=tuple(taken)))
    return to_latex(bound)


def _spans(latex: str, nodes: list[Node], matched: list[bool]) -> tuple[Span, ...]:
    """Each node paints its span as matched or not, over its parent's."""
    painted = bytearray(len(latex))
    numbers = {id(node): number for number, node in enumerate(nodes)}

    def paint(start: int, end: int, value: bool) -> None:
        painted[start:end] = bytes([value]) * len(painted[start:end])

    for node, value in zip(nodes, matched, strict=True):
        paint(node.start, node.end, value)
        if value and node.label in INFIX and len(node.children) > 2:
            # The sign before or after an operand that is left out is left out with it.
            for pair in pairwise(sorted(node.children, key=lambda child: child.start)):
                if not all(any(matched[numbers[id(below)]] for below in child.walk()) for child in pair):
                    paint(pair[0].end, pair[1].start, False)
    spans = []
    for run in re.finditer(rb"\x01+", painted):
        text = latex[run.start() : run.end()]
        if text.strip():
            start = run.start() + len(text) - len(text.lstrip())
            spans.append((start, start + len(text.strip())))
    return tuple(spans)
