"""An occurrence as a row of the catalogue: its checksum, and reading many rows at once."""

import json
from collections.abc import Iterable, Sequence
from itertools import compress, repeat
from operator import ne
from typing import Any
from zlib import crc32

import numpy as np
import orjson

from ....encoders.packing import Integers
from ...records import NO_POSITION, Occurrence, Position, occurrences_from
from ..passages import Passage
from .database import Database
from .passages import Passages

_NO_PASSAGE = 0, Passage("", "", "", "", "")
READ_AT_ONCE = 250  # occurrences, so that even the longest fit in one value of SQLite
# The texts that an occurrence's checksum covers, in order. A new one goes last.
_TEXTS = "source name occurrences.id formula url visual_id post_id thread_id position scope".split()  # noqa: SIM905
# Each column comes as one JSON array. That is far quicker than a row at a time, and other threads can run.
_ARRAYS = [
    f"json_group_array({name})" for name in ["key", "passage", "occurrences.checksum", "line", *_TEXTS]
]
_COLUMNS = f"""
    SELECT {", ".join(_ARRAYS)}
    FROM (SELECT value FROM json_each(?)) CROSS JOIN occurrences ON serial = value
    CROSS JOIN documents USING (document)"""


def read_occurrences(
    db: Database, stored: Passages, serials: Sequence[int]
) -> tuple[list[int], list[Occurrence]]:
    """The keys and the occurrences with these serials, checked and joined to their passages."""
    keys: list[int] = []
    occurrences: list[Occurrence] = []
    with db.checking():
        for start in range(0, len(serials), READ_AT_ONCE):
            [arrays] = db.execute(_COLUMNS, (as_json(serials[start : start + READ_AT_ONCE]),))
            columns = list(map(orjson.loads, arrays))
            keys += columns[0]
            occurrences += _from_columns(db, stored, *columns)
    if len(occurrences) != len(serials):
        raise db.damaged("it links to an occurrence that it lacks")
    return keys, occurrences


def _from_columns(db: Database, stored: Passages, *columns: list[Any]) -> list[Occurrence]:
    keys, numbers, checksums, lines, *texts = columns
    sources, documents, ids, formulas, urls, visual_ids, posts, threads, positions, scopes = texts
    known = {number: stored.read(number) for number in {*numbers} - {None}}
    links, passages = zip(*map(known.get, numbers, repeat(_NO_PASSAGE)), strict=True)
    if (found := row_checksums(zip(*texts, strict=True), checksum_seeds(lines, keys, links))) != checksums:
        changed = next(compress(ids, map(ne, found, checksums)))
        raise db.damaged(f"the occurrence {changed!r:.80} has changed")
    _, _, titles, headings, contexts, _ = zip(*passages, strict=True)
    fields = ids, formulas, titles, documents, urls, visual_ids, posts, threads, contexts, sources, lines
    places = map(_position, positions, headings) if known or any(positions) else repeat(NO_POSITION)
    owners = [scope[1:] if scope[:1] == "#" else "" for scope in scopes] if any(scopes) else scopes
    further: list[Any] = [json.loads(scope) if scope and scope[0] != "#" else {} for scope in scopes]
    return occurrences_from(*fields, places, owners, further)


def _position(text: str, heading: str) -> Position:
    if not (text or heading):
        return NO_POSITION
    start, end, displayed = map(int, (text or "0 0 0").split())
    return Position(start, end, heading, bool(displayed))


def as_json(numbers: Sequence[int]) -> str:
    return orjson.dumps(numbers).decode()


def position_text(row: Occurrence) -> str:
    start, end, _, displayed = row.position
    return f"{start} {end} {displayed:d}" if end or displayed else ""


def checksum_seeds(lines: Sequence[int], keys: Sequence[int], passage_keys: Sequence[int]) -> Integers:
    """What each row's checksum starts from, so that it covers the row's numbers as well as its texts."""
    seeds: Integers = np.array([lines, keys, passage_keys], np.int64).sum(0)
    return seeds


def row_checksums(rows: Iterable[Sequence[str]], seeds: Integers) -> list[int]:
    """One for each row of texts. Empty texts at the end have no part in it, so a new column changes none."""
    contents = map(str.encode, map(str.rstrip, map("\0".join, rows), repeat("\0")))
    checksums = np.fromiter(map(crc32, contents, ((seeds ^ seeds >> 32) & 0xFFFFFFFF).tolist()), np.int64)
    halved: list[int] = (checksums >> 1).tolist()  # SQLite keeps 31 bits in four bytes.
    return halved
