"""Finding groups, rows and cells in the text of a formula."""

import re
from collections.abc import Iterator

_SPACE = re.compile(r"\s*")
_BRACKET = re.compile(r"\\.|[{}\])]", re.DOTALL)
_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_TABLE_MARK = re.compile(
    r"(?P<row>\\\\\*?(?:\s?\[[-+\d. ]*(?:[a-z]{2}|\\[a-z]+) *\])?|\\(?:cr|crcr)(?![A-Za-z]))"
    r"|\\[A-Za-z]+|\\.|[{}&]"
)


def group(text: str, start: int, opener: str = "{") -> tuple[str | None, int]:
    """The content of the group that opens at `start`, after any space, and where it ends.

    If there is none, or it is never closed, they are None and `start`.
    """
    at = space.end() if (space := _SPACE.match(text, start)) else start
    depth = 0
    for mark in _BRACKET.finditer(text, at + 1) if text.startswith(opener, at) else ():
        if not depth and mark[0] == _CLOSERS[opener]:
            return text[at + 1 : mark.start()], mark.end()
        depth += (mark[0] == "{") - (mark[0] == "}")
    return None, start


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
