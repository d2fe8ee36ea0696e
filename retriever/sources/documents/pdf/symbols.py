"""The parts that characters play in a formula."""

from .....encoders.optree.latex.spelling import FUNCTION_NAMES, SYNONYMS
from .....encoders.optree.notation import EQUALITY, IFF, INFIX

_INFIX = {text: INFIX[name] for text, name in SYNONYMS.items() if len(text) == 1 and name in INFIX}
RELATIONS = frozenset(
    {text for text, level in _INFIX.items() if IFF <= level <= EQUALITY} | set("=<>:≠∉⇢⇠↞⇇⊐⊏≊≂⋚⋛≶≷")
) - set("∴∵")
OPERATORS = (frozenset(_INFIX) | set("+/*⊘≀")) - RELATIONS - set("–—‐•#")
IMPLICATIONS = frozenset("⇒⇐⇔⟹⟸⟺")
INTEGRALS = frozenset("∫∬∭⨌∮∯∰")
BIG = INTEGRALS | set("∑∏∐⋃⋂⨆⨄⨁⨂⨀⋀⋁⨉")
OPENING, CLOSING, BARS = frozenset("([{⟨⌊⌈⟦"), frozenset(")]}⟩⌋⌉⟧"), frozenset("|‖")
FENCES = OPENING | CLOSING | BARS
PUNCTUATION = frozenset(",.;:")
FUNCTIONS = frozenset(FUNCTION_NAMES) | {"mod", "varinjlim", "varprojlim"}
ACCENTS = {
    mark: command
    for command, marks in {
        r"\hat": "\u0302ˆ^",
        r"\tilde": "\u0303˜~",
        r"\bar": "\u0304\u0305¯ˉ‾",
        r"\dot": "\u0307˙",
        r"\ddot": "\u0308¨",
        r"\dddot": "\u20db",
        r"\check": "\u030cˇ",
        r"\breve": "\u0306˘",
        r"\acute": "\u0301´",
        r"\grave": "\u0300`",
        r"\mathring": "\u030a˚",
        r"\overparen": "⏜",
        r"\vec": "\u20d7\u20d1",
        r"\overleftarrow": "\u20d6",
        r"\overleftrightarrow": "\u20e1",
    }.items()
    for mark in marks
}
BRACES = {"⏟": r"\underbrace", "⎵": r"\underbrace", "⏞": r"\overbrace", "⎴": r"\overbrace"}
