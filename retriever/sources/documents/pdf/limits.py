"""What is set over and under a sum, a function, a relation or a brace."""

from collections.abc import Sequence

from .boxes import RULE, SMALLER, THIN, Box, from_left, gap, ink, merged, replace
from .lines import lines_of
from .scripts import main_box
from .symbols import ACCENTS, BIG, BRACES, INTEGRALS, RELATIONS
from .writing import latex

_REACH = 48  # boxes, in the order of drawing. Word draws limits well after their sign.
_FARTHEST = 0.55
# In Times, the two words of "arg max" are as close as letters, and the limit may be under the second alone.
_OFF_CENTRE = dict.fromkeys(INTEGRALS, 0.5) | {"argmax": 0.9, "argmin": 0.9}
_ARROWS = {"→": r"\xrightarrow", "←": r"\xleftarrow"}


def collapse_limits(boxes: list[Box], at: int) -> None:
    sign = boxes[at]
    near = _small_neighbours(boxes, at)
    small = [box for box in near if box.size < SMALLER * sign.size and box.shape is not RULE]
    if not small:
        return
    signs = [sign]
    lower, upper = _stack(small, signs, -1), _stack(small, signs, 1)
    if not lower and at and boxes[at - 1].text in ("arg", "lim") and gap(boxes[at - 1], sign) < THIN:
        signs = [boxes[at - 1], sign]
        lower = _stack(small, signs, -1)
    if not (lower or upper):
        return
    under, over, text = _rows(lower), _rows(upper), latex(signs)
    if sign.text in _ARROWS:
        text = _ARROWS[sign.text] + f"[{under}]" * bool(under) + f"{{{over}}}"
    elif sign.text in RELATIONS:
        text = rf"\overset{{{over}}}{{{text}}}" if over else text
        text = rf"\underset{{{under}}}{{{text}}}" if under else text
    else:
        text += f"_{{{under}}}" * bool(under) + f"^{{{over}}}" * bool(over)
    parts = [*signs, *(box for row in lower + upper for box in row)]
    whole = merged(text, parts, sign)
    whole.core = sign
    replace(boxes, at, parts, whole)


def collapse_brace(boxes: list[Box], at: int) -> None:
    """A horizontal brace, with what it gathers and its label."""
    brace = boxes[at]
    command = BRACES[brace.text]
    side = 1 if command == r"\underbrace" else -1  # of what it gathers
    near = [
        box
        for box in boxes[max(at - 2 * _REACH, 0) : at + 2 * _REACH]
        if box.text not in BRACES and box.text not in ACCENTS and box.shape is not RULE
    ]
    spanned = [
        box
        for box in near
        if brace.left < box.centre < brace.right and side * (box.middle - brace.middle) > 0
    ]
    body = min(lines_of(spanned), key=lambda line: abs(line.axis - brace.middle), default=None)
    if body is None:
        del boxes[at]
        return
    label = _stack([box for box in near if box.size < SMALLER * brace.size], [brace], -side)
    text = f"{command}{{{latex(body.boxes)}}}" + f"{'^_'[side > 0]}{{{_rows(label)}}}" * bool(label)
    parts = [brace, *body.boxes, *(box for row in label for box in row)]
    replace(boxes, at, parts, merged(text, parts, main_box(body.boxes)))


def _small_neighbours(boxes: list[Box], at: int) -> list[Box]:
    """The small boxes that are drawn next to a sign or, if it is a large one, later on its line."""
    sign, first, last = boxes[at], at, at + 1
    size = SMALLER * sign.size
    while first and boxes[first - 1].size < size:
        first -= 1
    while last < len(boxes) and boxes[last].size < size:
        last += 1
    if sign.text in INTEGRALS and any(
        sign.bottom < box.middle < sign.top and box.start > sign.centre for box in boxes[at + 1 : last]
    ):
        return []  # Its limits are beside it.
    for box in boxes[last : at + _REACH] if sign.text in BIG and last == at + 1 else ():
        if box.size >= size and (
            box.start < sign.start or not sign.bottom - size < box.middle < sign.top + size
        ):
            break
        last += 1
    return boxes[first:last]


def _stack(small: Sequence[Box], signs: Sequence[Box], side: int) -> list[list[Box]]:
    """The rows that are centred over (1) or under (-1) the signs, from the top."""
    _, bottom, _, top = ink(signs)
    em, edge = signs[0].size, top if side > 0 else bottom
    centre = (signs[0].start + signs[-1].end) / 2
    slack = _OFF_CENTRE.get(signs[0].text, 0.16) * em
    rows: list[list[Box]] = []
    while True:
        beyond = [box for box in small if 0 < side * (box.middle - edge) < 1.6 * em]
        runs = [
            run
            for line in lines_of(beyond)
            if (run := _centred(line.boxes, centre, slack))
            and -0.15 * em
            < (ink(run)[1] - edge if side > 0 else edge - ink(run)[3])
            < (0.35 if rows else _FARTHEST) * em
        ]
        if not runs:
            return rows[::-side]
        rows.append(min(runs, key=lambda run: side * run[0].middle))
        edge = ink(rows[-1])[3 if side > 0 else 1]


def _centred(row: Sequence[Box], centre: float, slack: float) -> list[Box]:
    """The longest part of a row that has no wide gap, and is centred here."""
    row = from_left(row)
    for first, opening in enumerate(row):
        if opening.start > centre:
            break
        best, end = 0, opening.end
        for last in range(first, len(row)):
            if row[last].start - end > 0.7 * row[last].size:
                break
            end = max(end, row[last].end)
            is_whole = last + 1 == len(row) or row[last + 1].start - end > 0.1 * row[last].size
            if is_whole and abs((opening.start + end) / 2 - centre) < slack:
                best = last + 1
        if best and (not first or gap(row[first - 1], opening) > 0.1):
            return row[first:best]
    return []


def _rows(rows: Sequence[Sequence[Box]]) -> str:
    text = r" \\ ".join(map(latex, rows))
    return rf"\substack{{{text}}}" if len(rows) > 1 else text
