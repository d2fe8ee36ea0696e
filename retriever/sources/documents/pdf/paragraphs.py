"""Lines of prose as words and inline formulas."""

from collections.abc import Iterator, Sequence

from ..pieces import Math
from .boxes import THIN, TIGHT, ink
from .displays import Row
from .encodings import UNKNOWN
from .habits import Habits
from .inline import LINE_BREAK, formulas_in
from .symbols import PUNCTUATION
from .writing import Spaced, written


def paragraph(rows: Sequence[Row], habits: Habits) -> Iterator[str | Math]:
    atoms: list[Spaced] = []
    pages: list[int] = []
    for row in rows:
        # The words at the ends of a line may be halves.
        habits.learn_words(atom.symbol for _, atom in row.atoms[1:-2] if atom.symbol.isalpha())
        gap, first = LINE_BREAK, row.atoms[0][1]
        if len(atoms) > 1 and atoms[-1][1].symbol == "-" and atoms[-1][0] < TIGHT:
            gap, stem = 0, atoms[-2][1].symbol
            is_word = len(stem) > 1 and stem.isalpha() and first.symbol[:1].islower()
            if is_word and not habits.is_compound(stem, first.symbol):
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
        is_spaced = gap > (THIN if atom.symbol in PUNCTUATION else TIGHT)  # An italic letter leaves a gap.
        parts.append(" " * is_spaced + atom.symbol + ending * ending.isalpha())
    return "".join(parts).replace(UNKNOWN, "")
