"""What a write holds in memory, and what it reports."""

import pickle
import tracemalloc

import pytest

from forte import ForteError, Occurrence
from forte.encoders import fields
from forte.encoders.fields import FieldEncoder
from forte.retriever.ingest import batches
from forte.retriever.ingest.summary import UnknownCommand
from forte.retriever.records import Report


def test_long_rows_are_not_held_by_the_thousand(local):
    local.add(["x"])
    rows = (Occurrence(str(number), "x", url=f"{number:500000}") for number in range(100))
    tracemalloc.start()
    try:
        assert local.add(rows) == Report(added=100)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 30_000_000  # of the 50 MB that went in


def test_the_spelling_cache_drops_the_least_recently_used(monkeypatch):
    texts = [f"x+{number}" for number in range(10, 40)]
    encoded = list(zip(texts, FieldEncoder([]).encode_texts(texts), strict=True))
    monkeypatch.setattr(batches, "_CACHE_BYTES", sum(batches._size(*entry) for entry in encoded[:10]))
    cache = batches.SpellingCache()
    for entry in encoded:
        cache.update([entry])
        cache.among(texts[:1])
    assert list(cache.among(texts)) == texts[:1] + texts[-9:]


def test_unknown_commands_are_counted_by_row_through_the_cache(local, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 1)
    rows = [Occurrence(str(line), r"\mine + \mine", source="a.tex", line=line) for line in range(3, 9)]
    report = local.add([("other", r"\yours + \alpha"), *rows])
    assert report.unknown_commands == [
        UnknownCommand(r"\mine", 6, "a.tex", 3),
        UnknownCommand(r"\yours", 1, "other", 0),
    ]


def test_a_report_says_what_was_not_read_and_is_still_four_counts(local, tmp_path):
    for name, text in {"a.md": "$x$", "b.md": "words", "c.pdf": "%PDF"}.items():
        (tmp_path / name).write_text(text)
    report = pickle.loads(pickle.dumps(local.add_files(tmp_path)))
    assert (report.unread, report.without_formulas) == (
        {".pdf": [str(tmp_path / "c.pdf")]},
        [str(tmp_path / "b.md")],
    )
    assert (tuple(report), repr(report)) == ((1, 0, 0, 0), repr(Report(added=1)))


def test_a_fault_of_the_parser_costs_one_row(local, monkeypatch):
    parse = fields.parse_searchable
    monkeypatch.setattr(fields, "parse_searchable", lambda text: [][0] if text == "y" else parse(text))
    skipped = []
    assert local.add([("a", "x"), ("b", "y"), ("c", "z")], on_skip=skipped.append) == (2, 0, 0, 1)
    assert str(skipped[0]).startswith("b: forte failed on this formula (IndexError")


def test_replacing_keeps_the_encoders_and_weight_and_needs_a_good_row(index):
    index.add([("a", "x")])
    index.upgrade(encoders=["bpit"])
    index.set_weight(0.4)
    before = index.info()
    with pytest.raises(ForteError, match="left as it was"):
        index.replace([("b", "")], on_skip=print)
    assert index.replace([("b", "y")]) == Report(added=1)
    assert list(index.get(["a", "b"])) == ["b"] and index.info()[3:] == before[3:]
