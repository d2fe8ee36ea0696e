"""ARQMath's formula tables, versions 1 to 3."""

import re
from collections.abc import Callable
from operator import itemgetter

from ...encoders.optree.latex.syntax import without_entities
from ..tabular import fold
from .columns import locate
from .rows import Origin, Row

_FOLDER = re.compile(r"(latex|slt|opt)_representation(?:_v([123]))?", re.IGNORECASE)
_WORST_TO_BEST = ("opt", "slt", "latex")
_MATHML = re.compile(r"<\?xml|<(\w+:)?math\b")


def preference(folder_name: str) -> tuple[int, int] | None:
    """Greatest for the representation folder to read; None for any other folder."""
    match = _FOLDER.fullmatch(folder_name)
    return (int(match[2] or 1), _WORST_TO_BEST.index(match[1].lower())) if match else None


def is_header(names: list[str]) -> bool:
    return {"id", "post_id", "thread_id", "formula"} <= locate(names).keys() and "type" in map(fold, names)


def row_maker(header: list[str], origin: Origin) -> Callable[[int, list[str]], Row | None]:
    """Makes a row from its cells, or None for one that the task says is never to be returned."""
    names, positions = [fold(name) for name in header], locate(header)
    pick = itemgetter(*(positions[field] for field in ("id", "post_id", "thread_id", "formula")))
    type_at = names.index("type")
    issue_at = names.index("issue") if "issue" in names else None
    visual_at = positions.get("visual_id")

    def make_row(number: int, cells: list[str]) -> Row | None:
        kind = cells[type_at].lower()
        if kind == "comment" or (issue_at is not None and "d" in cells[issue_at]):
            return None
        id, post, thread, formula = pick(cells)
        visual = "" if visual_at is None else cells[visual_at]
        # pandas saves a column of whole numbers as floats if it has a gap.
        id, post, thread, visual = (cell.removesuffix(".0") for cell in (id, post, thread, visual))
        if "&" in formula and not _MATHML.match(formula):
            formula = without_entities(formula)
        url = f"https://math.stackexchange.com/{'a' if kind == 'answer' else 'q'}/{post}" if post else ""
        return origin.row(number, id, formula, "", "", url, visual, post, thread)

    return make_row
