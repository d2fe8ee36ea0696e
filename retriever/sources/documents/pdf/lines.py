"""Boxes set in lines. The order of drawing is the order of reading, so columns need no care."""

from collections.abc import Iterable
from dataclasses import dataclass

from .boxes import RULE, SMALLER, Box, from_left

_LEVEL = 0.3  # Two axes that are nearer are those of one line.


@dataclass(slots=True, eq=False)
class Line:
    boxes: list[Box]
    size: float
    axis: float
    left: float
    bottom: float
    right: float
    top: float
    page: int = 0

    def takes(self, box: Box) -> bool:
        em, last = max(self.size, box.size), self.boxes[-1]
        rise = box.axis - self.axis
        if abs(rise) < _LEVEL * em:
            return True
        if box.size < SMALLER * self.size or box.is_centred:  # a script
            within = self.bottom - 0.2 * em < box.middle < self.top + 0.3 * em
            if (
                within
                and self.left - 0.2 * em < box.start < self.right + em
                and not (box.is_centred and box.start < last.start - em)
            ):
                return box.size < SMALLER * self.size or box.start > last.start
        follows = -0.3 * em < box.start - last.end < 0.6 * em
        if follows and self.size < SMALLER * box.size:  # after its prescripts
            return abs(rise) < 0.75 * em
        return follows and abs(box.axis - last.axis) < 0.62 * em and box.start > last.start

    def add(self, box: Box) -> None:
        self.boxes.append(box)
        if SMALLER * box.size > self.size and (
            len(self.boxes) < 8 or abs(box.axis - self.axis) < 0.1 * box.size
        ):
            self.size, self.axis = box.size, box.axis
        if box.start < self.left:
            self.left = box.start
        if box.end > self.right:
            self.right = box.end
        if box.bottom < self.bottom:
            self.bottom = box.bottom
        if box.top > self.top:
            self.top = box.top


def lines_of(boxes: Iterable[Box], page: int = 0) -> list[Line]:
    """Each line's boxes are in order from the left. Rules are left out."""
    lines: list[Line] = []
    for box in boxes:
        if box.shape is RULE:
            continue
        if lines and lines[-1].takes(box):
            lines[-1].add(box)
        else:
            lines.append(Line([box], box.size, box.axis, box.start, box.bottom, box.end, box.top, page))
    for line in lines:
        line.boxes = from_left(line.boxes)
    return lines
