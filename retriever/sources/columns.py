"""The names that a table's columns, or a JSON object's keys, may go by."""

from collections.abc import Sequence
from typing import NamedTuple

from ..tabular import fold

# In the order of `Origin.row`. Where a file has several names for one field, the earliest here wins.
ALIASES = {
    "id": ("id", "formula_id"),
    "formula": ("formula", "latex", "tex", "mathml", "slt", "opt", "equation", "expression", "math"),
    "title": ("title", "name", "label"),
    "document": ("document", "doc", "document_id", "doc_id"),
    "url": ("url", "link"),
    "visual_id": ("visual_id",),
    "post_id": ("post_id",),
    "thread_id": ("thread_id",),
    "context": ("context", "text", "description", "caption"),
}
FORMULA_NAMES = "formula, latex, tex or mathml"
# A row with a body and no formula is a document, and has these. `url` and `parent` are also fields.
DOCUMENT_NAMES = ("id", "title", "body")
_DOCUMENT_FIELDS = ("url", "parent")


def locate(names: Sequence[str]) -> dict[str, int]:
    """The position of each field that these names include."""
    folded = [fold(name) for name in names]
    positions: dict[str, int] = {}
    for field, aliases in ALIASES.items():
        for alias in map(fold, aliases):
            if alias in folded:
                positions.setdefault(field, folded.index(alias))
    return positions


class Columns(NamedTuple):
    """Where a file has each part of a row, by the positions of its names."""

    of_formula: dict[str, int]  # by the keys of `ALIASES`
    of_document: dict[str, int]  # by `DOCUMENT_NAMES`; empty if there is no body
    formula_fields: dict[str, int]  # the user's own, by their names
    document_fields: dict[str, int]


def columns_of(names: Sequence[str]) -> Columns:
    """A field's name is kept as it is written, but for `url` and `parent`."""
    folded, of_formula = [fold(name) for name in names], locate(names)
    of_document = {name: folded.index(name) for name in DOCUMENT_NAMES if {name, "body"} <= {*folded}}
    not_fields = {*ALIASES["formula"], "body"}  # A second form of the formula is no field.
    taken = {*of_document.values(), of_formula.get("formula")}
    return Columns(
        of_formula,
        of_document,
        {
            name: at
            for at, name in enumerate(names)
            if name and at not in of_formula.values() and folded[at] not in not_fields
        },
        {
            folded[at] if folded[at] in _DOCUMENT_FIELDS else name: at
            for at, name in enumerate(names)
            if name and at not in taken
        },
    )
