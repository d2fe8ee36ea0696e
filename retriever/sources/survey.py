"""What a table's columns hold, judged by all their cells before its first row is given."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from ..readings import Convention, FieldType, Readings, is_gap, readings
from ..values import Cell, are_booleans, is_answer, is_code

# A list, as pandas and JSON write one in a cell, and as Stack Exchange writes tags.
_ITEM = re.compile(r"""'[^']*'|"[^"]*"|-?[0-9.]++""")
_LIST = re.compile(rf"\[(?:\s*+(?:{_ITEM.pattern})\s*+,?)*+\s*\]")
_TAGS = re.compile(r"(?:<[^\s<>]+>)+|\|(?:[^\s|]+\|)+")

_readings = lru_cache(maxsize=4096)(readings)  # A column has few different values, or else they are quick.


class Column:
    """A column has a type if all its cells agree on one, and on how it is written. Gaps do not count."""

    def __init__(self) -> None:
        self.type: FieldType | None = None  # as far as it has been seen
        self.conventions: set[Convention] = set()  # those that some cell can be read by alone
        self._ambiguous: set[str] = set()  # the marks in the cells that have two meanings
        self._convention: Convention | None = None
        self.answers: set[str] | None = set()  # its different cells, while all of them may be booleans

    def see(self, text: str) -> None:
        items = _listed(text)
        for item in [text] if items is None else items:
            if is_gap(item):
                continue
            if self.answers is not None and item not in self.answers:
                self.answers = {*self.answers, item} if is_answer(item) else None
            found = _readings(item)
            type = "string" if found.type == "number" and is_code(item) else found.type
            self.type = type if self.type in (None, type) else "string"
            if len(found.texts) == 1:
                self.conventions.update(found.texts)
            elif found.texts and not found.plain:
                self._ambiguous.add("date" if type == "date" else "," if "," in item else ".")

    def settle(self, others: set[Convention], separator: str) -> None:
        """Choose between two meanings by its other cells or, failing those, by the conventions of `others`.

        If nothing tells, the column holds strings, which a filter refuses to compare as numbers or dates.
        """
        choices: set[Convention] = {"day first", "month first"} if self.type == "date" else {"point", "comma"}
        shown = choices & self.conventions or choices & others
        # Where the decimal mark is a comma, spreadsheets part cells by semicolons.
        is_point = self._ambiguous == {"."} or (not shown and self.type == "number" and separator != ";")
        self._convention = shown.pop() if len(shown) == 1 else "point" if is_point else None
        if self._ambiguous and not self._convention:
            self.type = "string"
        if self.answers and are_booleans(self.answers):
            self.type = "boolean"

    def value(self, text: str) -> Cell | list[Cell]:
        items = _listed(text)
        return self._cell(text) if items is None else list(map(self._cell, items))

    def _cell(self, text: str) -> Cell:
        if self.type in ("number", "date"):
            return Cell(text, self.type, self._meaning(_readings(text)))
        return Cell(text, self.type)

    def _meaning(self, found: Readings) -> str | None:
        return found.plain or (found.texts.get(self._convention) if self._convention else None)


def survey(rows: Iterable[list[str]], positions: Iterable[int], separator: str) -> Mapping[int, Column]:
    """The columns at these positions. Rows are read only while one of them may yet hold more than strings."""
    columns = {at: Column() for at in positions}
    undecided, rows = dict(columns), iter(rows)
    while undecided and (cells := next(rows, None)) is not None:
        for at, column in list(undecided.items()):
            column.see(cells[at] if at < len(cells) else "")
            if column.type == "string" and column.answers is None:
                del undecided[at]
    shown = {convention for column in undecided.values() for convention in column.conventions}
    for column in undecided.values():
        column.settle(shown, separator)
    return columns


def _listed(text: str) -> list[str] | None:
    if _TAGS.fullmatch(text):
        return re.findall(r"[^<>|]+", text)
    if _LIST.fullmatch(text):
        return [item[1:-1] if item[0] in "\"'" else item for item in _ITEM.findall(text)]
    return None
