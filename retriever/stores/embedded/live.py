"""A segment as a search sees it: without the formulas that are deleted, or that a filter hides."""

from copy import copy

import numpy as np

from ....encoders.packing import Integers
from .links import Marks
from .nearest import VectorField, without
from .postings import count_live
from .segment import Segment

_NO_ROWS = np.empty(0, bool)
_COMMON = 1000  # rows. A term that fewer have is counted again at each search.
_FEW = 16  # A filter that keeps under one row in this many gets a copy of their signs, and reads only that.


class LiveSegment:
    """`hidden` marks the rows that a search must not see. It is empty if there are none."""

    def __init__(self, segment: Segment, dead: Integers) -> None:
        self.segment, self.dead, self.visible = segment, dead, segment.entry.rows - len(dead)
        self.hidden = np.zeros(segment.entry.rows, bool) if len(dead) else _NO_ROWS
        self.hidden[dead] = True
        self._visible_fields: list[VectorField] = []  # only under a filter that keeps few rows
        self._counted: dict[int, int] = {}  # how many visible rows have each common term that has been met

    def keeping(self, formulas: Marks) -> "LiveSegment":
        """With only the formulas whose numbers are marked, of which none is deleted."""
        view = copy(self)
        view.hidden = ~formulas.take(self.segment.numbers, mode="clip")
        view.visible = len(view.hidden) - int(np.count_nonzero(view.hidden))
        view._visible_fields, view._counted = [], {}
        if 0 < view.visible * _FEW < len(view.hidden):
            view._visible_fields = [without(field, view.hidden) for field in self.segment.vector_fields]
        return view

    def vector_field(self, field: int) -> tuple[VectorField, Marks]:
        """The field, and the rows of it that a search must pass over."""
        if self._visible_fields:
            return self._visible_fields[field], _NO_ROWS
        return self.segment.vector_fields[field], self.hidden

    def rows_of(self, numbers: Integers) -> Integers:
        """The rows of those among the sorted numbers of formulas that a search may see here."""
        rows = self.segment.rows_of(numbers)
        return rows[~self.hidden[rows]] if len(self.hidden) else rows

    def frequencies(self, terms: Integers) -> Integers:
        """How many visible rows have each term. So no score depends on what is deleted or hidden."""
        lists = self.segment.posting_lists
        totals = count_live(lists, terms, _NO_ROWS)
        if self.visible == self.segment.entry.rows:
            return totals
        counts = np.array([self._counted.get(term, -1) for term in terms.tolist()], np.int64)
        new = counts < 0
        counts[new] = count_live(lists, terms[new], self.hidden)
        new &= totals >= _COMMON
        self._counted.update(zip(terms[new].tolist(), counts[new].tolist(), strict=True))
        return counts

    def digest(self) -> int:
        """The sum of `key ^ number` over the rows that are not deleted, in 64 bits."""
        return int(np.delete(self.segment.keys ^ self.segment.numbers, self.dead).sum())
