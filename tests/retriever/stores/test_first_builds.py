"""Builds that race. Whichever ends well has kept its rows, and the index stays usable."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from forte import ForteError, Index
from forte.retriever import index as index_module
from forte.retriever.stores.opensearch import aliases
from forte.retriever.stores.opensearch.address import parse_address
from forte.retriever.stores.opensearch.client import Client


@pytest.fixture
def build(tmp_path):
    """Builds from a table of one row, whose id is `name`."""

    def build(location, name, **options):
        table = tmp_path / f"{name}.tsv"
        table.write_text(f"id\tformula\n{name}\t{name}^2+1\n")
        return Index.build(location, table, encoders=[], **options)

    return build


def held(location):
    with Index.open(location) as index:
        index.verify()
        return "".join(sorted(index.get(["a", "b"])))


def before_request(monkeypatch, step, other):
    """Run the whole of `other` just before the first request whose method and path hold `step`."""
    real, waiting = Client.request, [other]

    def request(client, method, path, *body, **options):
        if waiting and step in f"{method} {path}":
            waiting.pop()()
        return real(client, method, path, *body, **options)

    monkeypatch.setattr(Client, "request", request)


def test_an_index_that_appears_after_the_plan_is_added_to(new_location, build, monkeypatch):
    location, real = new_location(), index_module.apply

    def late(*arguments):
        monkeypatch.setattr(index_module, "apply", real)
        build(location, "b")
        return real(*arguments)

    monkeypatch.setattr(index_module, "apply", late)
    assert build(location, "a").added == 1
    assert held(location) == "ab"


@pytest.mark.parametrize(
    ("step", "replace", "expected"),
    [("/_search_shards", False, "ab"), ("POST /_aliases", True, "a")],
)
def test_a_first_build_that_is_overtaken_starts_again(
    server, new_name, rest, build, monkeypatch, step, replace, expected
):
    name = new_name()
    before_request(monkeypatch, step, lambda: build(f"{server}/{name}", "b"))
    build(f"{server}/{name}", "a", replace=replace)
    assert held(f"{server}/{name}") == expected
    assert len(rest("GET", f"/{name}-forte-*/_alias")) == 5


def test_a_draft_that_another_build_has_rejected_never_goes_live(server, new_name, rest, build, monkeypatch):
    name = new_name()
    build(location := f"{server}/{name}", "b")
    client = Client(parse_address(location))

    def reject_all():
        for id in {aliases.find_live(client).id, *aliases.undecided(client)}:
            aliases.reject(client, id)

    before_request(monkeypatch, "POST /_aliases", reject_all)
    with pytest.raises(ForteError, match="another build"):
        build(location, "a", replace=True)
    assert held(location) == "b" and len(rest("GET", f"/{name}-forte-*/_alias")) == 5


def test_of_two_that_create_at_once_one_is_refused(new_location):
    location = new_location()

    def create(name):
        try:
            with Index.create(location, encoders=[]):
                return name
        except ForteError as error:
            assert "an index already" in str(error) or "another process" in str(error)
            return ""

    with ThreadPoolExecutor() as threads:
        assert "".join(threads.map(create, "ab")) in ("a", "b")
    assert held(location) == ""


def test_first_builds_at_once_on_a_cluster_all_keep_their_rows(server, new_name, build):
    location = f"{server}/{new_name()}"
    with ThreadPoolExecutor() as threads:
        list(threads.map(build, [location] * 2, "ab"))
    assert held(location) == "ab"
