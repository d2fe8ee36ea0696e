"""A page's objects in the order in which they are drawn, with its rules and strokes."""

import ctypes
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from .addresses import address_of, form_object, page_object, type_of
from .boxes import RULE, Box, Point, Stroke

_THICKEST_RULE = 2.5  # points
_DEEPEST_FORM = 8
_MOST_STROKES = 400  # A page with more has a plot, and they are not arrows.
_MOST_SEGMENTS = 16


def drawn_on(page: pdfium.PdfPage) -> Iterator[int | Box | Stroke]:
    """The address of each text object, the box of each horizontal rule, and each line that is stroked."""
    address, strokes = address_of(page.raw), 0
    objects = (page_object(address, at) for at in range(raw.FPDFPage_CountObjects(page)))
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    for drawn, matrix in _flattened(objects, None, 0):
        if type_of(drawn) == raw.FPDF_PAGEOBJ_TEXT:
            yield drawn
            continue
        handle = ctypes.cast(drawn, raw.FPDF_PAGEOBJECT)
        is_line = bool(raw.FPDFPath_GetDrawMode(handle, fill, is_stroked) and is_stroked.value)
        if rule := _rule(handle, matrix, is_line=is_line):
            yield rule
        if (
            is_line
            and strokes < _MOST_STROKES
            and 1 < (count := raw.FPDFPath_CountSegments(handle)) <= _MOST_SEGMENTS
        ):
            strokes += 1
            placed = _matrix(handle, matrix)
            yield Stroke(_point(handle, 0, placed), _point(handle, count - 1, placed), count > 2, rule)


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


def _rule(handle: raw.FPDF_PAGEOBJECT, matrix: pdfium.PdfMatrix | None, *, is_line: bool) -> Box | None:
    """A rule is a path or an image that is thin and level."""
    sides = [ctypes.c_float() for _ in range(4)]
    if not raw.FPDFPageObj_GetBounds(handle, *sides):
        return None
    bounds = [side.value for side in sides]
    left, bottom, right, top = matrix.on_rect(*bounds) if matrix else bounds
    if not (top - bottom < _THICKEST_RULE and right - left > max(1.5, 2 * (top - bottom))):
        return None
    if is_line:  # Its bounds are wider by its width on every side.
        left, right = left + (top - bottom) / 2, right - (top - bottom) / 2
    return Box("", 1, left, right, (bottom + top) / 2, left, bottom, right, top, shape=RULE)
