"""The records that go into an index, and what became of them."""

import os
from typing import NamedTuple

# In characters. A large matrix in Content MathML takes several hundred thousand.
ROW_LIMIT = 2_000_000


class Position(NamedTuple):
    """Where a formula stands in its passage, which is the `context` of its occurrence."""

    start: int = 0  # `context[start:end]` is the mathematics that holds it; empty if that is not known
    end: int = 0
    heading: str = ""  # the name of the theorem, definition or section that holds the passage
    displayed: bool = False  # it is set on a line of its own


_UNKNOWN = Position()


class Occurrence(NamedTuple):
    """One appearance of a formula, in its author's spelling. Adding an id again replaces it."""

    id: str
    formula: str
    title: str = ""
    document: str = ""
    url: str = ""
    visual_id: str = ""
    post_id: str = ""
    thread_id: str = ""
    context: str = ""  # the text around it
    source: str = ""
    line: int = 0

    @property
    def position(self) -> Position:
        """Where the formula stands in `context`. Only formulas that were read from documents have one."""
        return getattr(self, "_position", _UNKNOWN)


class _Positioned(Occurrence):
    """Programs unpack an occurrence's eleven fields, so its position is an attribute and not a twelfth."""

    _position: Position

    def __repr__(self) -> str:
        return repr(Occurrence(*self))


def positioned(occurrence: Occurrence, position: Position) -> Occurrence:
    """The same occurrence with this position. `_replace` and equality know nothing of positions."""
    if position == occurrence.position:
        return occurrence
    copy = tuple.__new__(_Positioned, occurrence)
    copy._position = position
    return copy


def characters(occurrence: Occurrence) -> int:
    """The length of all its text."""
    return sum(map(len, occurrence[:-1])) + len(occurrence.position.heading)


def source_name(path: str | os.PathLike[str]) -> str:
    """A file's name as text that can be stored, whatever its bytes."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def group_name(occurrence: Occurrence) -> str:
    """A name that the formulas of one thread, post or document share; failing those, of one file."""
    return occurrence.thread_id or occurrence.post_id or f"{occurrence.source}/{occurrence.document}"


class BadRow(NamedTuple):
    """A row that was skipped. `line` is 0 when the fault is the whole file's."""

    source: str
    line: int
    reason: str

    def __str__(self) -> str:
        place = f"{self.source}:{self.line}" if self.line else self.source
        return f"{place}: {self.reason}"


class Report(NamedTuple):
    """What became of the rows given to `Index.add`."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    skipped: int = 0
