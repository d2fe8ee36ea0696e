"""Why a formula matched: which of its text, and what the query's letters and wildcards became."""

import re
from itertools import pairwise
from typing import NamedTuple

from ...encoders.optree import Kind, Node, is_mathml, parse, to_latex
from ...encoders.optree.limits import MAX_LATEX
from ...encoders.optree.notation import INFIX
from ...encoders.optree.tree import WILDCARD
from ...encoders.packing import pack
from ...errors import FormulaError
from ..ranking.alignment.trees import Alignment, align
from ..ranking.query import Query

Span = tuple[int, int]

# The kind of match has shown that the structure is there, so letters only break ties in finding it.
_TIE_BREAK = 0.999


class Explanation(NamedTuple):
    latex: str
    spans: tuple[Span, ...]
    renaming: dict[str, str]


def explain(query: Query | None, formula: str, match: str) -> Explanation:
    try:
        latex = parse(formula).latex if is_mathml(formula) else formula
        if query is None or len(latex) > MAX_LATEX:
            return Explanation(latex, (), {})
        tree = parse(latex).tree
    except FormulaError:  # An upgrade keeps a formula that only an older parser could read.
        return Explanation(formula, (), {})
    nodes, packed = list(tree.walk()), pack(tree)[1]
    patterns = [reading.pattern for reading in query.readings]
    if match != "similar":
        lenient = query.parameters.alignment._replace(other_letter=_TIE_BREAK)
        patterns = [pattern._replace(parameters=lenient) for pattern in patterns]
    alignment, reading = max(
        zip((align(pattern, packed) for pattern in patterns), query.readings, strict=True),
        key=lambda pair: (pair[0].fits, pair[0].score),
    )
    wanted, related_leaf = list(reading.tree.walk()), query.parameters.alignment.related_leaf
    matched = [match in ("exact", "renamed") or bool(credit) for credit in alignment.covered]
    renaming: dict[str, str] = {}
    for node, partner in enumerate(alignment.partners.tolist()):
        if partner < 0 or not alignment.credits[node]:
            continue
        ours, theirs = wanted[node], nodes[partner]
        name = alignment.names[reading.pattern.letters[node]]
        if ours.label.startswith(WILDCARD):
            bound = theirs.label if ours.children else _bound(alignment, nodes, partner)
            renaming.setdefault("?" + ours.label[len(WILDCARD) : -1], bound)
        elif ours.kind is theirs.kind is Kind.VARIABLE and name == packed[partner]:
            renaming[ours.label] = theirs.label
        elif not ours.children and ours.label != theirs.label and alignment.covered[partner] <= related_leaf:
            matched[partner] = match in ("exact", "renamed")
    changed = {old: new for old, new in renaming.items() if old != new and (match != "exact" or query.wild)}
    return Explanation(latex, _spans(latex, nodes, matched), changed)


def _bound(alignment: Alignment, nodes: list[Node], partner: int) -> str:
    """A wildcard's subtree, with any operands beside it that it took as well."""
    numbers = {id(node): number for number, node in enumerate(nodes)}
    paired = set(alignment.partners.tolist())
    own = nodes[partner]
    for parent in nodes[:partner]:
        if any(child is own for child in parent.children):
            spare = [
                child
                for child in parent.children
                if alignment.covered[numbers[id(child)]]
                and not any(numbers[id(node)] in paired for node in child.walk())
            ]
            taken = [child for child in parent.children if child is own or any(child is one for one in spare)]
            if spare and parent.label in INFIX:
                return to_latex(parent._replace(children=tuple(taken)))
    return to_latex(own)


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
                if not all(any(matched[numbers[id(one)]] for one in child.walk()) for child in pair):
                    paint(pair[0].end, pair[1].start, False)
    spans = []
    for run in re.finditer(rb"\x01+", painted):
        text = latex[run.start() : run.end()]
        if text.strip():
            start = run.start() + len(text) - len(text.lstrip())
            spans.append((start, start + len(text.strip())))
    return tuple(spans)
