"""TSV and CSV files with a header row."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from operator import itemgetter

from ..values import Cell
from . import arqmath
from .cells import Cells
from .columns import ALIASES, DOCUMENT_NAMES, FORMULA_NAMES, columns_of, fold
from .drafts import draft_of_row, with_fields
from .header import HEAD_LINES, Header, find_header
from .lines import Line, extension
from .rows import Origin, Row, text_fault

# A list, as pandas and JSON write one in a cell, and as Stack Exchange writes tags.
_ITEM = re.compile(r"""'[^']*'|"[^"]*"|-?[0-9.]++""")
_LIST = re.compile(rf"\[(?:\s*+(?:{_ITEM.pattern})\s*+,?)*+\s*\]")
_TAGS = re.compile(r"(?:<[^\s<>]+>)+|\|(?:[^\s|]+\|)+")


def read_table(lines: Iterator[Line], origin: Origin) -> Iterator[Row]:
    head = list(islice((line for line in lines if line[1] is None or line[1].strip()), 1))
    if not head:
        return
    head += islice(lines, HEAD_LINES - 1)
    header = find_header(head, "," if extension(origin.path) == ".csv" else "\t")
    if header is None:
        yield origin.bad(0, _why_no_header(head))
        return
    folded = [fold(name) for name in header.names]
    for at in (header.positions[own] for own in ("formula", "body") if own in header.positions):
        if folded.count(folded[at]) > 1:
            yield origin.bad(0, f"two columns are named {header.names[at]}; rename one")
            return
    for number, text in head:
        # A title has one cell. A line with several may be data, and must not vanish.
        if number < header.line and text and "\t" in text.strip():
            yield origin.bad(number, f"the row is above the header, which is on line {header.line}")
    yield from _read_body(chain((line for line in head if line[0] > header.line), lines), header, origin)


def _why_no_header(head: Sequence[Line]) -> str:
    return text_fault(head[0][1] or "") or (
        f"no header row names a formula column ({FORMULA_NAMES}) or a body; "
        "add a first line that names the columns, such as id and formula"
    )


def _read_body(lines: Iterator[Line], header: Header, origin: Origin) -> Iterator[Row]:
    width = len(header.names)
    make_row = (
        arqmath.row_maker if "formula" in header.positions and arqmath.is_header(header) else _row_maker
    )(header, origin)
    tabbed = header.separator == "\t"
    for number, found in Cells(lines, header.separator, width):
        if isinstance(found, str):
            yield origin.bad(number, found)
            continue
        cells = list(map(str.strip, found))
        # Files joined end to end repeat their header.
        if not any(cells) or cells == header.names:
            continue
        if len(cells) != width or not tabbed:
            if fault := _shape_fault(cells, header):
                yield origin.bad(number, fault)
                continue
            cells += [""] * (width - len(cells))
        if row := make_row(number, cells):
            yield row


def _row_maker(header: Header, origin: Origin) -> Callable[[int, list[str]], Row]:
    columns = columns_of(header.names)
    # A part with no column reads the empty cell that is added at the end.
    of_formula = itemgetter(*(columns.of_formula.get(name, -1) for name in ALIASES))
    of_document = itemgetter(*(columns.of_document.get(name, -1) for name in DOCUMENT_NAMES))
    formula_at = columns.of_formula.get("formula", -1)

    def make_row(number: int, cells: list[str]) -> Row:
        cells = [*cells, ""]
        if columns.of_document and not cells[formula_at]:
            id, title, body = of_document(cells)
            return draft_of_row(origin, number, id, title, body, _values(cells, columns.document_fields))
        row = origin.row(number, *of_formula(cells))
        return with_fields(row, _values(cells, columns.formula_fields)) if columns.formula_fields else row

    return make_row


def _values(cells: list[str], positions: Mapping[str, int]) -> Iterator[tuple[str, Cell | list[Cell]]]:
    return ((name, _value(cells[at])) for name, at in positions.items() if cells[at])


def _value(text: str) -> Cell | list[Cell]:
    if _TAGS.fullmatch(text):
        return list(map(Cell, re.findall(r"[^<>|]+", text)))
    if _LIST.fullmatch(text):
        return [Cell(item[1:-1] if item[0] in "\"'" else item) for item in _ITEM.findall(text)]
    return Cell(text)


def _shape_fault(cells: list[str], header: Header) -> str | None:
    """Why the cell of the formula, or else of the body, cannot be trusted, if it cannot."""
    width, at = len(header.names), header.positions.get("formula", len(cells))
    what = "body" if "body" in header.positions and not any(cells[at : at + 1]) else "formula"
    if len(cells) <= (at := header.positions[what]):
        return f"the row has {len(cells)} of the header's {width} fields, and no {what}"
    if not any(cells[at + 1 :]):
        return None
    if header.separator == "\t":
        extra = any(cells[width:])
        return f"the row has {len(cells)} fields and the header has {width}" if extra else None
    advice = f"put a {what} that holds '{header.separator}' in double quotes"
    if len(cells) > width:
        return f"the row has {len(cells)} fields and the header has {width}; {advice}"
    # A row that leaves out its last cells has room for the pieces of a split formula.
    unnamed = cells[at + 1] and not header.names[at + 1]
    if unnamed or (_depth(cells[at]) > 0 and any(_depth(cell) < 0 for cell in cells[at + 1 :])):
        return f"the {what} runs on into the next column; {advice}"
    return None


def _depth(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
