"""Which lines are displayed formulas, and their LaTeX without their numbers."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from ..pieces import Math
from .boxes import TIGHT, ink
from .habits import Habits
from .inline import MATH, PROSE, Label, labels_of
from .lines import Line
from .scripts import atoms_of
from .symbols import FUNCTIONS, OPERATORS, RELATIONS
from .writing import Spaced, written

_NUMBER = re.compile(
    r"\((?:[A-Z]{1,3}[.-]?)?\d+(?:[.–-]\d+)*\.?[a-z]?[′'’*∗]*\)|\((?:[*∗⋆†‡]+|[ivx]+|[IVX]+)\)"
)
_ITEM = re.compile(r"[•∙◦∘▪–]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)]")
_CAPTION = re.compile(r"(?:Table|Figure|Fig\.|Algorithm) ?(?:[A-Z]?[\d.]*\d|[IVX]+) ?[:.]", re.IGNORECASE)
# A display may open with one of these words and a wide space.
_LEAD_IN = re.compile(
    r"(?:m(?:in|ax)imi[sz]e|subject|such|s\.t|where|with|and|or|for|if|then)\b", re.IGNORECASE
)
_BETWEEN_CELLS = 11.5  # points. LaTeX leaves at least 12, which is more than a quad in most sizes.
_BETWEEN_COLUMNS = 2.4
_WORD_SPACE = 0.26


class Row(NamedTuple):
    """A line as atoms."""

    line: Line
    atoms: list[Spaced]
    labels: list[Label]

    @property
    def text(self) -> str:
        return text_of(self.atoms)

    @property
    def words(self) -> int:
        pairs = zip(self.atoms, self.labels, strict=True)
        return sum(label is PROSE and len(atom.symbol) > 1 for (_, atom), label in pairs)

    @property
    def is_item(self) -> bool:
        """Whether it opens with the label of an item in a list."""
        first, _, rest = text_of(self.atoms[:7]).partition(" ")
        return bool(rest and _ITEM.fullmatch(first)) and rest[0] not in RELATIONS and rest[0] not in "+−"


def row_of(line: Line, habits: Habits) -> Row:
    atoms = atoms_of(line.boxes)
    spaces = [
        gap
        for (_, last), (gap, atom) in pairwise(atoms)
        if len(last.symbol) > 1 < len(atom.symbol)
        and atom.symbol.isalpha()
        and last.symbol.isalpha()
        and last.symbol not in FUNCTIONS
    ]
    if spaces and TIGHT < (space := median_low(spaces)) < _WORD_SPACE:
        # The spaces of a tight line are widened, so that none is taken for a formula's thin space.
        atoms = [(gap + (_WORD_SPACE - space) * (gap > space - 0.015), atom) for gap, atom in atoms]
    return Row(line, atoms, labels_of(atoms, habits))


def text_of(atoms: Sequence[Spaced]) -> str:
    return "".join(" " * (gap > TIGHT) + atom.symbol for gap, atom in atoms).lstrip()


def margins(row: Row, prose: Sequence[Row]) -> tuple[float, float] | None:
    """Those of the column that a row is in, as the nearest lines of prose show them."""
    line = row.line
    beside = [other.line for other in prose if other.line.left < line.right and line.left < other.line.right]
    nearest = sorted(beside, key=lambda other: abs(other.axis - line.axis))[:8]
    return (min(other.left for other in nearest), max(other.right for other in nearest)) if nearest else None


def unnumbered(row: Row) -> Row:
    """Without an equation's number at either end. It is the same row if it has none."""
    atoms = row.atoms
    lengths = range(3, min(len(atoms), 12) + 1)
    for length in lengths if atoms[-1][1].symbol == ")" else ():
        number = text_of(atoms[-length:])
        is_apart = length == len(atoms) or atoms[-length][0] > (TIGHT if "." in number else 0.8)
        if is_apart and _NUMBER.fullmatch(number):
            return Row(row.line, atoms[:-length], row.labels[:-length])
    for length in lengths[:-1] if atoms[0][1].symbol == "(" else ():
        # The label of an item in a list is short, and half an em from its text.
        is_apart = atoms[length][0] > 0.8 or (length > 4 and row.words < 3)
        if is_apart and _NUMBER.fullmatch(text_of(atoms[:length])):
            return Row(row.line, atoms[length:], row.labels[length:])
    return row


def is_displayed(
    row: Row, before: Row | None, after_display: bool, column: tuple[float, float] | None
) -> bool:
    """`before` is the line before, and `after_display` says whether that is displayed."""
    bare, line, em = unnumbered(row), row.line, row.line.size
    if MATH not in bare.labels:
        return False
    words, opens_in_words = bare.words, bare.labels[0] is PROSE
    if bare is not row and (words < 4 or not opens_in_words):
        return True
    if (row.is_item and words) or _CAPTION.match(row.text) or _opens_with_cell(row):
        return False
    left, right = column or (line.left, line.right)
    indent, outdent = (line.left - left) / em, (right - line.right) / em
    if before and not after_display and before.words:
        last = before.line
        goes_on = last.right > right - 2 * em and -3 * em < line.left - last.left < 3 * em
        if goes_on and (indent < 0.5 or last.bottom - line.top < 0.7 * em):
            return False
    is_centred = indent > 1 and abs(indent - outdent) < 1.2
    if not words:
        return not row.is_item or is_centred
    if is_centred and indent > 2.2:
        return words < 10
    share = bare.labels.count(PROSE) / len(bare.labels)
    if after_display and before and before.line.bottom - line.top < 0.8 * em and indent > 1:
        return share < 0.4 and not (opens_in_words and line.left < before.line.left - em)
    is_set_in = indent > 1.8 or (indent > 0.3 < outdent and abs(indent - outdent) < 1.2)
    return (is_set_in or not column) and share < 0.25 and not opens_in_words


def _opens_with_cell(row: Row) -> bool:
    """Whether it is a row of a table, with words in its first cell and a formula in a later one."""
    first = row.labels.index(MATH)
    for at, (gap, atom) in enumerate(row.atoms[1 : first + 1], 1):
        if gap * row.line.size > _BETWEEN_CELLS and atom.symbol not in RELATIONS | OPERATORS - {"−"}:
            has_word = Row(row.line, row.atoms[:at], row.labels[:at]).words > 0
            return has_word and not _LEAD_IN.match(row.text)
    return False


def display(rows: Sequence[Row]) -> Math:
    rows = [unnumbered(row) for row in rows]
    box = ink([box for row in rows for _, atom in row.atoms for box in atom.boxes])
    text = r" \\ ".join(_aligned(row.atoms) for row in rows) if rows[1:] else written(rows[0].atoms)
    return Math(rows[0].line.page, text, "align*" * (len(rows) > 1), displayed=True, box=box)


def _aligned(atoms: Sequence[Spaced]) -> str:
    """Statements that stand side by side are columns, each aligned at its relation."""
    relations = [at for at, (_, atom) in enumerate(atoms) if atom.symbol in RELATIONS]
    cuts = [at for at, (gap, _) in enumerate(atoms) if at and gap > _BETWEEN_COLUMNS and at not in relations]
    cells = []
    for start, end in pairwise([0, *cuts, len(atoms)]):
        middle = next((at for at in relations if start <= at < end), None)
        if middle is None or not cuts:
            return written(atoms)
        cells += [written(atoms[start:middle]), written(atoms[middle:end])]
    return " & ".join(cells)
