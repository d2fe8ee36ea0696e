"""The last step of a write, and the only one that changes an index."""

from ..source_paths import inside, source_names
from ..stores.protocol import Writer
from .batches import Edit, Part, Removal

_DELETED_AT_ONCE = 10_000


def commit_part(writer: Writer, part: Part) -> None:
    commit_edit(writer, part.batch.edit)
    writer.put(part.rows)
    if part.documents:
        writer.put_documents(part.documents)


def commit_edit(writer: Writer, edit: Edit) -> int:
    """Make the edit, and count the rows that it removed."""
    # The stamps go first: after a crash, a stamp with no rows would pass for an unchanged file.
    writer.stamp(edit.stamps)
    removed = 0
    for source, loose_rows, only in edit.removals:
        if only is None or only:  # One that another source has taken meanwhile is no longer listed here.
            documents = writer.documents_from(source, inside(source))
            documents = [id for id in documents if only is None or id in only]
            removed += writer.delete_documents(documents).occurrences
        while loose_rows and (ids := writer.ids_from(source, inside(source), _DELETED_AT_ONCE)):
            removed += writer.delete(ids)
    if edit.field_types:
        writer.add_fields(edit.field_types)
    return removed


def delete_source(writer: Writer, source: str) -> int:
    """Remove the rows and stamps of a file or folder, and count the rows."""
    names = source_names(source)
    files = [file for file in writer.stamps() if file in names or file.startswith(tuple(map(inside, names)))]
    return commit_edit(writer, Edit(dict.fromkeys(files), list(map(Removal, names))))
