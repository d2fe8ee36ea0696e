import bz2
import json
from xml.sax.saxutils import escape, quoteattr

import pytest

from forte import parse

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
    assert (rows[0].url, rows[0].context) == ("https://example.org/wiki/Unit_circle", "$$a<b$$ $r^2$")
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


def test_real_documents(data, read):
    result = read(data / "documents")
    parsed = [parse(formula) for formula in result.formulas]
    assert len(parsed) > 1000 and not result.bad and not any(formula.warnings for formula in parsed)


def test_prose_is_stored_in_one_normal_form(write, read):
    [row] = read(write("note.md", "# Be\u0301zout\n\nBy Be\u0301zout, $ax+by=1$.\n")).good
    assert row.title == "B\u00e9zout" and "By B\u00e9zout" in row.context
