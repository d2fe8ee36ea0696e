"""Passages, in both stores."""

from contextlib import closing
from dataclasses import replace

import pytest
from toy import rows

from forte import Index, Occurrence
from forte.retriever.records import Position
from forte.retriever.stores import batches, store_at
from forte.retriever.stores.embedded import writer
from forte.retriever.stores.opensearch.writer import OpenSearchWriter
from forte.retriever.stores.passages import Passage

TEXT = "Let $x>0$. Then $$x+1/x\\ge 2$$ for zebras."
TOLD = [
    Occurrence(name, formula, "Notes", "d", context=TEXT, source="s.tex", position=position)
    for name, formula, position in [
        ("let", "x>0", Position(4, 9, "Lemma")),
        ("then", r"x+1/x\ge 2", Position(16, 30, "Lemma", displayed=True)),
    ]
]
OTHERS = [
    Occurrence("headed", "h", position=Position(heading="Zebra")),
    Occurrence("bare", "b", position=Position(displayed=True)),
    Occurrence("plain", "p"),
]


def passages(location, *stems):
    with closing(store_at(location)) as store, store.snapshot() as snapshot:
        snapshot.verify()
        return snapshot.word_frequencies(stems)


def test_a_passage_is_stored_once_comes_back_and_goes_with_its_last_occurrence(new_location):
    location, given = new_location(), TOLD + OTHERS
    with Index.create(location, encoders=[]) as index:
        index.add(given[:1])
        index.add(given[1:])
        assert passages(location, "zebra", "lemma") == (2, [2, 1])
        with closing(store_at(location)) as store, store.snapshot() as snapshot:
            scanned = list(snapshot.scan())
        listed = [index.search(row.formula)[0].occurrences[0] for row in given]
        got = [index.get([row.id])[row.id] for row in given]
        for found in (scanned, listed, got):
            assert [(row, row.position) for row in found] == [(row, row.position) for row in given]
        index.delete(["let", "headed"])
        assert passages(location, "zebra") == (1, [1]) and index.get(["then"])["then"].context == TEXT
        index.add([Occurrence("then", "y", context="horses")])
        assert passages(location, "zebra", "hors") == (1, [0, 1])
        index.delete(["then"])
        assert passages(location, "hors") == (0, [0])


def test_a_formula_asked_for_is_found_beyond_the_best_passages(new_location):
    location = new_location()
    given = [replace(row, context="zebra" + " and" * 3 * number) for number, row in enumerate(rows(6))]
    again = replace(given[4], id="again", context=given[5].context)
    with Index.create(location, encoders=[]) as index:
        index.add([again, *given])
    with closing(store_at(location)) as store, store.snapshot() as snapshot:
        keys = {row.id: key for key, row in snapshot.occurrences_near({"zebra": 1.0}, 10, [])}
        found = snapshot.occurrences_near({"zebra": 1.0, "absent": 2.0}, 2, [keys["id4"], 17])
    assert [row for _, row in found] == [given[0], given[1], given[4]]


def test_a_write_is_bounded_in_bytes(new_location, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 20_000)
    monkeypatch.setattr(writer, "_COMMIT_BYTES", 20_000)
    writes = []
    for owner, name in ((writer.EmbeddedWriter, "_flush"), (OpenSearchWriter, "_write")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, real=real: writes.append(1) or real(*given))
    with Index.create(new_location(), encoders=[]) as index:
        index.add(replace(row, context=row.id * 4000) for row in rows(10))
        assert len(writes) == 5
        index.add(replace(row, context="one " * 3000) for row in rows(10, 10))
        assert len(writes) == 6


@pytest.mark.parametrize("title", ["", "t"])
def test_one_more_field_leaves_a_passage_its_key(title):
    fields = "s", "d", title, "", "text"

    def key(*own):
        return tuple.__new__(Passage, own).key

    assert key(*fields) == key(*fields, "") != key(*fields, "new")
    assert key(*fields) != key("s", "d", title, "text", "")
