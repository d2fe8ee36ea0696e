"""The words of the passages that a filter keeps. SQLite's own BM25 would count the hidden ones too."""

from collections.abc import Mapping, Sequence

import numpy as np

from ....encoders.packing import Integers
from ...ranking.documents import bm25
from ...ranking.parameters import DocumentParameters
from .database import Database
from .filtering import Selection

_USES = "CREATE VIRTUAL TABLE IF NOT EXISTS temp.stem_uses USING fts5vocab(main, passage_words, instance)"
_OF_STEM = """
    SELECT group_concat(passage || ',' || document || ',' || uses || ',' || length(title || heading || text))
    FROM (SELECT doc, count(*) AS uses FROM stem_uses WHERE term = ? GROUP BY doc)
    CROSS JOIN passages ON passage = doc"""


class KeptPassages:
    def __init__(self, db: Database, selection: Selection) -> None:
        self._db, self._selection = db, selection
        self._read: dict[str, Integers] = {}

    def count(self) -> int:
        documents = self._selection.shared.get(
            "passages", lambda: self._numbers("SELECT group_concat(document) FROM passages")
        )
        return self._selection.memo.get("kept passages", lambda: int(self._selection.keeps(documents).sum()))

    def frequencies(self, stems: Sequence[str]) -> list[int]:
        """How many of them hold each stem."""
        return [len(self._holding(stem)) for stem in stems]

    def best(self, stems: Mapping[str, float], depth: int) -> list[int]:
        """The numbers of those that hold any of the stems, best first by BM25. Each stem has its idf."""
        holding = [self._holding(stem) for stem in stems]
        passages, _, uses, lengths = np.concatenate(holding).T
        numbers, firsts, slots = np.unique(passages, return_index=True, return_inverse=True)
        mean = float(lengths[firsts].mean()) if len(firsts) else 0
        scores = bm25(np.ones(1), uses[:, None], lengths, mean, DocumentParameters())
        scores *= np.repeat(list(stems.values()), [len(rows) for rows in holding])
        return list(numbers[np.argsort(-np.bincount(slots, scores), kind="stable")[:depth]].tolist())

    def _holding(self, stem: str) -> Integers:
        """A row for each that holds the stem: its number, its document, the stem's count, and its length."""
        if stem not in self._read:
            self._db.execute(_USES)
            rows = self._numbers(_OF_STEM, stem).reshape(-1, 4)
            self._read[stem] = rows[self._selection.keeps(rows[:, 1])]
        return self._read[stem]

    def _numbers(self, statement: str, *parameters: object) -> Integers:
        with self._db.checking():
            return np.fromstring(self._db.value(statement, *parameters) or "", np.int64, sep=",")
