import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from forte import FormulaError, parse


def math(inner):
    return f'<math xmlns="http://www.w3.org/1998/Math/MathML">{inner}</math>'


X, Y, N, TWO = "<ci>x</ci>", "<ci>y</ci>", "<ci>n</ci>", "<cn>2</cn>"
READINGS = [
    ("x^2+1", "<msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><mn>1</mn>"),
    (r"\sin\alpha", "<mi>sin</mi><mo>&ApplyFunction;</mo><mi>&alpha;</mi>"),
    (r"2\cdot3", "<mn>2</mn><mo>&InvisibleTimes;</mo><mn>3</mn>"),
    (r"\gcd(a,b)", "<mi> g </mi><mi>c</mi><mi>d</mi><mfenced><mi>a</mi><mi>b</mi></mfenced>"),
    (r"\operatorname{Var}X", "<mi>Var</mi><mo>&#x2061;</mo><mi>X</mi>"),
    (r"\mathbb{R}", '<mi mathvariant="double-struck">R</mi>'),
    (r"\sqrt[3]{x}", "<mroot><mi>x</mi><mn>3</mn></mroot>"),
    (
        r"\binom nk",
        '<mrow><mo>(</mo><mfrac linethickness="0pt"><mi>n</mi><mi>k</mi></mfrac><mo>)</mo></mrow>',
    ),
    (
        r"\sum_i^n\bar x",
        "<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mover><mi>x</mi><mo>¯</mo></mover>",
    ),
    (
        r"\int e^{it}\,dt",
        "<mo>∫</mo><msup><mi>&ee;</mi><mrow><mi>&ii;</mi><mi>t</mi></mrow></msup><mo>&dd;</mo><mi>t</mi>",
    ),
    (
        r"\frac{du}{ds}",
        '<mfrac><mi>ⅆu</mi><mrow><mi mathvariant="double-struck">d</mi><mi>s</mi></mrow></mfrac>',
    ),
    *(
        (rf"\{accent} w", f"<mover><mi>w</mi><mo>{mark}</mo></mover>")
        for accent, marks in {
            "vec": "\u20d1⇀⟶",
            "dot": "·⋅",
            "dddot": "\u20db",
            "breve": "\u0306",
            "bar": "−",
            "tilde": "∼",
            "hat": "∧",
            "overleftarrow": "←",
            "overparen": "⏜⌢",
        }.items()
        for mark in marks
    ),
    *(
        (r"\sum_j b", f"<munderover><mo>∑</mo><mi>j</mi>{nothing}</munderover><mi>b</mi>")
        for nothing in (
            "<mrow/>",
            "<none/>",
            "<mi/>",
            "<mo>&#x200B;</mo>",
            "<mtext>&nbsp;</mtext>",
            "<mspace/>",
        )
    ),
    (r"\int f", "<munderover><mo>∫</mo><mrow/><mrow/></munderover><mi>f</mi>"),
    (
        r"\langle u|B|w\rangle",
        '<mfenced open="⟨" close="⟩"><mrow><mi>u</mi>'
        "<mrow><mo>|</mo><mi>B</mi><mo>|</mo></mrow><mi>w</mi></mrow></mfenced>",
    ),
    (r"\lim_n a", "<munder><mo>lim</mo><mi>n</mi></munder><mi>a</mi>"),
    ("f'", "<msup><mi>f</mi><mo>′</mo></msup>"),
    (r"\|A\|", "<mo>∥</mo><mi>A</mi><mo>∥</mo>"),
    (
        r"{}^{14}C_2",
        "<mmultiscripts><mi>C</mi><mn>2</mn><none/><mprescripts/><none/><mn>14</mn></mmultiscripts>",
    ),
    (
        r"\begin{cases}1&a\end{cases}",
        "<mo>{</mo><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mi>a</mi></mtd></mtr></mtable>",
    ),
    (r"\qvar{a}", '<qvar xmlns="http://search.mathweb.org/ns" name="a"/>'),
    ("x", '<semantics><annotation encoding="application/x-tex">x</annotation></semantics>'),
    ("2(x+y)", f"<apply><times/>{TWO}<apply><plus/>{X}{Y}</apply></apply>"),
    ("x-(y-2)", f"<apply><minus/>{X}<apply><minus/>{Y}{TWO}</apply></apply>"),
    ("(x^2)^n", f"<apply><power/><apply><power/>{X}{TWO}</apply>{N}</apply>"),
    ("f(x,y)", f"<apply><ci>f</ci>{X}{Y}</apply>"),
    (r"\log_2x", f"<apply><log/><logbase>{TWO}</logbase>{X}</apply>"),
    (r"\sqrt[n]x", f"<apply><root/><degree>{N}</degree>{X}</apply>"),
    (
        r"\int_2^n y\,dx",
        f"<apply><int/><bvar>{X}</bvar><lowlimit>{TWO}</lowlimit><uplimit>{N}</uplimit>{Y}</apply>",
    ),
    (
        r"\sum_{x=2}^n y",
        f"<apply><sum/><bvar>{X}</bvar><lowlimit>{TWO}</lowlimit><uplimit>{N}</uplimit>{Y}</apply>",
    ),
    (r"\lim_{x\to2}y", f"<apply><limit/><bvar>{X}</bvar><lowlimit>{TWO}</lowlimit>{Y}</apply>"),
    (r"\frac{d^2y}{dx^2}", f"<apply><diff/><bvar>{X}<degree>{TWO}</degree></bvar>{Y}</apply>"),
    (r"\forall x:x<y", f"<apply><forall/><bvar>{X}</bvar><apply><lt/>{X}{Y}</apply></apply>"),
    ("[x,y)", f'<interval closure="closed-open">{X}{Y}</interval>'),
    (r"\{x\mid x>2\}", f"<set><bvar>{X}</bvar><condition><apply><gt/>{X}{TWO}</apply></condition></set>"),
    (r"\frac12", '<cn type="rational">1<sep/>2</cn>'),
    (
        r"x<y\le2",
        f'<apply><and/><apply><lt/>{X}{Y}</apply><apply><leq/><share href="#a"/>{TWO}</apply></apply>',
    ),
    (r"\begin{cases}x&y\end{cases}", f"<piecewise><piece>{X}{Y}</piece></piecewise>"),
    ("(x+y)!", f"<apply><factorial/><apply><plus/>{X}{Y}</apply></apply>"),
    (r"|x|\in\mathbb R", "<apply><in/><apply><abs/><ci>𝑥</ci></apply><reals/></apply>"),
]


@pytest.mark.parametrize(("latex", "markup"), READINGS, ids=[latex for latex, _ in READINGS])
def test_mathml_gives_the_tree_of_its_latex(latex, markup):
    assert parse(math(markup)) == parse(latex)


def test_a_prologue_and_a_prefix_change_nothing():
    assert parse('<?xml version="1.0" encoding="latin-1"?>\n<m:math><m:mi>α</m:mi></m:math>') == parse(
        r"\alpha"
    )


def test_token_text_is_never_read_as_latex():
    tree = parse(math(r"<mtext>}\frac{1}{2} $x$ 5%</mtext>")).tree
    assert (tree.label, tree.children) == (r"}\frac{1}{2} $x$ 5%", ())


def test_an_external_entity_is_not_read(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("hidden")
    doctype = f'<!DOCTYPE math [<!ENTITY leak SYSTEM "{secret.as_uri()}">]>'
    assert str(parse(doctype + "<math><mtext>a &leak; b</mtext></math>").tree) == '"a &leak; b"'


def test_malformed_mathml_is_repaired_and_reported():
    formula = parse("<math><mi>a</mi><mo>+</mo><mi>b")
    assert formula.tree == parse("a+b").tree
    assert "malformed" in formula.repairs[0]


@pytest.mark.parametrize("tag", ["mrow", "msqrt", "apply"])
@pytest.mark.parametrize("depth", [150, 5000])
def test_deep_mathml_is_refused(tag, depth):
    with pytest.raises(FormulaError, match="too deeply"):
        parse(math(f"<{tag}>" * depth + "<mi>x</mi>" + f"</{tag}>" * depth))


def test_the_three_notations_of_the_ntcir_topics_agree(data):
    differing = {"presentation": set(), "content": set()}
    topics = etree.parse(data / "ntcir12" / "topics.xml").iterfind(".//{*}semantics")
    for number, (presentation, content, tex) in enumerate(topics, 1):
        for notation, element in (("presentation", presentation), ("content", content[0])):
            if parse(math(etree.tostring(element, encoding="unicode"))).tree != parse(tex.text).tree:
                differing[notation].add(number)
    assert number == 40
    # In these the markup itself says something else: 6 hangs prescripts on the operator before them, 26 makes
    # them ordinary scripts, 4, 16 and 23 write a cross product or a call as a product, and 28 garbles "if".
    assert differing == {"presentation": {28}, "content": {4, 6, 16, 23, 26, 28}}


TAGS = """mrow mi mo mn mtext mfrac msqrt mroot msub msubsup munderover mover mmultiscripts mprescripts
mtable mtr mfenced semantics annotation apply ci cn csymbol cerror share bvar degree lowlimit condition
plus minus times divide power root diff int sum forall and abs set interval matrix piecewise lambda sep
qvar""".split()
TEXTS = [
    "",
    "",
    "x",
    "2",
    "(",
    "}",
    "\\",
    "%",
    "→",
    "superscript",
    "cases",
    "annotated",
    "&lt;",
    "&bad;",
    "<",
]
elements = st.recursive(
    st.sampled_from(TEXTS),
    lambda inner: st.builds(
        lambda tag, children: f"<{tag}>{''.join(children)}</{tag}>",
        st.sampled_from(TAGS + ["apply"] * 10),
        st.lists(inner, max_size=4),
    ),
    max_leaves=20,
)


@settings(max_examples=500)
@given(elements)
def test_any_markup_gives_a_stable_tree(markup):
    formula = parse(math(markup))
    assert parse(formula.latex).tree == formula.tree


RAW = [
    ("0<x<1", "<mn>0</mn><mo><</mo><mi>x</mi><mo><</mo><mn>1</mn>"),
    ("a>b", "<mi>a</mi><mo>></mo><mi>b</mi>"),
    (r"a\le b\ll c", "<mi>a</mi><mo><=</mo><mi>b</mi><mo> << </mo><mi>c</mi>"),
    (r"a\&b", "<mi>a</mi><mo>&</mo><mi>b</mi>"),
    (r"\langle a,b\rangle", '<mfenced open="<" close=">"><mi>a</mi><mi>b</mi></mfenced>'),
    ("x<y", "<mrow alttext='x<y & \"z\">'><mi>x</mi><mo><</mo><mi>y</mi></mrow>"),
    (r"\text{a<b and c>d \& <e> ]]> R\&D}", "<mtext>a<b and c>d & <e> ]]> R&D</mtext>"),
    ("x<y", f"<apply><ci><</ci>{X}{Y}</apply>"),
    ("x<y", f'<apply><csymbol cd="a<b"><</csymbol>{X}{Y}</apply>'),
    ("0<a<b", '<semantics><mrow/><annotation encoding="application/x-tex">0<a<b</annotation></semantics>'),
    ("a<b", "<mi>a</mi><!-- <mi>c</mi> & --><mo><![CDATA[<]]></mo><mi>b</mi>"),
]


@pytest.mark.parametrize(("latex", "markup"), RAW)
def test_raw_characters_are_read_as_if_they_were_escaped(latex, markup):
    assert parse(math(markup)) == parse(latex)


@pytest.mark.parametrize(
    "markup",
    [
        "<mfrac>x<mi>a</mi><mi>b</mi></mfrac>",
        f"<apply><plus/>{X}<{Y}</apply>",
        "<mi>a</mi></math><math><mi>b</mi>",
        "<mi>a</mi></mrow><mi>b</mi>",
        "<mi>a&#0;b</mi>",
        "<mi namespace>a</mi>",
    ],
)
def test_whatever_may_be_left_out_is_reported(markup):
    assert "malformed" in parse(math(markup)).repairs[0]


def test_a_bar_in_an_identifier_is_no_relation():
    bar = '<mi mathvariant="normal">∣</mi>'
    assert parse(math(f"<mn>2</mn>{bar}<mi>x</mi>{bar}")) == parse("2|x|")
    assert parse(math("<mi>a</mi><mo>∣</mo><mi>b</mi>")) == parse(r"a\mid b")
