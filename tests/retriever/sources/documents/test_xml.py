import pytest

from forte import parse
from forte.retriever.sources import Sources

MAIN = """<?xml version="1.0"?>
<pretext xmlns:xi="http://www.w3.org/2001/XInclude">
<xi:include href="meta/info.ptx"/><book><title>Book</title></book></pretext>"""
SECTION = r"""<?xml version="1.0" encoding="UTF-8"?>
<!-- <m>comment</m> -->
<section><title>Means</title>
<theorem xml:id="a"><title>Rolle</title><idx><m>index</m></idx><statement>
<p>If <m>a \lt \R</m>&nbsp;is <em>small</em>, then
<md>
  <mrow>b \amp = 1</mrow>
  <mrow
    xml:id="b">&amp; \gt 0</mrow>
  <intertext>and for <m>c</m></intertext>
  <mrow>d \amp = <fillin/></mrow>
</md></p></statement></theorem>
<subsection><title>Inner</title><sage><input>$code$</input></sage></subsection>
<p>So <men>
e^2</men></p></section>"""


@pytest.fixture
def book(write):
    write("meta/info.ptx", r"<docinfo><macros>\newcommand{\R}{\mathbb R}</macros></docinfo>")
    write("parts/one.xml", SECTION)
    return write("main.ptx", MAIN).parent


def test_pretext(book, read):
    result = read(book)
    assert not result.bad
    assert sorted((row.line, row.formula, row.position.heading) for row in result.good) == [
        (5, r"a < \mathbb R", "Theorem (Rolle)"),
        (7, "b = 1", "Theorem (Rolle)"),
        (9, "b > 0", "Theorem (Rolle)"),
        (10, "c", "Theorem (Rolle)"),
        (11, r"d = \square", "Theorem (Rolle)"),
        (15, "e^2", "Means"),
    ]
    assert result.good[0].context.startswith(r"If $a < \mathbb R$ is small, then $$b = 1$$")
    assert read(book / "parts/one.xml").good == result.good


def test_a_changed_macro_changes_the_stamps_of_the_book(book, write):
    before = Sources([book / "parts"]).stamps()
    write("meta/info.ptx", r"<docinfo><macros>\newcommand{\R}{\mathbf R}</macros></docinfo>")
    assert Sources([book / "parts"]).stamps() != before


def test_broken_xml_gives_a_warning_and_what_can_be_read(write, read):
    result = read(write("a.ptx", "<p><m>a < b & c</m>\n<em></p>"))
    assert (len(result.good), result.bad_lines) == (1, [2])


def test_lines_past_the_parsers_count(write, read):
    [row] = read(write("a.ptx", "<p>" + "<em>a</em>\n" * 70_000 + "<m>x</m></p>")).good
    assert row.line == 70_001


ARTICLE = r"""<?xml version="1.0"?>
<!DOCTYPE article PUBLIC "-//NLM//DTD JATS v1.2//EN" "JATS.dtd" [<!ENTITY other SYSTEM "OTHER">]>
<article xmlns:mml="http://www.w3.org/1998/Math/MathML"><front><article-meta>
<article-id pub-id-type="doi">10.1000/a1</article-id>
<title-group><article-title>On <italic>means</italic></article-title></title-group></article-meta></front>
<body><sec><label>1</label><title>Methods</title><p>Take &other; <inline-formula><alternatives>
<tex-math><![CDATA[\documentclass[12pt]{minimal} \usepackage{amsmath}
\begin{document}$$a<b$$\end{document}]]></tex-math>
<mml:math><mml:mi>a</mml:mi></mml:math><inline-graphic/></alternatives></inline-formula>.</p>
<statement><label>Lemma 2</label><title>Gauss</title><p><disp-formula><label>(1)</label>
<mml:math alttext="alpha squared"><mml:msup><mml:mi>&alpha;</mml:mi><mml:mn>2</mml:mn></mml:msup></mml:math>
</disp-formula></p></statement></sec></body></article>"""


@pytest.mark.parametrize("name", ["a.xml", "a.nxml"])
def test_jats(write, read, name):
    result = read(write(name, ARTICLE.replace("OTHER", write("other.ent", "secret").as_uri())))
    inline, displayed = result.good
    assert (inline.line, inline.formula, inline.context) == (8, "a<b", "Take &other; $a<b$.")
    assert (inline.title, inline.url, result.bad) == ("On means: Methods", "https://doi.org/10.1000/a1", [])
    assert (displayed.line, displayed.position[2:]) == (11, ("Lemma (Gauss)", True))
    assert parse(displayed.formula).tree == parse(r"\alpha^2").tree
