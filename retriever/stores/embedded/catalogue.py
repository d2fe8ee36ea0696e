"""The SQLite file that holds the occurrences and says which segments make up the last commit."""

import json
import os
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...records import Occurrence
from ..protocol import TITLE_WEIGHT, Mention, Places
from .segment import Entry

NAME = "catalogue.sqlite"

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE state (commits INTEGER NOT NULL, occurrences INTEGER NOT NULL, weight REAL);
INSERT INTO state VALUES (0, 0, NULL);
CREATE TABLE segments (name TEXT PRIMARY KEY, first INTEGER, last INTEGER, rows INTEGER, files TEXT);
CREATE TABLE formulas (key INTEGER PRIMARY KEY, number INTEGER NOT NULL);
CREATE TABLE dead (number INTEGER PRIMARY KEY);
CREATE TABLE sources (number INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE);
CREATE TABLE occurrences (
    serial INTEGER PRIMARY KEY, key INTEGER NOT NULL, id TEXT NOT NULL UNIQUE, formula TEXT NOT NULL,
    title TEXT, document TEXT, url TEXT, visual_id TEXT, post_id TEXT, thread_id TEXT, context TEXT,
    source INTEGER NOT NULL, line INTEGER
);
CREATE INDEX by_key ON occurrences (key);
CREATE INDEX by_visual_id ON occurrences (key, visual_id) WHERE visual_id != '';
CREATE VIRTUAL TABLE words USING fts5 (
    title, context, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER words_added AFTER INSERT ON occurrences WHEN new.title != '' OR new.context != '' BEGIN
    INSERT INTO words (rowid, title, context) VALUES (new.serial, new.title, new.context);
END;
CREATE TRIGGER words_deleted AFTER DELETE ON occurrences WHEN old.title != '' OR old.context != '' BEGIN
    INSERT INTO words (words, rowid, title, context) VALUES ('delete', old.serial, old.title, old.context);
END;
CREATE TRIGGER words_changed AFTER UPDATE ON occurrences BEGIN
    INSERT INTO words (words, rowid, title, context)
    SELECT 'delete', old.serial, old.title, old.context WHERE old.title != '' OR old.context != '';
    INSERT INTO words (rowid, title, context)
    SELECT new.serial, new.title, new.context WHERE new.title != '' OR new.context != '';
END;
"""
_COLUMNS = ", ".join("sources.path" if field == "source" else f"o.{field}" for field in Occurrence._fields)
_SOURCE = "JOIN sources ON sources.number = o.source"
_FIRST = "SELECT serial FROM occurrences WHERE key = wanted.value ORDER BY serial LIMIT :limit"
_FIRST_OF_EACH_VISUAL_ID = """
    SELECT serial FROM (
        SELECT min(serial) AS serial FROM occurrences
        WHERE key = wanted.value AND visual_id != '' GROUP BY visual_id
        UNION ALL
        SELECT serial FROM occurrences WHERE key = wanted.value AND visual_id = ''
    ) ORDER BY serial LIMIT :limit"""
_MENTIONS = f"""
    WITH matches AS MATERIALIZED (
        SELECT rowid AS serial, -bm25(words, {TITLE_WEIGHT}, 1) AS score FROM words WHERE words MATCH :words
    ), best AS MATERIALIZED (
        SELECT key, serial, max(score) AS score FROM matches JOIN occurrences USING (serial) GROUP BY key
    ), chosen AS (
        SELECT * FROM (SELECT * FROM best ORDER BY score DESC, key LIMIT :depth)
        UNION SELECT * FROM best WHERE key IN (SELECT value FROM json_each(:keys))
    )
    SELECT o.key, score, {_COLUMNS} FROM chosen CROSS JOIN occurrences o USING (serial) CROSS {_SOURCE}"""
_UPDATES = ", ".join(f"{name} = excluded.{name}" for name in ("key", *Occurrence._fields[1:]))
_UPSERT = f"""
    INSERT INTO occurrences (key, {", ".join(Occurrence._fields)}) VALUES (?{", ?" * len(Occurrence._fields)})
    ON CONFLICT (id) DO UPDATE SET {_UPDATES}"""
_PARAMETERS = 900  # to a statement, which any SQLite allows


class Catalogue:
    def __init__(self, folder: Path, mode: str) -> None:
        """`mode` is SQLite's: `ro`, `rw`, or `rwc` to make a new catalogue."""
        path = folder / NAME
        # Where nothing can be written, SQLite cannot make its log, and nobody can change the file either.
        frozen = mode == "ro" and not os.access(folder, os.W_OK) and not Path(f"{path}-wal").exists()
        uri = f"{path.absolute().as_uri()}?mode={mode}{'&immutable=1' * frozen}"
        self._db = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False, timeout=30)
        self._sources: dict[str, int] = {}
        if mode == "rwc":
            self._db.executescript(_SCHEMA)
        if mode != "ro":
            self._db.executescript("PRAGMA synchronous = FULL; PRAGMA cache_size = -262144;")

    def begin(self) -> None:
        self._db.execute("BEGIN")

    def commit(self) -> None:
        self._db.execute("UPDATE state SET commits = commits + 1")
        self._db.execute("COMMIT")

    def rollback(self) -> None:
        self._db.rollback()

    def close(self) -> None:
        self._db.close()

    def state(self) -> tuple[int, int]:
        """How many commits there have been, and how many occurrences there are."""
        commits, occurrences = self._db.execute("SELECT commits, occurrences FROM state").fetchone()
        return commits, occurrences

    def weight(self) -> float | None:
        """The default weight, if one has been set since the index was made."""
        weight: float | None = self._db.execute("SELECT weight FROM state").fetchone()[0]
        return weight

    def set_weight(self, weight: float) -> None:
        self._db.execute("UPDATE state SET weight = ?", (weight,))

    def segments(self) -> list[Entry]:
        rows = self._db.execute("SELECT name, first, last, rows, files FROM segments ORDER BY first")
        return [Entry(name, first, last, size, json.loads(files)) for name, first, last, size, files in rows]

    def dead(self) -> NDArray[np.int64]:
        """The serial numbers of the formulas that are deleted but still in a segment, ascending."""
        return np.fromiter(
            (row[0] for row in self._db.execute("SELECT number FROM dead ORDER BY 1")), np.int64
        )

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]:
        rows = self._among(f"SELECT {_COLUMNS} FROM occurrences o {_SOURCE} WHERE o.id", ids)
        return {row[0]: Occurrence(*row) for row in rows}

    def occurrences(self, keys: Sequence[int], limit: int, *, per_visual_id: bool) -> dict[int, Places]:
        statement = f"""
            SELECT o.key, {_COLUMNS} FROM json_each(:keys) wanted
            CROSS JOIN occurrences o ON o.serial IN ({_FIRST_OF_EACH_VISUAL_ID if per_visual_id else _FIRST})
            CROSS {_SOURCE} ORDER BY o.serial"""
        found: dict[int, list[Occurrence]] = {key: [] for key in keys}
        for row in self._db.execute(statement, {"keys": json.dumps(keys), "limit": limit}):
            found[row[0]].append(Occurrence._make(row[1:]))
        cut = [key for key, first in found.items() if per_visual_id or len(first) == limit]
        totals = dict(self._among("SELECT key, count(*) FROM occurrences WHERE key", cut, "GROUP BY key"))
        return {key: Places(tuple(first), totals.get(key, len(first))) for key, first in found.items()}

    def mentions(self, text: str, depth: int, keys: Sequence[int]) -> dict[int, Mention]:
        words = " OR ".join(f'"{word}"' for word in text.split())
        rows = self._db.execute(_MENTIONS, {"words": words, "depth": depth, "keys": json.dumps(keys)})
        return {row[0]: Mention(Occurrence._make(row[2:]), row[1]) for row in rows}

    def numbers_of(self, keys: Sequence[int]) -> NDArray[np.int64]:
        """These formulas' serial numbers, ascending."""
        rows = self._among("SELECT number FROM formulas WHERE key", keys)
        return np.array(sorted(number for (number,) in rows), np.int64)

    def keys_of(self, ids: Sequence[str]) -> dict[str, int]:
        return dict(self._among("SELECT id, key FROM occurrences WHERE id", ids))

    def known(self, keys: Sequence[int]) -> set[int]:
        return {key for (key,) in self._among("SELECT key FROM formulas WHERE key", keys)}

    def add_formulas(self, numbered: Iterable[tuple[int, int]]) -> None:
        self._db.executemany("INSERT INTO formulas VALUES (?, ?)", numbered)

    def put(self, rows: Iterable[tuple[int, Occurrence]], new: int) -> None:
        """Store each occurrence under its formula's key. `new` of them have ids not seen before."""
        self._db.executemany(
            _UPSERT, [(key, *row[:-2], self._source(row.source), row.line) for key, row in rows]
        )
        self._db.execute("UPDATE state SET occurrences = occurrences + ?", (new,))

    def delete(self, ids: Iterable[str]) -> None:
        deleted = self._db.executemany(
            "DELETE FROM occurrences WHERE id = ?", [(name,) for name in ids]
        ).rowcount
        self._db.execute("UPDATE state SET occurrences = occurrences - ?", (deleted,))

    def bury_orphans(self, keys: Iterable[int]) -> None:
        """Delete those of these formulas that have no occurrence left."""
        orphan = "FROM formulas WHERE key = :key AND NOT EXISTS (SELECT 1 FROM occurrences WHERE key = :key)"
        parameters = [{"key": key} for key in keys]
        self._db.executemany(f"INSERT INTO dead SELECT number {orphan}", parameters)
        self._db.executemany(f"DELETE {orphan}", parameters)

    def add_segment(self, entry: Entry) -> None:
        self._db.execute(
            "INSERT INTO segments VALUES (?, ?, ?, ?, ?)", (*entry[:-1], json.dumps(entry.files))
        )

    def drop_segment(self, entry: Entry) -> None:
        self._db.execute("DELETE FROM segments WHERE name = ?", (entry.name,))
        self._db.execute("DELETE FROM dead WHERE number BETWEEN ? AND ?", (entry.first, entry.last))

    def _source(self, path: str) -> int:
        if path not in self._sources:
            self._db.execute("INSERT OR IGNORE INTO sources (path) VALUES (?)", (path,))
            self._sources = {
                path: self._db.execute("SELECT number FROM sources WHERE path = ?", (path,)).fetchone()[0]
            }
        return self._sources[path]

    def _among(self, statement: str, values: Sequence[object], ending: str = "") -> list[Any]:
        rows: list[Any] = []
        for start in range(0, len(values), _PARAMETERS):
            some = values[start : start + _PARAMETERS]
            rows += self._db.execute(f"{statement} IN (?{', ?' * (len(some) - 1)}) {ending}", some)
        return rows
