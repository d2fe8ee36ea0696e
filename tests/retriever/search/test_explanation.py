"""What a hit says of how it matched, with wildcards and without."""

import pytest

from forte import FormulaError, Index
from forte.retriever.sources import Sources


@pytest.fixture
def search(tmp_path):
    def run(query, *formulas, **options):
        with Index.create(tmp_path) as index:
            index.add(formulas)
            return index.search(query, 100, **options)

    return run


def marked(hit):
    text = hit.latex
    for start, end in reversed(hit.spans):
        text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("query", "formula", "match", "renaming"),
    [
        ("a+b", "«b + a»", "exact", {}),
        ("a^3+b^3+c^3-3abc", "«x^3+y^3+z^3-3zyx»", "renamed", {"a": "x", "b": "y", "c": "z"}),
        ("x-2y", "«y-2x»", "renamed", {"x": "y", "y": "x"}),
        ("x^2+1", r"\frac {1} {«α²+1»}", "contains", {"x": r"\alpha"}),
        ("a+b", "«a»+7+«b»", "contains", {}),
        ("?a_n", "«x_n»^2", "contains", {"?a": "x"}),
        ("y_n", "«x»^{2}«_n»", "contains", {"y": "x"}),
        ("y_n", "«x_{n}»^{k+1}", "contains", {"y": "x"}),
        ("a+b", r"$\sqrt{«a+b»+7}$", "contains", {}),
        (r"\frac1{x^2+1}", "«x^2+1»", "part", {}),
        ("x^2+1", "«x^2+»5", "similar", {}),
        ("?a^2+?a", "«(n+1)^2+n!»", "similar", {"?a": "n + 1"}),
        (r"\qvar{a}^2+\sqrt{\qvar{a}}", r"«(n+1)^2+\sqrt{1+n}»", "exact", {"?a": "n + 1"}),
        ("?a+?a?b", "«yx+x»", "exact", {"?a": "x", "?b": "y"}),
        ("?a+?b", "«x+x»", "exact", {"?a": "x", "?b": "x"}),
        ("?a+1", "«x+y+1»", "exact", {"?a": "x + y"}),
        (r"\frac{?a}{2}", r"y=«\frac{b+c}{2}»", "contains", {"?a": "b + c"}),
        ("?f(x)=1", r"«\sin x=1»", "exact", {"?f": "sin"}),
        ("?f(x)=1", "«g(x)=1»", "exact", {"?f": "g"}),
        (r"?f\alpha+?f\beta", r"«\cos\alpha+\cos\beta»", "exact", {"?f": "cos"}),
        ("A?oB=C", r"«A\cup B=C»", "exact", {"?o": r"\cup"}),
        ("A?oB=C", "«A-B=C»", "exact", {"?o": "-"}),
        ("a+1?r2b", r"«a+1\ge2b»", "exact", {"?r": r"\ge"}),
        ("a+1?r2b", r"«a+1\le2b»", "exact", {"?r": r"\le"}),
        ("A?oB=C", r"«B\setminus A=C»", "renamed", {"?o": r"\setminus", "A": "B", "B": "A"}),
        ("?f(z)=0", r"«\operatorname{Re}z=0»", "exact", {"?f": r"\operatorname{Re}"}),
        ("?a+?b=?c", "«p-q+r=7»", "exact", {"?a": "p - q", "?b": "r", "?c": "7"}),
        ("?a?b=?c", "«F=3qv»", "exact", {"?a": "3q", "?b": "v", "?c": "F"}),
        ("?a-?b", "«x-y-z»", "exact", {"?a": "x - y", "?b": "z"}),
        ("?a^2+?a", "«(x+1)^2+x+1»+y", "contains", {"?a": "x + 1"}),
        ("?a^2=?b", "«r^2=1»=s", "contains", {"?a": "r", "?b": "1"}),
        ("2g(?f(x,y,z))", "«2g(h(x,y,z))»", "exact", {"?f": "h"}),
        ("f(?a)", "«f(x,y)»", "exact", {"?a": "x, y"}),
        ("?a(?b+1)", "«2y(x+1)»", "exact", {"?a": "2y", "?b": "x"}),
        ("?a^3", "T«x^{»-«3}»", "contains", {"?a": "x"}),
        (r"\frac{?a}{x^3}", "y=«Tx^{-3}»", "contains", {"?a": "T"}),
        ("x+1", r"\left\{\begin{align}&«x+1»\\&2\end{align}\right.", "contains", {}),
        ("?a^T?a", "A«X^TX»", "contains", {"?a": "X"}),
        ("e^{?a}", r"«\exp(-\dot x)»", "equivalent", {"?a": r"- \dot{x}"}),
        ("u+w=0", r"«\mathbf p+\mathbf q=0»", "renamed", {"u": r"\mathbf{p}", "w": r"\mathbf{q}"}),
        (r"\ln u", r"«\log\mathbf p»", "equivalent", {"u": r"\mathbf{p}"}),
        ("x^{?n}", "«y^{2k}»", "renamed", {"x": "y", "?n": "2k"}),
    ],
)
def test_the_kind_the_span_and_the_renaming(search, query, formula, match, renaming):
    [hit] = search(query, formula.replace("«", "").replace("»", ""))
    assert (hit.match, marked(hit), hit.renaming) == (match, formula, renaming)


@pytest.mark.parametrize(
    ("query", "formula"),
    [
        (r"\frac{?a\cdot ?b}{?c}", r"\frac{u-v}{w}"),
        (r"\frac{?a\cdot ?b}{?c}", r"\frac{\sin x}{x}"),
        (r"?a\cdot ?b\cdot ?c", "x+y"),
        (r"\frac{d^2y}{d?x}", r"\dot y"),
        (r"\sqrt{?a?b}", r"\sqrt{p+q}"),
        (r"\sqrt{?a}", r"\sqrt[3]{x}"),
        ("?f xy=1", r"\sqrt{xy}=1"),
        ("?a^2+?b^2=?c^2", "x^2+y^2+z^2=r^2"),
        ("?a+?b=?c", "x+y="),
        ("?f(x)=1", "|x|=1"),
        ("?f(x)=1", "x!=1"),
        ("?f(x)", "g(x,y)"),
        ("(?a,?a)", "(0,0,1)"),
        ("A?oB=C", r"\frac AB=C"),
        ("a+1?r2b", r"(a+1)\otimes2b"),
        (r"\sum ?a", r"\sum_i x_i"),
        (r"\begin{pmatrix}?a\end{pmatrix}", r"\begin{pmatrix}x&y\end{pmatrix}"),
        (r"-0.?a\ldots", r"-x\ldots"),
        ("?a^T?a", "XX^T"),
        ("?a^T?a", "X^TAX"),
        ("?a=?a", "AB=BA"),
        ("?a=?a", "x+y=y+x"),
        (r"?a\times\vec p", r"\vec p\times 2"),
        ("e^{?a}", "x^2"),
    ],
)
def test_a_formula_that_no_values_give_is_only_similar(search, query, formula):
    [hit] = search(query, formula)
    assert hit.match == "similar" and "+" not in hit.renaming.values()


def test_a_factor_called_i_is_not_dropped_as_the_identity(search):
    assert [hit.match for hit in search(r"W=\alpha R+IZ", "y=mx+b")] == ["similar"]


def test_mathml_is_highlighted_as_latex(search):
    [hit] = search("x+1", "<math><msqrt><mi>x</mi><mo>+</mo><mn>1</mn></msqrt></math>")
    assert marked(hit) == r"\sqrt{«x + 1»}" and hit.formula.startswith("<math>")


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("?a^2+?a", r"(\sin x)^2+\sin x", "x^2+y"),
        (r"?f\alpha+?f\beta", r"\cos\alpha+\cos\beta", r"\cos\alpha+\sin\beta"),
        (r"O(?a\log ?b)", r"O(n^2 m\log(n+m))", "O(n)"),
    ],
)
def test_a_formula_that_fills_the_wildcards_comes_first(search, query, better, worse):
    assert [(hit.formula, hit.match) for hit in search(query, worse, better)] == [
        (better, "exact"),
        (worse, "similar"),
    ]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        (r"?f\alpha=?g\beta", r"\cos\alpha=\sin\beta"),
        ("A?oB=?a^{?b}", r"A\oplus B=(A^c\ominus B^s)^c"),
        (r"-0.?a\ldots", r"-0.25\ldots"),
    ],
)
def test_an_operator_or_a_number_is_found_in_a_crowd(search, query, wanted):
    crowd = [rf"{n}\alpha A B=x^y\beta-z\dots" for n in range(1200)]
    assert search(query, wanted, *crowd, weight=0)[0].formula == wanted


def test_a_wildcard_does_not_turn_a_divergence_into_a_gradient(search):
    hits = search("?a?b=0", r"\nabla\cdot u=0", r"\rho\nabla\cdot u=0")
    assert {hit.formula: hit.match for hit in hits} == {
        r"\nabla\cdot u=0": "similar",
        r"\rho\nabla\cdot u=0": "exact",
    }


def test_a_wildcard_alone_is_refused(search):
    with pytest.raises(FormulaError, match="only a wildcard"):
        search("?a", "x")


def test_every_span_lies_in_its_formula(search):
    formulas = [row.formula for row in Sources([], "sample")]
    for hit in search(r"\sum_{k=0}^n ?f(k) x^k=?a", *formulas):
        edges = [edge for span in hit.spans for edge in span]
        assert edges and edges == sorted(set(edges)) and edges[0] >= 0 and edges[-1] <= len(hit.latex)


# The queries and the best answers in table 4 of the BERT paper and table IV of the FORTE paper.
PAPERS = {
    r"(1+i\sqrt{3})^{1/2}": {r"(1-\sqrt{3}i)^{1/2}": "similar", r"(2+\sqrt{2})^{1/3}": "similar"},
    "a^3+b^3+c^3-3abc": {
        "a^3 + b^3 + c^3 - 3abc?": "exact",
        "n=a^3+b^3+c^3-3abc": "contains",
        "3(a^3+b^3+c^3-3abc)": "contains",
    },
    r"(x+y)^k\geq x^k+y^k": {
        "(x^k+y^k)<(x+y)^k": "similar",
        r"(x+y)^k\geq x+ky": "similar",
        "(x+y)^k": "part",
    },
    r"\lim_{n\rightarrow\infty}a_n": {
        r"\lim_{n\to\infty}a_n": "exact",
        r"\lim_{n\to\infty}a_n=L": "contains",
        r"\limsup_{n\to\infty}a_n": "similar",
    },
    r"\emptyset,\{1\},\{2\},\{1,2\},\{3\},\{1,3\},\{2,3\},\{1,2,3\},\{4\},\dots": {
        r"\emptyset,\{1\},\{2\},\{3\},\{1,2\},\{1,3\},\{2,3\},\{1,2,3\}": "similar",
    },
    r"O(mn\log m)": {r"O(mn\log m)": "exact", r"O(nk\log k)": "renamed", r"O(n\log m)": "similar"},
    r"\cos\alpha=-\cos\beta\cos\gamma+\sin\beta\sin\gamma\cosh\frac{a}{k}": {
        r"\cos A=-\cos B\cos C+\sin B\sin C\cosh a": "similar",
        r"\cos(A)=-\cos(B)\cos(C)+\sin(B)\sin(C)\cos(a)": "similar",
    },
}


def test_the_papers_examples_among_the_sample(tmp_path):
    with Index.create(tmp_path) as index:
        index.add(formula for answers in PAPERS.values() for formula in answers)
        index.add(Sources([], "sample"))
        for query, answers in PAPERS.items():
            hits = index.search(query, 12)
            assert answers.items() <= {hit.formula: hit.match for hit in hits}.items(), query
            assert hits[0].formula == next(iter(answers)), query
