import bz2
import json
from xml.sax.saxutils import escape, quoteattr

import pytest

from forte import parse
from forte.retriever.sources.documents.derivations import statements


def trees(formulas):
    return [parse(formula).tree for formula in formulas]


PAPER = r"""\documentclass{article}
\input{style/macros}
\newcommand\pair[2][a]{(#1,#2)} \def\be{\begin{equation}} \def\ee{\end{equation}}
\title{On \emph{pairs}}
\begin{document}
It costs \$5. % and $hidden$
\section{Norms} The norm $\norm{x}\in\R$ is small,
\verb|$code$| and \begin{verbatim}
$$code$$
\end{verbatim}
\be \Tr\pair{b} = \pair[c]d \label{one} \ee
\iffalse $never$ \fi
\renewcommand{\R}{\mathbb{Q}}
\input{parts/end}
\[ x \text{ if $y$} \]
\end{document}
$after$
"""


@pytest.fixture
def paper(write):
    write("style/macros.tex", r"\def\R{\mathbb R}\newcommand{\norm}[1]{\|#1\|}\DeclareMathOperator{\Tr}{Tr}")
    write("parts/end.tex", "\n\\(\\R x\\)")
    return write("main.tex", PAPER)


def test_a_paper_with_its_macros_and_inputs(paper, read):
    result = read(paper)
    expected = [r"\|x\|\in\mathbb R", r"\operatorname{Tr}(a,b)=(c,d)", r"x\text{ if $y$}", r"\mathbb Qx"]
    assert (trees(result.formulas), result.bad) == (trees(expected), [])
    assert [row.line for row in result.good] == [7, 11, 15, 2]
    assert result.good[0].title == "On pairs: Norms" and "The norm is small" in result.good[0].context
    assert sorted(read(paper.parent).good) == sorted(result.good)


def test_a_chapter_alone_has_the_macros_of_the_book_beside_it(write, read):
    write("book.tex", r"\def\half#1{\frac{#1}{2}}\let\old\sin\def\sin{\old^2}\include{one}")
    assert trees(read(write("one.tex", r"$\half x+\sin y$")).formulas) == trees([r"\frac x2+\sin^2y"])


@pytest.mark.parametrize("macros", [r"\def\a{\a}", r"\def\a{\a\a}", r"\def\a#1{\a{#1#1}}\input{loop}"])
def test_expansion_is_bounded(write, read, macros):
    result = read(write("loop.tex", macros + "\n" + r"$\a x$ $y$"))
    assert result.formulas == [r"\a x", "y"] and [
        (bad.line, "limit" in bad.reason) for bad in result.bad
    ] == [(2, True)]


def test_an_open_dollar_spoils_only_its_paragraph(write, read):
    result = read(write("a.tex", "Let $x be\n\nand $y+ % why\n% not\nz$"))
    assert result.formulas == ["y+ z"] and result.bad[0].line == 1


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"a &= b \\ &= c \\ &\le d", ["a=b", "a=c", r"a\le d"]),
        (r"a &= b \\ &\quad + c \nonumber \\[2pt] x &=& y", ["a=b+c", "x=y"]),
        (r"a &= b + \\ & c \\ -x &= 1", ["a=b+c", "-x=1"]),
        (r"f(x) \\ &\overset{(1)}{=} 1 \\ &= 2", [r"f(x)\overset{(1)}{=}1", "f(x)=2"]),
        (r"a&=1 \intertext{so $b$} \implies b&=2\\", ["a=1", "b=2"]),
        (
            r"\begin{split}a&=\begin{cases}1&x\\2&y\end{cases}\\&=3\end{split}",
            [r"a=\begin{cases}1&x\\2&y\end{cases}", "a=3"],
        ),
    ],
)
def test_a_derivation_is_split_into_statements(body, expected):
    assert trees(text for _, text in statements(body, "align")) == trees(expected)


NOTES = r"""---
title: "Notes"
---
# Sums
It costs $5 or $6, and 5$ or 6$, in $HOME/bin:$PATH. Take $a*b*c$ and $ x_1 $ but not `$code$` or \$y\$.

    $indented$

```python
$fenced$
```
<!-- $comment$ --> See \[1\].
> $$
> p=q
> $$

```math
r^2
```
$\newcommand{\N}{\mathbb N}$ So \(\N\).
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markdown(write, read, newline):
    result = read(write("notes.md", ("\ufeff" + NOTES.replace("\n", newline)).encode()))
    expected = [(5, "a*b*c"), (5, "x_1"), (14, "p=q"), (18, "r^2"), (20, r"\mathbb N")]
    assert [(row.line, row.formula) for row in result.good] == expected
    assert result.good[0].title == "Notes: Sums" and len(set(result.ids)) == 5


def test_a_notebook(write, read):
    cells = [("code", ["x = '$code$'"]), ("markdown", ["# Heat\n", "\n", "So $$u_t=u_{xx}$$"])]
    text = json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}, indent=1)
    [row] = read(write("heat.ipynb", text)).good
    assert (row.formula, row.title) == ("u_t=u_{xx}", "Heat") and "u_t" in text.splitlines()[row.line - 1]
    assert read(write("bad.ipynb", "{\n\n]")).bad[0].line == 3


PAGE = r"""<html><head><title>Page</title><link rel="canonical" href="https://example.org/p">
<script>MathJax = {inlineMath: [["$", "$"]]}</script></head><body>
<p>From $5 to $6, \(a &lt; b\) and <code>$code$</code><!-- $no$ -->
$$c =<br>d$$</p>
<h2>More</h2><script type="math/tex; mode=display">e^2</script>
<span class="katex"><math><semantics><mi>f</mi><annotation encoding="application/x-tex">f_1</annotation>
</semantics></math><span class="katex-html">$f$</span></span> <span class="math inline">g</span>
"""


def test_html_with_mathjax_and_katex(write, read):
    rows = read(write("page.html", PAGE)).good
    assert [(row.line, row.formula) for row in rows] == [
        (3, "a < b"),
        (4, "c = d"),
        (5, "e^2"),
        (6, "f_1"),
        (7, "g"),
    ]
    assert (rows[-1].title, rows[0].url) == ("Page: More", "https://example.org/p")


def test_a_wiki_dump(write, read):
    text = (
        "A '''[[circle|ring]]'''\n== Area ==\n:<math display=block>a<b</math> <nowiki><math>n</math></nowiki>"
    )
    text += "<!-- <math>c</math> -->{{box|<math>r^2</math>}}"
    page = "<page><title>{}</title><ns>{}</ns><revision>\n<text>{}</text></revision></page>\n"
    dump = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n'
    dump += "<siteinfo><base>https://example.org/wiki/Main_Page</base></siteinfo>\n"
    dump += page.format("Unit circle", 0, escape(text)) + page.format("Talk:A", 1, escape(text))
    rows = read(write("dump.xml.bz2", bz2.compress(f"{dump}</mediawiki>".encode()))).good
    assert [(row.line, row.formula, row.title) for row in rows] == [
        (6, "a<b", "Unit circle: Area"),
        (6, "r^2", "Unit circle: Area"),
    ]
    assert (rows[0].url, rows[0].context) == ("https://example.org/wiki/Unit_circle", "A ring")
    cut = read(write("cut.xml", dump))
    assert len(cut.good) == 2 and "too soon" in cut.bad[0].reason


def test_a_stack_exchange_dump(write, read):
    body = quoteattr("<p>Since $y &lt; 1$</p><pre><code>$code$</code></pre>")
    posts = '<posts>\n<row Id="1" Title="Is $x&lt;y$?" Body=""/>\n'
    posts += f'<row Id="2" ParentId="1" Body={body}/>\n</posts>'
    asked, answered = read(write("math.stackexchange.com/Posts.xml", posts)).good
    assert (asked.formula, answered.formula, answered.line, answered.title) == (
        "x<y",
        "y < 1",
        3,
        "Is $x<y$?",
    )
    assert (answered.url, answered.thread_id) == ("https://math.stackexchange.com/a/2", "1")


def test_text_files_among_papers_are_not_taken_for_formulas(paper, write, read):
    write("todo.txt", "call the editor")
    result = read(paper.parent)
    assert len(result.good) == 4 and "prose" in result.bad[0].reason


def test_real_documents(data, read):
    result = read(data / "documents")
    parsed = [parse(formula) for formula in result.formulas]
    assert len(parsed) > 1000 and not result.bad and not any(formula.warnings for formula in parsed)


def test_macros_reach_a_file_that_is_included_twice_over_and_change_where_they_are_redefined(write, read):
    shorthands = r"\def\be{\begin{equation}}\def\ee{\end{equation}}\def\n{1}"
    body = r"\input{a/two}" + r"\be\n\ee " * 3 + r"\def\n{2}$\n$"
    main = write("z.tex", r"\documentclass{book}" + shorthands + body)
    write("a/two.tex", r"\input{a/one}")
    write("a/one.tex", r"$x^\n$")
    assert read(main.parent).formulas == ["x^1", "1", "1", "1", "2"]


def test_prose_is_stored_in_one_normal_form(write, read):
    [row] = read(write("note.md", "# Be\u0301zout\n\nBy Be\u0301zout, $ax+by=1$.\n")).good
    assert row.title == "B\u00e9zout" and "By B\u00e9zout" in row.context
