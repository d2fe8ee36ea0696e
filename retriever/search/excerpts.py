"""A line of a passage, around the formula that was found in it."""

from collections.abc import Callable
from typing import NamedTuple

from ..records import Occurrence

_DOTS = "…"


class Excerpt(NamedTuple):
    before: str
    math: str  # empty if it is not known where the formula stands
    after: str


def excerpt(occurrence: Occurrence, width: int, measure: Callable[[str], int] = len) -> Excerpt | None:
    """The part of the occurrence's passage that is nearest its formula. None if there is only the formula.

    Args:
        width: how long the three parts may be together.
        measure: the length of a text, where that is not its number of characters.
    """
    context, (start, end, *_) = occurrence.context, occurrence.position
    if start == end and (found := context.find(f"${occurrence.formula}$")) >= 0:  # A table gives no position.
        start, end = found, found + len(occurrence.formula) + len("$$")
    before, math, after = context[:start].lstrip(), context[start:end], context[end:].rstrip()
    if not before and not after:
        return None
    # The formula is shown in full beside the excerpt, so here it gives way to the words.
    math = _head(math, max(width // 2, width - measure(before[-width:] + after[:width])), measure)
    room = width - measure(math)
    # What leads up to a formula says more about it than what follows, so that gets the larger share.
    before = _head(before[::-1], max(room * 3 // 5, room - measure(after[:width])), measure)[::-1]
    return Excerpt(before, math, _head(after, room - measure(before), measure))


def _head(text: str, width: int, measure: Callable[[str], int]) -> str:
    """The start of `text`, cut at a space if one is near, with dots where anything is left out."""
    if len(text) <= width and measure(text) <= width:
        return text
    end = min(len(text), width)
    while end > 0 and measure(text[:end] + _DOTS) > width:
        end -= 1
    space = text.rfind(" ", end // 2 + 1, end + 1)
    return text[: space if space > 0 else end] + _DOTS * (width > 0)
