"""What a horizontal rule makes of the boxes round it: a root, a fraction, or a line over or under them."""

from collections.abc import Iterator

from .boxes import RULE, Box, merged, replace
from .lines import Line, lines_of
from .scripts import main_box
from .writing import latex

_FARTHEST_PART = 0.85  # from a fraction's bar
_FARTHEST_LINED = 0.4  # from a line over or under it
_OFF_CENTRE = 0.3


def collapse_rule(boxes: list[Box], at: int) -> None:
    rule = boxes[at]
    near = [*reversed([*_spanned(boxes, at, -1)]), *_spanned(boxes, at, 1)]
    above = _nearest(lines_of(box for box in near if box.middle > rule.baseline), rule)
    below = _nearest(lines_of(box for box in near if box.middle < rule.baseline), rule)
    if below and (sign := _radical_sign(boxes, at, len(near))):
        index = _index(boxes, boxes.index(sign, max(at - len(near) - 8, 0)))
        command = rf"\sqrt[{latex(index)}]" if index else r"\sqrt"
        parts = [rule, sign, *index, *below.boxes]
        whole = merged(f"{command}{{{latex(below.boxes)}}}", parts, main_box(below.boxes))
    elif above and below and _is_fraction(above, rule, below):
        parts = [rule, *above.boxes, *below.boxes]
        larger = max(main_box(above.boxes), main_box(below.boxes), key=lambda box: box.size)
        whole = merged(rf"\frac{{{latex(above.boxes)}}}{{{latex(below.boxes)}}}", parts, larger)
        whole.centre_on(rule.baseline)
        whole.start, whole.end = whole.start - 0.1 * whole.size, whole.end + 0.1 * whole.size
    elif below and _is_lined(below, rule):
        parts = [rule, *below.boxes]
        whole = merged(rf"\overline{{{latex(below.boxes)}}}", parts, main_box(below.boxes))
    elif (
        above
        and _is_lined(above, rule)
        and (len(above.boxes) == 1 == len(above.boxes[0].text) or _is_math(above))
    ):
        parts = [rule, *above.boxes]
        whole = merged(rf"\underline{{{latex(above.boxes)}}}", parts, main_box(above.boxes))
    else:
        return
    replace(boxes, at, parts, whole)


def _spanned(boxes: list[Box], at: int, step: int) -> Iterator[Box]:
    """The boxes that are drawn just before or after the rule, and lie between its ends."""
    rule = boxes[at]
    while 0 <= (at := at + step) < len(boxes):
        box = boxes[at]
        slack = 0.25 * box.size
        if not (
            rule.left - slack < box.start
            and box.end < rule.right + slack
            and rule.left < box.centre < rule.right
        ):
            return
        if box.shape is RULE or abs(box.middle - rule.baseline) > 4 * box.size + box.height:
            return
        yield box


def _distance(line: Line, rule: Box) -> float:
    return max(line.bottom - rule.baseline, rule.baseline - line.top) / line.size


def _nearest(lines: list[Line], rule: Box) -> Line | None:
    return min(lines, key=lambda line: _distance(line, rule) * line.size, default=None)


def _is_fraction(above: Line, rule: Box, below: Line) -> bool:
    """Both parts are centred, and the wider is as wide as the bar, which a table's cells are not."""
    em = max(above.size, below.size)
    offsets = sorted(abs((line.left + line.right) / 2 - rule.centre) for line in (above, below))
    return (
        max(_distance(above, rule), _distance(below, rule)) < _FARTHEST_PART
        and offsets[1] < _OFF_CENTRE * em
        and rule.width - max(above.right - above.left, below.right - below.left) < 0.65 * em
    )


def _is_lined(line: Line, rule: Box) -> bool:
    return (
        _distance(line, rule) < _FARTHEST_LINED and rule.width - (line.right - line.left) < 0.45 * line.size
    )


def _is_math(line: Line) -> bool:
    return line.boxes[0].is_math or (len(line.boxes) < 6 and any(box.is_math for box in line.boxes))


def _radical_sign(boxes: list[Box], at: int, reach: int) -> Box | None:
    rule = boxes[at]
    for box in boxes[max(at - reach - 8, 0) : at + reach + 8]:
        if box.text == "√" and max(abs(box.right - rule.left), abs(box.top - rule.top)) < 0.3 * box.size:
            return box
    return None


def _index(boxes: list[Box], at: int) -> list[Box]:
    """The small boxes in the crook of the radical sign at this position."""
    sign = boxes[at]
    small = [
        box
        for box in boxes[max(at - 6, 0) : at + 7]
        if box.size < 0.8 * sign.size
        and box.shape is not RULE
        and box.end < sign.right
        and sign.bottom + 0.3 * sign.height < box.middle < sign.top + 0.2 * sign.size
    ]
    index: list[Box] = []
    for box in sorted(small, key=lambda box: -box.start):
        if box.end > (index[0].start - 0.1 * box.size if index else sign.left + 0.1 * sign.size):
            index.insert(0, box)
    return index
