"""The rows of runs and judgments, as trec_eval writes them or as a spreadsheet saves them."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..errors import ForteError
from .lines import FilePath

Line = tuple[int, str]
Row = tuple[int, list[str]]  # a line number, and the cells

HEAD_LINES = 20  # how far down a header may be

TOPIC_HEADINGS = ("topicid", "queryid", "qid", "topic", "query")
ID_HEADINGS = ("id", "docid", "docno", "documentid", "corpusid", "visualid", "doc", "document", "formulaid")

_TOTAL = re.compile(r"(?:grand |sub)?totals?:?", re.IGNORECASE)


class Layout(NamedTuple):
    """The columns of a kind of file."""

    names: tuple[str, ...]  # in their usual order
    numeric: str  # the one that holds a number
    needed: Mapping[str, Sequence[str]]  # what a header may call each column that must be there
    optional: Mapping[str, Sequence[str]] = {}


def read_columns(
    path: FilePath, lines: Sequence[Line], layout: Layout
) -> Iterator[tuple[int, list[str], float]]:
    """For each row of a file's `lines`: its line number, its cells in the layout's order, and its number.

    Under a header that names the needed columns, they may come in any order, and the others may be missing.
    """
    names, numeric, headings, _ = layout
    position = names.index(numeric)
    separator = max(" ;,", key=lambda one: _fit(path, lines[:HEAD_LINES], one, layout))
    start, order, width = 0, list[int | None](range(len(names))), len(names)
    for number, (_, cells) in enumerate(_rows(path, lines[:HEAD_LINES], separator, None)):
        if found := _order(cells, layout):
            start, order, width = number + 1, found, len(cells)
        if found or (len(cells) == width and not math.isnan(_number(cells[position], separator))):
            break
    for line, cells in without_total(list(_rows(path, lines, separator, width))[start:]):
        if len(cells) != width:
            expected = "as in the header" if start else ", ".join(names)
            raise ForteError(
                f"{path}:{line}: expected {width} columns ({expected}), found {len(cells)}; "
                "start a title with #"
            )
        cells = ["" if column is None else cells[column] for column in order]
        if heading(cells[position]) in headings[numeric]:
            continue  # Joining files repeats the header.
        if math.isnan(value := _number(cells[position], separator)):
            raise ForteError(
                f"{path}:{line}: the {numeric} {cells[position]!r} is not a number such as 2 or 2.0"
            )
        for name, cell in zip(names, cells, strict=True):
            if not cell and name in headings:
                raise ForteError(f"{path}:{line}: the row has no {name}")
        yield line, cells, value


def csv_rows(path: FilePath, lines: Sequence[Line], separator: str) -> Iterator[Row]:
    """The rows that are not empty. A quoted cell may hold the separator, and may span lines."""
    reader = csv.reader(
        (f"{text.rstrip()}\n" if text.rstrip().endswith('"') else f"{text}\n" for _, text in lines),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    while reader.line_num < len(lines):
        number = lines[reader.line_num][0]
        try:
            cells = next(reader)
        except csv.Error as error:
            raise ForteError(f"{path}:{number}: the row's quotation marks do not pair ({error})") from error
        if any(cell.strip() for cell in cells):
            yield number, cells


def without_total(rows: list[Row]) -> list[Row]:
    """The rows, less a last one that holds only the label "Total" and numbers."""
    if len(rows) > 1:
        label, *others = [unquote_cell(cell.strip()) for cell in rows[-1][1] if cell.strip()] or [""]
        is_topic = any(label in cells for _, cells in rows[:-1])
        if _TOTAL.fullmatch(label) and not is_topic and all(re.fullmatch(r"[-+\d.,% ]*", o) for o in others):
            return rows[:-1]
    return rows


def heading(cell: str) -> str:
    """A column's name without its case, spacing and quotation marks: `"Topic ID"` is `topicid`."""
    return re.sub(r'[\s_"-]', "", cell.lower())


def unquote_cell(cell: str) -> str:
    """Undo the quotation marks that a spreadsheet puts around a cell."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', cell) else cell


def _fit(path: FilePath, head: Sequence[Line], separator: str, layout: Layout) -> tuple[int, ...]:
    """Evidence for a separator, strongest first: a header, readable rows, and rows with all the columns."""
    rows = []
    with suppress(ForteError):
        rows = [cells for _, cells in _rows(path, head, separator, len(layout.names))]
    whole = [cells for cells in rows if len(cells) == len(layout.names)]
    numbers = [_number(cells[layout.names.index(layout.numeric)], separator) for cells in whole]
    readable = sum(not math.isnan(number) for number in numbers)
    # Spaces also split `t, 0, a, 2` into four cells, so the other separators win a tie.
    return any(_order(cells, layout) for cells in rows), readable, readable and separator != " ", len(whole)


def _order(cells: Sequence[str], layout: Layout) -> list[int | None] | None:
    """If the row is a header, the position that it gives each of the layout's columns."""
    found, known = [heading(cell) for cell in cells], {**layout.needed, **layout.optional}
    order = {
        name: next((found.index(one) for one in known.get(name, ()) if one in found), None)
        for name in layout.names
    }
    needed = [order[name] for name in layout.needed]
    if None not in needed:
        return [None if name not in layout.needed and at in needed else at for name, at in order.items()]
    if len(cells) == len(order) and order[layout.numeric] == layout.names.index(layout.numeric):
        return list(range(len(order)))
    return None


def _rows(path: FilePath, lines: Sequence[Line], separator: str, width: int | None) -> Iterable[Row]:
    """A separator of " " stands for tabs or spaces. Empty cells past `width` are dropped."""
    if separator == " ":
        return ((number, _split(text, width)) for number, text in lines)
    return ((number, _trimmed(cells, width)) for number, cells in csv_rows(path, lines, separator))


def _split(line: str, width: int | None) -> list[str]:
    # Tabs come first, since between them a cell may hold spaces.
    cells = _trimmed(line.split("\t"), width)
    if len(cells) != width if width else len(cells) == 1:
        cells = [cell for cell in cells if cell]
        if len(cells) != width:
            cells = re.split(r"[ \t]+", line.strip())
    return [unquote_cell(cell) for cell in cells] if '"' in line else cells


def _trimmed(cells: list[str], width: int | None) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while len(cells) > (width or 1) and not cells[-1]:
        cells.pop()
    return cells


def _number(cell: str, separator: str) -> float:
    """NaN for what is not a number. Spreadsheets that separate by semicolons write decimal commas."""
    try:
        return float(cell.replace(",", ".") if separator == ";" else cell)
    except ValueError:
        return math.nan
