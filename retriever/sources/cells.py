"""Lines to cells under CSV quoting, in such a way that a stray quote costs only its own row."""

import csv
from collections import deque
from collections.abc import Iterator

from ..records import ROW_LIMIT
from .lines import TOO_LONG, Line

_STRAY_QUOTE = 'a cell opens with " and does not end with one; quote the whole cell and double any " in it'


class _Overrun(Exception):
    """A quoted cell has run into the next row, or past the row limit."""


class Cells:
    """Yields each row's first line number with its cells, or with the reason that it has none."""

    def __init__(self, lines: Iterator[Line], separator: str, width: int) -> None:
        self._lines = lines
        self._separator = separator
        self._width = width
        self._returned: deque[Line] = deque()
        csv.field_size_limit(max(csv.field_size_limit(), ROW_LIMIT))

    def __iter__(self) -> Iterator[tuple[int, list[str] | str]]:
        while line := self._next():
            number, text = line
            if text is None:
                yield number, TOO_LONG
            elif '"' in text:
                yield number, self._quoted(text)
            else:
                yield number, text.split(self._separator)

    def _next(self) -> Line | None:
        return self._returned.popleft() if self._returned else next(self._lines, None)

    def _quoted(self, first: str) -> list[str] | str:
        taken: list[Line] = []
        lines = self._row_lines(first, taken)
        try:
            return next(csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True))
        except (csv.Error, _Overrun) as error:
            self._returned.extendleft(reversed(taken))
            return str(error) if isinstance(error, _Overrun) else _STRAY_QUOTE

    def _row_lines(self, first: str, taken: list[Line]) -> Iterator[str]:
        """The csv module asks for another line only while a quote is open."""
        yield _trim(first)
        size = len(first)
        complete = self._is_whole_row(first)
        while line := self._next():
            taken.append(line)
            text = line[1]
            if text is None or (size := size + len(text)) > ROW_LIMIT:
                raise _Overrun(f'{TOO_LONG}, or has a " that is never closed')
            if complete and self._is_whole_row(text):
                raise _Overrun(_STRAY_QUOTE)
            yield _trim(text)

    def _is_whole_row(self, text: str) -> bool:
        """Two stray quotes make valid CSV. Tabs give them away; commas are too common in formulas."""
        return self._separator == "\t" and not text[0].isspace() and 0 < text.count("\t") == self._width - 1


def _trim(text: str) -> str:
    """Strict quoting would refuse spaces after a row's closing quote."""
    bare = text.rstrip(" \n")
    return bare + "\n" if bare.endswith('"') else text
