"""What each symbol does, under its canonical spelling. `spelling` maps the other spellings here."""

from .signs import SIGNS as UNICODE


def commands(names: str) -> list[str]:
    """`"alpha beta"` as `\\alpha` and `\\beta`."""
    return ["\\" + name for name in names.split()]


# Precedence levels, loosest first. GIVEN, PREMISES, OR, AND and LISTING are assigned from context.
(
    GIVEN,
    SEMICOLON,
    COMMA,
    IFF,
    IMPLIES,
    PREMISES,
    COLON,
    MAPS,
    ARROW,
    OR,
    AND,
    RELATION,
    EQUALITY,
    LISTING,
    MODULO,
    UNION,
    ADDITION,
    INTERSECTION,
    TIMES,
    DIVISION,
    FACTOR,
) = range(21)

SIGNS = frozenset(["+", "-", r"\pm", r"\mp"])

# `a > b` is stored as `b < a`.
CONVERSES = {
    ">": "<",
    r"\ge": r"\le",
    r"\gg": r"\ll",
    r"\gtrsim": r"\lesssim",
    r"\gneq": r"\lneq",
    r"\supset": r"\subset",
    r"\supseteq": r"\subseteq",
    r"\supsetneq": r"\subsetneq",
    r"\sqsupset": r"\sqsubset",
    r"\sqsupseteq": r"\sqsubseteq",
    r"\succ": r"\prec",
    r"\succeq": r"\preceq",
    r"\succsim": r"\precsim",
    r"\gtrdot": r"\lessdot",
    r"\rhd": r"\lhd",
    r"\unrhd": r"\unlhd",
    r"\ni": r"\in",
    r"\impliedby": r"\implies",
}

_EQUIVALENCES = ["=", *commands("equiv approx sim simeq cong asymp doteq approxeq")]
_LEVELS = {
    SEMICOLON: [";"],
    COMMA: [","],
    IFF: commands("iff"),
    IMPLIES: commands("implies impliedby vdash models Vdash therefore because"),
    COLON: [":"],
    MAPS: commands("mapsto mapsfrom"),
    ARROW: commands(
        "to leftarrow leftrightarrow hookrightarrow hookleftarrow twoheadrightarrow twoheadleftarrow "
        "rightarrowtail rightrightarrows rightleftarrows rightleftharpoons rightharpoonup leadsto "
        "dashrightarrow nearrow searrow uparrow downarrow curvearrowright multimap"
    ),
    RELATION: [
        *(symbol for pair in CONVERSES.items() for symbol in pair if "impl" not in symbol),
        *commands("mid parallel perp dashv lessgtr"),
    ],
    EQUALITY: [*_EQUIVALENCES, *commands("coloneqq eqqcolon triangleq propto")],
    MODULO: commands("bmod"),
    UNION: [
        *commands("cup sqcup uplus amalg setminus oplus ominus boxplus boxminus dotplus vee veebar curlyvee"),
        "{+}",
        "{-}",
    ],
    ADDITION: list(SIGNS),
    INTERSECTION: commands("cap sqcap"),
    TIMES: [
        *commands(
            "times otimes boxtimes odot oslash ltimes rtimes wr circ bullet star diamond wedge "
            "barwedge curlywedge circledast boxdot sslash bowtie smile frown # & "
            "llcorner lrcorner"
        ),
        *["*", ".", r"{\pm}", r"{\mp}", r"{\cdot}", "{/}", "{,}", "{;}"],
    ],
    DIVISION: [r"\cdot", "/"],
}
# Unicode's table calls these operators, but they are more often marks or operands.
_NOT_INFIX = commands(
    "dagger ddagger vdots ddots adots Uparrow Downarrow updownarrow Updownarrow nwarrow swarrow "
    "bigtriangledown blacktriangle blacktriangledown triangledown"
)
INFIX = {
    symbol: level
    for level, name in ((RELATION, "relation"), (ARROW, "arrow"), (TIMES, "binary"))
    for symbol in UNICODE[name]
    if symbol not in _NOT_INFIX
} | {symbol: level for level, symbols in _LEVELS.items() for symbol in symbols}
NEGATED = {symbol: r"\not" + symbol for symbol, level in INFIX.items() if IFF <= level <= EQUALITY} | {
    "=": r"\ne",
    r"\in": r"\notin",
}
INFIX |= {negated: INFIX[symbol] for symbol, negated in NEGATED.items()}
CONVERSES |= {NEGATED[symbol]: NEGATED[converse] for symbol, converse in CONVERSES.items()}

# These are folded into sums, products and lists; with a script (`a +_G b`) they become "{+}" and so on.
FOLDED = SIGNS | {r"\cdot", "/", ",", ";"}

# Operators whose operands may come in any order.
COMMUTATIVE = frozenset(
    [
        *["+", r"\cdot", r"\times", "*", r"\{…\}", "cases", "gcd", "lcm", "max", "min"],
        *_EQUIVALENCES,
        *(NEGATED[symbol] for symbol in _EQUIVALENCES),
        *commands("iff cup cap sqcup oplus vee wedge parallel perp"),
    ]
)

INTEGRALS = frozenset(UNICODE["integral"])
BIG = INTEGRALS | {
    *UNICODE["big"],
    *["lim", "limsup", "liminf", "colim", r"\varinjlim", r"\varprojlim"],
}
# With limits and no left operand, these stand for the big operators.
BIG_FORMS = {
    small: r"\big" + small[1:] for small in commands("cup cap sqcup uplus oplus otimes odot vee wedge")
} | {
    r"\amalg": r"\coprod",
    r"\times": r"\prod",
    r"\Sigma": r"\sum",
    r"\Pi": r"\prod",
}
# With no limits and between two operands, these stand for the small ones.
SMALL_FORMS = {big: small for small, big in BIG_FORMS.items() if big.startswith(r"\big")}
# Functions that bind a body, as a sum does, once they have a subscript.
EXTREMA = frozenset(["max", "min", "sup", "inf", "argmax", "argmin"])
TEX_NAMES = frozenset(
    {"sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "arcsin", "arccos", "arctan"}
    | {"exp", "log", "ln", "lg", "det", "dim", "ker", "deg", "arg", "gcd", "hom", "Pr", "Re", "Im"}
    | {"lim", "limsup", "liminf", "max", "min", "sup", "inf"}
)
NAMES = (
    TEX_NAMES
    | EXTREMA
    | {"sech", "csch", "arccot", "arcsec", "arccsc", "arsinh", "arcosh", "artanh", "colim"}
    | {"erf", "erfc", "sgn", "lcm", "tr", "rank"}
)
PREFIX = frozenset(commands("neg partial nabla"))
QUANTIFIERS = frozenset([*commands("forall exists nexists"), r"\exists!"])

ACCENTS = frozenset(
    commands(
        "hat tilde bar vec dot ddot dddot ddddot check breve acute grave mathring underline overleftarrow "
        "overleftrightarrow underbrace overbrace cancel not overparen underparen utilde underleftarrow "
        "underrightarrow underleftrightarrow"
    )
)
BRACKETS = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\langle": r"\rangle",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
    r"\llbracket": r"\rrbracket",
    r"\ulcorner": r"\urcorner",
} | {
    # Unicode has a closing bracket just after its opening one.
    opening: close
    for opening, left in UNICODE["open"].items()
    for close, right in UNICODE["close"].items()
    if ord(right) == ord(left) + 1 and opening not in (*INFIX, r"\lBrack", r"\lgroup")
}
BARS = frozenset(["|", r"\|"])

# The second shape of a letter. It is a symbol of its own only in a formula that has the first too.
VARIANTS = {letter: rf"\var{letter[1:]}" for letter in commands("epsilon theta kappa rho sigma phi")}
GREEK = frozenset(VARIANTS.values()) | frozenset(
    commands(
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi varpi rho sigma tau "
        "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega digamma "
        "ell imath jmath koppa stigma sampi"
    )
)
SYMBOLS = frozenset(
    [
        *commands(
            "infty emptyset aleph beth hbar wp dots vdots ddots prime top dagger ddagger angle triangle "
            "square Diamond sharp flat natural complement clubsuit diamondsuit heartsuit spadesuit S P "
            "checkmark blacksquare measuredangle bigtriangledown bigcirc bigstar Uparrow Downarrow "
            "updownarrow Updownarrow nwarrow swarrow blacktriangle blacktriangledown blacklozenge "
            "triangledown sphericalangle gimel daleth backprime pounds euro mho eth % $ _"
        ),
        *UNICODE["symbol"],
        *_NOT_INFIX,
        *commands("circledS circledR"),
        *'?@"`',
    ]
)
