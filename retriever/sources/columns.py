"""The names that a table's columns, or a JSON object's keys, may go by."""

import re
from collections.abc import Sequence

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

_WORD_BREAKS = re.compile(r"[\s_-]")


def fold(name: str) -> str:
    """One spelling for `Visual ID`, `visual_id` and `visualId`."""
    return _WORD_BREAKS.sub("", name).casefold()


def locate(names: Sequence[str]) -> dict[str, int]:
    """The position of each field that these names include."""
    folded = [fold(name) for name in names]
    positions: dict[str, int] = {}
    for field, aliases in ALIASES.items():
        for alias in map(fold, aliases):
            if alias in folded:
                positions.setdefault(field, folded.index(alias))
    return positions
