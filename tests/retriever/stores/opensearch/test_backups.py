"""Snapshots and restores, by the server's own API."""

import secrets

import pytest
from opensearchpy import TransportError

from forte import ForteError, Index, Occurrence

ROWS = [Occurrence(str(n), f"x^{{{n}}}+y", "Powers", context=f"passage {n}") for n in range(5)]


@pytest.fixture(scope="module")
def saved(server, rest, delete):
    """A snapshot of an index's alias. The index is gone, so each test restores what it needs."""
    [node] = rest("GET", "/_nodes/_local/settings")["nodes"].values()
    if not node["settings"]["path"].get("repo"):
        pytest.skip("the server has no path.repo for snapshots; one from scripts/opensearch has")
    name = f"test-{secrets.token_hex(4)}"
    snapshot = f"/_snapshot/{name}/nightly"
    rest("PUT", f"/_snapshot/{name}", {"type": "fs", "settings": {"location": name}})
    with Index.create(f"{server}/{name}") as index:
        index.add(ROWS)
        hits = index.search("x^3+y", text="passage")
    rest("PUT", snapshot, {"indices": name, "include_global_state": False}, wait_for_completion="true")
    delete(f"{name}-forte-*")
    yield name, snapshot, hits
    rest("DELETE", snapshot)
    rest("DELETE", f"/_snapshot/{name}")


@pytest.fixture
def restore(saved, rest, delete):
    name, snapshot, _ = saved

    def restore(renamed="$1", **options):
        body = {"rename_pattern": "(.+)", "rename_replacement": renamed, **options}
        answer = rest("POST", f"{snapshot}/_restore", body, wait_for_completion="true")
        assert answer["snapshot"]["shards"]["failed"] == 0

    yield restore
    delete(f"{name}-forte-*,copy-{name}-forte-*")


@pytest.mark.parametrize(
    ("start", "aliases", "opened_as"),
    [
        ("", True, ""),
        ("", False, ""),
        ("copy-", False, "copy-"),
        ("copy-", True, "copy-"),
        ("copy-", True, ""),
    ],
)
def test_a_restored_index_is_searched_written_and_replaced(
    server, rest, saved, restore, start, aliases, opened_as
):
    name, _, hits = saved
    restore(f"{start}$1", include_aliases=aliases)
    restored = rest("GET", f"/{start}{name}-forte-*/_alias").keys()
    with Index.open(f"{server}/{opened_as}{name}") as index:
        assert index.search("x^3+y", text="passage") == hits
        index.verify()
        assert index.add([("new", "z!")]).added == index.delete(["0"]) == 1
        assert index.search("z!")[0].match == "exact"
        assert rest("GET", f"/{opened_as}{name}/_alias").keys() == restored  # So it can be saved again.
        index.replace(["q"])
        assert index.info().formulas == 1
    # forte deletes only indices under the name that it was given.
    left = restored & rest("GET", f"/{start}{name}-forte-*/_alias").keys()
    assert left == (set() if start == opened_as else restored)


def test_a_copy_beside_the_original_is_independent_of_it(server, saved, restore):
    name = saved[0]
    restore()
    with pytest.raises(TransportError, match="more than one write index"):
        restore("copy-$1")
    restore("copy-$1", include_aliases=False)
    with Index.open(f"{server}/{name}") as original, Index.open(f"{server}/copy-{name}") as copy:
        copy.replace(["q"])
        assert (original.info().formulas, copy.info().formulas) == (len(ROWS), 1)


def test_a_restore_that_cannot_be_used_is_explained(server, delete, saved, restore):
    name = saved[0]
    restore("$1-old")
    with pytest.raises(ForteError, match="restore it again, and change only their start"):
        Index.open(f"{server}/{name}")
    delete(f"{name}-forte-*")
    Index.create(f"{server}/{name}", encoders=[]).close()
    restore()
    with pytest.raises(
        ForteError, match=rf"both {name}-forte-\w+-\* and {name}-forte-\w+-\*.*delete the one"
    ):
        Index.open(f"{server}/{name}")


def test_an_open_index_follows_a_restore(server, delete, saved, restore):
    name, _, hits = saved
    restore()
    with Index.open(f"{server}/{name}") as index:
        index.add([("new", "x^3+y")])
        assert index.search("x^3+y", text="passage") and index.get(["new"])
        delete(f"{name}-forte-*")
        restore()
        assert index.search("x^3+y", text="passage") == hits and not index.get(["new"])
