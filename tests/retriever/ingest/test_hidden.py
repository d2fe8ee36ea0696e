"""A stored version is hidden while its new one is refused, on both stores."""

import json
import random

import pytest

from forte import ForteError
from forte.retriever.ingest import batches

POST = {"id": "a", "body": "Walrus $x+1$", "year": 2020}
ROW = {"id": "a", "formula": "x+1", "year": 2020}
FAULTS = [{"year": "soon"}, {"year": {"of": 1}}, {"title": [1]}]


def write(path, *records):
    path.write_text("".join((own if isinstance(own, str) else json.dumps(own)) + "\n" for own in records))
    return path


def is_shown(index):
    signs = [index.get(["a", "a#1"]), index.search("x+1", match="exact"), index.info().occurrences]
    assert len(set(map(bool, signs))) == 1
    assert signs[0] or not (index.get_documents(["a"]) or index.search_documents("walrus"))
    return bool(signs[0])


@pytest.mark.parametrize("good", [POST, ROW], ids=["document", "row"])
def test_a_refused_version_hides_the_stored_one_until_a_good_one_comes(index, tmp_path, good):
    def add(record):
        if way != "program":
            return index.add_files(write(tmp_path / "a.jsonl", record), append=way != "file", on_skip=print)
        return (index.add if good is ROW else index.add_documents)([record], on_skip=print)

    ways = ["program", "file", "appended file", "program"]
    for way, fault in zip(ways, [*FAULTS, *[{"formula": "{}"}] * (good is ROW)], strict=False):  # noqa: B007
        assert not add(good).hidden and is_shown(index) and not index.hidden()
        for _ in range(2):
            assert add(good | fault).hidden == ["a"] and not is_shown(index)
        [(record, reason)] = index.hidden()
        assert (record.id, record.fields) == ("a", {"year": 2020}) and reason


def test_a_hidden_version_survives_an_upgrade_and_goes_with_its_id_or_source(index, tmp_path):
    path = tmp_path / "a.jsonl"
    records = [POST, POST | {"id": "b"}, POST | {"id": "c"}, ROW | {"id": "d"}, ROW | {"id": "e"}]
    index.add_files(write(path, *records))
    index.add_files(write(path, *(own | {"year": "soon"} for own in records)), on_skip=print)
    before = index.hidden()
    assert index.upgrade(encoders=["bpit"]) and index.hidden() == before and index.info().occurrences == 0
    with pytest.raises(ForteError):
        index.restricted({"year": 2020}).hidden()
    index.delete_documents(["a"])
    index.delete(["d"])
    assert index.add_files(path, on_skip=print).hidden == ["b", "c", "e"]
    assert index.add_files(write(path, records[1] | {"year": "soon"}), on_skip=print).hidden == ["b"]
    assert [record.id for record, _ in index.hidden()] == ["b"]
    index.delete(sources=[tmp_path])
    assert not index.hidden()


def test_a_line_that_cannot_be_read_may_be_the_new_version(local, tmp_path):
    path, other = tmp_path / "a.jsonl", {"id": "b", "body": "Other."}
    local.add_files(write(path, "junk", POST, other), on_skip=print)
    for _ in range(2):
        assert local.add_files(write(path, "junk", "{body", other), on_skip=print).hidden == ["a"]
        assert not is_shown(local)
    assert not local.add_files(write(path, "junk", POST), on_skip=print).hidden
    assert is_shown(local) and not local.hidden() and local.info().documents == 1


def test_a_program_that_reads_no_report_is_warned(local):
    local.add_documents([POST])
    with pytest.warns(UserWarning) as said:
        local.add_documents([POST | FAULTS[0]])
    assert "Hidden until" in str(said[-1].message)


def test_a_refusal_in_one_table_hides_nothing_of_another(local, tmp_path):
    write(tmp_path / "a.jsonl", POST)
    write(tmp_path / "b.jsonl", POST | {"title": [1]})
    assert not local.add_files(tmp_path, on_skip=print).hidden and is_shown(local)


@pytest.mark.parametrize("batch", [1, 3, 1000])
@pytest.mark.parametrize("good", [POST, ROW], ids=["documents", "rows"])
def test_the_last_version_of_an_id_decides(local, monkeypatch, batch, good):
    monkeypatch.setattr(batches, "BATCH_ROWS", batch)
    add, get = (local.add, local.get) if good is ROW else (local.add_documents, local.get_documents)
    rng, ids = random.Random(batch), list("abcdefgh")
    add([good | {"id": id} for id in ids])
    for _ in range(5):
        faults = [{}, {}, {}, *FAULTS, *[{"formula": "{}"}] * (good is ROW)]
        turns = [(id, rng.choice(faults)) for id in [*ids, *rng.choices(ids, k=12)]]
        rng.shuffle(turns)
        add([good | {"id": id} | fault for id, fault in turns], on_skip=lambda _: None)
        assert get(ids).keys() == {id for id, fault in dict(turns).items() if not fault}
        assert {record.id for record, _ in local.hidden()} == {
            id for id, fault in dict(turns).items() if fault
        }
