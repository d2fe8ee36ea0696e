"""The catalogue's occurrences."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from zlib import crc32

from ...records import Occurrence, Position, placed
from ..passages import Passage, passage_keys, scope_of
from ..protocol import MAX_DEPTH, Listing, Located
from .database import Database
from .documents import FROM_SOURCE, Documents
from .links import LinkTable
from .passages import Passages

# The texts that an occurrence's checksum covers, in order. A new one goes last.
_TEXTS = "source, name, occurrences.id, formula, url, visual_id, post_id, thread_id, position, scope"
_COLUMNS = f"key, passage, occurrences.checksum, line, {_TEXTS}"
_DOCUMENTS = "CROSS JOIN documents USING (document)"
_FIRST = "SELECT serial FROM occurrences WHERE number = wanted.value ORDER BY serial LIMIT :limit"
_FIRST_OF_EACH_VISUAL_ID = """
    SELECT serial FROM (
        SELECT min(serial) AS serial FROM occurrences
        WHERE number = wanted.value AND visual_id != '' GROUP BY visual_id
        UNION ALL
        SELECT serial FROM occurrences WHERE number = wanted.value AND visual_id = ''
    ) ORDER BY serial LIMIT :limit"""
# The `key` of `json_each` is a passage's rank. With `min`, SQLite takes the other columns from the same row.
_IN_PASSAGES = """
    (SELECT key AS rank, value FROM json_each(:passages)) wanted
    CROSS JOIN occurrences ON passage = wanted.value"""
_ALL_IN_PASSAGES = f"SELECT {_COLUMNS} FROM {_IN_PASSAGES} {_DOCUMENTS} LIMIT {MAX_DEPTH}"
_FIRST_IN_PASSAGES = f"""
    SELECT {_COLUMNS} FROM (
        SELECT serial, min((rank << 48) + serial) FROM {_IN_PASSAGES}
        WHERE +key IN (SELECT value FROM json_each(:keys)) GROUP BY key
    ) CROSS JOIN occurrences USING (serial) {_DOCUMENTS} ORDER BY passage"""


class Occurrences:
    def __init__(self, db: Database, state: dict[str, Any], passages: Passages, documents: Documents) -> None:
        self._db, self._state, self._passages, self._documents = db, state, passages, documents
        self.links = LinkTable(db)

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]:
        with self._db.checking():
            rows = self._db.among(
                f"SELECT {_COLUMNS} FROM occurrences {_DOCUMENTS} WHERE occurrences.id",
                ids,
                "ORDER BY serial",
            )
        return {occurrence.id: occurrence for _, occurrence in self._read(rows)}

    def at(self, serials: Sequence[int]) -> list[Located]:
        """Those with these serials, in this order."""
        statement = f"""
            SELECT {_COLUMNS} FROM (SELECT value FROM json_each(:serials))
            CROSS JOIN occurrences ON serial = value {_DOCUMENTS}"""
        found = list(self._select(statement, serials=json.dumps(serials)))
        if len(found) != len(serials):
            raise self._db.damaged("it links to an occurrence that it lacks")
        return found

    def scan(self) -> Iterator[Occurrence]:
        count = 0
        for _, occurrence in self._select(f"SELECT {_COLUMNS} FROM occurrences {_DOCUMENTS} ORDER BY serial"):
            count += 1
            yield occurrence
        if count != self._state["occurrences"]:
            raise self._db.damaged("it does not hold as many occurrences as it counts")

    def of_formulas(
        self, numbers: Mapping[int, int], limit: int, *, per_visual_id: bool
    ) -> dict[int, Listing]:
        """By key. `numbers` gives each key's number."""
        # `IN` yields each formula's serials in order, so no sort is needed.
        statement = f"""
            SELECT {_COLUMNS} FROM (SELECT value FROM json_each(:numbers)) wanted
            CROSS JOIN occurrences ON serial IN ({_FIRST_OF_EACH_VISUAL_ID if per_visual_id else _FIRST})
            {_DOCUMENTS}"""
        found: dict[int, list[Occurrence]] = {key: [] for key in numbers}
        with self._db.checking():
            for key, row in self._select(
                statement, numbers=json.dumps(sorted(numbers.values())), limit=limit
            ):
                found[key].append(row)
            if not all(found.values()):
                raise self._db.damaged("a formula has lost its occurrences")
            cut = [numbers[key] for key, first in found.items() if per_visual_id or len(first) == limit]
            counting = "SELECT number, count(*) FROM occurrences WHERE number"
            totals = dict(self._db.among(counting, cut, "GROUP BY 1"))
        return {
            key: Listing(tuple(first), totals.get(numbers[key], len(first))) for key, first in found.items()
        }

    def in_passages(self, passages: Sequence[int]) -> list[Located]:
        """Those of the first passage, then of the second, and so on, up to `MAX_DEPTH`."""
        return list(self._select(_ALL_IN_PASSAGES, passages=json.dumps(passages)))

    def first_in_passages(self, passages: Sequence[int], keys: Sequence[int]) -> list[Located]:
        """For each of these formulas, its occurrence in the first of the passages that holds it."""
        return list(self._select(_FIRST_IN_PASSAGES, passages=json.dumps(passages), keys=json.dumps(keys)))

    def ids_from(self, source: str, inside: str, limit: int) -> list[str]:
        """Some of those in no document whose source is `source`, or starts with `inside`."""
        statement = f"""
            SELECT occurrences.id FROM documents CROSS JOIN occurrences USING (document)
            WHERE {FROM_SOURCE} AND +documents.id IS NULL LIMIT :limit"""
        with self._db.checking():
            rows = self._db.execute(statement, {"source": source, "inside": inside, "limit": limit})
            ids = [name for (name,) in rows]
            # A caller deletes these until none is left, which would never end if one could not be found.
            if len(self._db.among("SELECT serial FROM occurrences WHERE id", ids)) != len(ids):
                raise self._db.damaged("an id is missing from its index")
        return ids

    def put(self, rows: Sequence[tuple[Occurrence, int]], numbers: Mapping[int, int]) -> list[int]:
        """Store each under its formula's key, and return the keys of those that they replaced."""
        with self._db.checking():
            last = self._db.value("SELECT coalesce(max(serial), 0) FROM occurrences")
            earlier = self._remove([row.id for row, _ in rows])
            origins = [(row.source, row.document, scope_of(row)) for row, _ in rows]
            distinct = dict.fromkeys(origins)
            documents = dict(zip(distinct, self._documents.groups(distinct), strict=True))
            passages: dict[int, Passage] = {}
            links = list(passage_keys((row for row, _ in rows), passages))
            stored: dict[int | None, int] = {
                key: self._passages.store(
                    key, passage, documents[passage.source, passage.document, passage.scope]
                )
                for key, passage in passages.items()
            }
            values = []
            for serial, ((row, key), link, origin) in enumerate(
                zip(rows, links, origins, strict=True), last + 1
            ):
                start, end, _, displayed = row.position
                position = f"{start} {end} {displayed:d}" if end or displayed else ""
                texts = row.id, row.formula, row.url, row.visual_id, row.post_id, row.thread_id, position
                checksum = _checksum(
                    (row.source, row.document, *texts, origin[2]), row.line + key + (link or 0)
                )
                # A replaced occurrence keeps its turn, so a resumed build lists them as an unbroken one does.
                turn = earlier[row.id][0] if row.id in earlier else serial
                document = documents[origin]
                values.append(
                    (turn, key, numbers[key], document, stored.get(link), checksum, row.line, *texts)
                )
            self._db.executemany(f"INSERT INTO occurrences VALUES (?{', ?' * 13})", values)
            self.links.put([(row[0], row[2], row[3]) for row in values])
            self._state["occurrences"] += len(rows)
            return self._release(earlier.values())

    def delete(self, ids: Sequence[str]) -> list[int]:
        """The formula's key of each that was there."""
        with self._db.checking():
            return self._release(self._remove(ids).values())

    def delete_from(self, documents: Sequence[int]) -> list[int]:
        """Delete those of these documents, and return the formula's key of each."""
        with self._db.checking():
            rows = self._db.among("SELECT id FROM occurrences WHERE document", documents)
        return self.delete([name for (name,) in rows])

    def _remove(self, ids: Sequence[str]) -> dict[str, Any]:
        """The serial, key, passage and document of each row that was deleted."""
        rows = self._db.among("SELECT id, serial, key, passage, document FROM occurrences WHERE id", ids)
        found = {row[0]: row[1:] for row in rows}
        self._db.executemany(
            "DELETE FROM occurrences WHERE serial = ?", sorted(row[:1] for row in found.values())
        )
        self.links.remove([row[0] for row in found.values()])
        self._state["occurrences"] -= len(found)
        return found

    def _release(self, removed: Iterable[Any]) -> list[int]:
        """Delete the passages and documents that only the removed rows used, and return the rows' keys."""
        rows = list(removed)
        self._passages.delete_unused({row[2] for row in rows} - {None})
        self._documents.delete_unused_groups(list({row[3] for row in rows}))
        return [row[1] for row in rows]

    def _select(self, statement: str, **parameters: object) -> Iterator[Located]:
        with self._db.checking():
            return self._read(self._db.execute(statement, parameters))

    def _read(self, rows: Iterable[Any]) -> Iterator[Located]:
        """Check each row of `_COLUMNS`, and join it to its passage, which neighbouring rows often share."""
        last, link, title, heading, context = None, 0, "", "", ""
        with self._db.checking():
            for row in rows:
                (
                    key,
                    number,
                    checksum,
                    line,
                    source,
                    document,
                    name,
                    formula,
                    url,
                    visual,
                    post,
                    thread,
                    at,
                    scope,
                ) = row
                if number != last:
                    last, link, title, heading, context = number, 0, "", "", ""
                    if number is not None:
                        link, (_, _, title, heading, context, _) = self._passages.read(number)
                if _checksum(row[4:], line + key + link) != checksum:
                    raise self._db.damaged(f"the occurrence {name!r:.80} has changed")
                fields = name, formula, title, document, url, visual, post, thread, context, source, line
                occurrence = tuple.__new__(Occurrence, fields)
                if at or heading or scope:
                    start, end, displayed = map(int, (at or "0 0 0").split())
                    owner, own = (scope[1:], None) if scope[:1] == "#" else ("", json.loads(scope or "{}"))
                    position = Position(start, end, heading, bool(displayed))
                    occurrence = placed(occurrence, position, owner=owner, fields=own)
                yield key, occurrence


def _checksum(texts: Sequence[str], number: int) -> int:
    """Empty texts at the end have no part in it, so a new column leaves old rows valid."""
    seed = (number ^ number >> 32) & 0xFFFFFFFF
    return crc32("\0".join(texts).rstrip("\0").encode(), seed) >> 1  # SQLite keeps 31 bits in four bytes.
