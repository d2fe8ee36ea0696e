"""The things that stand on a page: glyphs, words, rules, and what is built from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

Point = tuple[float, float]

# Lengths in this package are in points, and constants are shares of the font's size, the em.
AXIS = 0.25  # the height of a fraction's bar over the baseline
SMALLER = 0.87  # a script is smaller than this share of its base
THIN = 0.195  # a gap up to this is at most TeX's thin space, and less than any space between words
TIGHT = 0.11  # a gap up to this is only kerning
TEXT_ITALIC = "ti"  # the style of the prose's italics, in a document whose variables have a font of their own
SMALL_CAPITALS = "sc"


class Shape(Enum):
    GLYPH = 0
    WORD = 1
    RULE = 2
    BUILT = 3  # its text is LaTeX


GLYPH, WORD, RULE, BUILT = Shape


@dataclass(slots=True, eq=False)
class Box:
    """`start` and `end` are where the pen stood before and after it. The four sides are those of its ink."""

    text: str
    size: float
    start: float
    end: float
    baseline: float
    left: float
    bottom: float
    right: float
    top: float
    style: str = ""  # upright, or the end of a command such as `\mathbf`
    is_math: bool = False  # it is in a font that only mathematics uses, or built as only mathematics is
    shape: Shape = GLYPH
    is_centred: bool = False  # on the axis, so that its baseline and its size say little
    is_kerned: bool = False  # a word whose letters have none of the italic corrections that variables get
    core: "Box | None" = None  # what its scripts or limits belong to

    @property
    def axis(self) -> float:
        return self.baseline + AXIS * self.size

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.bottom + self.top) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def symbol(self) -> str:
        """Its text without scripts and limits."""
        return (self.core or self).text

    def centre_on(self, axis: float) -> "Box":
        self.baseline, self.is_centred = axis - AXIS * self.size, True
        return self


class Stroke(NamedTuple):
    """A line that is drawn from one point to another."""

    start: Point
    end: Point
    is_bent: bool
    rule: Box | None  # the same line, if it is level


def ink(boxes: Sequence[Box]) -> tuple[float, float, float, float]:
    return (
        min([box.left for box in boxes]),
        min([box.bottom for box in boxes]),
        max([box.right for box in boxes]),
        max([box.top for box in boxes]),
    )


def merged(text: str, parts: Sequence[Box], like: Box, shape: Shape = BUILT) -> Box:
    """One box in place of its parts, with the size, baseline and style of `like`."""
    start, end = min([part.start for part in parts]), max([part.end for part in parts])
    is_math = like.is_math or shape is BUILT
    return Box(
        text, like.size, start, end, like.baseline, *ink(parts), like.style, is_math, shape, like.is_centred
    )


def replace(boxes: list[Box], at: int, parts: Sequence[Box], whole: Box) -> None:
    """Put `whole` at this position, and take out its parts."""
    boxes[at], others = whole, set(parts) - {boxes[at]}
    first, last = max(at - 8 * len(parts) - 64, 0), at + 8 * len(parts) + 64
    boxes[first:last] = [box for box in boxes[first:last] if box not in others]


def gap(before: Box, after: Box) -> float:
    """The space between two neighbours, in ems."""
    return (after.start - before.end) / max(before.size, after.size)


def from_left(boxes: Sequence[Box]) -> list[Box]:
    return sorted(boxes, key=lambda box: box.start)
