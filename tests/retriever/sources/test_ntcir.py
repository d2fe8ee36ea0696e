from collections import Counter
from dataclasses import replace

import pytest

from forte.errors import ForteError
from forte.retriever.records import Occurrence, Position
from forte.retriever.sources import Sources
from forte.retriever.sources.ntcir import unwrap

WIKIPEDIA = """<html><head><title>
  Small page
</title></head><body><p>Unclosed<br>
<math id="Small_page:0">
  <semantics><mi>a</mi>
    <annotation encoding="application/x-tex">
      a&lt;\\frac{b}{% c}
    </annotation>
  </semantics></math>
<math alt="debris"></math>
<math id="Small_page:1">
  <mi>
    &alpha;
  </mi><mspace/>
  <mo>&lt;</mo>
</math> tail
<math id="Small_page:2"></math>
</body></html>"""

ARXIV = """<?xml version="1.0" encoding="utf-8"?>
<html xmlns="http://www.w3.org/1999/xhtml" xmlns:m="http://www.w3.org/1998/Math/MathML"><body>
<m:math id="S1.m1" alttext="x+%&#10;y"><m:mi>x</m:mi></m:math><m:math><m:mi>z</m:mi></m:math>
</body></html>"""


@pytest.mark.parametrize(
    ("wrapped", "latex"),
    [
        ("a+% b", "a+b"),
        ("\\alpha%\nx", r"\alpha x"),
        (r"\alpha% \beta", r"\alpha\beta"),
        (r"5\% x", r"5\% x"),
        (r"a\\% b", r"a\\b"),
    ],
)
def test_unwrap(wrapped, latex):
    assert unwrap(wrapped) == latex


def test_a_wikipedia_page(write, read):
    path = write("Small_page.html", WIKIPEDIA)
    result = read(path, corpus="ntcir12")
    page = ("Small page", "Small_page", "https://en.wikipedia.org/wiki/Small_page")
    assert all(row.context for row in result.good)
    assert [replace(row, context="", position=Position()) for row in result.good] == [
        Occurrence("Small_page:0", r"a<\frac{b}{c}", *page, source=str(path), line=4),
        Occurrence(
            "Small_page:1",
            '<math id="Small_page:1"><mi>α</mi><mspace/><mo>&lt;</mo></math>',
            *page,
            source=str(path),
            line=11,
        ),
    ]
    assert [bad[:3] for bad in result.bad] == [(str(path), 17, "the formula is empty")]


def test_arxiv_ids_are_qualified_by_their_file(write, read):
    result = read(write("1234.5678_1_2.xhtml.gz", ARXIV), corpus="ntcir12")
    assert result.ids == ["1234.5678_1_2#S1.m1", "1234.5678_1_2#1"]
    assert result.formulas == ["x+y", "<math><mi>z</mi></math>"]


def test_other_pages_with_one_name_do_not_share_ids(write, read):
    assert len(set(read(write("a/index.html", ARXIV), write("b/index.html", ARXIV)).ids)) == 4


def test_dollars_are_delimiters_only_outside_the_collection(write, read):
    path = write("page.html", "<p>$x$</p>")
    assert (read(path, corpus="ntcir12").formulas, read(path).formulas) == ([], ["x"])


def test_lines_are_right_in_a_long_page(write, read):
    assert read(write("p.html", "<p>" + "\n" * 70_000 + "<math><mi>x</mi></math>")).good[0].line == 70_001


def test_entities_are_not_loaded(write, read):
    other = write("other.txt", "hidden")
    page = f'<!DOCTYPE html [<!ENTITY e SYSTEM "{other.as_uri()}">]><html><math><mi>&e;</mi></math></html>'
    assert read(write("p.xhtml", page)).formulas == ["<math><mi>&amp;e;</mi></math>"]


def test_an_undecodable_formula_spoils_only_itself(write, read):
    result = read(write("p.html", b'<p>\xc3\xa9\n<math alttext="\xe9"></math>\n<math alttext="x"></math>'))
    assert (result.formulas, result.bad_lines) == (["x"], [2])


def test_a_list_keeps_its_ids_as_they_came(write, read):
    result = read(
        write("l.txt", "Go\u0308del:3 a + \\frac{b}{% c}\n\n22::7:0\tx\nEmpty:1\n"), corpus="ntcir12"
    )
    assert [(row.id, row.formula) for row in result.good] == [
        ("Go\u0308del:3", r"a + \frac{b}{c}"),
        ("22::7:0", "x"),
    ]
    assert result.good[1].url == "https://en.wikipedia.org/wiki/22/7"
    assert result.bad_lines == [4]


def test_judgments_and_notes_are_not_formulas(write, read, tmp_path):
    write("list.txt", "Page:0 x\n")
    write("counts.txt", "pages 12\n")
    qrels = write("qrels.txt", "NTCIR12-MathWiki-1 xxx Page:0 2.0\n")
    result = read(tmp_path, corpus="ntcir12")
    assert (result.ids, result.bad) == (["Page:0"], [])
    with pytest.raises(ForteError, match="judgments"):
        Sources([qrels], "ntcir12")


def test_the_real_folder(data, read):
    result = read(data / "ntcir12", corpus="ntcir12")
    assert (len(result.good), result.bad) == (1302 + 45 + 4, [])
    assert result.ids[4:49] == [f"Euclidean_algorithm:{position}" for position in range(45)]
    assert not any("%" in formula or "\n" in formula for formula in result.formulas[:49])


def test_the_real_benchmark(data):
    paths = [data / "ntcir12/formulas.tsv", data / "corpus"]
    assert Counter(map(type, Sources(paths))) == {Occurrence: 1302 + 483_567}
    assert Sources(paths, "ntcir12").stamps() == {}  # The corpus's notes are not taken for documents.


def test_a_page_that_the_parser_gives_up_on_is_reported(write, read):
    result = read(write("p.html", '<math alttext="x"></math>' + "<div>" * 5000 + '<math alttext="y"></math>'))
    assert (result.formulas, result.bad_lines) == (["x"], [0])
