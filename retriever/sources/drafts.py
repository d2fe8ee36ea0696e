"""The checks that a record's id, title, body and fields go through, wherever it comes from."""

from collections.abc import Iterable

from ..records import ROW_LIMIT, Draft
from ..values import Value, checked
from .rows import text_fault

_LONGEST_ID, _LONGEST_TITLE = 1000, 10_000
_FIELD_CHARACTERS = 200_000


def checked_draft(
    id: str, title: str, body: str, given: Iterable[tuple[object, object]], source: str, line: int = 0
) -> Draft:
    """The record, whose fields `url` and `parent` also serve as such. A `ValueError` says what is wrong."""
    if not id.strip():
        raise ValueError("the id is empty")
    fields: dict[str, Value] = {}
    for name, value in given:
        if (own := checked(name, value)) is not None:
            fields[str(name)] = own
    for part, text, limit in (
        ("the id", id, _LONGEST_ID),
        ("the title", title, _LONGEST_TITLE),
        ("the body", body, ROW_LIMIT),
        ("the fields", repr(fields), _FIELD_CHARACTERS),
    ):
        if len(text) > limit:
            raise ValueError(f"there are more than {limit:,} characters in {part}")
    if fault := text_fault(id + title + body):
        raise ValueError(fault)
    url, parent = (
        own if isinstance(own := fields.get(name), str | int) else "" for name in ("url", "parent")
    )
    return Draft(id, title, body, fields, str(url), str(parent), source, line)
