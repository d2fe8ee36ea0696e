"""What a document has once is not stored, or held in memory, once for each of its formulas."""

import random
import tracemalloc

from forte import Index

FORMULAS = 300
BODY = "\n\n".join(f"Then $x+{number % 5}$, in step {number}." for number in range(FORMULAS))


def test_long_values_are_not_copied_to_each_formula(new_location):
    url, title, note = (random.Random(size).randbytes(size).hex() for size in (15_000, 4_000, 30_000))
    document = {"id": "d", "body": BODY, "url": f"https://example.org/{url}", "title": title, "note": note}
    with Index.create(new_location(), encoders=[]) as index:
        index.add_documents({"id": "first", "body": "Loads $y+1$ and the readers."})
        before = index.info().bytes
        tracemalloc.start()
        index.add_documents(document)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        copies = FORMULAS * len(document["url"])
        assert index.info().bytes - before < copies / 8
        assert peak < copies / 2
        [hit] = index.search("x+3", k=1, occurrences=3)
        assert [row.url for row in hit.occurrences] == [document["url"]] * 3
        assert index.add([index.get(["d#7"])["d#7"]]).unchanged == 1
        index.verify()
        assert index.upgrade(encoders=["bpit"])
        assert index.get(["d#7"])["d#7"].url == document["url"]
