from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from forte import Index, Occurrence
from forte.retriever.records import Position
from forte.retriever.search.excerpts import excerpt


def row(before, math, after, heading=""):
    position = Position(len(before), len(before + math), heading)
    return Occurrence("a", math.strip("$"), context=before + math + after, position=position)


def test_a_long_passage_is_cut_at_words_on_both_sides():
    found = excerpt(row("It is known that for every integer ", "$n>2$", " there is no solution at all."), 40)
    assert found == ("…for every integer ", "$n>2$", " there is no…")


def test_a_formula_alone_has_no_excerpt_and_a_table_row_is_looked_for():
    assert excerpt(row("", "$$x$$", ""), 40) is None and excerpt(Occurrence("a", "x"), 40) is None
    assert excerpt(Occurrence("a", "x", context="Fix $x$ now"), 40) == ("Fix ", "$x$", " now")


@given(*[st.text("ab 数", max_size=90)] * 3, st.integers(10, 60))
def test_an_excerpt_fits_and_keeps_its_formula(before, math, after, width):
    found = excerpt(row(f"a{before}", f"${math}$", after), width, cell_len)
    assert cell_len("".join(found)) <= width and found.math.startswith("$")
    assert f"a{before}".endswith(found.before.lstrip("…")) and after.startswith(found.after.rstrip("…"))


def test_json_and_a_notebook_show_the_heading_and_passage(tmp_path):
    with Index.create(tmp_path, encoders=[]) as index:
        index.add([row("<i> Let ", "$x+1$", " be odd.", "Lemma <1>"), ("b", "x + 1")])
        hits = index.search("x+1")
    first, second = hits[0].to_dict()["occurrences"]
    assert (first["heading"], first["context_span"], list(second)) == (
        "Lemma <1>",
        [8, 13],
        ["id", "formula"],
    )
    assert "Lemma &lt;1&gt;<br><small>&lt;i&gt; Let <b>$x+1$</b> be odd." in hits._repr_html_()
