"""The functions of pdfium that are called for every glyph or object, in a form that is quick to call."""

import ctypes
from typing import Any

import pypdfium2.raw as raw


def _by_address(function: Any, result: Any, *arguments: Any) -> Any:
    """A function of pdfium's that takes and gives plain addresses, which is several times quicker to call."""
    return ctypes.CFUNCTYPE(result, *arguments)(address_of(function))


def address_of(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


_POINTER, _INT = ctypes.c_void_p, ctypes.c_int
object_of = _by_address(raw.FPDFText_GetTextObject, _POINTER, _POINTER, _INT)
unicode_of = _by_address(raw.FPDFText_GetUnicode, ctypes.c_uint, _POINTER, _INT)
origin_of = _by_address(raw.FPDFText_GetCharOrigin, _INT, _POINTER, _INT, _POINTER, _POINTER)
font_of = _by_address(raw.FPDFTextObj_GetFont, _POINTER, _POINTER)
page_object = _by_address(raw.FPDFPage_GetObject, _POINTER, _POINTER, _INT)
form_object = _by_address(raw.FPDFFormObj_GetObject, _POINTER, _POINTER, ctypes.c_ulong)
type_of = _by_address(raw.FPDFPageObj_GetType, _INT, _POINTER)
