"""Several writers on one cluster, and the layout that backups rely on."""

import pytest
from toy import rebuild

from forte import ForteError, Index, Occurrence
from forte.retriever.stores.opensearch.client import Client

OLD, NEW = (Occurrence(name, "z!", context="zebra") for name in ("old", "new"))


@pytest.fixture
def name(new_name):
    return new_name()


@pytest.fixture
def index(server, name):
    with Index.create(f"{server}/{name}", encoders=[]) as index:
        yield index


def part(rest, name, wanted):
    [found] = rest("GET", f"/{name}-forte-*-{wanted}/_alias")
    return found


def assert_found(index):
    index.verify()
    assert [hit.occurrences for hit in index.search("z!", text="zebra")] == [(NEW,)]


def interleave(monkeypatch, outer, inner, is_turn):
    """Run `outer`, and the whole of `inner` just before the first of its requests that `is_turn` picks."""
    real, waiting = Client.request, [inner]

    def request(client, method, path, body=None, **options):
        if waiting and is_turn(path, body if isinstance(body, bytes) else b""):
            waiting.pop()()
        return real(client, method, path, body, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Client, "request", request)
        outer()
    assert not waiting


@pytest.mark.parametrize(
    "step",
    [
        ("models-in/_bulk", b"deleting"),
        ("formulas/_mget", b""),
        ("formulas-in/_bulk", b"delete"),
        ("passages-in/_bulk", b"delete"),
        ("models-in/_bulk", b'"delete"'),
    ],
    ids=["notice", "sequence number", "formula", "passage", "end of notice"],
)
def test_an_occurrence_that_is_added_at_any_step_of_a_deletion_is_found(index, monkeypatch, step):
    index.add([OLD])
    interleave(
        monkeypatch,
        lambda: index.delete(["old"]),
        lambda: index.add([NEW]),
        lambda path, body: step[0] in path and step[1] in body,
    )
    assert_found(index)


def test_a_deletion_just_before_the_occurrence_is_written_is_undone(index, monkeypatch):
    index.add([OLD])
    interleave(
        monkeypatch,
        lambda: index.add([NEW]),
        lambda: index.delete(["old"]),
        lambda path, _: "occurrences-in/_bulk" in path,
    )
    assert_found(index)


def test_two_writers_that_count_alike_lose_no_row_from_a_scan(index, monkeypatch, rest, name):
    interleave(
        monkeypatch, lambda: index.add([OLD]), lambda: index.add([NEW]), lambda path, _: "_bulk" in path
    )
    hits = rest("GET", f"/{part(rest, name, 'occurrences')}/_search")["hits"]["hits"]
    assert len({hit["_source"]["serial"] for hit in hits}) == 2


def test_verify_finds_a_hole_and_adding_again_mends_it(index, rest, name):
    index.add([NEW])
    for lost in ("formula", "passage"):
        holder = part(rest, name, f"{lost}s")
        [hit] = rest("GET", f"/{holder}/_search")["hits"]["hits"]
        rest("DELETE", f"/{holder}/_doc/{hit['_id']}", refresh="true")
        with pytest.raises(ForteError, match=f"'new' has lost its {lost}"):
            index.verify()
        assert index.add([NEW]).replaced == 1
        assert_found(index)


def test_the_alias_covers_every_index_and_finds_only_formulas(server, name, rest):
    rebuild(f"{server}/{name}", [OLD, NEW], encoders=["bpit"])
    assert rest("GET", f"/{name}/_alias").keys() == rest("GET", f"/{name}-forte-*/_alias").keys()
    assert rest("GET", f"/{name}/_count")["count"] == 1
    lines = Index.open(f"{server}/{name}").explain_query("z!")
    responses = rest("POST", f"/{name}/_msearch", lines)["responses"]
    assert [(len(own["hits"]["hits"]), own["_shards"]["failed"]) for own in responses] == [(1, 0)] * 2


def test_unknown_metadata_is_kept_and_damaged_metadata_is_replaced(index, server, name, rest):
    formulas = part(rest, name, "formulas")

    def metadata():
        return rest("GET", f"/{formulas}/_mapping")[formulas]["mappings"]["_meta"]["forte"]

    rest("PUT", f"/{formulas}/_mapping", {"_meta": {"forte": metadata() | {"later": 1}}})
    index.set_weight(0)
    assert metadata()["later"] == 1
    rest("PUT", f"/{formulas}/_mapping", {"_meta": {}})
    with pytest.raises(ForteError, match=r"damaged.*--replace"):
        index.info()
    rebuild(f"{server}/{name}", [NEW], encoders=[])
    assert_found(index)
    assert formulas not in rest("GET", f"/{name}-forte-*/_alias")
