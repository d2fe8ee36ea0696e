"""What the two readers of format 1 share."""

from collections.abc import Iterator, Sequence

from ....encoders.models import Model
from ...records import Document
from ...values import FieldType
from ..protocol import Settings

FIELDS = (
    *("id", "formula", "title", "document", "url", "visual_id"),
    *("post_id", "thread_id", "context", "source", "line"),
)


def outdated_settings(models: Sequence[Model], weight: float) -> Settings:
    """Version 0 is older than any, which is how callers learn that the index needs an upgrade."""
    return Settings(tuple(models), float(weight), tree_version=0, terms_version=0)


class Format1Snapshot:
    """Format 1 has no documents, and no fields of the user's."""

    is_latest_format = False

    def get_documents(self, ids: Sequence[str]) -> dict[str, Document]:
        return {}

    def scan_documents(self) -> Iterator[Document]:
        return iter(())

    def field_types(self) -> dict[str, FieldType]:
        return {}

    fields = field_types
