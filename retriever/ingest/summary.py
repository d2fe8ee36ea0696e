"""What a write did, and what it could not read."""

from collections import Counter
from collections.abc import Iterable

from ...errors import ForteError
from ..records import Occurrence, Report, UnknownCommand

_MOST_COMMANDS = 100_000  # different ones that are counted, which bounds memory


class NothingRead(ForteError):
    """An index was to be made or replaced, and there was no good row to put in it."""

    def __init__(self, summary: Report) -> None:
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
