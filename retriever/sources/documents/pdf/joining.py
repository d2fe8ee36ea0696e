"""Symbols that are drawn in several glyphs, and the letters of a word, as one box."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from .boxes import GLYPH, RULE, TIGHT, WORD, Box, gap, merged
from .encodings import BRACE_TIP, EXTENDER, LEFT_HOOK, MAPS_TO_BAR, RIGHT_HOOK, UNKNOWN
from .symbols import ACCENTS, BIG, BRACES, FENCES, RELATIONS

# Each fence, and then the parts that a tall one is made of.
_PARTS = {
    part: parts[0]
    for parts in ["(⎛⎜⎝", ")⎞⎟⎠", "[⎡⎢⎣", "]⎤⎥⎦", "{⎧⎨⎩", "}⎫⎬⎭", "√⎷", "∫⌠⎮⌡", *FENCES, EXTENDER]
    for part in parts
    if part != "∫"
}
# Two glyphs that touch or overlap, in the order in which they are drawn, and then the symbol that they make.
_PAIRS = {
    triple[:2]: triple[2]
    for triple in (
        f"{MAPS_TO_BAR}→↦ {MAPS_TO_BAR}−↦ ↦→↦ ↦−↦ {LEFT_HOOK}→↪ {LEFT_HOOK}−↪ ↪→↪ ←{RIGHT_HOOK}↩ −−− −→→ ←−← "
        "←→↔ →→↠ === =⇒⇒ ⇐=⇐ ⇐⇒⇔ /0∅ ℏhℏ ∼=≅ |=⊨ ▷◁⋈ ∫∫∬ ∬∫∭ ↽⇀⇌ ⇀↽⇌ ↽−↽ −⇀⇀"
    ).split()
}
_STRETCHED = frozenset([*BRACES, *"\u20d6\u20d7\u20e1\u0305"])  # OpenType draws a long one in parts
_MACRONS = frozenset("¯ˉ\u0304")
_ARROWS = frozenset("→←↔⇒⇐⇔")  # Word draws a long one in parts, and maps each part to the whole arrow.
_WIDEST_PART = 0.6  # A whole arrow is wider.
_SLASHES = ("\u0338", "/")
_NEGATED = RELATIONS | set("|∃‖")
_STARTS = frozenset(
    [*_PARTS, *(pair[0] for pair in _PAIRS), *_SLASHES, *_NEGATED, *BIG, *_STRETCHED, BRACE_TIP, *"∖.⋅"]
)
_TALL = 1.12  # A fence that is taller has been made to fit what it holds.


def mended(boxes: Sequence[Box], body_size: float) -> list[Box]:
    """With each symbol in one box, and the large ones placed by their middles."""
    done: list[Box] = []
    at = 0
    while at < len(boxes):
        box, at = boxes[at], at + 1
        if box.text in _MACRONS:  # Most fonts have no ℏ, and draw an h before or after its bar.
            if done and _crosses(box, done[-1]):
                box = _planck(box, done.pop())
            elif at < len(boxes) and _crosses(box, boxes[at]):
                box, at = _planck(box, boxes[at]), at + 1
        elif box.text in _STARTS:
            while at < len(boxes) and (longer := _joined(box, boxes, at)):
                box, at = longer
            box.text = _PARTS.get(box.text, box.text).replace(EXTENDER, "|")
            # Times has no large signs, so small ones are scaled.
            if box.text in BIG and box.size > 1.1 * body_size and done and done[-1].shape is not RULE:
                box.size = max(body_size, done[-1].size)
            if box.text in BIG or _is_enlarged(box):
                box.centre_on(box.middle)
        done.append(box)
    return done


def is_tall(box: Box) -> bool:
    return box.is_centred and box.text in FENCES


def _is_enlarged(box: Box) -> bool:
    """TeX's larger fences hang from their baselines."""
    is_hanging = box.top - box.baseline < 0.2 * box.size
    return (box.text in FENCES or box.text in "/∖") and (is_hanging or box.height > _TALL * box.size)


def _symbol(text: str, parts: Sequence[Box], like: Box) -> Box:
    whole = merged(text, parts, like, GLYPH)
    whole.is_math = True
    return whole


def _crosses(bar: Box, letter: Box) -> bool:
    """Whether a bar goes through an h. As an accent it would stand over it."""
    is_within = letter.left < bar.centre < letter.right and letter.middle < bar.middle < letter.top
    return letter.text == "h" and is_within


def _planck(bar: Box, letter: Box) -> Box:
    whole = _symbol("ℏ", [bar, letter], letter)
    whole.start, whole.end, whole.style = letter.start, letter.end, ""
    return whole


def _joined(box: Box, boxes: Sequence[Box], at: int) -> tuple[Box, int] | None:
    """The box with the next part of its symbol, if that is at this position, and the next position."""
    other, em = boxes[at], box.size
    pair = [box, other]
    if box.text == BRACE_TIP:
        return _brace(box, boxes, at)
    if box.text in _STRETCHED and other.text in _STRETCHED and abs(box.baseline - other.baseline) < 0.05 * em:
        return (_symbol(other.text, pair, box), at + 1) if other.left < box.right + 0.02 * em else None
    if box.text in _PARTS and other.text in _PARTS and abs(box.start - other.start) < 0.05 * em:
        are_whole = box.text in FENCES and other.text in FENCES
        between = max(box.bottom, other.bottom) - min(box.top, other.top)
        if (box.text == other.text and between < -0.02 * em) if are_whole else between < 0.15 * em:
            return _symbol(other.text if box.text == EXTENDER else box.text, pair, box), at + 1
    if box.text in ".⋅" and at + 1 < len(boxes) and box.text == other.text == boxes[at + 1].text:
        dots = _dots(box, other, boxes[at + 1])
        return (dots, at + 2) if dots else None
    if abs(box.middle - other.middle) > 0.5 * em:
        return None
    is_part = other.width < _WIDEST_PART * em and other.left < box.right + 0.02 * em
    if box.text in _ARROWS and box.text == other.text and is_part and box.start < other.start:
        return _symbol(box.text, pair, box), at + 1
    for slash, relation in ((box, other), (other, box)):
        is_over = relation.left - 0.1 * em < slash.centre < relation.right + 0.1 * em
        if slash.text in _SLASHES and relation.text in _NEGATED and (is_over or box.text == "\u0338"):
            plain = {"|": "∣", "‖": "∥"}.get(relation.text, relation.text)
            return _symbol(unicodedata.normalize("NFC", plain + "\u0338"), pair, relation), at + 1
    reach = 0.1 if box.text in (MAPS_TO_BAR, "↦") else -0.05
    if box.text + other.text in _PAIRS and box.start - 0.3 * em < other.start < box.end + reach * em:
        return _symbol(_PAIRS[box.text + other.text], pair, other), at + 1
    return None


def _dots(first: Box, second: Box, third: Box) -> Box | None:
    across, down, em = third.start - first.start, abs(first.baseline - third.baseline), first.size
    if abs(second.start - first.start - across / 2) > 0.1 * em or max(abs(across), down) > 1.3 * em:
        return None
    if down < 0.1:
        return merged("…" if first.text == "." else "⋯", [first, second, third], third, GLYPH)
    return _symbol("⋮" if abs(across) < 0.1 else "⋱", [first, second, third], third)


def _brace(first: Box, boxes: Sequence[Box], at: int) -> tuple[Box, int] | None:
    """TeX draws a horizontal brace as four tips and two rules."""
    parts = [first, *(box for box in boxes[at : at + 5] if box.text in ("", BRACE_TIP, UNKNOWN))]
    tips = [part for part in parts if part.shape is not RULE]
    if len(tips) != 4:
        return None
    return _symbol("⏟" if tips[0].middle > tips[1].middle else "⏞", parts, first), at + len(parts) - 1


def with_words(boxes: Sequence[Box], shortest: int = 2) -> Iterator[Box]:
    """With each run of so many letters as a word. A formula's italic letters are never one."""
    run: list[Box] = []
    for box in boxes:
        spells = not box.is_math or (box.style in ("", "sf", "tt") and box.text.isascii())
        is_letter = spells and (box.text.isalpha() or box.shape is WORD) and box.text not in ACCENTS
        if run:
            last = run[-1]
            if (
                (is_letter or (box.text.isdigit() and _is_identifier(run)))
                and -0.3 * box.size < box.start - last.end < TIGHT * box.size
                and box.style == last.style
                and box.is_math == last.is_math
                and abs(box.baseline - last.baseline) < 0.05 * box.size
            ):
                run.append(box)
                continue
            yield from _word(run, shortest)
            run = []
        if is_letter:
            run.append(box)
        else:
            yield box
    yield from _word(run, shortest)


def _is_identifier(run: Sequence[Box]) -> bool:
    """Whether digits may go on with these letters, as in `SHA256`."""
    text = "".join(box.text for box in run)
    return run[0].style == "tt" or (not run[0].style and len(text) > 2 and text.isupper())


def _word(run: list[Box], shortest: int) -> list[Box]:
    if len(run) < shortest:
        return run
    word = merged("".join([box.text for box in run]), run, run[0], WORD)
    word.is_kerned = word.style == "it" and all(gap(*pair) < 0.01 for pair in pairwise(run))
    return [word]
