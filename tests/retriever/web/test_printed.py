"""The routes that give a PDF, and a formula as it is printed."""

import os
import struct
import zlib
from urllib.parse import urlencode

import numpy as np
import psutil
import pytest
from printing import BINOMIAL, SAMPLE

from forte import Index, Occurrence

NAMES = ["open/a.pdf", "open/edited.pdf", "open/gone.pdf", "open/linked.pdf", "private/b.pdf"]


@pytest.fixture(scope="module")
def library(serving, new_location, tmp_path_factory):
    """A server that keeps only the folder `open`, the folder above that, and an occurrence in each file."""
    folder, location = tmp_path_factory.mktemp("library"), new_location()
    for name in NAMES:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(SAMPLE.read_bytes())
    (folder / "open" / "notes.md").write_text(f"${BINOMIAL}$")
    with Index.create(location, encoders=[]) as index:
        index.add_files(folder)
        found = index.search(BINOMIAL, 1, occurrences=9)[0].occurrences
        rows = {row.source.removeprefix(f"{folder}/"): row for row in found}
        (unread := folder / "open" / "unread.pdf").write_bytes(SAMPLE.read_bytes())
        rows["row"] = Occurrence("row", "x", source=str(unread), page=1, box=(9.0, 9.0, 99.0, 99.0))
        index.add(rows["row"])
    with serving("--index", location, "--where", f"source={folder / 'open'}") as server:
        yield server, folder, rows


def fetch(server, route, **parameters):
    connection = server.connect()
    connection.request("GET", f"/api/page/{route}?{urlencode(parameters)}")
    response = connection.getresponse()
    answer = response.status, response.getheader("content-type"), response.read()
    connection.close()
    return answer


def test_the_file_and_the_picture_of_a_hit_are_served(library):
    server, _, rows = library
    row, whole = rows["open/a.pdf"], (200, "application/pdf", SAMPLE.read_bytes())
    assert fetch(server, "pdf", id=row.id) == fetch(server, "pdf", document=row.owner) == whole
    status, type, png = fetch(server, "printed", id=row.id)
    assert (status, type) == (200, "image/png")
    width, height = struct.unpack(">II", png[16:24])
    pixels = np.frombuffer(zlib.decompressobj().decompress(png[41:]), np.uint8).reshape(height, -1)
    downs, acrosses = np.nonzero(pixels[:, 1::3] < 128)
    # The ink has an even margin, so the cut holds all of the formula and nothing else.
    margins = [downs.min(), acrosses.min(), height - 1 - downs.max(), width - 1 - acrosses.max()]
    assert all(2 <= margin <= 8 for margin in margins) and width > 2 * height
    assert not any("pdfium" in part.path for part in psutil.Process(server.process.pid).memory_maps())


def test_the_api_gives_pages(library):
    server, folder, _ = library
    where = f"source={folder / 'open' / 'a.pdf'}"
    [row] = server.get("/api/search", q=BINOMIAL, where=where).body["hits"][0]["occurrences"]
    assert row["page"] == 2 and "line" not in row
    section = server.get("/api/documents", q="rotation", where=where).body["hits"][0]
    assert (section["source"], section["page"]) == (row["source"], 2)


@pytest.mark.parametrize("route", ["pdf", "printed"])
def test_all_that_may_not_be_served_gets_one_answer(library, route):
    server, folder, rows = library
    edited, linked, kept = (folder / "open" / name for name in ("edited.pdf", "linked.pdf", "a.pdf"))
    before = edited.stat()
    edited.write_bytes(SAMPLE.read_bytes().replace(b"%%EOF", b"%%eof"))
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "open" / "gone.pdf").unlink(missing_ok=True)
    linked.unlink()
    linked.symlink_to(folder / "open" / "notes.md")
    requests = [{"id": row.id} for name, row in rows.items() if name != "open/a.pdf"]
    requests += [{"id": str(kept)}, {"id": rows["open/a.pdf"].id, "where": f"source={edited}"}]
    if route == "pdf":
        requests += [{}, {"document": str(kept)}, {"document": rows["private/b.pdf"].owner}]
    absent = fetch(server, route, id="nothing")
    assert absent[0] == 404
    assert [fetch(server, route, **request) for request in requests] == [absent] * len(requests)
