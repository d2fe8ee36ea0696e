"""The records that go into an index and come out of a search."""

from typing import NamedTuple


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
    source: str = ""
    line: int = 0


class BadRow(NamedTuple):
    """A row that was skipped. `line` is 0 when the fault is the whole file's."""

    source: str
    line: int
    reason: str

    def __str__(self) -> str:
        place = f"{self.source}:{self.line}" if self.line else self.source
        return f"{place}: {self.reason}"


class Hit(NamedTuple):
    """A formula that a search found. `score` is `(1 - weight) * symbolic + weight * dense`."""

    formula: str
    score: float
    symbolic: float
    dense: float | None  # None in an index with no vectors
    match: str  # exact, renamed, contains, part or similar
    occurrences: tuple[Occurrence, ...]
    occurrence_count: int  # of all its occurrences, of which `occurrences` may list only the first


class Report(NamedTuple):
    """What became of the rows given to `Index.add`."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    skipped: int = 0
