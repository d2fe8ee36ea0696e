"""Rows and columns: matrices, cases, and tables that only align equations."""

from ..notation import ARROW, EQUALITY
from ..tree import MATRIX, ROW, branch, empty
from .fences import fence, parse_row
from .items import Item, Role, operand
from .joining import strip_punctuation

Rows = list[list[list[Item]]]


def table(items: list[Item], brackets: tuple[str, str], braced: bool, repairs: list[str]) -> list[Item]:
    """The operand that a table draws, or its own items if it is a run of aligned equations."""
    rows = _rows(items)
    if not rows:
        return []
    start, end = items[0].start, items[-1].end
    opening, close = brackets
    braced = braced or close == "."
    if any(cell and ARROW < cell[0].level <= EQUALITY for row in rows for cell in row[1:]):
        if braced:
            rows = [[[item for cell in row for item in cell]] for row in rows]
        elif not opening:
            return items
    nodes = []
    for row in rows:
        cells = [parse_row(strip_punctuation(cell), start, repairs) if cell else empty(start) for cell in row]
        nodes.append(branch(ROW, cells, min(cell.start for cell in cells), max(cell.end for cell in cells)))
    matrix = branch(MATRIX, nodes, start, end)
    return [fence(opening, matrix, close, start, end) if opening else operand(matrix)]


def _rows(items: list[Item]) -> Rows:
    """Empty rows, and the empty cells that end a row, draw nothing."""
    rows: Rows = [[[]]]
    for item in items:
        if item.role == Role.NEWLINE:
            rows.append([[]])
        elif item.label == "&":
            rows[-1].append([])
        elif item.role < Role.BLANK or item.has_scripts or rows[-1][-1]:
            rows[-1][-1].append(item)
    for row in rows:
        while row and not row[-1]:
            row.pop()
    return [row for row in rows if row]
