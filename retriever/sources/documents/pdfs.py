"""A PDF as a document, and as it is printed. pdfium runs only in a `Worker`, which does the `pdf.jobs`."""

import hashlib
import pickle
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from ...records import Document
from ..lines import BYTES_LIMIT, DAMAGE, decompressed, read_bytes
from ..rows import Origin, Row, Unreadable
from ..worker import Limits, Worker
from .pieces import DOCUMENT_LIMIT, Fault, Heading, Math, Piece
from .sections import sections

READING = Limits(step_seconds=30, seconds=900, megabytes=1500)
DRAWING = Limits(step_seconds=5, seconds=5, megabytes=1000)

_JOBS = f"{__package__}.pdf.jobs"
_BLOCK = 1 << 20


def read_pdf(origin: Origin, worker: Worker, on_progress: Callable[[float], object]) -> Iterator[Row]:
    """Its sections, one at a time. The pages that cannot be read are noted in `origin`.

    The pieces wait in a scratch file, so that a PDF which fails on its last page gives no rows at all.
    """
    digest = _digest(origin.path)
    with tempfile.TemporaryFile(prefix="forte-") as scratch:
        batches = worker.run(f"{_JOBS}:batches", origin.path, limits=READING)
        title, size, unread = next(batches), 0, {}
        for batch in batches:
            for piece in batch:
                if isinstance(piece, Fault):
                    unread[piece.line] = piece.reason
                elif isinstance(piece, str | Math | Heading):
                    size += len(piece if isinstance(piece, str) else piece.text)
                    title = title or (piece.text if isinstance(piece, Heading) else "")
            if size > DOCUMENT_LIMIT:
                raise Unreadable(0, f"the document is longer than {DOCUMENT_LIMIT:,} characters")
            pickle.dump([piece for piece in batch if not isinstance(piece, Fault)], scratch)
        origin.unread_pages.update(unread)
        pieces = _stored(scratch, on_progress)
        for row in sections(pieces, origin, title, is_expanded=True, document=origin.name, has_pages=True):
            yield row._replace(file_digest=digest) if isinstance(row, Document) else row


def unchanged_content(path: Path, digest: str) -> bytes | None:
    """The PDF's bytes, if they are still those that were indexed with this digest."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as raw:
            content = read_bytes(raw, path)
    except (*DAMAGE, Unreadable):
        return None
    return content if hashlib.sha256(content).hexdigest() == digest else None


def picture(content: bytes, page: int, box: tuple[float, ...], worker: Worker) -> bytes:
    """A PNG of this part of a page. Raises `Unreadable` if it cannot be drawn."""
    [png] = worker.run(f"{_JOBS}:picture", content, page, box, limits=DRAWING)
    return bytes(png)


def _digest(path: Path) -> str:
    digest, size = hashlib.sha256(), 0
    with path.open("rb") as raw:
        content = decompressed(raw, path)
        while block := content.read(_BLOCK):
            if (size := size + len(block)) > BYTES_LIMIT:
                raise Unreadable(0, f"the document is larger than {BYTES_LIMIT:,} bytes")
            digest.update(block)
    return digest.hexdigest()


def _stored(scratch: IO[bytes], on_progress: Callable[[float], object]) -> Iterator[Piece]:
    size = scratch.tell()
    scratch.seek(0)
    while scratch.tell() < size:
        yield from pickle.load(scratch)
        on_progress(scratch.tell() / size)
