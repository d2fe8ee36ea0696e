"""A document as a run of prose, headings and mathematics, and the occurrences that it makes."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....encoders.optree import is_mathml
from ....errors import FormulaError
from ..lines import TOO_LONG, Line
from ..rows import Origin, Row, text_fault
from ..rows import Unreadable as Unreadable
from .derivations import statements
from .macros import Macros

DOCUMENT_LIMIT = 50_000_000  # characters, since a document is parsed whole
_REACH = 200  # characters of context on each side of a formula
_LONGEST_TITLE = 300
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_WORD = re.compile(r"\S+")


class Math(NamedTuple):
    """Mathematics without its delimiters. Its text starts on `line`."""

    line: int
    text: str
    environment: str = ""  # the LaTeX one that it is the body of
    id: str = ""  # if the document gives it one, in which case it is kept whole
    displayed: bool = False  # it is set on a line of its own


class Heading(NamedTuple):
    """The title of a section. It ends the paragraph before it.

    Mathematics in it is written `$...$`, and is yielded again as `Math` if it is to be indexed.
    """

    text: str


class Fault(NamedTuple):
    line: int
    reason: str


class Break(NamedTuple):
    """The end of a paragraph, a list item or a table row. A blank line in prose is not one."""


class BlockStart(NamedTuple):
    """The start of a theorem, definition, proof, example or the like. Blocks nest."""

    kind: str  # as it is shown, such as "Theorem"
    name: str = ""  # such as "Cauchy-Schwarz inequality"
    label: str = ""  # its key for cross-references, which stands in for a missing name if it is made of words


class BlockEnd(NamedTuple):
    """The end of the innermost block that is open."""


# A string is prose without markup. Pieces are joined as they are, so it keeps the spaces at its ends.
Piece = str | Math | Heading | Fault | Break | BlockStart | BlockEnd


def whole(lines: Iterator[Line]) -> str:
    texts, size = [], 0
    for number, text in lines:
        if text is None:
            raise Unreadable(number, f"{TOO_LONG}, so the document is skipped")
        if (size := size + len(text)) > DOCUMENT_LIMIT:
            raise Unreadable(0, f"the document is longer than {DOCUMENT_LIMIT:,} characters")
        texts.append(text)
    text = "".join(texts)
    if text.count("\0") > len(text) // 4:
        raise Unreadable(0, text_fault("\0"))
    return text


def blank(text: str) -> str:
    """As long as `text`, with the same lines and nothing on them."""
    return re.sub(r"[^\n]", " ", text)


def tidy(text: str) -> str:
    """Prose on one line. A stray byte in it is no reason to lose the formulas beside it."""
    return " ".join(unicodedata.normalize("NFC", _UNSTORABLE.sub("\ufffd", text)).split())


def occurrences(
    pieces: Iterable[Piece],
    origin: Origin,
    title: str,
    *,
    macros: Macros | None = None,
    name: str = "",
    **fields: str,
) -> Iterator[Row]:
    """Ids are `name` and a count, or else the file and line. `fields` go to every row.

    `macros` is read as each piece arrives, so the pieces' maker may add to it as it goes.
    """
    macros = Macros() if macros is None else macros
    title, section = tidy(title)[:_LONGEST_TITLE], ""
    words: list[str] = []
    found: list[tuple[Math | Fault, int, str]] = []  # with the words before it, and its heading
    for piece in pieces:
        if isinstance(piece, str):
            words += tidy(piece).split()
        elif isinstance(piece, Heading):
            section = tidy(piece.text)[:_LONGEST_TITLE]
            title = title or section
        elif isinstance(piece, Math | Fault):
            found += [(one, len(words), section) for one in _formulas(piece, macros)]
    prose = " ".join(words)
    starts = [*(word.start() for word in _WORD.finditer(prose)), len(prose) + 1]
    counts: Counter[str] = Counter()
    for formula, place, section in found:
        if isinstance(formula, Fault):
            yield origin.bad(*formula)
            continue
        first, last = (
            bisect_left(starts, starts[place] - _REACH),
            bisect_right(starts, starts[place] + _REACH) - 1,
        )
        stem = name or f"{origin.unique_name}:{formula.line}"
        counts[stem] += 1
        id = formula.id or (stem if counts[stem] == 1 and not name else f"{stem}.{counts[stem]}")
        heading = ": ".join(filter(None, dict.fromkeys([title, section])))
        context = prose[starts[first] : starts[last]].strip()
        yield origin.row(formula.line, id, formula.text, heading, context=context, **fields)


def _formulas(piece: Math | Fault, macros: Macros) -> Iterator[Math | Fault]:
    if isinstance(piece, Fault) or piece.id or is_mathml(piece.text):
        yield piece
        return
    try:
        latex = macros.expand(piece.text)
    except FormulaError as error:
        yield Fault(piece.line, f"{error}; the formula is indexed as it is written")
        latex = piece.text
    for offset, statement in statements(latex, piece.environment):
        yield Math(piece.line + offset, statement)
