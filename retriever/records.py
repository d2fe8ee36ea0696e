"""The records that go into an index, and what became of them."""

import os
from typing import NamedTuple

# In characters. A large matrix in Content MathML takes several hundred thousand.
ROW_LIMIT = 2_000_000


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


def source_name(path: str | os.PathLike[str]) -> str:
    """A file's name as text that can be stored, whatever its bytes."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def passage(occurrence: Occurrence) -> str:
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
