"""A PDF as a run of prose, headings and mathematics."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ...rows import Unreadable
from ..pieces import Heading, Math, Piece
from .boxes import RULE, TEXT_ITALIC, Box, Stroke
from .displays import row_of
from .drawing import drawn_on
from .encodings import MISMAPPED, UNKNOWN
from .flow import Flow
from .furniture import Furniture
from .glyphs import glyphs_of
from .habits import Habits
from .headings import outline_of, title_of
from .lines import Line, lines_of
from .structures import collapsed
from .turning import righting, turn

NO_TEXT = "it has no text layer"
NO_MAP = "its fonts cannot be mapped to characters"
SOME_MAP = "some of its fonts cannot be mapped to characters, so only the rest is read"
ROTATED = "some of its text is aslant or turned against the rest, and that text is not read"
DAMAGED = "it is damaged"

_SAMPLED = 6  # pages that are read first, to learn how the document is set
_MANY_UNKNOWN = 10  # glyphs on a page
_MANY_TURNED = 100  # characters, which is more than a watermark or the label of an axis has
_PAGES_AN_OPENING = 50  # pdfium keeps what it has parsed until the file is closed
_NO_TITLE = re.compile(r"untitled|microsoft word|.*\.(?:dvi|tex|docx?|pdf|e?ps|typ)$|\W*$", re.IGNORECASE)
# The creators whose files are figures. Their tick labels and legends would be read as formulas.
_PLOTTER = re.compile(r"(?:matplotlib|gnuplot)\b|R$", re.IGNORECASE)


class Title(NamedTuple):
    """The document's title, or nothing. It is the first value that is read."""

    text: str


class Unread(NamedTuple):
    """A page, counted from 1, that could not be read."""

    page: int
    reason: str


class _Page(NamedTuple):
    glyphs: list[Box]
    strokes: Sequence[Stroke] = ()
    bottom: float = 0
    top: float = 0
    fault: str = ""


def read_pdf_pieces(source: bytes | Path) -> Iterator[Piece | Unread | Title]:
    """Read a PDF page by page. A `Math` has its page as its `line`, and the `box` of its ink.

    Raises:
        Unreadable: The file is damaged or needs a password.
    """
    habits, furniture = Habits(), Furniture()
    with closing(_opened(source)) as document:
        count, outline = len(document), outline_of(document)
        title = document.get_metadata_value("Title").strip()
        is_figure = _PLOTTER.match(document.get_metadata_value("Creator"))
        numbers = {1, *(1 + count * step // _SAMPLED for step in range(_SAMPLED))} if count else set()
        pages = {number: _page(document, number) for number in sorted(numbers)}
    for page in pages.values():
        habits.learn(page.glyphs)
    sample = {number: (page, _lines(page, number, habits)) for number, page in pages.items()}
    del pages
    for page, lines in sample.values():
        furniture.learn(lines, page.bottom, page.top)
    if _NO_TITLE.match(title):
        title = title_of([row_of(line, habits) for line in sample[1][1]], habits) if sample else ""
    yield Title(title.replace(MISMAPPED, ""))
    flow, prose_only = Flow(habits), set(range(1, count + 1) if is_figure else ())
    for first in range(1, count + 1, _PAGES_AN_OPENING):
        with closing(_opened(source)) as document:
            for number in range(first, min(first + _PAGES_AN_OPENING, count + 1)):
                if number in sample:
                    page, lines = sample.pop(number)
                else:
                    page = _page(document, number)
                    habits.learn(page.glyphs)
                    lines = _lines(page, number, habits)
                if page.fault:
                    yield Unread(number, page.fault)
                if page.fault == SOME_MAP:
                    prose_only.update([] if any(box.is_math for box in page.glyphs) else [number])
                rows = [row_of(line, habits) for line in furniture.without(lines, page.bottom, page.top)]
                yield from _sound(flow.page(rows, outline.get(number, ())), prose_only)
    yield from _sound(flow.end(), prose_only)


def _sound(pieces: Iterator[Piece], prose_only: set[int]) -> Iterator[Piece]:
    """Without empty formulas, mismapped ones, and those of figures and of pages with no mapped math font."""
    for piece in pieces:
        if isinstance(piece, Heading):
            yield piece._replace(text=piece.text.replace(MISMAPPED, ""))
        elif not isinstance(piece, Math) or (
            piece.line not in prose_only and piece.text.strip("{}_^\\ ()[]") and MISMAPPED not in piece.text
        ):
            yield piece


def _opened(source: bytes | Path) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(source)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable(0, "the PDF is encrypted; save a copy that needs no password") from error
        raise Unreadable(0, "the file is damaged, or is not a PDF") from error


def _page(document: pdfium.PdfDocument, number: int) -> _Page:
    try:
        with closing(document[number - 1]) as page:
            text = glyphs_of(page)
            matrix = righting(page, text.direction)
            _, bottom, _, top = matrix.on_rect(*page.get_bbox())
            if text.direction:
                turn(page, matrix)
                text = glyphs_of(page)
            glyphs, strokes = drawn_on(page, text.runs)
            turned = [character for characters in text.turned.values() for character in characters]
            is_blank = all(box.shape is RULE for box in glyphs)
            fault = (ROTATED if turned else _why_no_glyphs(page)) if is_blank else None
    except pdfium.PdfiumError:
        return _Page([], fault=DAMAGED)
    texts = [box.text for box in glyphs if box.shape is not RULE]
    if fault is not None:
        return _Page([], fault=fault)
    if (unknown := texts.count(UNKNOWN)) > len(texts) / 2:
        return _Page([], fault=NO_MAP)
    if unknown >= _MANY_UNKNOWN or MISMAPPED in texts:
        return _Page(glyphs, strokes, bottom, top, SOME_MAP)
    return _Page(
        glyphs, strokes, bottom, top, ROTATED if len(turned) >= _MANY_TURNED or "=" in turned else ""
    )


def _why_no_glyphs(page: pdfium.PdfPage) -> str:
    """A blank page has no fault."""
    with closing(page.get_textpage()) as text:
        if text.get_text_range().strip():
            return NO_MAP
    return NO_TEXT if raw.FPDFPage_CountObjects(page) else ""


def _lines(page: _Page, number: int, habits: Habits) -> list[Line]:
    for box in page.glyphs if habits.has_math_letters else ():
        if box.style == "it" and not box.is_math:
            box.style = TEXT_ITALIC
    return lines_of(collapsed(page.glyphs, page.strokes, habits.body_size), number)
