"""PDFs among other sources: their rows, and those that cannot be read."""

import gzip
import io
import json
import random
import re
import zipfile
import zlib
from dataclasses import asdict

import pytest
from printing import SAMPLE, SAMPLES, handmade, of_pages

from forte.retriever.records import BadRow, Document
from forte.retriever.sources import Sources
from forte.retriever.sources.documents import pdfs
from forte.retriever.sources.documents.pdf.reading import NO_TEXT
from forte.retriever.sources.documents.pieces import Break, Heading, Math
from forte.retriever.sources.documents.sections import sections
from forte.retriever.sources.rows import Origin

LOCK = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32)


def test_a_pdf_gives_the_same_rows_compressed_and_in_archives(write, read, tmp_path):
    content, zipped = SAMPLE.read_bytes(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("inner/c.pdf", content)
    files = {"a.PDF": content, "b.pdf.gz": content, "c.zip": zipped.getvalue()}
    for name, data in (files | {"2301.01234v2": gzip.compress(content)}).items():
        write(name, data)
    outcome, found = read(tmp_path), {}
    for row in outcome.good:
        found.setdefault(row.source.removeprefix(f"{tmp_path}/"), []).append((row.formula, row.page, row.box))
    assert list(found) == ["2301.01234v2/main.pdf", "a.PDF", "b.pdf.gz", "c.zip/inner/c.pdf"]
    assert all(rows == found["a.PDF"] for rows in found.values()) and outcome.bad == []
    assert {(row.page, row.line) for row in outcome.good} == {(1, 0), (2, 0), (3, 0)}
    assert len(set(outcome.ids)) == len(outcome.ids)


def test_pages_with_no_text_are_named_and_the_others_are_read(write):
    mixed, scan = write("mixed.pdf", of_pages(0, 2, 0)), write("scan.pdf", of_pages(0))
    sources = Sources([mixed, scan])
    assert {row.page for row in sources} == {2}
    assert sources.unread_pages == {str(mixed): {1: NO_TEXT, 3: NO_TEXT}, str(scan): {1: NO_TEXT}}
    assert (sources.faulty, sources.without_formulas) == (set(), [])


def test_each_file_that_cannot_be_read_is_named_and_the_next_is_read(write, read, tmp_path, monkeypatch):
    monkeypatch.setattr(pdfs, "_JOBS", "printing")
    monkeypatch.setattr(pdfs, "BYTES_LIMIT", 1_000_000)
    files = {
        "crash.pdf": (SAMPLE.read_bytes(), "crashed"),
        "cut.pdf": (SAMPLE.read_bytes()[:5000], "damaged"),
        "empty.pdf": (b"", "damaged"),
        "huge.pdf.gz": (bytes(1_000_001), "larger than 1,000,000 bytes"),
        "locked.pdf": (handmade(b"", trailer=LOCK), "encrypted"),
        "login.pdf": (b"<html>Sign in to read $x^2$</html>", "not a PDF"),
    }
    for name, (content, _) in files.items():
        write(name, content)
    good, outcome = write("whole.pdf", SAMPLE.read_bytes()), read(tmp_path)
    assert [row.source for row in outcome.bad] == [str(tmp_path / name) for name in files]
    assert all(cause in row.reason for row, (_, cause) in zip(outcome.bad, files.values(), strict=True))
    assert {row.source for row in outcome.good} == {str(good)}


@pytest.mark.parametrize(
    ("limit", "cause"),
    [({"step_seconds": 1}, "no further in 1 s"), ({"megabytes": 150}, "more than 150 MB")],
    ids=["time", "memory"],
)
def test_a_small_file_that_draws_without_end_is_stopped(write, read, monkeypatch, limit, cause):
    monkeypatch.setattr(pdfs, "READING", pdfs.READING._replace(**limit))
    tenfold = b"/X Do " * 10
    [fault] = read(write("a.pdf", handmade(tenfold, *[tenfold] * 10, b"0 0 9 9 re f"))).bad
    assert cause in fault.reason


def test_a_pdf_with_too_much_text_gives_no_rows(read, monkeypatch):
    monkeypatch.setattr(pdfs, "DOCUMENT_LIMIT", 500)
    outcome = read(SAMPLE)
    assert outcome.good == [] and "longer than 500 characters" in outcome.bad[0].reason


def test_a_derivation_that_goes_on_overleaf_has_each_step_on_its_own_page():
    pieces = [
        Heading("Steps", page=4),
        Math(4, "a+b = c", displayed=True, box=(1, 5, 4, 6)),
        Math(4, "= d", displayed=True, box=(2, 3, 7, 4)),
        Math(5, "= e", displayed=True, box=(2, 8, 3, 9)),
        Break(),
        Math(5, "f", box=(0, 0, float("inf"), 1)),
    ]
    [section] = sections(pieces, Origin(SAMPLE), "", is_expanded=True, has_pages=True)
    assert section.page == 4
    assert [(row.formula, row.page, row.box) for row in section.occurrences] == [
        ("a+b = c", 4, (1, 3, 7, 6)),
        ("a+b = d", 4, (1, 3, 7, 6)),
        ("a+b = e", 5, (2, 8, 3, 9)),
        ("f", 5, ()),
    ]


def _garbled(content, generator):
    """With a few bytes changed, or with numbers and operators changed inside what a page draws."""
    streams = [
        (match, text)
        for match in re.finditer(rb"(?<!end)stream\r?\n(x.*?)endstream", content, re.DOTALL)
        if b"]TJ" in (text := zlib.decompressobj().decompress(match[1])).replace(b" ", b"")
    ]
    if generator.random() < 0.25:
        data = bytearray(content)
        for at in generator.sample(range(len(data)), 8):
            data[at] = generator.randrange(256)
        return bytes(data)
    match, text = generator.choice(streams)
    words = text.split()
    odd = [
        b"0",
        b"-1",
        b"0.00001",
        b"2000000000",
        b"9" * 60 + b".0",
        b"q",
        b"Q",
        b"cm",
        b"ET",
        b"Tm",
        b"re f",
    ]
    for at in generator.sample(range(len(words)), len(words) // 20):
        words[at] = generator.choice(generator.choice([odd, words]))
    return content[: match.start(1)] + zlib.compress(b" ".join(words)) + b"\n" + content[match.end(1) :]


def test_garbled_pdfs_give_rows_that_can_be_stored_or_a_plain_reason(write, tmp_path, count=48):
    generator, samples = random.Random(0), sorted(SAMPLES.glob("*.pdf"))
    for number in range(count):
        write(f"{number}.pdf", _garbled(samples[number % len(samples)].read_bytes(), generator))
    rows = list(Sources([tmp_path]).records())
    assert [str(row) for row in rows if isinstance(row, BadRow) and "damaged" not in row.reason] == []
    documents = [row for row in rows if isinstance(row, Document)]
    assert len({document.source for document in documents}) > count / 2
    assert len({document.text for document in documents}) > count / 2  # The changes reach the reader.
    for document in documents:
        stored = [document.title, document.text, *map(asdict, document.occurrences)]
        assert b"\\u0000" not in json.dumps(stored, allow_nan=False, ensure_ascii=False).encode()
        assert all(1 <= row.page <= 3 and not row.line for row in document.occurrences)
