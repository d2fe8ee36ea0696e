"""Finding a formula in another notation, arrangement or syntax, on both stores."""

import pytest

from forte import ForteError, Index, Occurrence

CUBES = "a^3+b^3+c^3-3abc"
FORMULAS = [
    r"\frac{1}{1+r}",
    r"\frac{1}{1+\exp(-x)}",
    r"\frac{1}{1+e^{x}}",
    "(x+y+z)(x^2+y^2+z^2-xy-yz-zx)",
    "a^3+b^3+c^3+3abc",
    r"s=\frac{u}{w^2}",
    r"q=(u+v)(u-v)\le 7",
    r"\frac{d^2y}{dx^2}+y=0",
    "y'+y=0",
    r"\sqrt{b^2-4ac}",
    "n!=1",
    r"n\ne 1",
    "f(x)+f(y)",
    "Bayes",
]


@pytest.fixture(scope="module")
def index(new_location):
    with Index.create(new_location()) as index:
        index.add(FORMULAS)
        index.add([Occurrence("told", r"P(A)=\sum_i P(A|B_i)P(B_i)", title="A step toward Bayes")])
        index.add([r"\sum_{k=0}^m\binom mk p^k q^{m-k}=(p+q)^m"])
        yield index


@pytest.mark.parametrize(
    ("query", "formula", "match", "reason"),
    [
        (r"\frac{1}{1+e^{-x}}", FORMULAS[1], "equivalent", "exponentials"),
        (CUBES, FORMULAS[3], "equivalent", "factored"),
        ("E=mc^2", FORMULAS[5], "equivalent", ""),
        ("a^2-b^2", FORMULAS[6], "contains", "factored"),
        ("y''+y=0", FORMULAS[7], "equivalent", "derivatives"),
    ],
)
def test_the_same_mathematics_comes_first_and_says_why(index, query, formula, match, reason):
    hit = index.search(query)[0]
    assert (hit.formula, hit.match) == (formula, match)
    assert hit.reason and reason in hit.reason and hit.to_dict()["reason"] == hit.reason
    assert index.search(query, match=match)[0].formula == formula


def test_an_equivalent_hit_gives_its_renaming_and_its_side(index):
    assert set(index.search(CUBES)[0].renaming.values()) == {"x", "y", "z"}
    hit = index.search("a^2-b^2")[0]
    assert hit.renaming == {"a": "u", "b": "v"} and "u+v" in hit.latex[slice(*hit.spans[0])]
    assert "7" not in hit.latex[slice(*hit.spans[0])]


@pytest.mark.parametrize("query", ["f(x+y)", r"\frac{1}{1-e^{-x}}", "a^3+b^3+c^3-2abc"])
def test_a_near_miss_is_not_equivalent(index, query):
    assert index.search(query) and not index.search(query, match="equivalent")


def test_the_query_as_written_still_ranks_first(new_location):
    spellings = [r"\frac12mv^2", r"\frac{mv^2}{2}", "0.5mv^2", r"2^{-1}mv^2"]
    with Index.create(new_location()) as index:
        index.add(spellings)
        for query in spellings:
            hits = index.search(query)
            assert hits[0].formula == query and [hit.match for hit in hits[1:]] == ["equivalent"] * 3


def test_a_step_of_a_long_chain_is_found_on_its_own(new_location):
    chain = r"S=\int_0^1 g(t)\,dt=\sum_{k=1}^n\frac{1}{k^3}\le\sqrt{u+v}=\frac{\pi^4}{90}+\log(1+z)-\det M"
    with Index.create(new_location()) as index:
        index.add([chain, r"\sum_{k=1}^n\frac{1}{k^3}\le\sqrt{u}", r"\sum_{k=1}^n\frac{1}{k}\le\sqrt{u+v}"])
        assert index.search(r"\sum_{k=1}^n\frac{1}{k^3}\le\sqrt{u+v}")[0].formula == chain


def test_latex_is_the_default_and_auto_reads_typed_mathematics(index):
    assert index.search("sqrt(b**2-4*a*c)")[0].match != "exact"
    hits = index.search("sqrt(b**2-4*a*c)", syntax="auto")
    assert (hits[0].formula, hits[0].match, hits.reading.syntax) == (r"\sqrt{b^2-4ac}", "exact", "typed")


def test_both_likely_readings_are_searched(index):
    assert {hit.formula for hit in index.search("n!=1", 2, syntax="auto")} == {"n!=1", r"n\ne 1"}


def test_an_exact_match_of_the_latex_reading_is_never_lost(index):
    found = {hit.formula: hit for hit in index.search("Bayes", 3, syntax="auto")}
    assert found["Bayes"].match == "exact" and any(hit.occurrences[0].id == "told" for hit in found.values())


def test_a_name_finds_its_formula_where_no_text_has_it(index):
    hit = index.search("binomial theorem", syntax="auto")[0]
    assert hit.formula.endswith("(p+q)^m") and hit.match == "similar" and "Binomial theorem" in hit.reason
    assert index.search(text="binomial theorem") == []


@pytest.mark.parametrize(
    ("query", "options", "cause"),
    [
        ("x", {"syntax": "tex"}, "must be one of"),
        ("Bayes rule", {"syntax": "auto", "match": "exact"}, "words alone"),
        ("...", {"syntax": "words"}, "no words"),
        ("and ".join(f"$x^{n}$" for n in range(9)), {"syntax": "auto"}, "limit is 8"),
    ],
)
def test_refusals(index, query, options, cause):
    with pytest.raises(ForteError, match=cause):
        index.search(query, **options)
