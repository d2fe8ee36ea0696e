"""What the two readers of format 1 share."""

from collections.abc import Iterator, Sequence
from typing import NoReturn

from ....encoders.models import Model
from ...records import Document
from ...values import FieldType
from ..protocol import Outdated, Settings

FIELDS = (
    *("id", "formula", "title", "document", "url", "visual_id"),
    *("post_id", "thread_id", "context", "source", "line"),
)


def outdated_settings(models: Sequence[Model], weight: float) -> Settings:
    """Version 0 is older than any, which is how callers learn that the index needs an upgrade."""
    return Settings(tuple(models), float(weight), tree_version=0, terms_version=0)


class Unsearchable:
    """The methods of a snapshot that only a search calls, and those for documents, which it lacks."""

    def get_documents(self, ids: Sequence[str]) -> dict[str, Document]:
        return {}

    def scan_documents(self) -> Iterator[Document]:
        return iter(())

    def field_types(self) -> dict[str, FieldType]:
        return {}

    fields = field_types

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise Outdated

    frequencies = candidates = fetch = explain = occurrences = word_frequencies = occurrences_near = _refuse
    restricted = _refuse
    documents = browser = property(_refuse)
