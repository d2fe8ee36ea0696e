"""The catalogue's occurrences, and the full-text index of their titles and contexts."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any
from zlib import crc32

from ....errors import ForteError
from ...records import Occurrence
from ..protocol import TITLE_WEIGHT, Listing, WordMatch

_OWN = [field for field in Occurrence._fields if field not in ("source", "document")]
_own = itemgetter(*map(Occurrence._fields.index, _OWN))
# Every statement that reads occurrences ends its columns with these, and joins the places.
_COLUMNS, _PLACES = ", ".join([*Occurrence._fields, "checksum"]), "CROSS JOIN places USING (place)"
_WIDTH = len(Occurrence._fields) + 1
_WRITTEN = ["serial", "key", "number", "place", "checksum", *_OWN]
_INSERT = f"INSERT INTO occurrences ({', '.join(_WRITTEN)}) VALUES ({', '.join('?' * len(_WRITTEN))})"
_FIRST = "SELECT serial FROM occurrences WHERE number = wanted.value ORDER BY serial LIMIT :limit"
_FIRST_OF_EACH_VISUAL_ID = """
    SELECT serial FROM (
        SELECT min(serial) AS serial FROM occurrences
        WHERE number = wanted.value AND visual_id != '' GROUP BY visual_id
        UNION ALL
        SELECT serial FROM occurrences WHERE number = wanted.value AND visual_id = ''
    ) ORDER BY serial LIMIT :limit"""
_MENTIONS = f"""
    WITH matches AS MATERIALIZED (
        SELECT rowid AS serial, -bm25(words, {TITLE_WEIGHT}, 1) AS score FROM words WHERE words MATCH :words
    ), best AS MATERIALIZED (
        SELECT key AS found, serial, max(score) AS score
        FROM matches JOIN occurrences USING (serial) GROUP BY key
    ), chosen AS (
        SELECT * FROM (SELECT * FROM best ORDER BY score DESC, found LIMIT :depth)
        UNION SELECT * FROM best WHERE found IN (SELECT value FROM json_each(:keys))
    )
    SELECT found, score, {_COLUMNS} FROM chosen CROSS JOIN occurrences USING (serial) {_PLACES}"""
_PARAMETERS = 900  # to a statement, which any SQLite allows


class Occurrences:
    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self._db, self._path = db, path
        self._place: dict[tuple[str, str], int] = {}  # the last one written

    def count(self) -> int:
        return int(self._db.execute("SELECT occurrences FROM state").fetchone()[0])

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]:
        rows = among(self._db, f"SELECT {_COLUMNS} FROM occurrences {_PLACES} WHERE id", ids)
        return {row[0]: self._read(row) for row in rows}

    def scan(self) -> Iterator[Occurrence]:
        return map(
            self._read, self._db.execute(f"SELECT {_COLUMNS} FROM occurrences {_PLACES} ORDER BY serial")
        )

    def of_formulas(self, numbers: Sequence[int], limit: int, *, per_visual_id: bool) -> dict[int, Listing]:
        # `IN` yields each formula's serials in order, so no sort is needed.
        statement = f"""
            SELECT number, {_COLUMNS} FROM (SELECT value FROM json_each(:numbers)) wanted
            CROSS JOIN occurrences ON serial IN ({_FIRST_OF_EACH_VISUAL_ID if per_visual_id else _FIRST})
            {_PLACES}"""
        found: dict[int, list[Occurrence]] = {number: [] for number in numbers}
        for row in self._db.execute(statement, {"numbers": json.dumps(sorted(numbers)), "limit": limit}):
            found[row[0]].append(self._read(row))
        cut = [number for number, first in found.items() if per_visual_id or len(first) == limit]
        totals = dict(
            among(self._db, "SELECT number, count(*) FROM occurrences WHERE number", cut, "GROUP BY 1")
        )
        return {
            number: Listing(tuple(first), totals.get(number, len(first))) for number, first in found.items()
        }

    def word_matches(self, text: str, depth: int, keys: Sequence[int]) -> dict[int, WordMatch]:
        words = " OR ".join(f'"{word}"' for word in text.split())
        rows = self._db.execute(_MENTIONS, {"words": words, "depth": depth, "keys": json.dumps(keys)})
        return {row[0]: WordMatch(self._read(row), row[1]) for row in rows}

    def ids_from(self, source: str, inside: str, limit: int) -> list[str]:
        """Some of those whose source is `source`, or starts with `inside`."""
        statement = """
            SELECT id FROM places CROSS JOIN occurrences USING (place)
            WHERE source = ? OR (source >= ? AND source < ?) LIMIT ?"""
        return [
            name for (name,) in self._db.execute(statement, (source, inside, inside + "\U0010ffff", limit))
        ]

    def put(self, rows: Sequence[tuple[Occurrence, int]], numbers: Mapping[int, int]) -> list[int]:
        """Store each under its formula's key, and return the keys of those that they replaced."""
        [last] = self._db.execute("SELECT coalesce(max(serial), 0) FROM occurrences").fetchone()
        earlier = self.delete([row.id for row, _ in rows])
        # A replaced occurrence keeps its turn, so a resumed build lists them as an unbroken one does.
        serials = [
            earlier[row.id][0] if row.id in earlier else last + at for at, (row, _) in enumerate(rows, 1)
        ]
        self._db.executemany(
            _INSERT,
            [
                (serial, key, numbers[key], self._place_of(row), _checksum(row), *_own(row))
                for serial, (row, key) in zip(serials, rows, strict=True)
            ],
        )
        self._db.executemany(
            "INSERT INTO words (rowid, title, context) VALUES (?, ?, ?)",
            [
                (serial, row.title, row.context)
                for serial, (row, _) in zip(serials, rows, strict=True)
                if row.title or row.context
            ],
        )
        self._db.execute("UPDATE state SET occurrences = occurrences + ?", (len(rows),))
        return [key for _, key in earlier.values()]

    def delete(self, ids: Sequence[str]) -> dict[str, tuple[int, int]]:
        """The serial and the formula's key of each that was there."""
        found = {
            row[0]: row[1:]
            for row in among(self._db, "SELECT id, serial, key FROM occurrences WHERE id", ids)
        }
        self._db.executemany(
            "DELETE FROM occurrences WHERE serial = ?", sorted(row[:1] for row in found.values())
        )
        self._db.execute("UPDATE state SET occurrences = occurrences - ?", (len(found),))
        return found

    def _place_of(self, row: Occurrence) -> int:
        place = row.source, row.document
        if place not in self._place:
            self._db.execute("INSERT OR IGNORE INTO places (source, document) VALUES (?, ?)", place)
            [number] = self._db.execute(
                "SELECT place FROM places WHERE source = ? AND document = ?", place
            ).fetchone()
            self._place = {place: number}
        return self._place[place]

    def _read(self, row: Sequence[Any]) -> Occurrence:
        """SQLite keeps no checksums, so each row has its own."""
        occurrence = tuple.__new__(Occurrence, row[-_WIDTH:-1])
        try:
            if _checksum(occurrence) == row[-1]:
                return occurrence
        except TypeError:
            pass
        raise ForteError(f"{self._path} is damaged: the occurrence {occurrence.id!r} has changed")


def among(db: sqlite3.Connection, statement: str, values: Sequence[object], ending: str = "") -> list[Any]:
    """The rows of `statement IN (values) ending`."""
    rows: list[Any] = []
    for start in range(0, len(values), _PARAMETERS):
        some = values[start : start + _PARAMETERS]
        rows += db.execute(f"{statement} IN (?{', ?' * (len(some) - 1)}) {ending}", some)
    return rows


def _checksum(row: Occurrence) -> int:
    return crc32("\0".join(row[:-1]).encode(), row.line) >> 1  # SQLite keeps 31 bits in four bytes.
