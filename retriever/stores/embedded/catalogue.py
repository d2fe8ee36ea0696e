"""The SQLite file that says which segments and formulas make up the last commit."""

import json
import os
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ....errors import ForteError
from .occurrences import Occurrences, among
from .segment import Entry, Stamp

NAME = "catalogue.sqlite"


class Catalogue:
    def __init__(self, folder: Path, mode: str) -> None:
        """`mode` is SQLite's: `ro`, `rw`, or `rwc` to make a new catalogue."""
        self._path = path = folder / NAME
        # Where nothing can be written, SQLite cannot make its log, and nobody can change the file either.
        frozen = mode == "ro" and not os.access(folder, os.W_OK) and not Path(f"{path}-wal").exists()
        uri = f"{path.absolute().as_uri()}?mode={mode}{'&immutable=1' * frozen}"
        self._db = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False, timeout=30)
        self.occurrences = Occurrences(self._db, path)
        if mode == "rwc":
            self._db.executescript(Path(__file__).with_name("schema.sql").read_text())
        if mode == "ro":
            self._db.execute(f"PRAGMA mmap_size = {1 << 40}")
        else:
            self._db.executescript("PRAGMA synchronous = FULL; PRAGMA cache_size = -524288;")

    def begin(self) -> None:
        self._db.execute("BEGIN")

    def commit(self) -> None:
        self._db.execute("UPDATE state SET commits = commits + 1")
        self._db.execute("COMMIT")

    def rollback(self) -> None:
        self._db.rollback()

    def close(self) -> None:
        self._db.close()

    def commits(self) -> int:
        return int(self._db.execute("SELECT commits FROM state").fetchone()[0])

    def weight(self) -> float | None:
        """The default weight, if one has been set since the index was made."""
        weight: float | None = self._db.execute("SELECT weight FROM state").fetchone()[0]
        return weight

    def set_weight(self, weight: float) -> None:
        self._db.execute("UPDATE state SET weight = ?", (weight,))

    def stamps(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT source, stamp FROM stamps"))

    def stamp(self, stamps: Mapping[str, str | None]) -> None:
        self._db.executemany("DELETE FROM stamps WHERE source = ?", [(source,) for source in stamps])
        self._db.executemany("INSERT INTO stamps VALUES (?, ?)", [pair for pair in stamps.items() if pair[1]])

    def segments(self) -> list[Entry]:
        rows = self._db.execute(
            "SELECT name, first, last, rows, files FROM segments ORDER BY first"
        ).fetchall()
        try:
            stamps = [{name: Stamp(*stamp) for name, stamp in json.loads(row[-1]).items()} for row in rows]
        except (ValueError, TypeError, AttributeError) as error:
            raise ForteError(f"{self._path} is damaged: {error}") from error
        return [Entry._make([*row[:-1], files]) for row, files in zip(rows, stamps, strict=True)]

    def add_segment(self, entry: Entry) -> None:
        self._db.execute(
            "INSERT INTO segments VALUES (?, ?, ?, ?, ?)", (*entry[:-1], json.dumps(entry.files))
        )

    def drop_segment(self, entry: Entry) -> None:
        self._db.execute("DELETE FROM segments WHERE name = ?", (entry.name,))
        self._db.execute("DELETE FROM dead WHERE number BETWEEN ? AND ?", (entry.first, entry.last))

    def dead(self) -> NDArray[np.int64]:
        """The numbers of the formulas that are deleted but still in a segment, ascending."""
        return np.fromiter(
            (row[0] for row in self._db.execute("SELECT number FROM dead ORDER BY 1")), np.int64
        )

    def numbers_of(self, keys: Sequence[int]) -> dict[int, int]:
        return dict(among(self._db, "SELECT key, number FROM formulas WHERE key", keys))

    def next_number(self) -> int:
        return int(self._db.execute("SELECT formulas FROM state").fetchone()[0])

    def add_formulas(self, numbers: dict[int, int]) -> None:
        """Each key's number."""
        self._db.executemany("INSERT INTO formulas VALUES (?, ?)", sorted(numbers.items()))
        self._db.execute("UPDATE state SET formulas = formulas + ?", (len(numbers),))

    def delete_unused(self, keys: Iterable[int]) -> None:
        """Delete those of these formulas that have no occurrence left."""
        orphan = "FROM formulas AS f WHERE key = ? AND NOT EXISTS "
        orphan += "(SELECT 1 FROM occurrences WHERE number = f.number)"
        parameters = [(key,) for key in keys]
        self._db.executemany(f"INSERT INTO dead SELECT number {orphan}", parameters)
        self._db.executemany(f"DELETE {orphan}", parameters)

    def verify(self, formulas: int) -> None:
        """Read every page and every row. `formulas` is how many the segments hold."""
        [verdict] = self._db.execute("PRAGMA integrity_check(1)").fetchone()
        [counted] = self._db.execute("SELECT count(*) FROM formulas").fetchone()
        [strays] = self._db.execute(
            "SELECT count(*) FROM occurrences o LEFT JOIN formulas f USING (key) "
            "WHERE f.number IS NOT o.number"
        ).fetchone()
        if verdict != "ok":
            raise ForteError(f"{self._path} is damaged: {verdict}")
        if (
            strays
            or counted != formulas
            or sum(1 for _ in self.occurrences.scan()) != self.occurrences.count()
        ):
            raise ForteError(f"{self._path} is damaged: its tables disagree")
