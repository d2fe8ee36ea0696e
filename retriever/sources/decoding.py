"""One warning for a file that is not UTF-8, instead of one for each line, or none."""

from collections.abc import Iterator

from ..records import BadRow
from ..tabular import Line
from .rows import NOT_UTF8, Origin, Row, Unreadable, text_fault

_WIDE_MARKS = ("\udcff\udcfe", "\udcfe\udcff", "\0\0\udcfe\udcff")  # byte-order marks, read as UTF-8


class EncodingCheck:
    """Watches a file's lines go to its reader, and the rows come back."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._first_line = 0  # that is not UTF-8

    def lines(self, lines: Iterator[Line]) -> Iterator[Line]:
        for line in lines:
            number, text = line
            if (
                number == 1
                and text
                and (text.startswith(_WIDE_MARKS) or text.count("\0") > len(text) // 3 + 1)
            ):
                raise Unreadable(0, "the file is UTF-16 or UTF-32; save it as UTF-8")
            if text and not text.isascii() and not self._first_line and text_fault(text) == NOT_UTF8:
                self._first_line = number
            yield line

    def rows(self, rows: Iterator[Row]) -> Iterator[Row]:
        """The rows, with those that were refused for their bytes gathered in one bad row at the end."""
        skipped = 0
        for row in rows:
            if isinstance(row, BadRow) and row.reason == NOT_UTF8:
                skipped, self._first_line = skipped + 1, self._first_line if skipped else row.line
            else:
                yield row
        if skipped or self._first_line:
            loss = (
                f"{skipped:,} {'row is' if skipped == 1 else 'rows are'} skipped"
                if skipped
                else "some letters are lost"
            )
            yield self._origin.bad(
                self._first_line, f"{NOT_UTF8} (it may be Latin-1; from this line on, {loss})"
            )
