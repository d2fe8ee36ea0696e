"""The search page, in Chromium."""

import os
import re
import shutil
from urllib.parse import urlencode

import pytest
from printing import BINOMIAL, SAMPLE

from forte import Index, Occurrence

CUBES = "a^3+b^3+c^3-3abc"
MARKUP = "<img src=x onerror=alert(1)>"
LONG = "+".join(f"u_{{{n}}}" for n in range(30)) + r"+\sqrt{\frac{q^9}{w^7}}"
ODD = [
    Occurrence("odd", rf"q_7+\text{{{MARKUP}}}", MARKUP, url="javascript:alert(1)", context=MARKUP),
    Occurrence("linked", rf"q_7 + \text{{{MARKUP}}}", "Linked", url="https://example.org/a?b=1"),
    Occurrence("long", LONG, r"On $\alpha$"),
]
PAPER = "".join(
    [
        "\\section{Walruses}\n",
        *(f"Paragraph {n} has $t_{n}$.\n\n" for n in range(6)),
        "By convexity, $\\overline{z+w}=\\zeta^5$ holds for $y>7$.\n\n",
        *(f"Afterword {n} has $g^8+h^8$.\n\n" for n in range(8)),
    ]
)


@pytest.fixture(scope="module")
def url(serving, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    for year in ("2023", "2024"):
        (folder / "papers" / year / "paper").mkdir(parents=True)
        (folder / "papers" / year / "paper" / "main.tex").write_text(PAPER)
    with Index.create(folder / "index") as index:
        index.add_files(folder / "papers")
        index.add([*ODD, f"D={CUBES}", "x^2+y^2", *(f"x^2+{n}y" for n in range(2, 60))])
        index.add_documents(
            {"id": n, "title": f"Post {n}", "body": "A heron: $p^4+1$.", "year": n} for n in (1, 2)
        )
    with serving("--index", folder / "index") as server:
        yield server.url


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "the page is tested in chromium, which is absent"
        )
    playwright = pytest.importorskip("playwright.sync_api", reason="the page's tests need the dev extra")
    # It is shown none of the machine's mathematical fonts.
    fonts = tmp_path_factory.mktemp("fonts") / "fonts.conf"
    fonts.write_text(
        f"<fontconfig><dir>/usr/share/fonts</dir><cachedir>{fonts.parent}</cachedir>"
        "<selectfont><rejectfont><glob>*Math*</glob><glob>*math*</glob></rejectfont></selectfont></fontconfig>"
    )
    with playwright.sync_playwright() as driver:
        environment = os.environ | {"FONTCONFIG_FILE": str(fonts)}
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), env=environment)


@pytest.fixture
def page(browser):
    page = browser.new_page(
        viewport={"width": 360, "height": 700}, permissions=["clipboard-read", "clipboard-write"]
    )
    faults, local = [], ("http://127.0.0.1:", "data:")
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def visit(page, url):
    """Opens a search, and gives its results."""

    def visit(q, **parameters):
        page.goto(f"{url}/?{urlencode({'q': q} | parameters)}")
        page.wait_for_selector("#hits > li")
        return page.locator("#hits > li")

    return visit


def search(page, query):
    page.fill("#q", query)
    with page.expect_response(re.compile("page/(formulas|documents)")):
        page.keyboard.press("Enter")


def says(page, words, place="#status"):
    return page.wait_for_selector(f"{place}:has-text('{words}')")


def test_a_search_by_keyboard_on_a_phone(page, url):
    page.goto(url)
    says(page, "formulas", "#size")
    page.keyboard.type(CUBES)
    page.wait_for_selector("#preview math mi:nth-of-type(3)")
    page.keyboard.press("Enter")
    first = page.locator("#hits > li").first
    assert first.locator(".kind").inner_text() == "contains the query"
    assert "".join(first.locator(".matched").all_text_contents()) == "a3+b3+c3−3abc"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.go_back()
    page.wait_for_selector("#examples")


def test_a_hit_has_its_passage_its_path_and_a_way_to_read_on(page, visit):
    first = visit(r"\overline{z+w}=\zeta^5").first
    assert first.locator(".path").inner_text() == "2023/paper/main.tex:14"
    assert first.locator(".excerpt mark math").count() == 1 and first.locator(".excerpt math").count() == 2
    first.get_by_text("Read on").click()
    says(page, "Afterword 1", ".reader")
    first.get_by_text("Earlier").click()
    says(page, "Paragraph 2", ".reader")
    first.get_by_text("1 more place").click()
    assert says(page, "2024/paper/main.tex:14", ".others")


def test_all_the_places_of_a_formula_open(page, visit):
    first = visit("g^8+h^8").first
    for label in ("15 more places", "6 more places"):
        first.get_by_text(label).click()
    first.locator(".place").nth(15).wait_for()
    assert len(set(first.locator(".path").all_inner_texts())) == 16


def test_a_hit_is_copied_and_searched_for(page, visit):
    first = visit(CUBES).first
    first.get_by_text("Copy LaTeX").click()
    says(page, "Copied", "#hits")
    assert page.evaluate("navigator.clipboard.readText()") == f"D={CUBES}"
    first.get_by_text("Search for this").click()
    says(page, "exact", ".kind")
    assert page.input_value("#q") == f"D={CUBES}"


def test_the_reading_is_shown_and_can_be_changed(page, visit):
    visit("sqrt(x)**2")
    says(page, "typed mathematics (guessed)", "#syntax")
    page.wait_for_selector("#preview msup msqrt")
    page.select_option("#syntax", "latex")
    page.wait_for_selector("#preview msup", state="detached")
    page.fill("#q", "?alpha+1")
    assert says(page, "wildcard", "#warnings")


def test_documents_and_filters(page, visit):
    hits = visit("heron", list="documents")
    assert hits.locator(".title").all_inner_texts() == ["Post 1", "Post 2"]
    page.click("#open-further")
    page.fill("#value", "2")
    page.click("#add")
    says(page, "1 document in all")
    assert hits.locator(".title").all_inner_texts() == ["Post 2"] and "where=year%3D2" in page.url
    hits.get_by_text("Read on").click()
    says(page, "A heron", ".reader")
    visit("convexity")
    page.select_option("#folder", label="2024")
    page.wait_for_selector(".path:has-text('2023')", state="detached")
    assert {path[:4] for path in hits.locator(".path").all_inner_texts()} == {"2024"}


def test_the_served_font_stretches_brackets(page, url):
    page.goto(url)
    page.fill("#q", r"\begin{pmatrix}a\\b\\c\end{pmatrix}")
    page.wait_for_selector("#preview mtable")
    page.evaluate("document.fonts.ready")
    bracket, rows = (page.locator(f"#preview {part}").first.bounding_box() for part in ("mo", "mtable"))
    assert bracket["height"] > 0.8 * rows["height"]


def test_the_marked_part_of_a_long_formula_is_in_view(page, visit):
    first = visit(r"\sqrt{\frac{q^9}{w^7}}").first
    first.locator(".formula .more-left").wait_for()
    marks = [mark.bounding_box() for mark in first.locator(".formula .matched").all()]
    assert marks and all(0 < mark["x"] < 360 for mark in marks)
    assert first.locator(".formula :is(msqrt, mfrac).matched-sign").count() == 2
    assert first.locator(".title math").count() == 1


def test_kinds_of_match(page, visit):
    assert visit("x^2+y^2", match="contains").first.locator(".kind").inner_text() == "exact"
    search(page, "convexity")
    says(page, "does not apply to these words")
    assert visit("x^2+y^2", match="exact").count() == 1 and page.input_value("#match") == "exact"


def test_history_has_an_entry_for_each_search(page, visit):
    visit("x^2+y^2")
    entries = page.evaluate("history.length")
    page.fill("#q", " ")
    page.keyboard.press("Enter")
    says(page, "Type a formula", "#warnings")
    assert page.evaluate("history.length") == entries
    page.fill("#q", CUBES)
    page.click("#open-further")
    page.focus("#weight")
    page.keyboard.press("End")
    page.wait_for_url(re.compile("weight=1$"))
    page.go_back()
    page.wait_for_function("() => document.querySelector('#q').value == 'x^2+y^2'")


def test_more_results_keep_what_was_read(page, visit):
    hits = visit("x^2+y")
    says(page, "The best 20 formulas so far")
    before = hits.all_inner_texts()
    page.route("**/page/formulas*", lambda route: route.abort(), times=1)
    page.click("#more")
    says(page, "The server did not answer", ".fault")
    assert hits.count() == 20
    page.click("#more")
    says(page, "The best 40")
    assert hits.all_inner_texts()[:20] == before and page.locator(".paging .fault").count() == 0
    assert hits.nth(20).evaluate("item => item === document.activeElement")
    page.reload()
    assert says(page, "The best 40")


def test_a_search_needs_no_health_call_and_does_not_wait_for_ever(page, visit, url):
    page.route("**/api/health*", lambda route: route.abort())
    page.clock.install()
    with page.expect_request("**/page/formulas*") as asked:
        visit("x^2+y^2")
    assert "weight" not in asked.value.url and page.is_enabled("#weight")
    page.route("**/page/formulas*", lambda route: None, times=1)
    page.fill("#q", CUBES)
    page.keyboard.press("Enter")
    says(page, "Searching")
    page.clock.fast_forward(21_000)
    says(page, "did not answer within")
    page.get_by_text("Try again").click()
    assert "did not answer" not in says(page, "formulas").inner_text()


def test_a_pasted_comment_ends_with_its_line(page, url):
    page.goto(url)
    page.keyboard.insert_text("x^2 % a comment\n+y^2")
    page.keyboard.press("Enter")
    assert page.locator("#hits .formula").first.text_content() == "x2+y2"


def test_the_sample_says_so_teaches_and_gives_way(page, serving, tmp_path):
    with serving(cwd=tmp_path) as server:
        page.goto(server.url)
        page.wait_for_selector("#sample")
        for example in range(page.locator("#examples a").count()):
            page.locator("#examples a").nth(example).click()
            page.wait_for_selector("#hits > li")
            page.go_back()
            page.wait_for_selector("#hits > li", state="detached")
        with Index.create(tmp_path / "forte-index") as index:
            index.add(["x+1"])
        search(page, "x+1")
        page.wait_for_selector("#sample", state="hidden")
        assert page.inner_text("#size") == "1 formula"
        assert server.get("/static/page.js").headers["content-type"].startswith("text/javascript")


def test_the_corpus_stays_text(page, visit):
    first = visit(ODD[0].formula).first
    first.get_by_text("1 more place").click()
    assert first.locator("a.title").get_attribute("href") == ODD[1].url
    assert first.locator("span.title").inner_text() == first.locator(".excerpt").first.inner_text() == MARKUP
    assert "<img" in first.locator("math").first.text_content() and page.locator("img").count() == 0


def test_the_api_docs_need_nothing_from_outside(page, url):
    page.goto(f"{url}/docs")
    assert page.wait_for_selector("[data-path='/api/parse']")


def test_a_hit_in_a_pdf_is_shown_as_printed_and_opens_at_its_page(page, serving, tmp_path):
    (path := tmp_path / "notes.pdf").write_bytes(SAMPLE.read_bytes())
    with Index.create(tmp_path / "index", encoders=[]) as index:
        index.add_files(path)
    with serving("--index", tmp_path / "index") as server:
        page.goto(f"{server.url}/?{urlencode({'q': BINOMIAL})}")
        first = page.locator("#hits > li").first
        assert first.locator(".printed img").evaluate("image => image.decode().then(() => image.width)") > 60
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert first.locator(".path").inner_text() == "notes.pdf p. 2"
        address, _, fragment = first.locator(".path").evaluate("link => link.href").partition("#")
        assert (page.request.get(address).body(), fragment) == (SAMPLE.read_bytes(), "page=2")
        path.write_bytes(b"changed")
        page.reload()
        assert says(page, "cannot be shown as printed", ".printed")
