"""Tall fences that hold several rows: matrices, cases and binomial coefficients."""

from bisect import bisect
from collections.abc import Sequence

from .boxes import RULE, Box, merged, replace
from .joining import is_tall
from .lines import Line, lines_of
from .symbols import BARS, CLOSING, OPENING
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
_BETWEEN_SMALL_COLUMNS = 0.3


def fenced(boxes: Sequence[Box], at: int) -> tuple[list[Box], Box | None]:
    """What follows the fence at this position within its height, and the fence that closes that, if any does."""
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
    if len(rows) < 2:
        return
    is_small = max(row.size for row in rows) < 0.85 * opening.size
    cells = _cells(rows, (_BETWEEN_SMALL_COLUMNS if is_small else _BETWEEN_COLUMNS) * rows[0].size)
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
    """Its parts stand as far apart as those of a displayed fraction, and so farther than a matrix's rows."""
    return (
        1.28 < (rows[0].axis - rows[1].axis) / rows[0].size < 1.45
        and rows[0].top - rows[0].bottom < 1.2 * rows[0].size
    )


def _without_sequel(inside: list[Box], brace: Box) -> list[Box]:
    """Without what follows the cases on the brace's own line, such as a full stop or the equation's number."""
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
    return rows


def _cells(rows: Sequence[Line], least_gap: float) -> list[list[str]]:
    """Columns are parted by the gaps that run through all the rows."""
    starts: list[float] = []
    right = float("-inf")
    for box in sorted((box for row in rows for box in row.boxes), key=lambda box: box.start):
        if box.start - right > least_gap:
            starts.append(box.start)
        right = max(right, box.end)
    table = []
    for row in rows:
        cells: list[list[Box]] = [[] for _ in starts]
        for box in row.boxes:
            cells[bisect(starts, box.start) - 1].append(box)
        table.append([latex(cell) for cell in cells])
    return table
