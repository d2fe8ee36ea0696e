"""The first occurrences of many formulas at once, and how many each has."""

from collections.abc import Mapping
from itertools import chain, repeat

import numpy as np
import orjson

from ....encoders.packing import Integers
from ...ranking.pool import Listing
from .catalogue import Catalogue
from .database import Database
from .filtering import Selection
from .occurrence_rows import as_json

# For this many formulas, it pays to read the links, once for each commit, and to find occurrences through them.
_MANY = 500
_FOR_EACH_FORMULA = """
    SELECT '[[' || group_concat((SELECT coalesce(group_concat(serial), '') FROM ({})), '],[') || ']]'
    FROM json_each(:numbers) wanted"""
_FIRST = "SELECT serial FROM occurrences WHERE number = wanted.value ORDER BY serial LIMIT :limit"
_FIRST_OF_EACH_VISUAL_ID = """
    SELECT serial FROM (
        SELECT min(serial) AS serial FROM occurrences
        WHERE number = wanted.value AND visual_id != '' GROUP BY visual_id
        UNION ALL
        SELECT serial FROM occurrences WHERE number = wanted.value AND visual_id = ''
    ) ORDER BY serial LIMIT :limit"""
_FIRST_AMONG = """
    SELECT min(serial) FROM (SELECT value FROM json_each(?)) CROSS JOIN occurrences ON serial = value
    GROUP BY number, CASE visual_id WHEN '' THEN serial ELSE visual_id END"""

# The serials to list and the place of each one's formula among those asked for; and each formula's total.
_Chosen = tuple[Integers, Integers, Integers]


def listings(
    catalogue: Catalogue, selection: Selection, numbers: Mapping[int, int], limit: int, *, per_visual_id: bool
) -> dict[int, Listing]:
    """By key, for the formulas that the selection keeps. `numbers` gives each key's number."""
    db, wanted, keys = catalogue.db, np.fromiter(numbers.values(), np.int64), np.fromiter(numbers, np.int64)
    with db.checking():
        choose = _kept if selection.clauses else _unfiltered
        serials, places, totals = choose(db, selection, wanted, limit, per_visual_id)
        order = np.argsort(serials)  # The table is read fastest in its own order.
        stored, rows = catalogue.occurrences.read(serials[order].tolist())
        if stored != keys[places[order]].tolist():
            raise db.damaged("an occurrence is listed under another formula")
        grouped = tuple(map(rows.__getitem__, np.argsort(places[order], kind="stable").tolist()))
        counts = np.bincount(places, minlength=len(keys))
        held = np.flatnonzero(counts)
        ends = np.cumsum(counts[held]).tolist()
    firsts = map(grouped.__getitem__, map(slice, [0, *ends], ends))
    made = map(tuple.__new__, repeat(Listing), zip(firsts, totals[held].tolist(), strict=True))
    return dict(zip(keys[held].tolist(), made, strict=True))


def _kept(db: Database, selection: Selection, numbers: Integers, limit: int, per_visual_id: bool) -> _Chosen:
    serials, places, _ = selection.occurrences(numbers)
    totals = np.bincount(places, minlength=len(numbers))
    if per_visual_id:
        first = np.isin(
            serials, [serial for (serial,) in db.execute(_FIRST_AMONG, (as_json(serials.tolist()),))]
        )
        serials, places = serials[first], places[first]
    is_listed = np.arange(len(places)) - np.searchsorted(places, places) < limit
    return serials[is_listed], places[is_listed], totals


def _unfiltered(
    db: Database, selection: Selection, numbers: Integers, limit: int, per_visual_id: bool
) -> _Chosen:
    """It reads no more than it lists, however many occurrences a formula has."""
    if len(numbers) >= _MANY:
        serials, places, _ = selection.by_formula.in_documents(numbers, selection.documents, limit)
        totals = selection.by_formula.spans(numbers)[1]
    else:
        serials, places = _selected(db, _FIRST, numbers, limit)
        totals = np.bincount(places, minlength=len(numbers))
        for place in np.flatnonzero(totals == limit).tolist():
            totals[place] = db.value("SELECT count(*) FROM occurrences WHERE number = ?", int(numbers[place]))
    if not totals.all():
        raise db.damaged("a formula has lost its occurrences")
    if per_visual_id and len(repeated := np.flatnonzero(totals > 1)):
        firsts, slots = _selected(db, _FIRST_OF_EACH_VISUAL_ID, numbers[repeated], limit)
        is_single = totals[places] == 1
        serials, places = np.append(serials[is_single], firsts), np.append(places[is_single], repeated[slots])
    return serials, places, totals


def _selected(db: Database, statement: str, numbers: Integers, limit: int) -> tuple[Integers, Integers]:
    """The serials that `statement` selects for each of these formulas, and the place of each one's formula."""
    parameters = {"numbers": as_json(numbers.tolist()), "limit": limit}
    [[text]] = db.execute(_FOR_EACH_FORMULA.format(statement), parameters)
    lists = orjson.loads(text or "[]")
    return np.fromiter(chain.from_iterable(lists), np.int64), np.arange(len(lists)).repeat(
        list(map(len, lists))
    )
