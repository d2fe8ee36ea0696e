"""PDFs for the tests, and jobs that go wrong in a worker process."""

import io
import os
import signal
import time
import zlib
from pathlib import Path

import pypdfium2 as pdfium

from forte.retriever.sources.documents.pdf import jobs

SAMPLES = Path(__file__).parent / "sources" / "documents" / "pdf" / "samples"
SAMPLE = SAMPLES / "xetex.pdf"
ROOTS = r"x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}"  # on its first page
BINOMIAL = r"\binom{n}{k} = \frac{n!}{k!(n - k)!}"  # on its second
SCAN = b"q 400 0 0 600 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def of_pages(*numbers):
    """These pages of the sample, counted from 1. A 0 gives a scanned page."""
    copy, saved = pdfium.PdfDocument.new(), io.BytesIO()
    for number in numbers:
        copy.import_pages(pdfium.PdfDocument(SAMPLE if number else handmade(SCAN)), [max(number - 1, 0)])
    copy.save(saved)
    return saved.getvalue()


def handmade(content, *forms, trailer=b""):
    """One page. Its content may draw the first form as /X, and each form the next."""
    resources = b"/Resources<</XObject<</X %d 0 R>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 600]/Contents 4 0 R%s>>" % (resources % 5),
    ]
    for number, stream in enumerate([content, *forms], 4):
        form = b"/Subtype/Form/BBox[0 0 400 600]" + resources % (number + 1) if number > 4 else b""
        packed = zlib.compress(stream, 1)
        objects.append(
            b"<<%s/Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (form, len(packed), packed)
        )
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%%PDF-1.4\n%strailer\n<</Root 1 0 R%s>>\n%%%%EOF" % (body, trailer)


def batches(path):
    """Reads as the real job does, but crashes as C code would at the end of a file named `crash.pdf`."""
    yield from jobs.batches(path)
    if path.name == "crash.pdf":
        os.kill(os.getpid(), signal.SIGSEGV)


def process_id():
    print("What a library prints is no answer.", flush=True)
    yield os.getpid()


def endless():
    while True:
        yield os.getpid()
        sum(range(100_000))


def asleep():
    yield os.getpid()
    time.sleep(600)
