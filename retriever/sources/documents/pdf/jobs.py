"""What a worker process does with a PDF. Nothing else imports the reader, and with it pdfium."""

import struct
import time
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium

from ...lines import decompressed, read_bytes
from ...rows import Unreadable
from ..pieces import Fault, Piece
from .glyphs import glyphs_of
from .reading import Title, Unread, read_pdf_pieces
from .turning import unturned

_BATCH_SECONDS = 0.2  # A batch is also the sign that reading gets further.
_PIXELS_A_POINT, _MOST_PIXELS = 3, 4_000_000
_MARGIN = 1.5  # points round a formula; any more would show the lines above and below it


def batches(path: Path) -> Iterator[str | list[Piece]]:
    """The title, and then lists of pieces. An unread page is a `Fault`, whose line is the page."""
    with path.open("rb") as raw:
        source = path if decompressed(raw, path) is raw else read_bytes(raw, path)
    batch, sent = list[Piece](), time.monotonic()
    for piece in read_pdf_pieces(source):
        if isinstance(piece, Title):
            yield piece.text
            continue
        batch.append(Fault(*piece) if isinstance(piece, Unread) else piece)
        if time.monotonic() > sent + _BATCH_SECONDS:
            yield batch
            batch, sent = [], time.monotonic()
    yield batch


def picture(content: bytes, number: int, box: tuple[float, float, float, float]) -> Iterator[bytes]:
    """A PNG of the `box` of a page, which is in the coordinates that the page was read in."""
    with closing(pdfium.PdfDocument(content)) as document, closing(document[number - 1]) as page:
        direction = glyphs_of(page).direction
        box = unturned(box, page, direction)
        shown = page.get_bbox()
        left, bottom = (max(side - _MARGIN, edge) for side, edge in zip(box[:2], shown[:2], strict=True))
        right, top = (min(side + _MARGIN, edge) for side, edge in zip(box[2:], shown[2:], strict=True))
        if not (left < right and bottom < top):
            raise Unreadable(0, "the formula is outside the part of the page that is shown")
        # A formula is upright in those coordinates, however a viewer is told to turn the page.
        page.set_rotation(direction)
        page.set_cropbox(left, bottom, right, top)
        scale = min(_PIXELS_A_POINT, (_MOST_PIXELS / (right - left) / (top - bottom)) ** 0.5)
        with closing(page.render(scale, draw_annots=False, rev_byteorder=True)) as bitmap:
            yield _png([row.tobytes() for row in bitmap.to_numpy()[:, :, :3]])


def _png(rows: list[bytes]) -> bytes:
    """From rows of red, green and blue bytes. Writing one is too little to need an imaging library."""
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", len(rows[0]) // 3, len(rows), 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)),
        b"IEND",
    ]
    framed = (struct.pack(f">I{len(chunk)}sI", len(chunk) - 4, chunk, zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
