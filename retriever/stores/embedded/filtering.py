"""What a filter keeps of one commit, as a mark for each document and each formula.

A field's values are read once for a commit, so that a new filter costs a binary search and a scan.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Mapping
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ....encoders.packing import Integers
from ...filters import Clause, Condition, Range
from ...values import FieldType, Values, filterable
from .database import Database
from .links import ByFormula, Links, LinkTable, Marks

T = TypeVar("T")

_REMEMBERED = 32  # filters
_COLUMN = "SELECT {0}, count(*), group_concat(document) FROM {1} GROUP BY {0} ORDER BY {0}"
_SOURCES = _COLUMN.format("source", "documents")
_VALUES = _COLUMN.format("value", "field_values WHERE field = (SELECT field FROM fields WHERE name = ?)")


def field_rows(
    fields: Values, types: Mapping[str, FieldType], document: int
) -> list[tuple[str, object, int]]:
    """A document's rows in `field_values`. A whole number that SQLite cannot hold is a blob of its digits."""
    return [
        (name, b"%d" % value if isinstance(value, int) and abs(value) >> 63 else value, document)
        for name, value in filterable(fields, types)
    ]


class Column(NamedTuple):
    """A field's values in order. The documents with `values[i]` are `documents[ends[i] : ends[i + 1]]`."""

    values: list[Any]
    ends: Integers
    documents: Integers

    def within(self, wanted: Range) -> Integers:
        low, high = 0, len(self.values)
        if wanted.low is not None:
            low = (bisect_left if wanted.with_low else bisect_right)(self.values, wanted.low)
        if wanted.high is not None:
            high = (bisect_right if wanted.with_high else bisect_left)(self.values, wanted.high)
        return self.documents[self.ends[low] : self.ends[high]]

    def counts(self, documents: Marks) -> Integers:
        """How many of the documents have each value."""
        return np.diff(np.append(0, np.cumsum(documents[self.documents]))[self.ends])


class Memo:
    """What has been worked out from one commit, which all its snapshots share."""

    def __init__(self, most: int | None = None) -> None:
        self._most = most
        self._known: dict[Hashable, Any] = {}  # the one that was used longest ago comes first
        self._lock = Lock()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        value: T | None = self._known.get(key)
        if value is None:
            value = make()
        with self._lock:
            self._known.pop(key, None)
            self._known[key] = value
            if self._most and len(self._known) > self._most:
                del self._known[next(iter(self._known))]
        return value


class Memos(NamedTuple):
    arrays: Memo
    filters: Memo

    @classmethod
    def new(cls) -> "Memos":
        return cls(Memo(), Memo(_REMEMBERED))


class Selection:
    """The documents that some clauses keep; with no clauses, all of them."""

    def __init__(self, db: Database, memos: Memos, clauses: tuple[Clause, ...] = ()) -> None:
        self.clauses = clauses
        self.shared = memos.arrays
        self.memo = memos.filters.get(clauses, Memo) if clauses else memos.arrays  # for these clauses only
        self._db, self._memos = db, memos

    def narrowed(self, clauses: tuple[Clause, ...]) -> "Selection":
        return Selection(self._db, self._memos, self.clauses + clauses)

    @property
    def documents(self) -> Marks:
        return self.memo.get("documents", self._mark_documents)

    @property
    def links(self) -> Links:
        return self.shared.get("links", LinkTable(self._db).read)

    @property
    def by_formula(self) -> ByFormula:
        return self.shared.get("by formula", lambda: self.links.by_formula())

    def count_occurrences(self) -> int:
        return int(np.count_nonzero(self.documents.take(self.links.pairs[:, 1], mode="clip")))

    def keeps(self, documents: Integers) -> Marks:
        """Whether it keeps each of these documents."""
        return self.documents.take(documents, mode="clip")

    def occurrences(
        self, numbers: Integers, among: Integers | None = None
    ) -> tuple[Integers, Integers, Integers]:
        """As `ByFormula.in_documents`, for the documents that it keeps. `among` narrows them further."""
        documents = self.documents
        if among is not None:
            documents = np.zeros_like(documents)
            documents.put(among, self.keeps(among), mode="clip")
        return self.by_formula.in_documents(numbers, documents)

    def column(self, field: str | None) -> Column:
        """None stands for the path of the source."""
        return self.shared.get(("column", field), lambda: self._read_column(field))

    def _read_column(self, field: str | None) -> Column:
        with self._db.checking():
            found = self._db.execute(_SOURCES) if field is None else self._db.execute(_VALUES, (field,))
            rows = found.fetchall()
            if rows and isinstance(rows[-1][0], bytes):  # SQLite puts them last.
                rows = sorted(
                    (int(value) if isinstance(value, bytes) else value, *rest) for value, *rest in rows
                )
            return Column(
                [row[0] for row in rows],
                np.cumsum([0, *(row[1] for row in rows)]),
                np.fromstring(",".join([row[2] for row in rows]), np.int64, sep=","),
            )

    def _mark_documents(self) -> Marks:
        with self._db.checking():
            marks = np.ones(self._db.value("SELECT coalesce(max(document), 0) FROM documents") + 2, bool)
            marks[[0, -1]] = False  # A number that is out of range is clipped to one of these.
            for clause in self.clauses:
                met = np.zeros_like(marks)
                self._meet(clause.condition, met)
                marks &= met != clause.negated
        return marks

    def _meet(self, condition: Condition, met: Marks) -> None:
        column = self.column(condition.field)
        values = list(condition.values)
        if condition.patterns:
            spelling = re.compile("|".join(condition.patterns))
            values += filter(spelling.fullmatch, column.values)
        for wanted in (*(Range(value, value) for value in values), *condition.ranges):
            met[column.within(wanted)] = True
