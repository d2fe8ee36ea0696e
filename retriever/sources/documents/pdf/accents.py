"""Accents joined to what they stand over."""

import unicodedata

from .boxes import BUILT, GLYPH, RULE, TIGHT, Box, from_left, gap, merged, replace
from .scripts import main_box
from .symbols import ACCENTS
from .writing import latex

_COMBINING = {command: mark for mark, command in reversed(ACCENTS.items()) if unicodedata.combining(mark)}
_WIDE = 0.62  # An accent that is wider may cover several glyphs.
_REACH = 12  # boxes, in the order of drawing


def collapse_accent(boxes: list[Box], at: int) -> None:
    """An arrow counts as an accent only where it stands close over something of its own size."""
    accent = boxes[at]
    em, is_arrow = accent.size, accent.text not in ACCENTS
    under = [
        box
        for box in boxes[max(at - _REACH, 0) : at + _REACH]
        if box.shape is not RULE
        and box.text not in ACCENTS
        and box.middle < accent.middle - 0.15 * em
        and box.top < accent.top
        and accent.bottom - box.top < (0.8 if box.size < 0.9 * em else 0.5) * em
        and box.left - 0.15 * em < accent.right
        and accent.left < box.right + 0.15 * em
    ]
    if is_arrow and not (
        at + 1 < len(boxes)
        and boxes[at + 1] in under
        and boxes[at + 1].size > 0.9 * em
        and abs(boxes[at + 1].start - accent.start) < 0.4 * em
    ):
        return
    if not under:
        return
    covered = [box for box in under if accent.left - 0.1 * em < box.centre < accent.right + 0.1 * em]
    if accent.width < _WIDE * em or not covered:
        covered = [min(under, key=lambda box: abs(box.centre - accent.centre) + 2 * max(em - box.size, 0))]
    base, command = main_box(covered), ACCENTS.get(accent.text, r"\overrightarrow")
    place = boxes.index(base, max(at - _REACH, 0))
    letter = unicodedata.normalize("NFC", base.text.replace("ı", "i") + _COMBINING.get(command, "?"))
    if len(letter) == 1 and not (base.is_math or accent.is_math) and _is_in_word(boxes, place, command):
        whole = merged(letter, [base], base, GLYPH)
    else:
        whole = merged(f"{command}{{{latex(covered)}}}", [accent, *covered], base, BUILT)
        whole.start, whole.end = min(box.start for box in covered), max(box.end for box in covered)
    replace(boxes, place, [accent, *covered], whole)


def _is_in_word(boxes: list[Box], at: int, command: str) -> bool:
    """Whether this is an accent of prose. Over an italic letter, those that mathematics favours are not."""
    base = boxes[at]
    if base.style and command in (r"\hat", r"\bar", r"\tilde", r"\dot"):
        return False
    return command in (r"\acute", r"\grave") or any(
        box.text.isalpha()
        and box.text not in ACCENTS
        and not box.is_math
        and box.style == base.style
        and gap(*from_left([base, box])) < TIGHT
        for box in boxes[max(at - 2, 0) : at + 3]
        if box is not base and abs(box.baseline - base.baseline) < 0.1
    )
