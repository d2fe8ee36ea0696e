import os
import random
from collections import Counter

import pytest

from forte import parse
from forte.retriever.sources import Sources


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
    assert Counter(read(paper.parent).good) == Counter(result.good)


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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\newcommand{\eq}[1]{$#1$} So \eq{a=b}.", ["a=b"]),
        (r"\def\R{\ensuremath{R}} Over \R\R.", ["R", "R"]),
        (
            r"\newenvironment{e}{\csname equation*\endcsname}{\csname endequation*\endcsname}"
            r"\begin{e}a\end{e}$b$",
            ["a", "b"],
        ),
        (
            r"\newenvironment{e}{\equation\aligned}{\endaligned\endequation}\begin{e}\end{e}$b$",
            [r"\aligned\endaligned", "b"],
        ),
        (r"\def\ba#1\ea{\begin{align}#1\end{align}}\ba a&=b\\&=c\ea", ["a =b", "a =c"]),
        (r"\let\be\equation\let\ee\endequation\be a\ee", ["a"]),
        (r"\NewEnviron{e}{\[\BODY\]}\begin{e}a\end{e}", ["a"]),
        (r"\begin{empheq}[box=\fbox]{align}a&=b\end{empheq}", ["a =b"]),
        ('\\begin{asy}\nlabel("$A$");\n\\end{asy}$b$', ["b"]),
        (r"\lstnewenvironment{sh}{}{}\begin{sh}$HOME $PATH\end{sh}$b$", ["b"]),
        (r"\begin{tikzpicture}\node at ($(a)+(b)$) {$x$};\end{tikzpicture}", ["x"]),
        (r"\begin{tikzcd}A\ar[r]&B\end{tikzcd}", [r"A \to B"]),
        (r"\def\x{1}{\def\x{2}$\x$}$\x$", ["2", "1"]),
        (r"\newif\iflong\iflong $a$\else $b$\fi\iffalse $c$\ifx ab\fi\else $d$\fi", ["b", "d"]),
        (r"$a$$b$ $$c$$ \endinput $d$", ["a", "b", "c"]),
    ],
)
def test_where_mathematics_starts_and_ends(write, read, text, expected):
    result = read(write("a.tex", text))
    assert (result.formulas, result.bad) == (expected, [])


def test_macros_come_through_built_paths_classes_and_packages(write, read, tmp_path):
    write("own.cls", r"\def\a{1}\def\section{\@startsection{x}}\renewenvironment{equation}{\@x}{\@y}")
    write("own.sty", r"\def\b{2}")
    write("ch/one.tex", r"\section{S}\begin{equation}\a\b\c\end{equation}")
    write("ch/draft.tex", r"$\c$")
    main = r"\documentclass{own}\usepackage{amsmath,own}\def\c{3}\newcommand{\dir}{ch}\input{\dir/one}"
    assert [(row.formula, row.title) for row in read(write("main.tex", main)).good] == [("123", "S")]
    assert read(tmp_path).formulas == ["3", "123"]


BOLD_VECTORS = r"""\DeclareOption{arrows}{\def\vec@style{arrow}} \ProcessOptions \def\@arrow{arrow}
\ifx\vec@style\@arrow\else \@ifundefined{vec@style}{%
  \def\vec#1{\ensuremath{\mathchoice
    {\mbox{\boldmath$\displaystyle#1$}}{\mbox{\boldmath$\textstyle#1$}}{#1}{#1}}}}{}
\fi"""


@pytest.mark.parametrize(
    ("definitions", "options", "expected"),
    [
        (BOLD_VECTORS, "", r"\boldsymbol{v}_i\le 1"),
        (BOLD_VECTORS, "arrows", r"\vec v_i\le 1"),
        (r"\let\vec\mathbf", "", r"\boldsymbol{v}_i\le 1"),
        (r"\renewcommand\vec[1]{\bm{#1}}\def\le{\ownle}", "", r"\boldsymbol{v}_i\le 1"),
        (r"\def\vec{\mathaccent382 }", "", r"\vec v_i\le 1"),
        (r"\def\vec#1{\own@arrow{\mathbf{#1}}}", "", r"\vec v_i\le 1"),
        (r"\def\vec#1{\vec{#1}}", "", r"\vec v_i\le 1"),
    ],
)
def test_a_class_may_make_vectors_bold_but_only_restyles_the_rest(
    write, read, definitions, options, expected
):
    write("own.cls", definitions)
    result = read(write("main.tex", rf"\documentclass[{options}]{{own}}\begin{{document}}$\vec v_i\le 1$"))
    assert (result.formulas, result.bad) == ([expected], [])


def test_a_folder_of_chapters_has_the_macros_of_the_book_above_it(write, read):
    write("book.tex", r"\documentclass{own}\def\a{1}\begin{document}\include{chapters/one}$2$")
    write("own.cls", r"\def\leq{\ownleq}\renewenvironment{quote}{\list{}{\leftmargin 2em}}{}")
    [row] = read(write("chapters/one.tex", r"\begin{quote}So $x\leq\a$.\end{quote}").parent).good
    assert row.context == r"So $x\leq1$."


def test_passages_are_readable_and_named(write, read):
    text = r"""\documentclass{article}\newtheorem{thm}{Theorem}\newcommand\term[1]{\textbf{#1}\index{#1}}
\begin{document}\section{On $L^2$}
\begin{thm}
  [Cauchy--Schwarz inequality] For \term{vectors}~$u$ (B\'ezout \cite[p.~3]{b}; 5\$)\footnote{Real ones.},

  \begin{align} a &\le b \label{x} \\
  &= c \end{align}

  where it is ``sharp''.
\end{thm}
\begin{proof}By \ref{x}:\begin{itemize}\item $p$ \item[(ii)] $q$\end{itemize}\end{proof}
\begin{lemma}\label{lem:mean-value}$m$\end{lemma}
Then $z$.

Apart.
\end{document}"""
    rows = read(write("a.tex", text)).good
    stated = r"For vectors $u$ (Bézout […]; 5\$) (Real ones.), $$a \le b$$ $$= c$$ where it is “sharp”."
    theorem = "Theorem (Cauchy\u2013Schwarz inequality)"
    assert [(row.line, row.position.heading, row.context) for row in rows] == [
        (2, "On $L^2$", "On $L^2$"),
        *[(line, theorem, stated) for line in (4, 6, 7)],
        *[(11, "Proof", "By …: • $p$ (ii) $q$")] * 2,
        (12, "Lemma (mean value)", "$m$"),
        (13, "On $L^2$", "Then $z$."),
    ]
    assert rows[1].context is rows[3].context and stated[slice(*rows[3].position[:2])] == "$$= c$$"
    assert [row.position.displayed for row in rows[1:4]] == [False, True, True]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes")
def test_a_pipe_is_never_opened(write, read, tmp_path):
    os.mkfifo(tmp_path / "x.tex")
    main = write("main.tex", r"\input{x}$a$")
    assert read(main).formulas == read(tmp_path).formulas == ["a"]


def test_any_latex_is_read_without_a_failure(write, read, tmp_path):
    parts = r"""$ $ $$ { { } } [ ] # #1 % & \\ \ x y=1 word \a \a \b \def\a \def\b#1 \newcommand \let
        \edef\a \csname \endcsname \expandafter \ifx \if \iffalse \ifnum \else \fi \@ifnextchar \[
        \] \( \) \begin \end \begin{align} \end{align} \begin{proof} \end{proof} \begin{e} \end{e}
        \newenvironment{e} \newtheorem{e} \section \label \index \item \' \input \verb| \xymatrix
        \begin{tikzpicture} \ensuremath \frac ^ \text \foreach \kern \newif \footnote
        \NewDocumentCommand\a \begin{document} \title \ifthenelse \DeclarePairedDelimiter
        \verbatim \noexpand""".split()
    rng = random.Random(3)
    for number in range(400):
        text = "".join(
            rng.choice(parts) + rng.choice(["", "", " ", "\n", "\n\n"]) for _ in range(rng.randrange(40))
        )
        write(f"{number}.tex", text)
    result = read(tmp_path)
    assert len(result.good) > 50 and not [bad for bad in result.bad if "forte failed" in bad.reason]
    for row in result.good:
        start, end, *_ = row.position
        assert row.context[start] == row.context[end - 1] == "$" and (row.formula + row.context).isprintable()
