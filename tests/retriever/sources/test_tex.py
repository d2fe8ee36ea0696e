import pytest

from forte import parse
from forte.retriever.sources import Sources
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
    assert result.good[0].title == "On pairs: Norms" and "is small" in result.good[0].context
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
    assert trees(one.latex for one in statements(body, "align")) == trees(expected)


def test_text_files_among_papers_are_not_taken_for_formulas(paper, write, read):
    write("todo.txt", "call the editor")
    assert len(read(paper.parent).good) == 4
    assert Sources([paper.parent]).unread == {".txt": [str(paper.with_name("todo.txt"))]}


def test_macros_reach_a_file_that_is_included_twice_over_and_change_where_they_are_redefined(write, read):
    shorthands = r"\def\be{\begin{equation}}\def\ee{\end{equation}}\def\n{1}"
    body = r"\input{a/two}" + r"\be\n\ee " * 3 + r"\def\n{2}$\n$"
    main = write("z.tex", r"\documentclass{book}" + shorthands + body)
    write("a/two.tex", r"\input{a/one}")
    write("a/one.tex", r"$x^\n$")
    assert read(main.parent).formulas == ["x^1", "1", "1", "1", "2"]
