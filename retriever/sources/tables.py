"""TSV and CSV files with a header row."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter

from . import arqmath
from .cells import Cells
from .columns import ALIASES, FORMULA_NAMES, fold
from .header import HEAD_LINES, Header, find_header
from .lines import Line, extension
from .rows import Origin, Row, text_fault


def read_table(lines: Iterator[Line], origin: Origin) -> Iterator[Row]:
    head = list(islice((line for line in lines if line[1] is None or line[1].strip()), 1))
    if not head:
        return
    head += islice(lines, HEAD_LINES - 1)
    header = find_header(head, "," if extension(origin.path) == ".csv" else "\t")
    if header is None:
        yield origin.bad(0, _why_no_header(head))
        return
    name = header.names[header.positions["formula"]]
    if [fold(other) for other in header.names].count(fold(name)) > 1:
        yield origin.bad(0, f"two columns are named {name}; rename one")
        return
    for number, text in head:
        # A title has one cell. A line with several may be data, and must not vanish.
        if number < header.line and text and "\t" in text.strip():
            yield origin.bad(number, f"the row is above the header, which is on line {header.line}")
    yield from _read_body(chain((line for line in head if line[0] > header.line), lines), header, origin)


def _why_no_header(head: Sequence[Line]) -> str:
    return text_fault(head[0][1] or "") or (
        f"no header row names a formula column ({FORMULA_NAMES}); "
        "add a first line that names the columns, such as id and formula"
    )


def _read_body(lines: Iterator[Line], header: Header, origin: Origin) -> Iterator[Row]:
    width = len(header.names)
    make_row = (arqmath.row_maker if arqmath.is_header(header) else _row_maker)(header, origin)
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
    # A field with no column reads the empty cell that is added at the end.
    pick = itemgetter(*(header.positions.get(field, -1) for field in ALIASES))
    return lambda number, cells: origin.row(number, *pick([*cells, ""]))


def _shape_fault(cells: list[str], header: Header) -> str | None:
    """Why the formula's cell cannot be trusted, if it cannot."""
    width, at = len(header.names), header.positions["formula"]
    if len(cells) <= at:
        return f"the row has {len(cells)} of the header's {width} fields, and no formula"
    if not any(cells[at + 1 :]):
        return None
    if header.separator == "\t":
        extra = any(cells[width:])
        return f"the row has {len(cells)} fields and the header has {width}" if extra else None
    advice = f"put a formula that holds '{header.separator}' in double quotes"
    if len(cells) > width:
        return f"the row has {len(cells)} fields and the header has {width}; {advice}"
    # A row that leaves out its last cells has room for the pieces of a split formula.
    unnamed = cells[at + 1] and not header.names[at + 1]
    if unnamed or (_depth(cells[at]) > 0 and any(_depth(cell) < 0 for cell in cells[at + 1 :])):
        return f"the formula runs on into the next column; {advice}"
    return None


def _depth(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
