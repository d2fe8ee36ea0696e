import pytest

from forte.errors import FormulaError
from forte.retriever.sources.documents import macros
from forte.retriever.sources.documents.tex.reader import Job, Reader


def expand(preamble, formula):
    job = Job(macros.Macros(), include=lambda command, name: None, in_preamble=True)
    Reader(preamble, job).skim()
    return macros.expand(formula, job.macros)


@pytest.mark.parametrize(
    ("preamble", "formula", "expected"),
    [
        (r"\def\p(#1,#2){#2/#1}", r"\p(a+1,{b,c})", "b,c/a+1"),
        (r"\def\k|#1>{[#1]}", r"\k|ab>c", "[ab]c"),
        (r"\def\a{x+1}\def\b{y}", r"\frac\a\b z^\a", r"\frac{x+1}yz^{x+1}"),
        (r"\def\s#1{S_#1\@ifnextchar\bgroup{\s}{.}}", r"\s{a}{b}c", "S_aS_b.c"),
        (r"\def\n{\@ifstar{A}{B}}", r"\n*\n", "AB"),
        (r"\def\e#1{\ifx\relax#1\relax 0\else #1\fi}", r"\e{}\e{\pi}", r"0\pi"),
        (r"\def\e#1{\if\relax\detokenize{#1}\relax 0\else 1\fi}", r"\e{}\e{\pi}", "01"),
        (r"\def\d#1{\ifnum#1=1 d\else d^#1\fi}", r"\d1\d2", "dd^2"),
        (r"\newcommand\E[1][]{\ifthenelse{\equal{#1}{}}{E}{E_{#1}}}", r"\E\E[x]", "EE_{x}"),
        (r"\newif\ifbold\boldtrue\ifbold\def\v{B}\else\def\v{N}\fi", r"\v", "B"),
        (r"\NewDocumentCommand\D{s o m}{\IfBooleanT{#1}{!}d\IfValueT{#2}{^#2}#3}", r"\D x\D*[2]y", "dx!d^2y"),
        (r"\NewDocumentCommand\f{e{_^} d()}{f\IfNoValueF{#1}{_#1}\IfValueT{#3}{[#3]}}", r"\f_i(x)", "f_i[x]"),
        (r"\DeclarePairedDelimiter\abs{|}{|}", r"\abs*{x}\abs[\big]{y}", r"\left|x\right|\left|y\right|"),
        (r"\DeclarePairedDelimiterX\ip[2]{(}{)}{#1,#2}", r"\ip*ab", r"\left(a,b\right)"),
        (r"\def\m#1{\expandafter\def\csname c#1\endcsname{C_#1}}\m A", r"\cA", "C_A"),
        (
            r"\def\all#1{\ifx\all#1\else\expandafter\def\csname b#1\endcsname{B#1}"
            r"\expandafter\all\fi}\all PQR\all",
            r"\bP\bR",
            "BPBR",
        ),
        (
            r"\foreach\x in {A,...,Z}{\expandafter\xdef\csname c\x\endcsname{\noexpand\hat{\x}}}",
            r"\cM",
            r"\hat{M}",
        ),
        (r"\def\m#1{\def#1##1{(##1)}}\m\p", r"\p x", "(x)"),
        (r"\let\old\left\renewcommand\left{\mathopen{}\mathclose\bgroup\old}", r"\left(", r"\left("),
        (
            r"\let\e\epsilon\let\epsilon\varepsilon\let\varepsilon\e",
            r"\epsilon\varepsilon",
            r"\varepsilon\epsilon",
        ),
        (
            r"\newenvironment{m}{\begin{pmatrix}}{\end{pmatrix}}",
            r"\begin{m}1\end{m}",
            r"\begin{pmatrix}1\end{pmatrix}",
        ),
        (r"\def\R{\ensuremath{R}\xspace}", r"\R\text{in \R}", r"R\text{in\(R\)}"),
        (r"\def\c{\mathchoice{a}{b}{c}{d}}", r"\c", "a"),
        ("", r"\tcboxmath[colback=white]{x}\textcolor[rgb]{1,0,0}{y}", "{x}{y}"),
        (r"\def\c{\raisebox{1pt}{$\cdot$}\mkern-2mu}", r"a\c b", r"a{\cdot}b"),
        (r"\def\ind{\mathpalette\i@d\perp}\def\x{X}", r"\x\ind Y", r"X\ind Y"),
        (r"\def\wide#1{\w@de{#1}}\def\w@de#1{\setbox0=\hbox{#1}}", r"\wide{x}", r"\wide{x}"),
        (r"\newcommand\id[1][]{1_{#1}}", r"\id+\id[A]", "1+1_{A}"),
    ],
)
def test_expansion(preamble, formula, expected):
    assert expand(preamble, formula).replace(" ", "") == expected.replace(" ", "")


def test_lines_stay_where_they_were():
    assert expand(r"\def\second#1#2{#2}", "\\second{a\n}\n{b}\nc").split("\n") == ["", "", "b", "c"]


@pytest.mark.parametrize(
    "preamble",
    [r"\def\a{\expandafter\a\a}", r"\def\a{\csname\a\endcsname}", r"\def\a{\edef\b{\a\a}}", r"\def\a{\if\a}"],
)
def test_no_kind_of_recursion_escapes_the_bound(preamble):
    with pytest.raises(FormulaError):
        expand(preamble, r"\a")
