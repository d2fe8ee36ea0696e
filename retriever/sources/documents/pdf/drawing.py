"""A page's objects in the order in which they are drawn, with its rules and strokes."""

import ctypes
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from .addresses import address_of, form_object, page_object, type_of
from .boxes import RULE, Box, Point, Stroke
from .symbols import ACCENTS, BRACES, FENCES

_THICKEST_RULE = 2.5  # points
_DEEPEST_FORM = 8
_MOST_STROKES = 400  # A page with more has a plot, and they are not arrows.
_MOST_SEGMENTS = 16
_STRETCHY = FENCES | {*ACCENTS, *BRACES, *"√→←"}


def drawn_on(page: pdfium.PdfPage, runs: dict[int, list[Box]]) -> tuple[list[Box], list[Stroke]]:
    """The glyphs and the horizontal rules, and the lines that are stroked.

    `runs` has the glyphs of each text object by its address, and is emptied.
    """
    address, boxes, strokes = address_of(page.raw), list[Box](), list[Stroke]()
    objects = (page_object(address, at) for at in range(raw.FPDFPage_CountObjects(page)))
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    for drawn, matrix in _flattened(objects, None, 0):
        if type_of(drawn) == raw.FPDF_PAGEOBJ_TEXT:
            if drawn in runs:
                boxes += runs.pop(drawn)
            elif boxes and boxes[-1].text in _STRETCHY:
                _stretch(boxes[-1], *_bounds(drawn, matrix))
            continue
        handle = ctypes.cast(drawn, raw.FPDF_PAGEOBJECT)
        is_line = bool(raw.FPDFPath_GetDrawMode(handle, fill, is_stroked) and is_stroked.value)
        if rule := _rule(drawn, matrix, is_line=is_line):
            boxes.append(rule)
        if (
            is_line
            and len(strokes) < _MOST_STROKES
            and 1 < (count := raw.FPDFPath_CountSegments(handle)) <= _MOST_SEGMENTS
        ):
            placed = _matrix(handle, matrix)
            ends = _point(handle, 0, placed), _point(handle, count - 1, placed)
            strokes.append(Stroke(*ends, count > 2, rule))
    return boxes + [box for run in runs.values() for box in run], strokes


def _stretch(box: Box, left: float, bottom: float, right: float, top: float) -> None:
    """Add a part that touches it. Typst gives a character to only the first part of a tall or wide sign."""
    if max(left - box.right, box.left - right, bottom - box.top, box.bottom - top) < 0.05 * box.size:
        box.left, box.right = min(box.left, left), max(box.right, right)
        box.bottom, box.top, box.end = min(box.bottom, bottom), max(box.top, top), max(box.end, right)


def _flattened(
    objects: Iterator[int], matrix: pdfium.PdfMatrix | None, depth: int
) -> Iterator[tuple[int, pdfium.PdfMatrix | None]]:
    """The objects in place of the forms that hold them, each with the matrix of its forms."""
    for address in objects:
        if type_of(address) != raw.FPDF_PAGEOBJ_FORM:
            yield address, matrix
        elif depth < _DEEPEST_FORM:
            handle = ctypes.cast(address, raw.FPDF_PAGEOBJECT)
            members = (form_object(address, at) for at in range(raw.FPDFFormObj_CountObjects(handle)))
            yield from _flattened(members, _matrix(handle, matrix), depth + 1)


def _matrix(handle: raw.FPDF_PAGEOBJECT, outer: pdfium.PdfMatrix | None) -> pdfium.PdfMatrix:
    raw.FPDFPageObj_GetMatrix(handle, inner := raw.FS_MATRIX())
    matrix = pdfium.PdfMatrix.from_raw(inner)
    return matrix.multiply(outer) if outer else matrix


def _point(path: raw.FPDF_PAGEOBJECT, index: int, matrix: pdfium.PdfMatrix) -> Point:
    x, y = ctypes.c_float(), ctypes.c_float()
    raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(path, index), x, y)
    point: Point = matrix.on_point(x.value, y.value)
    return point


def _bounds(address: int, matrix: pdfium.PdfMatrix | None) -> tuple[float, ...]:
    """The left, bottom, right and top of an object on the page."""
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(ctypes.cast(address, raw.FPDF_PAGEOBJECT), *sides)
    bounds = tuple(side.value for side in sides)
    return matrix.on_rect(*bounds) if matrix else bounds


def _rule(address: int, matrix: pdfium.PdfMatrix | None, *, is_line: bool) -> Box | None:
    """A rule is a path or an image that is thin and level."""
    left, bottom, right, top = _bounds(address, matrix)
    if not (top - bottom < _THICKEST_RULE and right - left > max(1.5, 2 * (top - bottom))):
        return None
    if is_line:  # Its bounds are wider by its width on every side.
        left, right = left + (top - bottom) / 2, right - (top - bottom) / 2
    return Box("", 1, left, right, (bottom + top) / 2, left, bottom, right, top, shape=RULE)
