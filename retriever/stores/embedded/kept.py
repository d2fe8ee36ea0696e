"""Read the catalogue's occurrences under a filter."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np

from ...records import Occurrence
from ..protocol import Listing
from .catalogue import Catalogue
from .filtering import Selection
from .links import Integers

_SCANNED_AT_ONCE = 1000
_FIRST_OF_EACH_VISUAL_ID = """
    SELECT min(serial) FROM (SELECT value FROM json_each(?)) CROSS JOIN occurrences ON serial = value
    GROUP BY number, CASE visual_id WHEN '' THEN serial ELSE visual_id END"""


class KeptOccurrences:
    """The reading methods of `Occurrences`, for the documents of a selection."""

    def __init__(self, catalogue: Catalogue, selection: Selection) -> None:
        self._db, self._all, self._selection = catalogue.db, catalogue.occurrences, selection

    def count(self) -> int:
        return len(self._serials())

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]:
        with self._db.checking():
            rows = self._db.among("SELECT serial, document FROM occurrences WHERE id", ids)
            serials = sorted(serial for serial, document in rows if self._selection.documents[document])
        return {row.id: row for _, row in self._all.at(serials)}

    def scan(self) -> Iterator[Occurrence]:
        serials = self._serials()
        for start in range(0, len(serials), _SCANNED_AT_ONCE):
            yield from (row for _, row in self._all.at(serials[start : start + _SCANNED_AT_ONCE].tolist()))

    def of_formulas(
        self, numbers: Mapping[int, int], limit: int, *, per_visual_id: bool
    ) -> dict[int, Listing]:
        serials, places, _ = self._selection.occurrences(np.array(list(numbers.values()), np.int64))
        totals = dict(zip(numbers, np.bincount(places, minlength=len(numbers)).tolist(), strict=True))
        if per_visual_id:
            with self._db.checking():
                rows = self._db.execute(_FIRST_OF_EACH_VISUAL_ID, (json.dumps(serials.tolist()),))
                first = np.isin(serials, [serial for (serial,) in rows])
            serials, places = serials[first], places[first]
        turns = np.arange(len(places)) - np.searchsorted(places, places)
        found: dict[int, list[Occurrence]] = {}
        for key, row in self._all.at(serials[turns < limit].tolist()):
            found.setdefault(key, []).append(row)
        return {key: Listing(tuple(first), totals[key]) for key, first in found.items()}

    def _serials(self) -> Integers:
        links = self._selection.links
        return links.serials(np.flatnonzero(self._selection.keeps(cast(Any, links.pairs[:, 1]))))
