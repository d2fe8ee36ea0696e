from xml.sax.saxutils import escape

import pytest

from forte import parse


def trees(formulas):
    return [parse(formula).tree for formula in formulas]


def html(name, *parts):
    return f"<mjx-{name}>{''.join(parts)}</mjx-{name.split()[0]}>"


def html_token(name, character):
    return html(name, html(f'c class="mjx-c{ord(character):X}"'))


def svg(name, *parts):
    return f'<g data-mml-node="{name}">{"".join(parts)}</g>'


def svg_token(name, character):
    return svg(name, f'<use data-c="{ord(character):X}"></use>')


# The structure of what MathJax 3 draws for `x_1^2+\sqrt{y}`.
DRAWN_IN_HTML = html(
    "math",
    html("msubsup", html_token("mi", "𝑥"), html("script", html_token("mn", "2"), html_token("mn", "1"))),
    html_token("mo", "+"),
    html("msqrt", html("sqrt", html("surd", html_token("mo", "√")), html("box", html_token("mi", "𝑦")))),
)
DRAWN_IN_SVG = svg(
    "math",
    svg("msubsup", svg_token("mi", "𝑥"), svg_token("mn", "2"), svg_token("mn", "1")),
    svg_token("mo", "+"),
    svg("msqrt", f"<g>{svg_token('mi', '𝑦')}</g>", svg_token("mo", "√"), "<rect></rect>"),
)
MATHML = "<msubsup><mi>x</mi><mn>1</mn><mn>2</mn></msubsup><mo>+</mo><msqrt><mi>y</mi></msqrt>"


@pytest.mark.parametrize(
    "content",
    [
        DRAWN_IN_HTML + html("assistive-mml", f"<math>{MATHML}</math>"),
        DRAWN_IN_HTML,
        f"<svg><g>{DRAWN_IN_SVG}</g></svg>",
        html(r'math data-latex="x_1^2+\sqrt y"'),
    ],
)
def test_a_page_that_mathjax_has_rendered(write, read, content):
    container = html('container class="MathJax" display="true"', content)
    [row] = read(write("a.html", f"<p>So\n{container} holds.</p>")).good
    assert trees([row.formula]) == trees([r"x_1^2+\sqrt y"])
    assert (row.line, row.position.displayed) == (2, True) and row.context.endswith("$$ holds.")


@pytest.mark.parametrize(
    ("alttext", "mathml", "latex"),
    [
        ("x squared plus y", "<msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><mi>y</mi>", "x^2+y"),
        ("x 2", "<msub><mi>x</mi><mn>2</mn></msub>", "x_2"),
        ("a plus b", "<mi>a</mi><mo>+</mo><mi>b</mi>", "a+b"),
        ("alpha", "<mi>α</mi>", r"\alpha"),
        ("si1.gif", "<mn>2</mn>", "2"),
    ],
)
def test_a_spoken_alttext_gives_way_to_the_mathml(write, read, alttext, mathml, latex):
    result = read(write("a.html", f'<math alttext="{alttext}">{mathml}</math>'))
    assert trees(result.formulas) == trees([latex])


def test_an_alttext_in_tex_is_kept(write, read):
    page = '<math alttext="ab^{2}"><mi>a</mi><mo>&it;</mo><msup><mi>b</mi><mn>2</mn></msup></math>'
    assert read(write("a.html", page)).formulas == ["ab^{2}"]


def test_passages_and_theorems_in_a_page(write, read):
    page = r"""<h1>Book</h1><h2>Means<a class="headerlink">#</a></h2><p>One.</p><p>A <b>b</b>ig \(x\).</p>
    <div class="proof theorem"><p class="admonition-title">Theorem 2 (Rolle)</p>
    <div class="math"><span class="eqno">(1)</span>\[y\]</div></div><p>So <img class="math" alt="z^2">.</p>"""
    rows = read(write("a.html", page)).good
    assert [(row.formula, row.position.heading) for row in rows] == [
        ("x", "Means"),
        ("y", "Theorem (Rolle)"),
        ("z^2", "Means"),
    ]
    assert rows[0].context == "A big $x$."


@pytest.mark.parametrize(
    ("wikitext", "latex"),
    [
        (r"{{tmath|\frac{a}{b} }}", r"\frac ab"),
        (r"{{Tmath|1=a = {{!}}b{{!}} }}", "a=|b|"),
        (r"{{tmath|a = b}}", "a=b"),
        (
            "{{math|''x''<sup>2</sup> {{=}} {{sfrac|1|{{sqrt|''y''}}}} &minus; sin ''z''}}",
            r"x^2=\frac1{\sqrt y}-\sin z",
        ),
        ("{{mvar|n}}", "n"),
        ("{{NumBlk|:|<math>a+b</math>|1}}", "a+b"),
    ],
)
def test_wikipedias_templates(write, read, wikitext, latex):
    text = f"{{{{Math theorem|name=Rolle\n|math_statement=So {wikitext}.<ref>{{{{cite|A book}}}}</ref>}}}}"
    page = f"<page><title>A</title><revision><text>{escape(text)}</text></revision></page>"
    [row] = read(write("dump.xml", f"<mediawiki>{page}</mediawiki>")).good
    assert trees([row.formula]) == trees([latex])
    assert (row.line, row.position.heading) == (2, "Theorem (Rolle)") and "book" not in row.context
