"""Running heads, running feet and page numbers."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise

from .boxes import gap
from .lines import Line

_PAGE_NUMBER = re.compile(r"(?:page)?\W?(?:\d{1,4}|[ivxlc]{1,7})(?:(?:of|/)\d+)?\W?", re.IGNORECASE)
_MARGIN = 0.2  # of the page's height
_REMEMBERED = 64  # lines


class Furniture:
    """Finds the lines that stand apart at the top or foot of a page, and hold its number or recur."""

    def __init__(self) -> None:
        self._seen: deque[tuple[int, int, str]] = deque(maxlen=_REMEMBERED)

    def learn(self, lines: Sequence[Line], bottom: float, top: float) -> None:
        self._seen.extend((line.page, *_key(line)) for line in _outermost(lines, bottom, top))

    def without(self, lines: Sequence[Line], bottom: float, top: float) -> list[Line]:
        dropped = [
            line for line in _outermost(lines, bottom, top) if _is_numbered(line) or self._recurs(line)
        ]
        self.learn(lines, bottom, top)
        return [line for line in lines if all(abs(line.axis - other.axis) > 2 for other in dropped)]

    def _recurs(self, line: Line) -> bool:
        key = _key(line)
        return len(key[1]) > 3 and any(
            page != line.page and (level, text) == key for page, level, text in self._seen
        )


def _key(line: Line) -> tuple[int, str]:
    """A running head may hold the page's number. Two bold headings may differ only in theirs."""
    text = "".join(box.text for box in line.boxes)
    return round(line.axis), text if line.boxes[0].style == "bf" else re.sub(r"\d", "", text)


def _outermost(lines: Sequence[Line], bottom: float, top: float) -> Iterator[Line]:
    margin = _MARGIN * (top - bottom)
    for side, edge in ((1, top), (-1, bottom)) if lines else ():
        level = max(side * line.axis for line in lines)
        inner = max((side * line.axis for line in lines if side * line.axis < level - 2), default=-1e9)
        for line in lines:
            if (
                side * line.axis >= level - 2
                and side * edge - level < margin
                and level - inner > 1.5 * line.size
            ):
                yield line


def _is_numbered(line: Line) -> bool:
    """Whether it is a page's number, or has one far out at an end."""
    cuts = [at for at, pair in enumerate(pairwise(line.boxes), 1) if gap(*pair) > 2]
    ends = [line.boxes[: cuts[0]], line.boxes[cuts[-1] :]] if cuts else [line.boxes]
    texts = ["".join(box.text for box in end) for end in ends if not any(box.is_math for box in end)]
    return any(_PAGE_NUMBER.fullmatch(text) and not text.startswith("(") for text in texts)
