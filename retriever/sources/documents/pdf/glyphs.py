"""A page's glyphs and rules, in the order in which they are drawn."""

import ctypes
import math
import re
from collections import defaultdict
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from . import encodings
from .addresses import address_of, font_of, object_of, origin_of, unicode_of
from .boxes import TIGHT, Box, gap
from .fonts import character, font_named
from .turning import direction_of

_ENCODED_NAME = re.compile(rb"dup (\d+) ?/(\S+) put")


# A glyph's text, style and `is_math`, then its advance and the sides of its ink, in ems from its origin.
_Metrics = tuple[str, str, bool, float, float, float, float, float]


class _Face:
    """A font as one page uses it."""

    def __init__(self, address: int, text: pdfium.PdfTextPage, index: int) -> None:
        name, flags = ctypes.create_string_buffer(256), ctypes.c_int()
        raw.FPDFText_GetFontInfo(text, index, name, len(name), flags)
        self._handle, self._text = ctypes.cast(address, raw.FPDF_FONT), text
        self._names: dict[int, str] | None = None
        self.has_name = bool(name.value)
        self.font = font_named(name.value.decode("latin-1"), max(flags.value, 0))
        # By size, since a font may have wider forms for scripts, and then by code.
        self.known: dict[float, dict[int, _Metrics]] = defaultdict(dict)
        self.guessed: set[int] = set()  # the codes that are taken to be ASCII, for want of a map

    def measure(self, code: int, index: int, x: float, y: float, size: float) -> _Metrics:
        if raw.FPDFText_IsGenerated(self._text, index) == 1:
            return "", "", False, 0, 0, 0, 0, 0
        text, style, is_math = character(self.font.only or self._decoded(code, index), self.font)
        left, bottom, right, top = self._text.get_charbox(index)
        advance, width = (self._text.get_charbox(index, loose=True)[2] - x) / size, ctypes.c_float()
        is_letter = text.isalpha() and not self.font.is_math
        # The loose box takes in the ink that an italic letter leans over its neighbour.
        if is_letter and raw.FPDFFont_GetGlyphWidth(self._handle, code, 1, width) and width.value > 0:
            advance = min(advance, width.value)
        sides = (left - x) / size, (bottom - y) / size, (right - x) / size, (top - y) / size
        metrics = text, style, is_math, advance, *sides
        if text.isalnum() or text in ".,=+":  # Other characters may have several sizes in one font.
            self.known[size][code] = metrics
        return metrics

    def _decoded(self, code: int, index: int) -> str:
        encoding, text = self.font.encoding, chr(min(code, 0x10FFFF))
        is_raw = not code or raw.FPDFText_HasUnicodeMapError(self._text, index) == 1
        if encoding is encodings.EXTENSION and text.isascii() and text not in "()[]{}|/\\":
            is_raw = True
        # Cairo maps a glyph that has no character to its code, and these fonts have no such characters.
        if (encoding is encodings.SYMBOLS and text in "67") or (
            encoding is encodings.EXTENSION_A and code < 48
        ):
            is_raw = True
        if not is_raw and self.font.foreign and self.font.foreign.match(text):
            return encodings.MISMAPPED
        if code == 2 and not self.font.is_math:  # pdfium's mark for a hyphen that ends a line
            return "-"
        if not is_raw:
            return text
        if encoding and code in encoding:
            return encoding[code]
        if self.font.is_math:
            named = encodings.named(self._glyph_names().get(code, ""))
            return text if named == encodings.UNKNOWN and self.font.style and text.isalnum() else named
        self.guessed.add(code)
        return " " if code == 32 else encodings.TEXT.get(code, encodings.UNKNOWN)

    def _glyph_names(self) -> dict[int, str]:
        if self._names is None:
            size = ctypes.c_size_t()
            raw.FPDFFont_GetFontData(self._handle, None, 0, size)
            data = (ctypes.c_uint8 * size.value)()
            raw.FPDFFont_GetFontData(self._handle, data, size.value, size)
            self._names = {
                int(code): name.decode("latin-1") for code, name in _ENCODED_NAME.findall(bytes(data))
            }
        return self._names


class Glyphs(NamedTuple):
    """A page's text. A glyph that cannot be mapped has the text `UNKNOWN`."""

    runs: dict[int, list[Box]]  # the upright glyphs of each text object, by its address
    turned: dict[int | None, list[str]]  # the other characters, by their `direction_of`

    @property
    def direction(self) -> int:
        """That of most of the text."""
        counts = {0: sum(map(len, self.runs.values()))}
        counts |= {degrees: len(texts) for degrees, texts in self.turned.items() if degrees}
        return max(counts, key=counts.__getitem__)


def glyphs_of(page: pdfium.PdfPage) -> Glyphs:
    with closing(page.get_textpage()) as text:
        return _glyphs(text)


def _glyphs(text: pdfium.PdfTextPage) -> Glyphs:
    runs: dict[int, list[Box]] = {}
    turned: dict[int | None, list[str]] = defaultdict(list)
    direction: int | None = 0
    faces: dict[int, _Face] = {}
    guesses: dict[_Face, list[Box]] = defaultdict(list)
    handle, origin, matrix = address_of(text.raw), (ctypes.c_double * 2)(), raw.FS_MATRIX()
    x_address, y_address = ctypes.addressof(origin), ctypes.addressof(origin) + 8
    current, high, size, last_x = 0, 0, 0.0, math.inf
    for index in range(text.count_chars()):
        code = unicode_of(handle, index)
        if 0xD800 <= code < 0xDC00:
            high = code
            continue
        if 0xDC00 <= code < 0xE000 and high:
            code = 0x10000 + (high - 0xD800 << 10) + code - 0xDC00
        if not (address := object_of(handle, index)):
            continue
        if address != current:
            current, run, last_x = address, runs.setdefault(address, []), math.inf
            if (font := font_of(address)) not in faces:
                faces[font] = _Face(font, text, index)
            face, size = faces[font], 0.0
        if code == 32 and not (face.font.is_math or face.font.only):
            continue
        if not size and raw.FPDFText_IsGenerated(text, index) != 1:
            raw.FPDFText_GetMatrix(text, index, matrix)
            direction = direction_of(matrix)
            size = abs(raw.FPDFText_GetFontSize(text, index) * matrix.d) if direction == 0 else -1
        if not size > 0.01:
            if size < 0:
                turned[direction].append(chr(min(code, 0x10FFFF)))
            continue
        origin_of(handle, index, x_address, y_address)
        x, y = origin
        metrics = face.known[size].get(code) or face.measure(code, index, x, y, size)
        plain, style, is_math, advance, left, bottom, right, top = metrics
        if not plain:
            continue
        end = x + advance * size
        if x == last_x and is_math and plain == run[-1].text:  # Word maps a glyph to its letter twice over.
            continue
        if x == last_x and plain.isalpha():  # The letters of a ligature share one glyph.
            x = run[-1].end
            end = max(x, text.get_charbox(index, loose=True)[2])
        else:
            last_x = x
        sides = x + left * size, y + bottom * size, x + right * size, y + top * size
        box = Box(plain, size, x, end, y, *sides, style, is_math)
        run.append(box)
        if code in face.guessed:
            guesses[face].append(box)
    for face, guessed in guesses.items():
        if not _is_language(guessed, is_bitmap=not face.has_name):
            for box in guessed:
                box.text = encodings.UNKNOWN
    return Glyphs(runs, turned)


def _is_language(glyphs: list[Box], *, is_bitmap: bool) -> bool:
    """Whether codes that were read as ASCII give words.

    TeX's bitmap fonts have no names. Those of prose are in ASCII, and those of mathematics show themselves
    by glyphs that stand alone.
    """
    text = "".join(box.text for box in glyphs)
    if (
        is_bitmap
        and len(text) >= 8
        and sum(abs(gap(*pair)) < TIGHT for pair in pairwise(glyphs)) < len(text) / 3
    ):
        return False
    if is_bitmap and len(text) < 200:
        return text.count(encodings.UNKNOWN) < len(text) / 5
    return sum(map(text.count, "aeiou")) > len(text) / 6
