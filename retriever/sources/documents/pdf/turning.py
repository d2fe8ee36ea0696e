"""A page whose text is on its side or upside down is turned before it is read.

Its boxes are those of the turned page, whose lower left corner is the origin.
"""

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_Sides = tuple[float, float, float, float]

_LEVEL = 0.05  # the greatest slope of a line of text


def direction_of(matrix: raw.FS_MATRIX) -> int | None:
    """The degrees by which text is turned anticlockwise. It is None for text that is aslant or mirrored."""
    across, up = matrix.a, matrix.b
    if abs(up) < _LEVEL * across:
        return 0
    if not across * matrix.d - up * matrix.c > 0:
        return None
    if abs(across) < _LEVEL * abs(up):
        return 90 if up > 0 else 270
    return 180 if abs(up) < _LEVEL * -across else None


def righting(page: pdfium.PdfPage, direction: int) -> pdfium.PdfMatrix:
    """The matrix that makes text in this direction upright."""
    if not direction:
        return pdfium.PdfMatrix()
    matrix = pdfium.PdfMatrix().rotate(direction)
    left, bottom, _, _ = matrix.on_rect(*page.get_bbox())
    return matrix.translate(-left, -bottom)


def unturned(box: _Sides, page: pdfium.PdfPage, direction: int) -> _Sides:
    """Where a box of the turned page is in the file's own coordinates."""
    matrix = righting(page, direction)
    sides: _Sides = pdfium.PdfMatrix().translate(-matrix.e, -matrix.f).rotate(-direction).on_rect(*box)
    return sides


def turn(page: pdfium.PdfPage, matrix: pdfium.PdfMatrix) -> None:
    """Move all that is on a page, in memory only."""
    page.set_rotation(0)
    for at in range(raw.FPDFPage_CountObjects(page)):
        raw.FPDFPageObj_Transform(raw.FPDFPage_GetObject(page, at), *matrix.get())
