"""Documents as results, through the public interface and on both stores."""

import pytest
from toy import counts

from forte import FormulaError, Index

POSTS = [
    {
        "id": "harmonic",
        "title": r"Why does $\sum \frac1n$ diverge?",
        "body": "<p>Group the terms of the harmonic series.</p><p>Each group is above $1/2$ when $n<m$.</p>",
        "tags": ["series"],
    },
    {
        "id": "basel",
        "title": "The Basel problem",
        "body": "Euler proved the **convergence** of the series:\n\n"
        "$$\\sum_{k=1}^\\infty \\frac1{k^2}=\\frac{\\pi^2}6$$",
        "tags": ["series", "euler"],
    },
    {"id": "both", "body": r"Here $e^{i\pi}+1=0$, and also $a^2+b^2=c^2$.", "tags": ["euler"]},
    {"id": "one", "body": "Only $a^2+b^2=c^2$ here.", "tags": ["geometry"]},
    {"id": "small", "body": "Only $x+1$ here.", "tags": ["geometry"]},
    {"id": "prose", "title": "Convergence", "body": "No mathematics, but convergence.", "tags": []},
    {
        "id": "long",
        "body": "Filler words come first. " * 60 + "The walrus has $q^7-q$. " + "More filler. " * 60,
    },
]


@pytest.fixture(scope="module")
def index(new_location):
    with Index.create(new_location()) as index:
        index.add_documents(
            [*POSTS, *({"id": n, "body": f"A plain $y^{{{n}}}+z$ note."} for n in range(2, 40))]
        )
        yield index


def ids(hits):
    return [hit.id for hit in hits]


def test_words_alone_find_text_and_titles(index):
    assert ids(index.search_documents("convergent")) == ["prose", "basel"]
    assert ids(index.search_documents("why diverge")) == ["harmonic"]


def test_a_formula_decides_between_documents_with_the_words(index):
    first, *_ = index.search_documents(r"convergence of $\sum_{n=1}^\infty 1/n^2$")
    assert (first.id, first.title, first.fields) == (
        "basel",
        "The Basel problem",
        {"tags": ["series", "euler"]},
    )
    assert [hit.match for hit in first.formulas] == ["contains"] and first.formulas[0].spans


def test_each_formula_counts_by_how_much_it_says(index):
    assert ids(index.search_documents(r"$x^2+y^2=z^2$ $e^{i\pi}+1=0$"))[:2] == ["both", "one"]
    ranked = ids(index.search_documents("$a^2+b^2=c^2$ $x+1$", 50))
    assert ranked.index("one") < ranked.index("small")


def test_a_snippet_is_cut_around_the_match(index):
    for query in ("walrus", "p^7-p"):
        snippet = index.search_documents(query)[0].snippet
        assert (
            "The walrus has $q^7-q$." in snippet and len(snippet) < 250 and snippet[0] == snippet[-1] == "…"
        )


def test_a_bare_less_than_sign_in_html_is_mathematics(index):
    assert index.get_documents(["harmonic"])["harmonic"].text.endswith("when $n<m$.")


def test_pages_of_documents_agree(index):
    pages = [index.search_documents("note $y^3+z$", 7, offset=offset) for offset in range(0, 35, 7)]
    assert [id for page in pages for id in ids(page)] == ids(
        index.search_documents("note $y^3+z$", 35, offset=0)
    )


def test_a_whole_question_may_hold_a_formula_that_cannot_be_read(index):
    question = f"<p>Does the harmonic series diverge? I tried ${'{' * 200}x$ in vain.</p>"
    assert ids(index.search_documents(question))[0] == "harmonic"
    with pytest.raises(FormulaError, match="no words and no formula"):
        index.search_documents(" ")


def test_an_edit_takes_the_old_formulas_away_and_hits_outlive_it(new_location):
    with Index.create(new_location(), encoders=[]) as index:
        assert index.add_documents([{"id": 1, "body": "Was $x^9$."}]).rows == (1, 0, 0, 0)
        [before] = index.search_documents("x^9")
        assert index.add_documents([{"id": 1, "body": r"Is $\log y$."}]).rows == (0, 1, 0, 0)
        assert [hit.formula for hit in index.search(r"x^9+\log y")] == [r"\log y"]
        assert index.delete_documents([1, 2]) == 1 and counts(index) == (0, 0)
    assert (before.snippet, before.formulas[0].formula) == ("Was $x^9$.", "x^9")


def test_one_document_with_all_the_best_formulas_does_not_crowd_out_the_others(new_location):
    crowded = " ".join(f"$x^2+y^2+{number}$" for number in range(700))
    others = ({"id": number, "body": rf"$\sin(z_{{{number}}})+x$"} for number in range(30))
    with Index.create(new_location(), encoders=[]) as index:
        index.add_documents([{"id": "crowded", "body": crowded}, *others])
        found = ids(index.search_documents("x^2+y^2"))
    assert found[0] == "crowded" and len(found) == 10
