"""What is particular to a cluster. The server is real; a proxy in front of it only injects faults."""

import json
import shutil
import socket
import threading
from importlib.resources import files

import pytest
from toy import build, counts

from forte import ForteError, Index, Occurrence
from forte.encoders.models import SHIPPED
from forte.retriever.records import Report
from forte.retriever.sources import Sources
from forte.retriever.stores.opensearch import client, models
from forte.retriever.stores.opensearch.address import looks_remote, parse_address
from forte.retriever.stores.opensearch.queries import MAX_CLAUSES
from forte.retriever.stores.protocol import Layout

ROWS = [Occurrence(str(number), f"x^{{{number}}}+y") for number in range(30)]
BUSY = {"type": "rejected_execution_exception", "reason": "the queue is full"}


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    for name in ("FORTE_USERNAME", "FORTE_API_KEY", "FORTE_AWS_REGION", "FORTE_TIMEOUT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(client, "READ_PATIENCE", 0.2)
    monkeypatch.setattr(client, "WRITE_PATIENCE", 1.0)


@pytest.fixture
def name(server, new_name):
    """The name of an index that holds ROWS."""
    name = new_name()
    build(f"{server}/{name}", ROWS, on_skip=print)
    return name


def indices(rest, name):
    return sorted(rest("GET", f"/{name}*/_alias"))


def test_shards_rank_as_the_embedded_store_does(server, new_name, rest, tmp_path):
    name = new_name()
    with (
        Index.create(f"{server}/{name}", shards=3, replicas=0) as remote,
        Index.create(tmp_path / "i") as local,
    ):
        remote.add(Sources([], "sample"))
        local.add(Sources([], "sample"))
        for row in list(Sources([], "sample"))[::30]:
            assert remote.search(row.formula) == local.search(row.formula)
    [settings] = rest("GET", f"/{name}-*-formulas/_settings").values()
    assert [settings["settings"]["index"][f"number_of_{what}"] for what in ("shards", "replicas")] == [
        "3",
        "0",
    ]


def test_adding_may_repeat_the_layout_but_not_change_it(server, name):
    location = f"{server}/{name}"
    assert build(location, ROWS, on_skip=print, layout=Layout(shards=1)) == Report(unchanged=30)
    with pytest.raises(ForteError, match="other shards or replicas"):
        build(location, ROWS, on_skip=print, layout=Layout(shards=2))
    build(location, ROWS, on_skip=print, layout=Layout(2, 0), replace=True)
    assert build(location, ROWS, on_skip=print, layout=Layout(shards=2)) == Report(unchanged=30)


def test_paths_and_vectors_share_an_index_and_a_round_trip(name, proxy, rest):
    [mapping] = rest("GET", f"/{name}-*-formulas/_mapping").values()
    fields = mapping["mappings"]["properties"]
    assert (fields["paths"]["type"], fields["vector_0"]["type"]) == ("text", "knn_vector")
    relay = proxy()
    index = Index.open(f"{relay.url}/{name}").ablated("names")  # A concept's forms are asked for apart.
    index.search("x^2+y")
    [sent] = [request.body for request in relay.seen if "formulas/_msearch" in request.path]
    assert b"function_score" in sent and b"script" not in sent and b'"knn"' in sent
    assert sent.decode() == index.explain_query("x^2+y")


def test_a_long_query_keeps_its_rarest_terms_and_some_that_others_hold(server, name):
    long = "+".join(f"x^{{{number}}}" for number in range(300))
    with Index.open(f"{server}/{name}") as index:
        index.add([long])
        search = json.loads(index.explain_query(long, weight=0).splitlines()[1])
        assert len(index.search(long, k=100, weight=0)) == len(ROWS) + 1
    shared = search["query"]["function_score"]["query"]["bool"]
    clauses = shared["must"]["bool"]["should"] + shared["should"]
    boosts = [clause["term"]["paths"]["boost"] for clause in clauses]
    assert len(boosts) == MAX_CLAUSES and boosts.count(max(boosts)) >= 100


@pytest.mark.parametrize(
    "template", ["opensearch-formulas", "occurrences", "passages", "documents", "models"]
)
def test_a_template_can_be_put_as_it_is(rest, template):
    body = json.loads((files("forte") / "index_templates" / f"{template}.json").read_text())
    simulated = rest("POST", "/_index_template/_simulate", body)["template"]
    assert simulated["mappings"]["properties"].keys() == body["template"]["mappings"]["properties"].keys()


def test_replacing_leaves_one_generation(server, name, rest):
    old = indices(rest, name)
    build(f"{server}/{name}", ROWS[:3], on_skip=print, replace=True)
    new = indices(rest, name)
    assert len(new) == 5 and set(new).isdisjoint(old)
    with pytest.raises(ForteError, match="left as it was"):
        build(f"{server}/{name}", [], on_skip=print, replace=True)
    assert indices(rest, name) == new


def test_what_forte_did_not_make_is_never_touched(server, name, new_name, rest):
    foreign, alias, lookalike = new_name(), new_name(), f"{name}-forte-0123abcd-formulas"
    rest("PUT", f"/{foreign}", {"aliases": {alias: {}}})
    [mapping] = rest("GET", f"/{name}-*-formulas/_mapping").values()
    backup = {"mappings": {"_meta": mapping["mappings"]["_meta"]}}
    rest("PUT", f"/{lookalike}", backup)
    for taken in (foreign, alias, lookalike):
        with pytest.raises(ForteError, match=r"not a forte index|a part or a copy"):
            build(f"{server}/{taken}", ROWS, on_skip=print, replace=True)
    build(f"{server}/{name}", ROWS, on_skip=print, replace=True)
    assert indices(rest, foreign) == [foreign] and lookalike in indices(rest, name)


def test_a_killed_builds_leftovers_go_with_the_next_replacement(name, proxy, rest):
    relay = proxy()

    def dying():
        yield from ROWS
        relay.fault = lambda request: (400, {"error": {"reason": "unplugged"}})

    with pytest.raises(ForteError, match="unplugged"):
        build(f"{relay.url}/{name}", dying(), on_skip=print, replace=True)
    assert len(indices(rest, name)) == 10
    relay.fault = lambda request: None
    build(f"{relay.url}/{name}", ROWS, on_skip=print, replace=True)
    assert len(indices(rest, name)) == 5


def test_a_second_machine_gets_the_model_from_the_cluster(server, new_name, rest, tmp_path, monkeypatch):
    monkeypatch.setattr(models, "_PIECE", 300_000)
    own = shutil.copytree(SHIPPED["forte"], tmp_path / "own")
    (own / "model.json").write_text((own / "model.json").read_text() + " ")
    name = new_name()
    build(f"{server}/{name}", ROWS, on_skip=print, encoders=[own])
    shutil.rmtree(own)
    assert Index.open(f"{server}/{name}").search("x^7+y", weight=1)[0].occurrences[0].id == "7"

    shutil.rmtree(tmp_path / "cache")
    [copy] = [index for index in indices(rest, name) if index.endswith("models")]
    checksum = rest("GET", f"/{copy}/_mapping")[copy]["mappings"]["_meta"]["forte"]["encoders"][0]["checksum"]
    rest("DELETE", f"/{copy}/_doc/{checksum}%2Fencoder.onnx%2F2")
    with pytest.raises(ForteError, match=f"checksum {checksum[:12]}.*damaged"):
        Index.open(f"{server}/{name}")
    rest("DELETE", f"/{copy}")
    with pytest.raises(ForteError, match=f"checksum {checksum[:12]}.*deleted"):
        Index.open(f"{server}/{name}")


def test_a_newer_format_is_refused(server, name, rest):
    rest("PUT", f"/{name}/_mapping", {"_meta": {"forte": {"format": 3}}})
    with pytest.raises(ForteError, match="upgrade forte"):
        Index.open(f"{server}/{name}")


def test_rejected_requests_and_items_are_sent_again(new_name, proxy):
    relay = proxy()
    sizes = []

    def busy(request):
        if "occurrences-in/_bulk" not in request.path:
            return None
        lines = request.body.splitlines(keepends=True)
        sizes.append(len(lines) // 2)
        if len(sizes) == 1:
            return 429, {"error": BUSY}
        status, answer = request.forward(
            b"".join(lines[:20])
        )  # Ten items get in, and the rest are turned away.
        return status, {
            "items": answer["items"] + [{"create": {"status": 429, "error": BUSY}}] * (sizes[-1] - 10)
        }

    relay.fault = busy
    location = f"{relay.url}/{new_name()}"
    assert build(location, ROWS, on_skip=print) == Report(added=30)
    assert sizes == [30, 30, 20, 10] and counts(Index.open(location)) == (30, 30)


def test_a_write_whose_answer_was_lost_is_not_counted_twice(name, proxy):
    relay = proxy()
    lost = []

    def lose_once(request):
        if "occurrences-in/_bulk" in request.path and not lost:
            lost.append(request.forward())
            return 503, {"error": {"reason": "the node is closing"}}

    relay.fault = lose_once
    assert Index.open(f"{relay.url}/{name}").add(["z!"]) == Report(added=1) and lost


@pytest.mark.parametrize(
    ("status", "error", "message"),
    [
        (429, BUSY, "overloaded"),
        (400, {"type": "mapper_parsing_exception", "reason": "bad field"}, "bad field"),
    ],
)
def test_one_failed_item_fails_the_command(name, proxy, status, error, message):
    relay = proxy()
    relay.fault = lambda request: (
        "_bulk" in request.path and (200, {"items": [{"create": {"status": status, "error": error}}]})
    )
    index = Index.open(f"{relay.url}/{name}")
    with pytest.raises(ForteError, match=message):
        index.add([("new", "z!")])
    assert index.get(["new"]) == {}


def test_a_formula_whose_occurrence_was_never_written_is_no_hit(name, proxy):
    relay = proxy()
    relay.fault = lambda request: (
        "occurrences-in/_bulk" in request.path and (400, {"error": {"reason": "no"}})
    )
    index = Index.open(f"{relay.url}/{name}")
    with pytest.raises(ForteError):
        index.add(["z!"])
    index.delete([])  # Ending a write makes everything searchable.
    assert index.info().formulas == 31 and [hit.match for hit in index.search("z!", k=2)] == ["similar"] * 2


def test_a_disk_block_is_reported_and_not_retried(name, proxy, rest):
    # This is the block that the flood-stage watermark sets.
    rest("PUT", f"/{name}/_settings", {"index.blocks.read_only_allow_delete": True})
    relay = proxy()
    with pytest.raises(ForteError, match="disk watermark"):
        Index.open(f"{relay.url}/{name}").add(["z!"])
    assert sum("_bulk" in request.path for request in relay.seen) == 1


@pytest.mark.parametrize(
    ("path", "change", "message"),
    [
        ("formulas/_msearch", {"_shards": {"total": 2, "successful": 1, "failed": 1}}, "1 of 2 shards"),
        ("occurrences/_msearch", {"_shards": {"total": 2, "successful": 1, "failed": 0}}, "1 of 2 shards"),
        ("formulas/_msearch", {"timed_out": True}, "timed out"),
        ("formulas/_msearch", {"status": 503, "error": {"reason": "all shards failed"}}, "all shards failed"),
        ("_mtermvectors", {"error": {"reason": "no shard available"}}, "no shard available"),
    ],
)
def test_a_partial_answer_is_an_error(name, proxy, path, change, message):
    def spoil(request):
        if path in request.path:
            status, answer = request.forward()
            (answer.get("responses") or answer["docs"])[-1].update(change)
            return status, answer

    relay = proxy()
    relay.fault = spoil
    with pytest.raises(ForteError, match=message):
        Index.open(f"{relay.url}/{name}").search("x^2+y")


def test_a_slow_server_times_out(name, proxy, monkeypatch):
    monkeypatch.setenv("FORTE_TIMEOUT", "0.2")
    relay, released = proxy(), threading.Event()
    relay.fault = lambda request: released.wait(30) and None
    with pytest.raises(ForteError, match=r"did not answer within 0\.2 s"):
        Index.open(f"{relay.url}/{name}")
    released.set()


def test_a_server_that_is_down_and_the_next_one_listed(server, name):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # Ours, and not listening.
        down = f"127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(ForteError, match=f"cannot reach http://{down}.*refused"):
            Index.open(f"http://{down}/{name}")
        index = Index.open(f"{server.replace('://', f'://{down},')}/{name}")
        assert [index.search("x^7+y")[0].match for _ in range(3)] == ["exact"] * 3


def test_a_server_without_the_plugin(new_name, proxy, rest):
    relay, name = proxy(), new_name()
    unknown = {
        "type": "settings_exception",
        "reason": "unknown setting [index.knn] please check that any ...",
    }
    relay.fault = lambda request: (
        request.command == "PUT" and b'"knn"' in request.body and (400, {"error": unknown})
    )
    with pytest.raises(ForteError, match="lacks the k-NN plugin"):
        Index.create(f"{relay.url}/{name}")
    assert indices(rest, name) == []
    assert Index.create(f"{relay.url}/{name}", encoders=[]).add(["x"]).added == 1


@pytest.mark.parametrize("answer", [b"<html>Welcome</html>", {"hello": "world"}, [1]])
def test_another_kind_of_server(proxy, answer):
    relay = proxy()
    relay.fault = lambda request: (200, answer)
    with pytest.raises(ForteError, match=r"does not answer as|not a forte index"):
        Index.open(f"{relay.url}/name")


def test_a_wrong_scheme_or_prefix_is_named(server, name):
    with pytest.raises(ForteError, match="no TLS, write http://"):
        Index.open(f"{server.replace('http:', 'https:')}/{name}")
    with pytest.raises(ForteError, match="no handler found"):
        Index.open(f"{server}/prefix/{name}")


@pytest.mark.parametrize(
    "location",
    [
        *(f"{start}me:hunter2@host:9200/name" for start in ("", "htp://", "http:/", "http//")),
        *(
            f"http://me:hunter2@host{end}"
            for end in ("", "/", ":port/name", ":99999/name", "/Name", "/*", "/a,b", "/_all")
        ),
        "http://me:hunter2/name",
    ],
)
def test_a_malformed_address_is_refused_without_repeating_it(location):
    assert looks_remote(location)
    with pytest.raises(ForteError) as raised:
        parse_address(location)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("folder", ["index", "/tmp/a:b@c", "C:/index", "me@work/index", "//share/index"])
def test_a_folder_is_not_taken_for_an_address(folder):
    assert not looks_remote(folder)


def test_elasticsearch_gets_its_own_mapping_and_query(name, new_name, proxy):
    """No Elasticsearch runs here, so this checks only what forte sends when a server says that it is one."""
    relay = proxy()
    relay.fault = lambda request: request.path == "/" and (200, {"version": {"number": "9.1.0"}})
    with pytest.raises(ForteError, match="dense_vector"):  # which the real server behind the proxy lacks
        Index.create(f"{relay.url}/{new_name()}")
    body = json.loads([request.body for request in relay.seen if request.command == "PUT"][-1])
    vector = body["mappings"]["properties"]["vector_0"]
    assert (vector["type"], vector["dims"], vector["element_type"]) == ("dense_vector", 128, "byte")
    assert "knn" not in body["settings"]

    def relabel(request):
        status, answer = request.forward()
        return status, json.loads(json.dumps(answer).replace('"opensearch"', '"elasticsearch"'))

    relay.fault = relabel
    knn = json.loads(Index.open(f"{relay.url}/{name}").explain_query("x", k=500).splitlines()[-1])["knn"]
    assert (knn["field"], len(knn["query_vector"]), knn["k"], knn["num_candidates"]) == (
        "vector_0",
        128,
        500,
        500,
    )

    relay.fault = lambda request: request.path == "/" and (200, {"version": {"number": "7.17.0"}})
    with pytest.raises(ForteError, match=r"needs 8\.6 or later"):
        Index.create(f"{relay.url}/{new_name()}")


@pytest.mark.parametrize("word", ["docs", "responses", "error", "timed_out"])
def test_an_index_may_be_named_as_a_key_of_the_servers_answers(word, new_name, proxy, rest):
    """The proxy gives a real index that name, which other users of the server may have taken."""
    relay, name = proxy(), new_name()
    rest("PUT", f"/{name}")

    def rename(request):
        request.path = request.path.replace(f"/{word}", f"/{name}")
        status, answer = request.forward()
        return status, {word if key == name else key: value for key, value in answer.items()}

    relay.fault = rename
    with pytest.raises(ForteError, match="not a forte index; choose another name"):
        Index.open(f"{relay.url}/{word}")
    assert word in client.Client(parse_address(f"{relay.url}/{word}")).request("GET", f"/{word}")
