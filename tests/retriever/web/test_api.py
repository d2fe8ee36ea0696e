"""The JSON API, through HTTP."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from forte import Index
from forte.retriever.sources import Sources
from forte.retriever.web.guards import LONGEST_BODY

CUBES = "a^3+b^3+c^3-3abc"
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def api(serving, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    Index.build(folder, corpus="sample")
    with serving("--index", folder) as server:
        yield server


def test_twenty_clients_get_what_one_does_on_either_store(serving, new_location):
    location, rows = new_location(), list(Sources([], "sample"))[:60]
    with Index.create(location) as index:
        index.add(rows)
    queries = [row.formula for row in rows[:20]]
    with serving("--index", location) as server, ThreadPoolExecutor(20) as clients:
        alone = [server.get("/api/search", q=query).body for query in queries]
        together = list(clients.map(lambda query: server.get("/api/search", q=query).body, queries * 3))
        assert server.get("/api/health").body["occurrences"] == 60
    assert together == alone * 3
    assert [answer["hits"][0]["formula"] for answer in alone] == queries


def test_search_and_parse(api):
    asked = {"q": CUBES, "k": 2, "match": ["renamed", "part"], "text": "cubes", "weight": 0.5}
    answer = api.get("/api/search", **asked).body
    hit = answer["hits"][0]
    assert (hit["match"], len(hit["renaming"]), hit["mathml"][:5]) == ("renamed", 3, "<math")
    parsed = api.get("/api/parse", q="(a>b").body
    assert (parsed["latex"], len(parsed["warnings"]), parsed["tree"]["label"]) == ("b < a", 1, "<")
    assert (api.post("/api/search", **asked).body, api.post("/api/parse", q="(a>b").body) == (answer, parsed)
    paths = api.get("/openapi.json").body["paths"]
    assert paths["/api/search"].keys() == paths["/api/parse"].keys() == {"get", "post"}


def test_the_syntax_is_latex_unless_another_is_asked_for(api):
    def reading(**asked):
        return api.get("/api/search", **asked).body["reading"]

    assert reading(q="sqrt(x)")["syntax"] == "latex"
    assert reading(q="x**10", syntax="auto")["syntax"] == "typed"
    mixed = reading(q="sum of cubes $x^3$", syntax="auto")
    assert (mixed["words"], mixed["formulas"]) == ("sum of cubes", [["x^3"]])
    assert api.get("/api/parse", q="sqrt(x)", syntax="typed").body["latex"] == r"\sqrt{x}"
    assert api.get("/api/parse", q="sum of cubes", syntax="words").body["tree"] == {}


def test_an_equivalent_hit_has_a_reason(api):
    [hit] = api.post("/api/search", q="m=E/c^2", match="equivalent", k=1).body["hits"]
    assert hit["match"] == "equivalent" and hit["reason"]


def test_pages_agree(api):
    def page(offset, k):
        return api.get("/api/search", q="x^2+y^2", offset=offset, k=k).body["hits"]

    assert page(0, 3) + page(3, 4) == page(0, 7) and len(page(0, 7)) == 7


def test_a_query_too_long_for_a_url_is_posted(api):
    mathml = f"<math><msup><mi>x</mi>{' ' * 1_000_000}<mn>2</mn></msup></math>"
    assert api.post("/api/parse", q=mathml).body["latex"] == "x^{2}"
    assert api.post("/api/search", q=mathml).body["hits"] == api.get("/api/search", q="x^2").body["hits"]


@pytest.mark.parametrize(
    ("parameters", "status", "cause"),
    [
        ({}, 400, "empty"),
        ({"q": "\\" * 20_001}, 400, "too long"),
        ({"q": "x", "match": "same"}, 400, "no kind of match"),
        ({"q": "x", "k": 1001}, 422, "k:"),
        ({"q": "x", "weight": "nan"}, 422, "weight"),
        ({"q": "x", "syntax": "tex"}, 422, "syntax"),
        ({"q": "x", "offset": -1}, 422, "offset"),
        ({"q": "x", "where": "tags"}, 400, "not a filter"),
        ({"q": "x", "where": "colour=red"}, 400, "no field 'colour'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_told_why(api, parameters, status, cause):
    for answer in api.get("/api/search", **parameters), api.post("/api/search", **parameters):
        assert answer.status == status and cause in answer.body["detail"]


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        ('{"q": "x", "were": {}}', JSON, 422, "were"),
        ('{"q": "x", "where": 7}', JSON, 400, "a filter must be"),
        ('{"q": "x", "where": {"\\ud800": 1}}', JSON, 400, "no field"),
        ('{"q": ', JSON, 422, "body: JSON"),
        ("[]", JSON, 422, "body:"),
        ("q=x", {"Content-Type": "application/x-www-form-urlencoded"}, 415, "application/json"),
        (None, JSON | {"Content-Length": str(LONGEST_BODY + 1)}, 413, "8,000,000 bytes"),
        ([b" " * LONGEST_BODY, b"{}"], JSON, 413, "8,000,000 bytes"),  # in chunks
    ],
    ids=lambda value: str(value) if isinstance(value, int) else "",
)
def test_a_bad_body_is_told_why(api, body, headers, status, cause):
    answer = api.send("POST", "/api/search", body, headers)
    assert answer.status == status and cause in answer.body["detail"]


@pytest.mark.parametrize("path", ["/api/search", "/api/parse"])
def test_text_that_is_not_unicode_is_the_clients_fault(api, path):
    assert api.post(path, q="x+\ud800").status in (400, 422)
    assert api.post("/api/search", q="x", text="a\udfff").status in (400, 422)


def test_by_default_no_other_site_can_read_an_answer(api):
    assert api.send("GET", "/api/health", headers={"Host": "example.org"}).status == 400
    headers = api.send("GET", "/api/health", headers={"Origin": "https://example.org"}).headers
    assert "access-control-allow-origin" not in headers and headers["x-content-type-options"] == "nosniff"


def test_documents_under_a_filter_that_no_request_can_lift(serving, new_location):
    posts = [
        {
            "id": 1,
            "title": "Open",
            "body": "A walrus shows that $a^2+b^2=c^2$.",
            "group": "public",
            "year": 2020,
        },
        {"id": 2, "title": "Old", "body": "A walrus and $x+1$.", "group": "public", "year": 1999},
        {"id": 3, "title": "Secret", "body": "The walrus exam: $a^{2}+b^{2}=c^{2}$.", "group": "staff"},
    ]
    with Index.create(location := new_location()) as index:
        index.add_documents(posts)
    with serving("--index", location, "--where", "group=public") as server:
        answer = server.get("/api/documents", q="walrus $x^2+y^2=z^2$").body
        first = answer["hits"][0]
        assert [hit["id"] for hit in answer["hits"]] == ["1", "2"] and answer["reading"]["words"] == "walrus"
        assert (first["title"], first["snippet"]) == ("Open", posts[0]["body"])
        assert (first["fields"], first["formulas"][0]["match"]) == (
            {"group": "public", "year": 2020},
            "renamed",
        )
        older = server.post("/api/documents", q="walrus", where={"year": {"lt": 2000}}).body
        assert [hit["id"] for hit in older["hits"]] == ["2"]
        for route in ("/api/documents", "/api/search", "/api/page/documents", "/api/page/formulas"):
            asked = {"q": "a^{2}+b^{2}=c^{2}", "k": 10, "offset": 0}
            assert server.get(route, **asked, where="group=staff").body["hits"] == []
            assert "Secret" not in str(server.get(route, **asked).body)
        assert server.get("/api/page/passages", document="3", start=0, end=1).status == 400
        assert server.get("/api/page/values", field="group").body == ["public"]
