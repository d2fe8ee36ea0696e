import random
import subprocess

import pytest

from forte import parse
from forte.retriever.sources import Sources
from forte.retriever.sources.documents import pandoc, typst


def lines_and_trees(pairs):
    return [(line, parse(formula).tree) for line, formula in pairs]


@pytest.mark.parametrize("extension", ["docx", "odt", "epub"])
def test_documents_without_lines(program, tmp_path, read, extension):
    path = tmp_path / f"a.{extension}"
    text = "# Means\n\nThe *mean* $\\frac{a}{b}$ is small.\n\n$$x^2=\\sqrt{y}$$\n"
    subprocess.run([program, "-o", path, "--metadata=title:Notes"], input=text.encode(), check=True)
    result = read(path)
    found = lines_and_trees((row.line, row.formula) for row in result.good)
    assert found == lines_and_trees([(0, r"\frac ab"), (0, r"x^2=\sqrt y")])
    assert result.good[0].context.startswith("The mean $") and len(set(result.ids)) == 2


def test_words_bullet_multiplies(program, tmp_path, read):
    subprocess.run([program, "-o", tmp_path / "a.docx"], input="$a∙b+C_∙$".encode(), check=True)
    [formula] = read(tmp_path / "a.docx").formulas
    assert parse(formula).tree == parse(r"a\cdot b+C_\bullet").tree


ORG = r"""#+TITLE: Notes
#+LATEX_HEADER: \newcommand{\R}{\mathbb R}
#+INCLUDE: "OTHER"
* Means
#+begin_src sh
echo $x$
#+end_src
A /mean/ $x$ is in \(\R\).

#+begin_theorem
\begin{align}
a &= b \\
  &= c
\end{align}
#+end_theorem
"""


def test_org(program, write, read):
    rows = read(write("a.org", ORG.replace("OTHER", str(write("other.org", "$secret$"))))).good
    assert [(row.line, row.formula) for row in rows] == [
        (8, "x"),
        (8, r"\mathbb R"),
        (12, "a = b"),
        (13, "a = c"),
    ]
    assert (rows[0].title, rows[-1].position.heading) == ("Notes: Means", "Theorem")


TYPST = """#let half = $1/2$
= Means of $n$
// $comment$
A _mean_ $x^2 + half$ is `$code$`, and
$ a &= sqrt(b) \\
    &= c $
"""
PACKAGES = """#import "@preview/theorems:1.0.0": *
#show: paper.with(
  title: "It costs $5",
)
#let theorem = box-of("Theorem")
#theorem("Rolle", color: red)[Then $grad f = 0$.]
"""


def test_typst(program, write, read):
    rows = read(write("a.typ", TYPST)).good
    expected = [(2, "n"), (4, r"x^2+\frac12"), (5, r"a=\sqrt b"), (6, "a=c")]
    assert lines_and_trees((row.line, row.formula) for row in rows) == lines_and_trees(expected)
    assert rows[1].position.heading == "Means of $n$" and "@" not in rows[1].context


def test_typst_that_needs_packages(program, write, read):
    rows = read(write("a.typ", PACKAGES + TYPST)).good
    assert [row.line for row in rows] == [6, 8, 10, 11, 12]
    assert parse(rows[0].formula).tree == parse(r"\operatorname{grad} f=0").tree
    assert rows[0].context.startswith("Then $")


@pytest.mark.parametrize("imports", ["", '#import "@preview/absent:1.0.0": *\n'])
@pytest.mark.parametrize("head", ["half(x) =", "half = (x) =>", "half = x =>", "half = (x, unused: 1) =>"])
def test_a_typst_function_is_expanded_however_it_is_defined(program, write, read, imports, head):
    [row] = read(write("a.typ", f"{imports}#let {head} $#x / 2$\nSo $half(y) = 1$.")).good
    assert parse(row.formula).tree == parse(r"\frac{y}{2}=1").tree


def test_any_typst_keeps_its_lines_when_its_code_is_taken_out():
    marks = [*r"""$ $x$ #a #let #set = ( ) [ ] { } " ` // /* */ \ .b""".split(), "\n", " ", "text"]
    generator = random.Random(0)
    for _ in range(2000):
        text = "".join(generator.choices(marks, k=20))
        assert typst._without_code(text)[0].count("\n") == text.count("\n"), text


def test_a_damaged_file(program, write, read):
    [bad] = read(write("a.docx", "not a zip file")).bad
    assert bad.reason.startswith("pandoc cannot read the file: ")


def test_the_time_limit(program, write, read, monkeypatch):
    monkeypatch.setattr(pandoc, "TIME_LIMIT", 1e-6)
    assert "within" in read(write("a.org", "$x$")).bad[0].reason


def test_without_pandoc_a_file_gets_one_line_and_is_tried_again(write, monkeypatch):
    monkeypatch.setattr(pandoc.shutil, "which", lambda *_, **__: None)
    sources = Sources([write("a.typ", "$x$")])
    [bad] = sources
    assert "forte-search[pandoc]" in bad.reason and sources.faulty == {bad.source}
