"""Lines of prose as words and inline formulas."""

from collections.abc import Iterator, Sequence

from ..pieces import Math
from .boxes import TIGHT, ink
from .displays import Row
from .encodings import UNKNOWN
from .habits import Habits
from .inline import LINE_BREAK, formulas_in
from .writing import Spaced, written

# A hyphen after one of these at the end of a line is the word's own.
_PREFIXES = frozenset(["non", "self", "well", "quasi", "half", "cross"])


def paragraph(rows: Sequence[Row], habits: Habits) -> Iterator[str | Math]:
    atoms: list[Spaced] = []
    pages: list[int] = []
    for row in rows:
        gap, first = LINE_BREAK, row.atoms[0][1]
        if len(atoms) > 1 and atoms[-1][1].symbol == "-" and atoms[-1][0] < TIGHT:
            gap, stem = 0, atoms[-2][1].symbol
            if (
                len(stem) > 1
                and stem.isalpha()
                and stem.lower() not in _PREFIXES
                and first.symbol[:1].islower()
            ):
                del atoms[-1], pages[-1]
        atoms += [(gap, first), *row.atoms[1:]]
        pages += [row.line.page] * len(row.atoms)
    done = 0
    for start, end in formulas_in(atoms, habits):
        yield _prose(atoms[done:start]) + " " * (atoms[start][0] > TIGHT)
        boxes = [box for at in range(start, end) if pages[at] == pages[start] for box in atoms[at][1].boxes]
        if text := written(atoms[start:end]):
            yield Math(pages[start], text, box=ink(boxes))
        done = end
    yield _prose(atoms[done:]) + " "


def _prose(atoms: Sequence[Spaced]) -> str:
    """The marks of footnotes are left out."""
    parts = []
    for gap, atom in atoms:
        ending = "".join([box.text for box in atom.upper])
        parts.append(" " * (gap > TIGHT) + atom.symbol + ending * ending.isalpha())
    return "".join(parts).replace(UNKNOWN, "")
