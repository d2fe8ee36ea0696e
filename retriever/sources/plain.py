"""Text files with one formula a line."""

from collections.abc import Iterator

from ..tabular import TOO_LONG, Line
from .rows import Origin, Row


def read_plain(lines: Iterator[Line], origin: Origin) -> Iterator[Row]:
    for number, text in lines:
        if text is None:
            yield origin.bad(number, TOO_LONG)
        elif formula := text.strip():
            yield origin.row(number, "", formula)
