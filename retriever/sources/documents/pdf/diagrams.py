"""Commutative diagrams, as a formula for each arrow, which is how their sources are read."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from .boxes import RULE, SMALLER, Box, Point, Stroke, ink, merged
from .encodings import ARROW_TIP
from .writing import latex

_SHORTEST = 0.85  # A shorter stroke is an arrow's head.
_TO_HEAD, _TO_CORNER, _TO_LABEL = 0.65, 1.1, 1.2


class _Term(NamedTuple):
    """A corner or a label."""

    boxes: tuple[Box, ...]
    sides: tuple[float, float, float, float]

    def distance(self, point: Point) -> float:
        (left, bottom, right, top), (x, y) = self.sides, point
        return math.hypot(max(left - x, 0, x - right), max(bottom - y, 0, y - top))


def take_arrows(boxes: list[Box], strokes: Sequence[Stroke], em: float) -> tuple[list[Box], list[Stroke]]:
    """The boxes that are no parts of arrows, and the strokes that have a head, each turned to end at it."""
    heads = [(box.centre, box.middle) for box in boxes if box.text == ARROW_TIP]
    shafts = [stroke for stroke in strokes if math.dist(stroke.start, stroke.end) > _SHORTEST * em]
    heads += [
        _midpoint(stroke)
        for stroke in strokes
        if stroke.is_bent and math.dist(stroke.start, stroke.end) <= _SHORTEST * em
    ]
    if not heads:
        return boxes, []
    arrows = []
    for shaft in shafts:
        ways = (shaft, shaft._replace(start=shaft.end, end=shaft.start))
        arrows += [way for way in ways if any(math.dist(way.end, head) < _TO_HEAD * em for head in heads)][:1]
    rules = {arrow.rule for arrow in arrows}
    return [box for box in boxes if box.text != ARROW_TIP and box not in rules], arrows


def with_diagrams(boxes: list[Box], arrows: Sequence[Stroke], em: float) -> list[Box]:
    """With one box in place of each set of corners that arrows connect."""
    terms = _terms(boxes, em) if arrows else []
    corners = [term for term in terms if term.boxes[0].size > SMALLER * em and _is_math(term)]
    links: dict[Stroke, tuple[_Term, _Term]] = {}
    for arrow in arrows:
        source, target = _nearest(corners, arrow.start, em), _nearest(corners, arrow.end, em)
        if source and target and source is not target:
            links[arrow] = source, target
    if not links:
        return boxes
    labels: dict[Stroke, list[_Term]] = {arrow: [] for arrow in links}
    for term in terms:
        if term.boxes[0].size <= SMALLER * em:
            arrow = min(links, key=lambda arrow: term.distance(_midpoint(arrow)))
            labels[arrow] += [term] * (term.distance(_midpoint(arrow)) < _TO_LABEL * em)
    places: dict[Box, Box | None] = {}
    for diagram in _connected(links):
        parts = [box for arrow in diagram for term in (*links[arrow], *labels[arrow]) for box in term.boxes]
        rows = "".join(rf"{_written(*links[arrow], labels[arrow])} \\ " for arrow in diagram)
        whole = merged(rf"\\ {rows}", parts, parts[0])
        places |= dict.fromkeys(parts) | {parts[0]: whole.centre_on(whole.middle)}
    return [placed for box in boxes if (placed := places.get(box, box))]


def _midpoint(stroke: Stroke) -> Point:
    return (stroke.start[0] + stroke.end[0]) / 2, (stroke.start[1] + stroke.end[1]) / 2


def _terms(boxes: Sequence[Box], em: float) -> list[_Term]:
    runs: list[list[Box]] = []
    end = 0.0
    for box in boxes:
        if box.shape is RULE:
            continue
        first = runs[-1][0] if runs else None
        reach = (0.15 if first and box.size < SMALLER * first.size else 0.45) * em
        if (
            first
            and first.start <= box.start < end + reach
            and abs(box.axis - first.axis) < 0.7 * first.size
            and SMALLER * box.size < first.size
        ):
            runs[-1].append(box)
            end = max(end, box.end)
        else:
            runs.append([box])
            end = box.end
    return [_Term(tuple(run), ink(run)) for run in runs]


def _is_math(term: _Term) -> bool:
    return len(term.boxes) < 40 and any(box.is_math or len(box.text) == 1 for box in term.boxes)


def _nearest(corners: Sequence[_Term], point: Point, em: float) -> _Term | None:
    corner = min(corners, key=lambda corner: corner.distance(point), default=None)
    return corner if corner and corner.distance(point) < _TO_CORNER * em else None


def _connected(links: dict[Stroke, tuple[_Term, _Term]]) -> list[list[Stroke]]:
    groups: list[tuple[set[_Term], list[Stroke]]] = []
    for arrow, ends in links.items():
        met = [group for group in groups if not group[0].isdisjoint(ends)]
        groups = [group for group in groups if group[0].isdisjoint(ends)]
        groups.append(
            (
                set(ends).union(*(corners for corners, _ in met)),
                [*(one for _, own in met for one in own), arrow],
            )
        )
    return [own for _, own in groups]


def _written(source: _Term, target: _Term, labels: Sequence[_Term]) -> str:
    sign = rf"\xrightarrow{{{latex(labels[0].boxes)}}}" if labels else r"\to"
    return f"{latex(source.boxes)} {sign} {latex(target.boxes)}"
