"""The records that go into an index, and what became of them."""

import os
from types import MappingProxyType
from typing import Any, NamedTuple

from .values import Values

# In characters. A large matrix in Content MathML takes several hundred thousand.
ROW_LIMIT = 2_000_000
NO_FIELDS: Values = MappingProxyType({})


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

    @property
    def owner(self) -> str:
        """The id of the document that it belongs to, if it belongs to one."""
        return getattr(self, "_owner", "")

    @property
    def fields(self) -> Values:
        """The further columns of its row. An occurrence in a document has none: they are the document's."""
        return getattr(self, "_fields_given", None) or NO_FIELDS


class _Placed(Occurrence):
    """Programs unpack an occurrence's eleven fields, so what else is known of it is in attributes."""

    _position: Position
    _owner: str
    _fields_given: Values | None

    def __repr__(self) -> str:
        return repr(Occurrence(*self))


def placed(
    occurrence: Occurrence,
    position: Position | None = None,
    *,
    owner: str | None = None,
    fields: Values | None = None,
) -> Occurrence:
    """The same occurrence with these attributes, which `_replace` and equality know nothing of."""
    copy = tuple.__new__(_Placed, occurrence)
    copy._position = occurrence.position if position is None else position
    copy._owner = occurrence.owner if owner is None else owner
    copy._fields_given = (occurrence.fields if fields is None else fields) or None
    return copy


def positioned(occurrence: Occurrence, position: Position) -> Occurrence:
    """The same occurrence with this position."""
    return occurrence if position == occurrence.position else placed(occurrence, position)


def changed(occurrence: Occurrence, **changes: Any) -> Occurrence:
    """As `_replace`, but the attributes stay."""
    new = occurrence._replace(**changes)
    return placed(new, occurrence.position, owner=occurrence.owner, fields=occurrence.fields)


class Document(NamedTuple):
    """A record, a post or a section of a file. Adding an id again replaces it and all its formulas."""

    id: str
    title: str = ""
    text: str = ""  # its body as readable text, a passage on each line, with `$formulas$` in place
    fields: Values = NO_FIELDS  # the user's own
    url: str = ""
    parent: str = ""  # the id of the document that it is read with, as an answer is with its question
    name: str = ""  # what its occurrences have as their `document`
    source: str = ""
    line: int = 0
    digest: str = ""  # of what it was made from, by which a write knows that it has not changed
    formula_count: int = 0  # how many occurrences it was stored with
    occurrences: tuple[Occurrence, ...] = ()  # on its way into an index; a store returns it without them


class Draft(NamedTuple):
    """A document whose body is still Markdown or HTML. It is parsed only if the index lacks it."""

    id: str
    title: str = ""
    body: str = ""
    fields: Values = NO_FIELDS
    url: str = ""
    parent: str = ""
    source: str = ""
    line: int = 0
    # The rest are for the posts of a Stack Exchange dump.
    post_id: str = ""
    thread_id: str = ""
    inherited_title: str = ""  # an answer shows its question's title, without owning the formulas in it
    stem: str = ""  # how the ids of its occurrences start
    has_formulas: bool = True  # False where tables give its formulas, under their own ids


Record = Occurrence | Document | Draft


def characters(record: Record) -> int:
    """About the length of all its text."""
    fields = len(repr(record.fields)) if record.fields else 0
    if isinstance(record, Occurrence):
        return sum(map(len, record[:-1])) + len(record.position.heading) + fields
    if isinstance(record, Draft):
        return len(record.title) + len(record.body) + fields
    return len(record.title) + len(record.text) + fields + sum(len(row.formula) for row in record.occurrences)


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


def fault_of(record: Record, reason: str) -> BadRow:
    """A record with no place in a file is named by its id."""
    is_placed = record.source and (record.line or not isinstance(record, Draft))
    return BadRow(record.source if is_placed else record.id, record.line, reason)


class Report(NamedTuple):
    """What became of the rows given to `Index.add`."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    skipped: int = 0
