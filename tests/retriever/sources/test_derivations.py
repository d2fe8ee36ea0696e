import random

import pytest

from forte import parse
from forte.retriever.sources.documents.derivations import statements


def trees(formulas):
    return [parse(formula).tree for formula in formulas]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"a &= b \\ &= c \\ &\le d", ["a=b", "a=c", r"a\le d"]),
        (r"a &= b \\ &\quad + c \nonumber \\[2pt] x &=& y", ["a=b+c", "x=y"]),
        (r"a &= b + \\ & c \\ -x &= 1", ["a=b+c", "-x=1"]),
        (r"f(x) \\ &\overset{(1)}{=} 1 \\ &= 2", ["f(x)=1", "f(x)=2"]),
        (r"a&=1 \intertext{so $b$} \implies b&=2\\", ["a=1", "b=2"]),
        (
            r"\begin{split}a&=\begin{cases}1&x\\2&y\end{cases}\\&=3\end{split}",
            [r"a=\begin{cases}1&x\\2&y\end{cases}", "a=3"],
        ),
    ],
)
def test_a_derivation_is_split_into_statements(body, expected):
    assert trees(one.latex for one in statements(body, "align")) == trees(expected)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"a &\le b \\ &= c", [r"a\le b", r"a\le c"]),
        (r"a &\le b \\ &< c \\ &\le d", [r"a\le b", "a<c", "a<d"]),
        (r"a &\le b \\ &\ge c \\ &= d", [r"a\le b", r"b\ge c", r"b\ge d"]),
        (r"a &= b \le c \\ &= d", [r"a=b\le c", r"a\le d"]),
        (r"a &\ne b \\ &\ne c", [r"a\ne b", r"b\ne c"]),
        (r"a &\not\equiv b \\ &= c", [r"a\not\equiv b", r"a\not\equiv c"]),
        (r"x &\in A \\ &\subset B", [r"x\in A", r"A\subset B"]),
        (r"a &\overset{(1)}{\le} b \\ &\overset{(2)}{=} c", [r"a\le b", r"a\le c"]),
        (r"a &\approx b \\ &= c", [r"a\approx b", r"a\approx c"]),
        (r"x>0 \implies f &= g \\ &= h", [r"x>0\implies f=g", "f=h"]),
        (r"a &= b \quad n > 0 \\ &= c", [r"a=b\quad n>0", "a=c"]),
        (r"a &= b && \text{by definition} \\ &= c && (2)", ["a=b", "a=c"]),
        (r"a &= b & x &< y \\ &= c & &= z", ["a=b", "x<y", "a=c", "x<z"]),
        (r"a &= b \\ \iff \\ c &= d", ["a=b", "c=d"]),
        (r"\eqalign{a &= b \cr &= c \cr}", ["a=b", "a=c"]),
        (r"\begin{array}{rcl} a &=& b \\ &<& c \end{array}", ["a=b", "a<c"]),
        (r"\begin{multline} a = b c \\ d e \end{multline}", ["a=bcde"]),
        ("a &= b \\tag{$\\ast$} % first\n\\\\ &= c \\label{eq:{c}}", ["a=b", "a=c"]),
    ],
)
def test_each_step_says_what_is_true(body, expected):
    assert trees(one.latex for one in statements(body, "align")) == trees(expected)


def test_steps_are_true_of_any_numbers_that_make_the_chain_true():
    holds = {
        "=": int.__eq__,
        "<": int.__lt__,
        r"\le": int.__le__,
        ">": int.__gt__,
        r"\ge": int.__ge__,
        r"\ne": int.__ne__,
    }
    rng = random.Random(1)
    for _ in range(500):
        values = [rng.randrange(3) for _ in range(6)]
        links = [rng.choice([name for name in holds if holds[name](*values[at : at + 2])]) for at in range(5)]
        rows = [f"& {link} {value}" for link, value in zip(links, values[1:], strict=True)]
        steps = [one.latex.split() for one in statements(f"{values[0]} " + r" \\ ".join(rows), "align")]
        assert len(steps) == 5 and all(holds[link](int(left), int(right)) for left, link, right in steps)


def test_a_long_left_side_is_not_copied_into_every_step():
    body = "x+" * 5000 + "x &= 0" + r" \\ &= y" * 2000
    found = list(statements(body, "align"))
    assert len(found) == 2001 and sum(len(one.latex) for one in found) < 2 * len(body)


@pytest.mark.parametrize(
    ("diagram", "expected"),
    [
        (
            '\\begin{tikzcd}[sep=small]\nA \\ar[r, "{f(x,y)}"\'] \\arrow[d, hook] '
            "& B\\times C \\\\\nD & E^2\\end{tikzcd}",
            [(1, r"A \xrightarrow{f(x,y)} B\times C"), (1, r"A \hookrightarrow D"), (2, "E^2")],
        ),
        (r"\begin{tikzcd} A \arrow{r}{f} & B \end{tikzcd}.", [(0, r"A \xrightarrow{f} B")]),
        (r'\begin{tikzcd} A & B \arrow["g", from=1-2, to=1-1] \end{tikzcd}', [(0, r"B \xrightarrow{g} A")]),
        (
            "\\xymatrix@C=2em{ X \\ar[r]^-{i_X} \\ar@{->>}[d] & Y \\\\\n Z \\ar@/_1pc/[ur]_\\phi }",
            [(0, r"X \xrightarrow{i_X} Y"), (0, r"X \twoheadrightarrow Z"), (1, r"Z \xrightarrow{\phi} Y")],
        ),
    ],
)
def test_a_diagram_gives_its_arrows_and_corners(diagram, expected):
    assert [one[:2] for one in statements(diagram)] == expected


def test_any_display_gives_statements_on_its_own_lines():
    parts = r"""a b+ - = \le < \iff \\ \\ \cr & & && { } ( ) [ ] , \quad \text{if} \not \overset{1} \left(
        \right) _ % \begin{aligned} \end{aligned} \intertext{ \label{ \tag \eqalign{ \xymatrix{
        \ar \ar[r] ^ @{->} " * \ \begin{tikzcd} \end{tikzcd} \xrightarrow{f} :=""".split()
    rng = random.Random(2)
    for _ in range(3000):
        text = "".join(rng.choice(parts) + rng.choice(["", " ", "\n"]) for _ in range(rng.randrange(14)))
        for one in statements(text, rng.choice(["", "align", "alignat", "multline"])):
            shown = one.latex or one.written  # A row of prose has no LaTeX.
            assert shown.strip() and shown.isprintable() and 0 <= one.line <= text.count("\n")
