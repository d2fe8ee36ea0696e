"""The stretches of a formula's text that its matched nodes cover."""

import re
from itertools import pairwise

from ...encoders.optree import Node
from ...encoders.optree.notation import INFIX
from ...encoders.optree.tree import FRACTION, NEGATION, SET, SUP

Span = tuple[int, int]


def spans_of(latex: str, tree: Node, matched: list[bool], written: Node) -> tuple[Span, ...]:
    """`matched` has a value for each node of `tree`, which is `written` or its normal form."""
    painted, nodes = bytearray(len(latex)), list(tree.walk())
    numbers = {id(node): number for number, node in enumerate(nodes)}

    def paint(start: int, end: int, value: bool) -> None:
        painted[start:end] = bytes([value]) * len(painted[start:end])

    # Each node paints its span as matched or not, over those of any that are wider.
    for node, value in sorted(zip(nodes, matched, strict=True), key=lambda pair: pair[0].start - pair[0].end):
        paint(node.start, node.end, value)
        if value and (node.label in INFIX or node.label == SET) and len(node.children) > 2:
            # The sign before or after an operand that is left out is left out with it.
            for pair in pairwise(sorted(node.children, key=lambda child: child.start)):
                if not all(any(matched[numbers[id(below)]] for below in child.walk()) for child in pair):
                    paint(pair[0].end, pair[1].start, False)
    for node in nodes:
        if node.head == SUP and not matched[numbers[id(node)]]:
            for start, end in _script_marks(latex, node):
                paint(start, end, False)
    if tree is not written and not all(matched):
        for sign in _moved_signs(written, [node for node in nodes if matched[numbers[id(node)]]]):
            paint(sign.start, sign.start + 1, False)
    spans = []
    for run in re.finditer(rb"\x01+", painted):
        text = latex[run.start() : run.end()]
        if text.strip():
            start = run.start() + len(text) - len(text.lstrip())
            spans.append((start, start + len(text.strip())))
    return tuple(spans)


def _script_marks(latex: str, power: Node) -> list[Span]:
    """The caret and braces of a superscript that lies within its base's span, as it does in `x_n^{2}`."""
    base, script = power.children
    caret = latex.rfind("^", base.start, script.start)
    if caret < 0 or script.end > base.end:
        return []
    closing = latex.find("}", script.end, base.end) if "{" in latex[caret : script.start] else -1
    return [(caret, script.start), (script.end, max(closing + 1, script.end))]


def _moved_signs(written: Node, matched: list[Node]) -> list[Node]:
    """The minus signs that the normal form takes out of the match, as `x^{-3}` holds `x^3` below a bar."""

    def is_under(node: Node, label: str) -> bool:
        return any(one.head == label and one.start <= node.start and node.end <= one.end for one in matched)

    inverted = [node for node in written.walk() if node.head == SUP and is_under(node, FRACTION)]
    kept = {id(node) for power in inverted for node in power.children[1].walk()}
    signs = (node for node in written.walk() if node.head == NEGATION and id(node) not in kept)
    return [sign for sign in signs if not is_under(sign, NEGATION)]
