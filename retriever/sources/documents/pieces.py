"""A document as a run of prose, headings and mathematics, and the occurrences that it makes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import NamedTuple

from ....encoders.optree import is_mathml
from ....errors import FormulaError
from ...records import Occurrence, positioned
from ..lines import TOO_LONG, Line
from ..rows import Origin, Row, text_fault
from ..rows import Unreadable as Unreadable
from .derivations import statements
from .macros import Macros
from .passages import Passages, tidy

DOCUMENT_LIMIT = 50_000_000  # characters, since a document is parsed whole
_LONGEST_TITLE = 300
_NEXT_STEP = re.compile(r"[\s&]*(?:=|\\approx)")
_OWN_ROWS = re.compile(r"\s*(?:<math|\\begin\s*\{(?!\w*matrix))")
_LABEL_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W_]+")
_STOCK_LABELS = frozenset(
    ["main", "first", "second", "third", "last", "intro", "result", "technical", "label"]
)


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


def occurrences(
    pieces: Iterable[Piece],
    origin: Origin,
    title: str,
    *,
    macros: Macros | None = None,
    is_expanded: bool = False,
    name: str = "",
    **fields: str,
) -> Iterator[Row]:
    """The rows of a document, each formula with its passage as its context and its position there.

    Args:
        pieces: The document, in reading order.
        origin: Its file.
        title: Its title. If empty, the first heading serves.
        macros: Those in force. They are read as each piece arrives, so the reader may add to them as it goes.
        is_expanded: The reader has expanded the macros itself.
        name: Ids are this and a count. If it is empty, they are the file and line.
        fields: Further fields of `Occurrence`, which go to every row.
    """
    title, section = _short(title), ""
    blocks: list[tuple[str, bool]] = []  # the heading inside each open block, and whether it holds a name
    passages: Passages[tuple[Math, str]] = Passages()
    pieces = pieces if is_expanded else _with_macros(pieces, Macros() if macros is None else macros)
    for piece in _with_displays_joined(pieces):
        if isinstance(piece, str):
            passages.prose(piece)
        elif isinstance(piece, Math):
            for formula, written in _formulas(piece):
                passages.formula((formula, section), written, displayed=formula.displayed)
        elif isinstance(piece, Fault):
            yield origin.bad(*piece)
        elif isinstance(piece, Break):
            passages.end_paragraph()
        else:
            if isinstance(piece, Heading):
                section = _short(piece.text)
                title = title or section
            elif isinstance(piece, BlockStart):
                own = _block_heading(piece)
                blocks.append(blocks[-1] if blocks and blocks[-1][1] and not own[1] else own)
            else:
                del blocks[-1:]
            passages.start_part((blocks and blocks[-1][0]) or section)
    counts: Counter[str] = Counter()
    for context, formulas in passages:
        for (formula, section), position in formulas:
            stem = name or f"{origin.unique_name}:{formula.line}"
            counts[stem] += 1
            id = formula.id or (stem if counts[stem] == 1 and not name else f"{stem}.{counts[stem]}")
            titles = ": ".join(filter(None, dict.fromkeys([title, section])))
            row = origin.row(formula.line, id, formula.text, titles, context=context, **fields)
            yield positioned(row, position) if isinstance(row, Occurrence) else row


def _with_macros(pieces: Iterable[Piece], macros: Macros) -> Iterator[Piece]:
    for piece in pieces:
        yield from expanded(piece, macros) if isinstance(piece, Math) else [piece]


def _with_displays_joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """A display that opens with `=` right after another is its next row, and so gets its left side."""
    rows: list[Math] = []
    between: list[Piece] = []
    for piece in chain(pieces, [BlockEnd()]):
        is_row = (
            isinstance(piece, Math) and piece.displayed and not piece.id and not _OWN_ROWS.match(piece.text)
        )
        if rows and (isinstance(piece, Break) or (isinstance(piece, str) and not piece.strip())):
            between.append(piece)
            continue
        if rows and not (isinstance(piece, Math) and is_row and _NEXT_STEP.match(piece.text)):
            gaps = (one.line - last.line - last.text.count("\n") for last, one in pairwise(rows))
            rest = (" \\\\ " + "\n" * gap + one.text for gap, one in zip(gaps, rows[1:], strict=True))
            yield from (rows[0]._replace(text=rows[0].text + "".join(rest)), *between)
            rows = []
        between = []
        if isinstance(piece, Math) and is_row:
            rows.append(piece)
        else:
            yield piece


def on_line(rows: Iterable[Row], line: int) -> Iterator[Row]:
    """The rows of a document that has no lines of its own, such as a post, all on one line of its file."""
    for row in rows:
        if isinstance(row, Occurrence):
            yield positioned(row._replace(line=line), row.position)
        else:
            yield row._replace(line=line)


def macros_of(preamble: str) -> Macros:
    """The macros that some LaTeX defines."""
    macros = Macros()
    with suppress(FormulaError):
        macros.expand(preamble)
    return macros


def _short(title: str) -> str:
    return tidy(title)[:_LONGEST_TITLE]


def _block_heading(block: BlockStart) -> tuple[str, bool]:
    """Such as "Theorem (Cauchy-Schwarz inequality)", and whether it has that part in brackets."""
    kind, name = tidy(block.kind), tidy(block.name) or _words_of_label(block.label, block.kind)
    return _short(f"{kind} ({name})" if kind and name else kind or name), bool(name)


def _words_of_label(label: str, kind: str) -> str:
    """`thm:mean-value` gives "mean value". `thm:3a` and `lem:main` tell a reader nothing."""
    words = _LABEL_WORD.findall(label[:_LONGEST_TITLE].rpartition(":")[2])
    words = [word for word in words if not (len(word) > 2 and _abbreviates(word.lower(), kind.lower()))]
    telling = any(len(word) > 3 and word.isalpha() and word.lower() not in _STOCK_LABELS for word in words)
    return " ".join(words) if telling else ""


def _abbreviates(word: str, kind: str) -> bool:
    return kind.startswith(word) or word in ("thm", "lem", "prop", "cor", "def", "defn", "rmk", "eqn")


def expanded(piece: Math, macros: Macros) -> list[Math | Fault]:
    """The mathematics with its macros expanded or, after a fault that says why not, as it is."""
    try:
        return [
            piece if piece.id or is_mathml(piece.text) else piece._replace(text=macros.expand(piece.text))
        ]
    except FormulaError as error:
        return [Fault(piece.line, f"{error}; the formula is indexed as it is written"), piece]


def _formulas(piece: Math) -> Iterator[tuple[Math, str]]:
    """Each formula that some mathematics gives, with how it stands in the passage."""
    if piece.id or is_mathml(piece.text):
        yield piece, piece.text
        return
    displayed = piece.displayed or piece.environment not in ("", "math")
    for statement in statements(piece.text, piece.environment):
        yield Math(piece.line + statement.line, statement.latex, displayed=displayed), statement.written
