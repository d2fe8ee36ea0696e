import re

import pytest

from forte import Index, Occurrence
from forte.retriever.rendering import to_mathml
from forte.retriever.sources import Sources


def matched(latex, part):
    start = latex.index(part)
    return "".join(re.findall(r'class="matched">([^<]*)', to_mathml(latex, [(start, start + len(part))])))


@pytest.mark.parametrize(
    ("latex", "part", "expected"),
    [
        (r"\frac{x+1}{x+2}", "x+2", "x+2"),
        (r"\sqrt{\alpha^2+1}\geq\alpha", r"\alpha^2", "α2"),
        (r"$\sin x+\mathbb R$", r"\mathbb R", "ℝ"),
        (r"\begin{pmatrix}a&b\\c&a\end{pmatrix}", "c&a", "ca"),
    ],
)
def test_the_matched_symbols_are_marked(latex, part, expected):
    assert matched(latex, part) == expected


def test_every_sample_formula_is_drawn_and_so_is_a_broken_one():
    assert all(to_mathml(row.formula) for row in Sources([], "sample"))
    assert "<mfrac>" in to_mathml(r"\left(\frac{a}{b")


def test_a_notebook_gets_mathml_and_text(tmp_path):
    with Index.create(tmp_path, encoders=[]) as index:
        index.add([Occurrence("1", r"x+\text{<b>}\color{red}1", "<i>", url="javascript:x")])
        html = index.search("x+1")._repr_html_()
    assert "<math" in html and "&lt;i&gt;" in html and not re.search("<[bia][ >]|red", html)
