"""The rows and cells in the text of a formula."""

import re
from collections.abc import Iterator

from ....encoders.optree.latex.syntax import COMMAND

_TABLE_MARK = re.compile(
    r"(?P<row>\\\\\*?(?:\s?\[[-+\d. ]*(?:[a-z]{2}|\\[a-z]+) *\])?|\\(?:cr|crcr)(?![A-Za-z]))"
    rf"|{COMMAND}|[{{}}&]"
)


def only_lines(text: str) -> str:
    """The line breaks of some text that is left out, so that what follows stays on its line."""
    return "\n" * text.count("\n")


def rows(latex: str, separator: str = "&") -> Iterator[tuple[int, list[str]]]:
    """The line, counted from 0, and the cells of each row outside any group or environment."""
    cells: list[str] = []
    line = start = done = depth = 0
    for mark in _TABLE_MARK.finditer(latex):
        depth = max(depth + (mark[0] in ("{", r"\begin")) - (mark[0] in ("}", r"\end")), 0)
        if depth or not (mark["row"] or mark[0] == separator):
            continue
        cells.append(latex[done : mark.start()])
        done = mark.end()
        if mark["row"]:
            yield line, cells
            cells, line, start = [], line + latex.count("\n", start, done), done
    yield line, [*cells, latex[done:]]
