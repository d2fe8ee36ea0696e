"""What a write did, and what it could not read."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from ...errors import ForteError
from ..records import Occurrence, Report

_MOST_COMMANDS = 100_000  # different ones that are counted, which bounds memory
_NONE: Mapping[str, Any] = MappingProxyType({})


class DocumentCounts(NamedTuple):
    """Of the files that an index follows."""

    read: int = 0
    unchanged: int = 0
    removed: int = 0
    failed: int = 0  # could not be read to their ends


class UnknownCommand(NamedTuple):
    """A command that the parser keeps as a symbol, how many rows hold it, and the first of them."""

    name: str
    rows: int
    source: str  # the row's id, if it has no source
    line: int


class Summary(Report):
    """A `Report` that says more. Programs unpack a report's four counts, so the rest are attributes."""

    documents: DocumentCounts = DocumentCounts()
    records: Report = Report()  # what became of the records, posts and sections
    unread: Mapping[str, Sequence[str]] = _NONE  # files passed over in folders, by extension
    failures: Mapping[str, str] = _NONE  # why each file that could not be read to its end was not
    without_formulas: Sequence[str] = ()  # documents that were read and gave no formula
    unknown_commands: Sequence[UnknownCommand] = ()  # in the rows that were written, commonest first

    @property
    def good_rows(self) -> int:
        """Records count, but files in which no formula was found are more likely a mistake."""
        return sum(self[:3]) + (0 if any(self.documents) else sum(self.records[:3]))

    def __repr__(self) -> str:
        return repr(Report(*self))


class NothingRead(ForteError):
    """An index was to be made or replaced, and there was no good row to put in it."""

    def __init__(self, summary: Summary) -> None:
        super().__init__(summary)
        self.summary = summary

    def __str__(self) -> str:
        return "no formula could be read, so the index is left as it was"


class CommandCounter:
    """Counts unknown commands, and remembers the first row that held each."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, tuple[str, int]] = {}

    def add(self, names: Iterable[str], row: Occurrence) -> None:
        for name in names:
            if name in self._first or len(self._first) < _MOST_COMMANDS:
                self._first.setdefault(name, (row.source or row.id, row.line))
                self._counts[name] += 1

    def commonest(self) -> list[UnknownCommand]:
        return [UnknownCommand(name, rows, *self._first[name]) for name, rows in self._counts.most_common()]
