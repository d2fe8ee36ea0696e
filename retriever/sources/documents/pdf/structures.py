"""A page's two-dimensional structures, each collapsed into one box."""

from collections.abc import Callable, Iterator, Sequence

from .accents import collapse_accent
from .boxes import RULE, SMALLER, WORD, Box, Stroke, merged
from .diagrams import take_arrows, with_diagrams
from .fences import collapse_fence, fenced
from .fractions import collapse_rule
from .joining import is_tall, mended, with_words
from .limits import collapse_brace, collapse_limits
from .symbols import ACCENTS, BIG, BRACES, CLOSING, FUNCTIONS, RELATIONS

_Collapse = Callable[[list[Box], int], None]
_LIMITS = {"→": "varinjlim", "←": "varprojlim"}  # lim with this arrow under it


def collapsed(glyphs: list[Box], strokes: Sequence[Stroke], body_size: float) -> list[Box]:
    """The narrowest go first, since whatever a structure holds is narrower than it is."""
    glyphs, arrows = take_arrows(glyphs, strokes, body_size)
    boxes = mended(glyphs, body_size)
    _collapse(
        boxes, [(box.bottom, box, collapse_accent) for box in boxes if _is_narrow_accent(box)]
    )  # lowest first
    # A short run of letters may be a product, in which only one has a line over it.
    boxes = list(with_words(boxes, shortest=3))
    for at in reversed(range(1, len(boxes))):
        if (
            boxes[at - 1].text == "lim"
            and boxes[at].text in _LIMITS
            and boxes[at].start < boxes[at - 1].centre
        ):
            boxes[at - 1 : at + 1] = [
                merged(_LIMITS[boxes[at].text], boxes[at - 1 : at + 1], boxes[at - 1], WORD)
            ]
    _collapse(boxes, list(_structures(boxes, body_size)))
    return with_diagrams(boxes, arrows, body_size)


def _is_narrow_accent(box: Box) -> bool:
    return box.text in ACCENTS and box.width < 0.62 * box.size and box.style != "tt"


def _is_plain_word(box: Box, body_size: float) -> bool:
    """Whether it could be an operator's name. The line under a heading is not its limit."""
    return box.shape is WORD and not box.style and SMALLER * box.size < body_size


def _collapse(boxes: list[Box], structures: list[tuple[float, Box, _Collapse]]) -> None:
    for _, box, collapse in sorted(structures, key=lambda structure: round(structure[0], 1)):
        try:
            at = boxes.index(box)
        except ValueError:  # It has become a part of another.
            continue
        collapse(boxes, at)


def _structures(boxes: list[Box], body_size: float) -> Iterator[tuple[float, Box, _Collapse]]:
    """The width of each possible structure, the box that marks it, and what collapses it."""
    for at, box in enumerate(boxes):
        if box.shape is RULE:
            yield box.width, box, collapse_rule
        elif box.text in BIG:
            yield box.size, box, collapse_limits
        elif box.text in RELATIONS or box.text in FUNCTIONS or _is_plain_word(box, body_size):
            if any(other.size < SMALLER * box.size for other in boxes[max(at - 1, 0) : at + 2]):
                yield box.width, box, collapse_limits
            if box.text == "→":
                yield box.width, box, collapse_accent
        elif box.text in ACCENTS and box.style != "tt":
            yield box.width + 0.2 * box.size, box, collapse_accent
        elif box.text in BRACES:
            yield box.width + 0.2 * box.size, box, collapse_brace
        elif is_tall(box) and box.text not in CLOSING:
            inside, closing = fenced(boxes, at)
            yield (
                max(part.end for part in [closing or box, *inside]) - box.start - 0.3 * box.size,
                box,
                collapse_fence,
            )
