"""What the codes of TeX's fonts stand for, where a PDF does not say."""

import re

UNKNOWN = "\ufffd"
MISMAPPED = "\ue005"  # a glyph whose map gives a character that its font does not have
# Parts that Unicode has no character for.
MAPS_TO_BAR, LEFT_HOOK, RIGHT_HOOK, BRACE_TIP, ARROW_TIP, EXTENDER = "\ue000\ue001\ue002\ue003\ue004⎪"


def _table(*rows: str) -> dict[int, str]:
    """Each row holds the characters of sixteen codes, with a space for one that is not known."""
    return {
        16 * row + at: text for row, texts in enumerate(rows) for at, text in enumerate(texts) if text != " "
    }


_CAPITALS = ("ABCDEFGHIJKLMNO", "PQRSTUVWXYZ")
ITALIC = _table(
    "ΓΔΘΛΞΠΣΥΦΨΩαβγδϵ",
    "ζηθικλμνξπρστυϕχ",
    f"ψωεϑϖϱςφ↼↽⇀⇁{LEFT_HOOK}{RIGHT_HOOK}▷◁",
    "0123456789.,</>⋆",
    "∂" + _CAPITALS[0],
    _CAPITALS[1] + "♭♮♯⌣⌢",
    "ℓabcdefghijklmno",
    "pqrstuvwxyzıȷ℘\u20d7",
)
SYMBOLS = _table(
    "−⋅×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘∙",
    "≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻",
    "←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝",
    f"′∞∈∋△▽\u0338{MAPS_TO_BAR}∀∃¬∅ℜℑ⊤⊥",
    "ℵ" + _CAPITALS[0],
    _CAPITALS[1] + "∪∩⊎∧∨",
    "⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕∖≀",
    "√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠",
)
EXTENSION = _table(
    "()[]⌊⌋⌈⌉{}⟨⟩|‖/∖",
    "()()[]⌊⌋⌈⌉{}⟨⟩/∖",
    "()[]⌊⌋⌈⌉{}⟨⟩/∖/∖",
    "⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪|",
    "⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂",
    "∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁",
    "∐∐\u0302\u0302\u0302\u0303\u0303\u0303[]⌊⌋⌈⌉{}",
    f"√√√√⎷⎪⎪‖↑↓{BRACE_TIP * 4}⇑⇓",
)
# The second font of large signs in txfonts and pxfonts. Its code 32 is the filling of a horizontal brace.
EXTENSION_A = _table(
    "        ∯∯∮∮∮∮  ",
    "⨉⨉⟦⟧⟦⟧⟦⟧⟦⟧",
    " ∬∬∭∭⨌⨌  ∰∰∮∮∮∮",
) | {32: " "}
AMS_A = _table(
    "⊡⊞⊠□■⋅◊⧫↻↺⇌⇋⊟⊩⊪⊨",
    "↠↞⇇⇉⇈⇊↾⇂↿⇃↣↢⇆⇄↰↱",
    "⇝↭↫↬≗≿≳⪆⊸∴∵≑≜≾≲⪅",
    "⪕⪖⋞⋟≼≦⩽≶‵ ≓≒≽≧⩾≷",
    "⊏⊐⊳⊲⊵⊴★≬▼▶◀⇢⇠△▲▽",
    "≖⋚⋛⪋⪌¥⇛⇚✓⊻⊼⩞∠∡∢∝",
    "⌣⌢⋐⋑⋓⋒⋏⋎⋋⋌⫅⫆≏≎⋘⋙",
    "⌜⌝®Ⓢ⋔∔∽⋍⌞⌟✠∁⊺⊚⊛⊝",
)
AMS_B = _table(
    "≨≩≰≱≮≯⊀⊁≨≩⪇⪈≰≱⪇⪈",
    "⋠⋡⋨⋩⋦⋧≰≱⪵⪶⪹⪺≁≇╱╲",
    "⊊⊋⊈⊉⊊⊋⊊⊋⊊⊋⊈⊉∦∤∤∦",
    "⊬⊮⊭⊯⋭⋬⋪⋫↚↛⇍⇏⇎↮⋇∅",
    "∄" + _CAPITALS[0],
    _CAPITALS[1] + "\u0302\u0302\u0303\u0303",
    "ℲG    ℧ð≂ℶℷℸ⋖⋗⋉⋊",
    "∣∥∖∼≈≊⪸⪷↶↷ϝϰkℏℏ϶",
)
# Printable ASCII, with the ligatures, quotation marks and dashes of TeX's two text encodings.
TEXT = (
    {code: chr(code) for code in [*range(33, 127), *range(192, 256)]}
    | dict(zip(range(11, 16), ["ff", "fi", "fl", "ffi", "ffl"], strict=True))
    | dict(zip(range(27, 32), ["ff", "fi", "fl", "ffi", "ffl"], strict=True))
    | {16: "“", 17: "”", 21: "–", 22: "—", 136: "•"}
)

STIX_CAPITALS = {chr(0xE22D + at): letter for at, letter in enumerate("".join(_CAPITALS))}  # calligraphic
# Characters that stand for another. Those from U+F8E5 are Adobe's, for the parts of tall fences.
ALIASES = dict(zip(map(chr, range(0xF8EB, 0xF8FF)), "⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭", strict=True)) | {
    **dict(
        zip("\uf8e6\uf8e7\u2329\u232a\u3008\u3009∣∥·◦∶µ∆\u2126ħ‐\xad⧸", "|−⟨⟩⟨⟩|‖⋅∘:μΔΩℏ--/", strict=True)
    ),
    **{"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-", "\ufffe": "-"},
}

# The names of glyphs in fonts whose codes follow no standard, without the endings that give their sizes.
_NAMED = """parenleft ( parenright ) bracketleft [ bracketright ] braceleft { braceright } angbracketleft ⟨
angbracketright ⟩ floorleft ⌊ floorright ⌋ ceilingleft ⌈ ceilingright ⌉ slash / radical √ hatwide \u0302
tildewide \u0303 summation ∑ product ∏ integral ∫ contintegral ∮ union ⋃ intersection ⋂ barex | bardblex ‖
vextendsingle | vextenddouble ‖ nequal ≠ notequal ≠ simequal ≅ nelement ∉ notelement ∉ nequivalence ≢
colonequal ≔ equalcolon ≕ doteq ≐ Rrightarrow ⇛ dblbracketleft ⟦ dblbracketright ⟧ llbracket ⟦ rrbracket ⟧
prime ′ vector \u20d7 negationslash \u0338 bardbl ‖ square □ emptyset ∅
trianglelefteqslant ⊴ trianglerighteqslant ⊵ iint ∬ iiint ∭ integraldbl ∬""".split()  # noqa: SIM905
_BY_NAME = dict(zip(_NAMED[::2], _NAMED[1::2], strict=True))
_SIZE = re.compile(r"(?:[bB]igg?|text|display)$")
_LETTER = re.compile(r"([A-Za-z])(?:bbb|cal|scr|frak)")


def named(name: str) -> str:
    letter = _LETTER.fullmatch(name)
    return (
        letter[1]
        if letter
        else _BY_NAME.get(_SIZE.sub("", name.partition(".")[0].rstrip("0123456789")), UNKNOWN)
    )
