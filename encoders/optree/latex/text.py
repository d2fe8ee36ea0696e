"""Letters in a font, names, and the prose inside `\\text`."""

import re

from ..names import OPERATOR_NAMES, SHORT_NAMES
from ..notation import BIG, INFIX
from ..tree import NUMBER, OTHER, TEXT, VARIABLE, Node
from .items import Item, Role, operand, symbol
from .spelling import BOX_FONTS, FUNCTION_NAMES
from .syntax import COMMAND, ENTITIES, ENTITY

# In these fonts a run of letters is a name. Upright and italic single letters are plain variables.
NAME_FONTS = frozenset([r"\mathrm", r"\mathit", r"\mathsf", r"\mathtt"])

# These are plain in blackboard bold: Word's differential and constants, and the modulus of `\mathbb{Z/nZ}`.
_NO_SETS = frozenset("deijmnpq")

_ESCAPES = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
_UNESCAPES = {escape[:-2]: character for character, escape in _ESCAPES.items()}
_UNESCAPES |= ENTITIES | {"{": "", "}": ""}
_PROSE = re.compile(rf"%[^\n]{{0,999}}+\n|\\color\s*\{{[^{{}}]*\}}|{COMMAND}|{ENTITY}|[{{}}~]", re.DOTALL)
_STYLE = re.compile(
    r"\\(?:text..|math..|rm|it|sc|sl|em|emph|text|[hm]box|tiny|small|[a-z]+size|[lL]arge|[a-z]{2}(?:shape|family))"
)
# Text recognition puts a space between any two letters, and writes a true space as a command.
_SPACED_LETTERS = re.compile(
    r"\s*+(?:(?:\\[ ,;:]|~|[^\s\\{}])(?:\s++|$|(?=~|\\[ ,;:])|(?<=~)|(?<=\\[ ,;:]))){2,}+"
)
_TWO_UNITS = re.compile(r"\s*[msgAKNJWVC]\s+[sAKm]\s*(?<!m m)")
_MODULUS = re.compile(
    r"""\\(?:text(?:rm|normal|up)?|mbox)\ ?\{[ ~]{0,3}(?P<open>\(?)\ ?mod(?:ulo|\.)?(?:[ ~]|\\[ ,;]){0,3}
        (?:\$(?P<math>[^$\n]{1,80})\$ | \\\((?P<bracketed>[^$\n]{1,80}?)\\\)
          | (?<![a-z])(?P<plain>[0-9]{1,20}|[A-Za-z]))?
        \ ?(?P<close>\)?)(?P<stop>[.,;]?)\ ?\}""",
    re.VERBOSE,
)


def letter(label: str, font: str, start: int, end: int) -> Node:
    """The node for one letter in a font."""
    if font in ("", r"\mathrm", r"\mathit") or (font == r"\mathbb" and label in _NO_SETS):
        return Node(VARIABLE, label, (), start, end)
    # Blackboard letters name fixed sets, so they are not renamed like variables.
    return Node(OTHER if font == r"\mathbb" else VARIABLE, f"{font}{{{label}}}", (), start, end)


def named(text: str, start: int, end: int, role: int = Role.OPERAND) -> Item:
    """The item for a name or for prose, the same from `\\text`, `\\mathrm` or `\\operatorname`."""
    name = FUNCTION_NAMES.get(text)
    if name:
        return symbol(Role.BIG if name in BIG else Role.FUNCTION, name, start, end)
    if text == "mod":
        return symbol(Role.INFIX, r"\bmod", start, end)
    if text in INFIX and len(text) == 1:
        return symbol(Role.INFIX, text, start, end)
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return operand(Node(NUMBER, text, (), start, end))
    if re.fullmatch("[A-Za-z]", text):
        return operand(Node(VARIABLE, text, (), start, end))
    role = Role.NAME if is_operator_name(text) else Role.OPERAND if text in ("and", "or") else role
    return Item(role, Node(TEXT, text, (), start, end))


def is_operator_name(text: str) -> bool:
    return text in OPERATOR_NAMES or text in SHORT_NAMES


def prose(source: str) -> str:
    """Text-mode LaTeX as plain words, without the punctuation that ends them."""
    if _SPACED_LETTERS.fullmatch(source) and not _TWO_UNITS.fullmatch(source):
        source = re.sub(r"(?<!\\)\s", "", source)
    printable = "".join(c if c.isprintable() else " " for c in _PROSE.sub(_unescape, source))
    text = " ".join(printable.split())
    return text.strip(".,; ") or text[:1]


def with_moduli(latex: str) -> str:
    r"""With a command for each modulus that is set as text.

    >>> print(with_moduli(r"a \equiv b \text{(mod $p$)}"))
    a \equiv b \pmod{p}
    """
    return _MODULUS.sub(_modulus, latex)


def _modulus(found: re.Match[str]) -> str:
    modulus = found["math"] or found["bracketed"] or found["plain"]
    if not modulus:  # It follows the text, as in `\text{(mod }p)`.
        return r"(\bmod " if found["open"] and not found["close"] else found[0]
    if found["open"] and found["close"]:
        return rf"\pmod{{{modulus}}}{found['stop']}"
    return rf"{found['open']}\bmod{{{modulus}}}{found['close']}{found['stop']}"


def escape(text: str) -> str:
    """Plain words as text-mode LaTeX."""
    return re.sub(r"[\\^~{}$%&#_]", lambda match: _ESCAPES.get(match[0], "\\" + match[0]), text)


def _unescape(match: re.Match[str]) -> str:
    text = match[0]
    if text in _UNESCAPES:
        return _UNESCAPES[text]
    if text[0] == "%" or text.startswith(r"\color") or text in BOX_FONTS or _STYLE.fullmatch(text):
        return ""
    if len(text) == 2 and text[1] in "{}$%&#_":
        return text[1]
    return " " if len(text) <= 2 or text in (r"\quad", r"\qquad") else text
