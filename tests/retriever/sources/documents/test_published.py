"""Formulas as generators, blogs and packages leave them give the trees that their authors meant."""

import json

import pytest

from forte import parse


def trees(formulas):
    return [parse(formula).tree for formula in formulas]


def page(body):
    return f"<html><body><p>{body}</p></body></html>"


def record(body, title=""):
    return json.dumps({"id": 1, "title": title, "body": body})


def notebook(text):
    return json.dumps({"cells": [{"cell_type": "markdown", "source": text}]})


TABLE = "| a | b |\n|---|---|\n| c | {} |\n".format
ESCAPED = [
    (r"$A\_{ij} + b\_1 + \sum\_k c\_kd\_k$", r"A_{ij}+b_1+\sum_k c_kd_k"),
    (r"$\left\\{ x \\, y \right\\}$", r"\left\{x\,y\right\}"),
    (r"$\\|v\\| \< z^\*$", r"\|v\|<z^*"),
    (r"$\\frac{\\alpha}{2}$", r"\frac\alpha2"),
    (r"$E\[X\]$", "E[X]"),
    (r"$$\begin{pmatrix}a\\\\b\end{pmatrix} \in \\{0\\}$$", r"\begin{pmatrix}a\\b\end{pmatrix}\in\{0\}"),
    (r"$a &le; b &amp;lt; c&#43;1$", r"a\le b<c+1"),
    ("$2&times;k &minus; &alpha;$", r"2\times k-\alpha"),
    ("$a∙b + (c) ∙ 2 + C_∙ + f(∙)$", r"a\cdot b+(c)\cdot 2+C_\bullet+f(\bullet)"),
    (r"$$\begin{matrix}a &amp; b&c;\end{matrix}$$", r"\begin{matrix}a&b&c;\end{matrix}"),
    (TABLE(r"$\{n \| n>1\}$"), r"\{n|n>1\}"),
    (TABLE(r"$\\|v\\|$"), r"\|v\|"),
]
SHORTCODES = [
    ("$latex e^x &s=2$", "e^x"),
    ("$latex y&#8221;+y=0$", "y''+y=0"),
    (r"$latex a=\text{“b”}$", r"a=\text{“b”}"),
    ("$latex n$th", "n"),
    ("[latex]a_1+b_1[/latex]", "a_1+b_1"),
    ("{{< katex display >}}\na*b*c\n{{< /katex >}}", "a*b*c"),
    ("{{< math >}}So $a+b$ holds{{< /math >}}", "a+b"),
    (r"{{< katex >}} So \(a+b\), in [math](page).", "a+b"),
    ("{% katex %}a+b{% endkatex %}", "a+b"),
    ('<span class="math inline">a_1 &lt; b_1</span>', "a_1<b_1"),
    ('<pre><code class="language-math">a+b</code></pre>', "a+b"),
    ('<script type="math/tex">a<b</script>', "a<b"),
    ('<img class="latex" alt="a+b" src="a.png">', "a+b"),
    ("<d-math>a+b</d-math>", "a+b"),
    ('<span data-latex="a+b"></span>', "a+b"),
    (r"$\bar{x}<em>n + \bar{y}</em>{m}$", r"\bar x_n+\bar y_m"),
    (r"\(f^<em>(x) = g^{</em>}\)", "f^*(x)=g^*"),
    ("$$a<br>+b$$", "a+b"),
]
DISPLAYS = [
    (r"a=b (\#eq:first-law)", ["a=b"]),
    (r"a&=b (\#eq:a) \\ c&=d \notag", ["a=b", "c=d"]),
    (r"a&=b \IEEEyesnumber\IEEEyessubnumber* \\ &=c \IEEEnosubnumber", ["a=b", "a=c"]),
    (r"a=\hyperlink{k}{b}^2\footnotemark[2] \stepcounter{equation}\todo{check}", ["a=b^2"]),
    (r"a&=b \\ \text{and therefore} \\ &=c", ["a=b", "a=c"]),
    (r"&\textbf{First pass} \\ a&=b \\ \mbox{where $n>1$}", ["a=b", "n>1"]),
    (r"\text{total cost} \\ &= a+b", [r"\text{total cost}=a+b"]),
    (r"a &= b + \\ &\text{higher terms}", [r"a=b+\text{higher terms}"]),
    (r"\text{Update:}\quad a=b, \qquad\text{(by symmetry)}", ["a=b"]),
    (r"a=b \quad\text{since $c>0$}", ["a=b", "c>0"]),
    (r"\text{Cost} : \text{Price} = 1 : 2", [r"\text{Cost} : \text{Price} = 1 : 2"]),
    (r"a=0 \quad\text{almost surely}", [r"a=0\quad\text{almost surely}"]),
    *(
        (f"u&=v+1{note}", ["u=v+1"])
        for note in [
            *[r"\quad\eqref{a}", r"\quad(\ref{a})", r"\quad\text{by }\eqref{a}", r"\endnote{x}"],
            *[r"&\eqref{a}", r"&&\text{by Lemma }\ref{a}", r",\qquad(\text{from }\eqref{a},\eqref{b})."],
        ]
    ),
    (r"r\overset{\eqref{a}}{=}s\stackrel{\text{(a)}}{\le}t\overset{(ii)}=u", [r"r=s\le t=u"]),
    (r"a&\overset{(c)}{=}b\\&\overset{(d)}{=}c", ["a=b", "a=c"]),
    (r"X\overset{(d)}{=}Y\overset{f}{\to}Z", [r"X\overset{(d)}{=}Y\overset{f}{\to}Z"]),
    (r"a=1\text{ or }\dots\text{ or }", [r"a=1\text{ or }\dots\text{ or }"]),
    (r"a=1,\quad b=f(\dots),\quad\dots", [r"a=1,\quad b=f(\dots),\quad\dots"]),
    *(
        (rf"a^p&\equiv a {gap}{modulus}", [r"a^p\equiv a\pmod p"])
        for gap in ("&&", r"\quad")
        for modulus in [
            *[r"\text{(mod $p$)}", r"\mbox{ (modulo p).}", r"(\text{mod $p$})", r"\text{(mod }p\text{)}"],
        ]
    ),
]
CASES = [
    *(("a.md", text, [formula]) for text, formula in ESCAPED + SHORTCODES),
    *(("a.html", page(text), [formula]) for text, formula in SHORTCODES),
    *(
        (name, rf"\begin{{align}}{rows}\end{{align}}", formulas)
        for rows, formulas in DISPLAYS
        for name in ("a.tex", "a.Rmd")
    ),
    ("a.html", page("$a<em>1$ and $b</em>2$, <em>not $c$</em>"), ["a_1", "b_2", "c"]),
    ("a.html", page('$$F<a href="s">g</a>=1$$'), ["F[g](s)=1"]),
    ("a.ipynb", notebook(r"$a &gt; b$"), ["a>b"]),
    ("a.ipynb", notebook(TABLE(r"$\|v\|$")), [r"\|v\|"]),
    ("a.qmd", TABLE(r"$\|v\|$"), [r"\|v\|"]),
    ("a.Rmd", "$n = `r nrow(d$x)`$", [r"n=\square"]),
    ("a.jsonl", record("<em>So</em> $a &gt; b$", "On $c &lt; d$"), ["c<d", "a>b"]),
    ("a.jsonl", record("<b>So</b><p>It is\n\n    $a+b$</p>"), ["a+b"]),
    ("a.tex", r"\begin{IEEEeqnarray}[\IEEEeqnarraystrutmode]{rCl}a&=&b\end{IEEEeqnarray}", ["a=b"]),
    ("a.mmd", "\\begin{verbatim}\nx$a + y$b\n\\end{verbatim}\n\n$c$", ["c"]),
    ("a.mmd", "$c$\n\\begin{lstlisting}[language=R]\n\n$a$\n\\end{lstlisting}\n$d$", ["c", "d"]),
    ("a.Rnw", "<<one, echo=FALSE>>=\nd$x %*% d$y\n@ % end\n$n=\\Sexpr{d$n}$", [r"n=\square"]),
]


@pytest.mark.parametrize(("name", "text", "expected"), CASES)
def test_formulas_are_read_as_they_were_meant(write, read, name, text, expected):
    result = read(write(name, text))
    assert (trees(result.formulas), result.bad) == (trees(expected), [])


@pytest.mark.parametrize(
    "latex",
    [
        r"\|v\| + D(P\|Q)",
        r"max\_iter + \text{a\_b} + x\_train + f(\_)",
        r"\begin{matrix}a\\{b}\\|c|\\,d\\pi\end{matrix}",
        r"\sum_{\substack{i\\j}} a\>b",
    ],
)
def test_latex_that_looks_like_an_escape_stays(write, read, latex):
    assert read(write("a.md", f"$${latex}$$")).formulas == [latex]


def test_notes_and_prose_in_a_display_go_to_its_passage(write, read):
    text = r"""\begin{align}
a &= b \footnote{For
small $t$.} \\
\intertext{so that}
&= c\end{align}
and $d$"""
    rows = read(write("a.tex", text)).good
    assert [(row.line, row.formula) for row in rows] == [(2, "a = b"), (5, "a = c"), (3, "t"), (6, "d")]
    assert rows[0].context == "$$a = b$$ $$= c$$ (For small $t$.) so that and $d$"


def test_mathpix_has_the_headings_of_latex(write, read):
    [row] = read(write("a.mmd", "\\title{\nSprings\n}\n\n\\section*{Work}\nSo \\(W=Fs\\).")).good
    assert (row.line, row.title) == (6, "Springs: Work")
