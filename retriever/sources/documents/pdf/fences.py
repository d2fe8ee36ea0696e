"""Tall fences that hold several rows: matrices, cases and binomial coefficients."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

from .boxes import RULE, SMALLER, THIN, WORD, Box, from_left, gap, merged, replace
from .joining import is_tall
from .lines import Line, lines_of
from .symbols import BARS, BIG, CLOSING, FUNCTIONS, OPENING, OPERATORS, PUNCTUATION, RELATIONS
from .writing import latex, spelled

_MATRICES = {
    "()": "pmatrix",
    "[]": "bmatrix",
    "{}": "Bmatrix",
    "||": "vmatrix",
    "‖‖": "Vmatrix",
    "{": "cases",
}
_BETWEEN_COLUMNS = 0.62
_BETWEEN_TERMS = 0.24  # This is enough between columns where no operator explains it.


def fenced(boxes: Sequence[Box], at: int) -> tuple[list[Box], Box | None]:
    """What follows the fence at this position within its height, and its closing fence, if it has one."""
    fence, depth = boxes[at], 0
    slack, inside = 0.25 * fence.size, list[Box]()
    for position in range(at + 1, len(boxes)):
        box = boxes[position]
        if box.centre < fence.centre or not fence.bottom - slack < box.middle < fence.top + slack:
            break
        if is_tall(box) and abs(box.height - fence.height) < slack and abs(box.middle - fence.middle) < slack:
            if not depth and (box.text == fence.text if fence.text in BARS else box.text in CLOSING):
                return inside, box
            depth += (box.text in OPENING) - (box.text in CLOSING)
        inside.append(box)
    return inside, None


def collapse_fence(boxes: list[Box], at: int) -> None:
    opening = boxes[at]
    inside, closing = fenced(boxes, at)
    inside = [box for box in inside if box.shape is not RULE]
    if not closing:
        if opening.text != "{":
            return
        inside = _without_sequel(inside, opening)
    rows = _rows(inside)
    if not rows or (len(rows) == 1 and not (closing and _is_row_vector(rows[0]))):
        return
    is_small = max(row.size for row in rows) < 0.85 * opening.size
    starts = _column_starts(
        rows, _BETWEEN_COLUMNS, _BETWEEN_TERMS if closing or is_small else _BETWEEN_COLUMNS
    )
    cells = _cells(rows, starts if closing else starts[:2])
    table = r" \\ ".join(" & ".join(row).rstrip("& ") for row in cells)
    pair = opening.text + (closing.text if closing else "")
    if pair == "()" and [len(row) for row in cells] == [1, 1] and (is_small or _is_binomial(rows)):
        text = rf"\binom{{{cells[0][0]}}}{{{cells[1][0]}}}"
    elif name := _MATRICES.get(pair):
        text = rf"\begin{{{name}}} {table} \end{{{name}}}"
    else:
        text = rf"\left{spelled(pair[0])} \begin{{matrix}} {table} \end{{matrix}} \right{spelled(pair[1])}"
    parts = [opening, *inside, *filter(None, [closing])]
    replace(boxes, at, parts, merged(text, parts, opening))


def _is_binomial(rows: Sequence[Line]) -> bool:
    """Its parts stand as far apart as those of a displayed fraction, and so farther than a matrix's rows.

    Some fonts set the two alike, so a first row that opens with n counts too.
    """
    return rows[0].boxes[0].text == "n" or (
        1.28 < (rows[0].axis - rows[1].axis) / rows[0].size < 1.45
        and rows[0].top - rows[0].bottom < 1.2 * rows[0].size
    )


def _without_sequel(inside: list[Box], brace: Box) -> list[Box]:
    """Without what follows the cases on the brace's own line, such as a full stop or a number."""
    right, has_left_axis = brace.end, False
    for at, box in enumerate(inside):
        is_on_axis = abs(box.axis - brace.axis) < 0.1 * brace.size
        if (
            is_on_axis
            and has_left_axis
            and box.start > right
            and inside[at - 1].axis < brace.axis - 0.3 * brace.size
        ):
            return inside[:at]
        right, has_left_axis = max(right, box.end), has_left_axis or not is_on_axis
    return inside


def _rows(inside: Sequence[Box]) -> list[Line]:
    """From the top. Some programs draw a matrix column by column."""
    rows: list[Line] = []
    for line in sorted(lines_of(inside), key=lambda line: -line.axis):
        if rows and rows[-1].axis - line.axis < 0.5 * max(line.size, rows[-1].size):
            for box in line.boxes:
                rows[-1].add(box)
        else:
            rows.append(line)
    for row in rows:
        row.boxes = from_left(row.boxes)
    return rows


def _is_row_vector(row: Line) -> bool:
    has_words = any(box.shape is WORD and box.text not in FUNCTIONS for box in row.boxes)
    gaps = [(one, other) for one, other in pairwise(row.boxes) if gap(one, other) > _BETWEEN_COLUMNS]
    return (
        bool(gaps)
        and not has_words
        and len(_column_starts([row], _BETWEEN_COLUMNS, _BETWEEN_COLUMNS)) > 1
        and not any(box.text in PUNCTUATION | RELATIONS | BARS for pair in gaps for box in pair)
    )


def _column_starts(rows: Sequence[Line], wide: float, narrow: float) -> list[float]:
    """Columns are parted by the gaps that run through all the rows."""
    starts: list[float] = []
    right = float("-inf")
    for box in from_left([box for row in rows for box in row.boxes]):
        space = (box.start - right) / rows[0].size
        if space > wide or (space > narrow and all(_can_part(row, box.start) for row in rows)):
            starts.append(box.start)
        right = max(right, box.end)
    return starts


def _can_part(row: Line, x: float) -> bool:
    before = [box for box in row.boxes if box.start < x and box.size > SMALLER * row.size][-1:]
    after = [box for box in row.boxes if box.start >= x][:2]
    is_sign = len(after) == 2 and after[0].text == "−" and gap(*after) < THIN
    beside = before if is_sign else before + after[:1]
    return not any(box.symbol in RELATIONS or box.symbol in OPERATORS or box.symbol in BIG for box in beside)


def _cells(rows: Sequence[Line], starts: Sequence[float]) -> list[list[str]]:
    table = []
    for row in rows:
        cells: list[list[Box]] = [[] for _ in starts]
        for box in row.boxes:
            cells[bisect(starts, box.start) - 1].append(box)
        table.append([latex(cell) for cell in cells])
    return table
