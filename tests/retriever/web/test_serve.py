"""`forte serve` in a process of its own, through HTTP and in a browser."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from forte import Index, Occurrence
from forte.retriever.sources import Sources

CUBES = "a^3+b^3+c^3-3abc"
MARKUP = "<img src=x onerror=alert(1)>"
ODD = [
    Occurrence("odd", rf"q_7+\text{{{MARKUP}}}", MARKUP, url="javascript:alert(1)"),
    Occurrence("linked", rf"q_7 + \text{{{MARKUP}}}", "Linked", url="https://example.org/a?b=1"),
]


@contextmanager
def serving(location):
    with Index.create(location) as index:
        index.add([*Sources([], "sample"), *ODD])
    command = [sys.executable, "-m", "forte", "serve", "--port", "0", "--index", str(location)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as url:
        yield url


def get(url, headers=None, **parameters):
    request = Request(f"{url}?{urlencode(parameters, doseq=True)}", headers=headers or {})
    try:
        with build_opener(ProxyHandler({})).open(request) as response:
            return response.status, json.load(response)
    except HTTPError as error:
        return error.code, error.read().decode()


def test_twenty_clients_get_what_one_does_on_either_store(new_location):
    queries = [row.formula for row in Sources([], "sample")][:20]
    with serving(new_location()) as url, ThreadPoolExecutor(20) as clients:
        alone = [get(f"{url}/api/search", q=query) for query in queries]
        together = list(clients.map(lambda query: get(f"{url}/api/search", q=query), queries * 5))
        assert get(f"{url}/api/health")[1]["occurrences"] == 300
    assert together == alone * 5
    assert [answer["hits"][0]["formula"] for _, answer in alone] == queries


def test_search_and_parse(url):
    _, answer = get(f"{url}/api/search", q=CUBES, k=2, match=["renamed", "part"], text="cubes", weight=0.5)
    hit = answer["hits"][0]
    assert (hit["match"], len(hit["renaming"]), hit["mathml"][:5]) == ("renamed", 3, "<math")
    _, parsed = get(f"{url}/api/parse", q="(a>b")
    assert (parsed["latex"], len(parsed["warnings"]), parsed["tree"]["label"]) == ("b < a", 1, "<")
    assert set(get(f"{url}/openapi.json")[1]["paths"]) == {"/api/search", "/api/parse", "/api/health"}


@pytest.mark.parametrize(
    ("parameters", "status", "cause"),
    [
        ({}, 400, "empty"),
        ({"q": "\\" * 20_001}, 400, "too long"),
        ({"q": "x", "match": "same"}, 400, "no kind of match"),
        ({"q": "x", "k": 1001}, 422, "k:"),
        ({"q": "x", "weight": "nan"}, 422, "weight"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_told_why(url, parameters, status, cause):
    code, body = get(f"{url}/api/search", **parameters)
    assert code == status and cause in json.loads(body)["detail"]


def test_on_loopback_only_loopback_names_are_answered(url):
    assert get(f"{url}/api/health", {"Host": "example.org"})[0] == 400


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "the page is tested in chromium, which is absent"
        )
    playwright = pytest.importorskip("playwright.sync_api", reason="the page's tests need the dev extra")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, url):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    faults = []
    page.on("request", lambda request: request.url.startswith((url, "data:")) or faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    yield page
    page.close()
    assert faults == []


def test_a_search_by_keyboard_on_a_phone(page, url):
    page.goto(url)
    page.wait_for_selector("#size:has-text('formulas')")
    page.keyboard.type(CUBES)
    page.wait_for_selector("#preview math mi:nth-of-type(3)")
    page.keyboard.press("Enter")
    holder = page.locator("#hits > li", has_text="Circulant determinant")
    assert holder.locator(".kind").inner_text() == "contains the query"
    assert "".join(holder.locator(".matched").all_text_contents()) == "a3+b3+c3−3abc"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for key in ("Tab", "Tab", "Tab", "Tab", "End"):
        page.keyboard.press(key)
    page.wait_for_url(re.compile(r"\?q=a%5E3.*&weight=1$"))
    page.reload()
    page.wait_for_selector("#hits > li")
    assert (page.input_value("#q"), page.input_value("#weight")) == (CUBES, "1")
    page.go_back()
    page.wait_for_selector("#hits > li", state="detached")


def test_the_corpus_stays_text(page, url):
    page.goto(f"{url}/?{urlencode({'q': ODD[0].formula})}")
    first = page.locator("#hits > li").first
    assert first.locator(".title").inner_text() == MARKUP
    assert "<img" in first.locator("math").text_content() and page.locator("img").count() == 0
    assert [link.get_attribute("href") for link in first.locator("a").all()] == [ODD[1].url]


def test_the_api_docs_need_nothing_from_outside(page, url):
    page.goto(f"{url}/docs")
    assert page.wait_for_selector("[data-path='/api/parse']")
