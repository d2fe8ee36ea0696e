import json

import pytest


@pytest.fixture
def markdown(write, read):
    return lambda text: read(write("a.md", text))


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        (r"So $\mathcal{L}[f](s)=1$.", r"\mathcal{L}[f](s)=1"),
        ("So $a*b*c + x_1 + y_1$.", "a*b*c + x_1 + y_1"),
        ("So $a<b>c$ and <b>more</b>.", "a<b>c"),
        ("$$\na\n> b\n$$", "a > b"),
        ("Then $$a\n- b\n+ c\n* d$$", "a - b + c * d"),
        ("Then $a\n- b$", "a - b"),
        ("$$\na\n=\nb\n$$", "a = b"),
        ("$$\na =\n\n    b\n1. c\n$$", "a = b 1. c"),
        ("> $$\n> a\n> > b\n> $$", "a > b"),
        ("- item\n  $$\na\n- b\n  $$", "a - b"),
        ("| p | q |\n|---|---|\n| $|x| + |y|$ | 2 |", "|x| + |y|"),
        ("[see $f[0](x)$](https://example.org/$a$)", "f[0](x)"),
        ('[see](page "of $x^2$")', "x^2"),
        ("[^1]: $x^2$", "x^2"),
        ("![the graph of $x^2$](a.png)", "x^2"),
        ("<div>\n$$\na\n\n= b\n$$\n</div>", "a = b"),
        ("a. First\n\n    Then $x^2$", "x^2"),
        ('!!! note "Mind"\n\n    Then $x^2$', "x^2"),
        (r"Hugo has \\(x\_1\\).", "x_1"),
        ("GitHub has $`x^2`$.", "x^2"),
        (r"\begin{bmatrix}1\\2\end{bmatrix}", r"\begin{bmatrix}1\\2\end{bmatrix}"),
        ("A stray $$ here.\n\nThis is a sentence of prose.\n\n$$a=b$$", "a=b"),
        (r"It is 3$\times$10 long.", r"\times"),
        ("So $ n-1$ is.", "n-1"),
        ("So $1 - p $ is.", "1 - p"),
        ("So $ dx $ is.", "dx"),
        ("So $2 sin x$ is.", "2 sin x"),
        ("For $5 each, $x$ costs more.", "x"),
        ("<math><mi>x</mi></math>", "<math><mi>x</mi></math>"),
        ("\\newcommand{\\half}{1/2}\n\n$\\half$", "1/2"),
    ],
)
def test_no_rule_of_markdown_runs_inside_mathematics(markdown, text, formula):
    assert markdown(text).formulas == [formula]


@pytest.mark.parametrize(
    "text",
    [
        "**12$** then **15$**",
        "**$12** then **$15**",
        "From $5-$10, or 5$/6$, or 5 $ 6 $.",
        "US$ 5 or CA$ 6",
        "It cost $1,000. Then it was 20$.",
        "| Price ($) | Cost ($) |\n|---|---|\n| 5$ | 6$ |\n| $ | $ |",
        "Use ${HOME}/${USER}, or frame$left+frame$right.",
        "- pay in $ now\n- or in $ later",
        "It is $5 + tax, so $ 6 a day, or $7/day, in $ or $.",
        "A lone $ and `$code`.",
    ],
)
def test_money_and_code_are_not_mathematics(markdown, text):
    assert markdown(text).formulas == []


def test_a_display_that_goes_on_from_the_last_gets_its_left_side(markdown):
    rows = markdown("$$a = b$$\n\n$$\n= c\n$$\n$$= d$$ and $$= e$$").good
    assert [(row.line, row.formula) for row in rows] == [(1, "a = b"), (4, "a = c"), (6, "a = d"), (6, "= e")]


def test_a_heading_with_a_no_break_space(markdown):
    assert markdown("#\xa0Sums\n\n$x$").good[0].title == "Sums"


def test_prose_has_no_markup(markdown):
    text = "A **bold** [link](to) &amp; `code`[^1] by :citet:`Li.2020` <i>has</i> $x$.\n:eqlabel:`eq_x`\n"
    [row] = markdown(text).good
    assert row.context == "A bold link & code by Li has $x$."


MYST = r"""---
title: Limits
math:
  '\half': '\frac{#1}{2}'
---
(target)=
## Means of $n$ draws

````{prf:theorem} Law of large numbers
:label: lln

If {math}`\half m` is finite, see {ref}`the proof <proof>`, then

```{math}
:label: eq_1
:nowrap:

a = b
```
````

% $comment$
```{code-cell} python
print("$code$")
```

::::{note}
:::{math}
---
label: two
---
c = d
:::
$$e = f$$ (three)
::::

```{exercise-start}
:label: ex1
```
Find $g$.
```{exercise-end}
```

```{figure} $path$.png
:alt: $alt$
The graph of $h$
```

```{eval-rst}
.. math:: i = j
```

```{r chunk, echo=FALSE}
x$a$b
```

::: {#thm-rolle}
## Rolle
Then $k$.
:::
"""


def test_myst_and_quarto(markdown):
    rows = markdown(MYST).good
    section, theorem = "Means of $n$ draws", "Theorem (Law of large numbers)"
    assert [(row.line, row.formula, row.position.heading) for row in rows] == [
        (7, "n", section),
        (12, r"\frac{m}{2}", theorem),
        (18, "a = b", theorem),
        (32, "c = d", section),
        (34, "e = f", section),
        (40, "g", "Exercise"),
        (46, "h", section),
        (50, "i = j", section),
        (59, "k", "Theorem (Rolle)"),
    ]
    assert rows[1].context == r"If $\frac{m}{2}$ is finite, see the proof, then $$a = b$$"
    assert rows[0].title == f"Limits: {section}" and "three" not in rows[4].context


def test_directives_nested_past_the_limit_keep_their_formulas(markdown):
    assert markdown(":::{note}\n" * 50 + "$x$").formulas == ["x"]


def notebook(cells, **options):
    listed = [{"cell_type": kind, "metadata": {"source": "x"}, "source": source} for kind, source in cells]
    return json.dumps({"cells": listed}, **options)


def test_a_notebook_with_a_large_picture(write, read):
    cells = [("code", ["A" * 3_000_000]), ("markdown", ["```{math}\n", ":label: a\n", "x^2\n", "```"])]
    text = notebook(cells, indent=1)
    [row] = read(write("a.ipynb", text)).good
    assert row.formula == "x^2" and "x^2" in text.splitlines()[row.line - 1]


@pytest.mark.parametrize("options", [{}, {"indent": 1}])
@pytest.mark.parametrize("split", [True, False])
def test_lines_are_those_of_the_file_however_a_notebook_is_saved(write, read, options, split):
    source = "Then\n\n\\begin{align}\naa &= 1 \\\\ % why\nbb &= 2\n\\end{align}\nand $cc$"
    text = notebook([("markdown", source.splitlines(keepends=True) if split else source)] * 2, **options)
    rows = read(write("a.ipynb", text)).good
    assert [row.formula for row in rows] == ["aa = 1", "bb = 2", "cc"] * 2
    assert all(row.formula[:2] in text.splitlines()[row.line - 1] for row in rows)
