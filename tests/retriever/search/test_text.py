"""Searching with words, on both stores."""

import pytest

from forte import ForteError, Index, Occurrence

ROWS = [
    Occurrence("plain", r"|a+b|\le|a|+|b|"),
    Occurrence("untitled", r"|x+y| \le |x|+|y|"),
    Occurrence("named", r"|x+y|\le|x|+|y|", title="Triangle inequality"),
    Occurrence("told", "d(p,r)", context="By the triangle inequality this distance is small"),
    Occurrence("area", r"\frac12bh", title="Area of a triangle"),
    Occurrence("bezout", r"ax+by=\gcd(a,b)", title="Bézout's identity"),
    *(Occurrence(f"other{number}", f"z^{{{number}}}", title=f"Power {number}") for number in range(9)),
]


@pytest.fixture(scope="module")
def index(new_location):
    with Index.create(new_location()) as index:
        index.add(ROWS)
        yield index


def ids(hits):
    return [hit.occurrences[0].id for hit in hits]


def test_words_alone_rank_titles_above_context_and_show_the_place_that_has_them(index):
    hits = index.search(text="Triangle inequalities")
    assert ids(hits)[0] == "named" and set(ids(hits)) == {"named", "told", "area"}
    assert (hits[0].score, hits[0].text, hits[0].formula, hits[0].spans) == (1, 1, ROWS[2].formula, ())
    assert [row.id for row in hits[0].occurrences] == ["named", "untitled"]


def test_words_reorder_the_hits_of_a_formula(index):
    without = index.search(ROWS[0].formula)
    hits = index.search(ROWS[0].formula, text="triangle inequality")
    assert ids(without)[:2] == ["plain", "untitled"] and ids(hits)[:2] == ["named", "plain"]
    assert hits[0].score == pytest.approx(0.7 * without[1].score + 0.3) and hits[1].text == 0


def test_words_bring_a_formula_that_shares_no_path(index):
    assert "area" not in ids(index.search("q!", weight=0))
    assert ids(index.search("q!", weight=0, text="area"))[0] == "area"


@pytest.mark.parametrize(
    "text", ["bezout", "BÉZOUT’S", "Be\u0301zout", '"bezout* NEAR(', "bezout) OR \ud800"]
)
def test_words_are_text_in_any_spelling(index, text):
    assert ids(index.search(text=text)) == ["bezout"]


def test_words_that_nothing_has(index):
    assert index.search(text="zebra") == []
    assert ids(index.search("z^3", 3, text="zebra")) == ids(index.search("z^3", 3))


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"text": "a " * 201}, "too long"), ({"text": "a", "match": "part"}, "words alone")],
)
def test_refusals(index, options, cause):
    with pytest.raises(ForteError, match=cause):
        index.search(**options)


def test_words_follow_replacing_and_deleting(new_location):
    with Index.create(new_location(), encoders=[]) as index:
        index.add([Occurrence("1", "x", title="apple"), Occurrence("2", "y", context="apple"), ("3", "z")])
        index.add([Occurrence("1", "x", title="pear"), Occurrence("3", "z", title="apple")])
        index.delete(["2"])
        assert (ids(index.search(text="apple")), ids(index.search(text="pear"))) == (["3"], ["1"])


def test_words_find_the_statement_and_both_stores_agree(new_location, tmp_path):
    (tmp_path / "notes.md").write_text(
        "# Waves\n\nFor an angle $t$ and a constant $c$, Euler's formula says that\n\n"
        "$$e^{it}=\\cos t+i\\sin t$$\n\nand so $$e^{3i}=-0.99+0.14i$$\n\n"
        "# Graphs\n\nThe formula for the number of edges is $m=n(n-1)/2$, as Euler knew.\n"
    )
    found = []
    for location in (new_location(), tmp_path / "other"):
        with Index.create(location, encoders=[]) as index:
            index.add_files(tmp_path / "notes.md")
            found.append([index.search(query, text="Euler formula") for query in ("", "x+1")])
    assert found[0] == found[1]
    formulas = [hit.formula for hit in found[0][0]]
    assert formulas[0] == r"e^{it}=\cos t+i\sin t" and set(formulas[-2:]) == {"t", "c"}


def test_a_word_far_into_a_long_context_and_a_stop_word_are_still_found(new_location):
    with Index.create(new_location(), encoders=[]) as index:
        index.add([Occurrence("1", "x", context="the " * 5000 + "zebra")])
        assert ids(index.search(text="zebra")) == ids(index.search(text="the")) == ["1"]
