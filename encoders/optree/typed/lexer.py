"""Typed mathematics to tokens, each with its LaTeX."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from ..latex.spelling import SYNONYMS
from ..latex.syntax import LOWERED, RAISED
from ..latex.variants import is_variant
from ..notation import INFIX, VARIANTS
from . import vocabulary as known
from .names import is_word, split_run


class Role(Enum):
    NUMBER = auto()
    LETTER = auto()  # or any other single symbol
    WORD = auto()  # a name of several letters
    FUNCTION = auto()  # its text is a key of `FUNCTIONS`, or one of `CALLED`
    BIG = auto()
    SUFFIX = auto()
    METHOD = auto()
    COMMAND = auto()  # LaTeX that is left to the LaTeX reader
    CONNECTIVE = auto()
    SIGN = auto()


class Token(NamedTuple):
    role: Role
    text: str
    spaced: bool = False  # whether a space comes before it


OPERANDS = (Role.NUMBER, Role.LETTER, Role.WORD)


def _any_of(spellings: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(spellings, key=lambda spelling: (-len(spelling), spelling))))


_TABLES = (known.SYMBOLS, known.INFIX_WORDS, known.QUANTIFIERS, known.CONNECTIVES, known.FUNCTIONS, known.BIG)
_NAMES = frozenset().union(*_TABLES, known.PREFIXES, known.SUFFIXES)
_PHRASES = [name for name in _NAMES | known.CALLED if not name.isalpha()]  # `for all`, `log2`
_SIGNS = [*known.SIGNS, *known.UPDATES, "..", "//", "||"]
_TOKEN = re.compile(
    rf"""
      (?P<verbatim>\\(?:{_any_of(known.VERBATIM)})\*?\ ?\{{[^{{}}]*\}}|\?[A-Za-z])
    | (?P<skip>\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])|\\[,;:!]|(?<![\w ])\\\ |\$)
    | (?P<dots>\.{{3,}})
    | (?P<scientific>[0-9]+(?:\.[0-9]+)?[eE][-+]?[0-9]+(?![A-Za-z0-9^]))
    | (?P<number>[0-9]+(?:\.[0-9]+)?|(?<![\w.)\]])\.[0-9]+)
    | (?P<module>(?:(?:{_any_of(known.MODULES)})\.)+(?=[A-Za-z])|F\.(?=[a-z]{{3}}))
    | (?P<method>(?<=[\w)\]])\.(?:[a-z]{{2,}}(?=\()|(?:{_any_of(known.ATTRIBUTES)})(?![A-Za-z_])))
    | (?P<name>(?:{_any_of(_PHRASES)})(?![A-Za-z0-9])|[A-Za-z]+)
    | (?P<command>\\(?:[A-Za-z]+|[{{}}|\\%&\#]))
    | (?P<mark>(?<=[\^_])[-+*])
    | (?P<sign>(?:{_any_of(known.SPACED_SIGNS)})(?=\ )|{_any_of(_SIGNS)})
    | (?P<other>\S)
    """,
    re.VERBOSE,
)
_INDEX = re.compile(r"[0-9]{1,2}(?![0-9]|\.[0-9])")
_NUMBERED = re.compile(r"[0-9]{1,2}[dp]?(?=[(\[])")
_MATHEMATICA = re.compile(r"(?<![A-Za-z])(?:D|Integrate|Limit|Sum|Product|Sqrt|Exp|Log|Sin|Cos|Gamma|Zeta)\[")
_SQUARE_CALL = re.compile(r"(?<![A-Za-z])((?:[f-huy]|Gamma|Zeta)'{0,3})\[([^][]*)\]")
_FLAT_POWER = re.compile(r"(?<![A-Za-z])(?!ln|pi|mu|nu)([a-z]{1,2})(?=[23](?![0-9.]))")  # `e=mc2`
_COMBINING = re.compile("[\u0300-\u036f\u20d7]+")
# Letters that are alike, or that do not start with an index and have no power or bracket after them.
_ONE_SUBSCRIPT = re.compile(r"(?:[i-n]+|[a-d]+|[p-t]+|[u-z]+|[A-Z]+)\^?|[a-ho-z][a-z]+")
_OFFSET = re.compile(r"[-+][0-9](?![\w.^*/])")
_PUNCTUATION = frozenset("()[]{}|^_!'.:&%⟨⟩⌊⌋⌈⌉")
# Where typed mathematics and LaTeX give one character different meanings.
_CHARACTERS = {"√": r"\sqrt", "∛": r"\cbrt", "·": "*", "⋅": "*", "∙": "*", "‖": "||", "⟨": "⟨", "⟩": "⟩"}


def is_name(word: str) -> bool:
    """Whether typed mathematics gives this word a meaning where no bracket follows it."""
    return word in _NAMES or word in known.NAMES


def tokenise(text: str) -> list[Token]:
    text = re.sub(RAISED, lambda run: "^{" + unicodedata.normalize("NFKC", run[0]) + "}", text)
    text = re.sub(LOWERED, lambda run: "_{" + unicodedata.normalize("NFKC", run[0]) + "}", text)
    # A spreadsheet's formula starts with `=`, and a program's statement ends with `;`.
    text = re.sub(r"^=(?=[^=>]*(?:[A-Z]{2}\(|\*))|;$", "", " ".join(text.split()))
    text = re.sub(r"(?<=[A-Za-z])-(?=(?:bar|hat)\b)", "_", text)
    if _MATHEMATICA.search(text):  # There `f[x]` is a call, and not an element.
        text = _SQUARE_CALL.sub(r"\1(\2)", text)
    # In an equation with no other power, indices that are all 2 or 3 are powers that were never raised.
    if re.search("=|d[23]", text) and not re.search(r"[\^*]|[A-Za-z][014-9]", text):
        text = _FLAT_POWER.sub(r"\1^", text)
    return _Lexer(text).run()


def _letter_as_sign(before: str, letter: str, after: str) -> str | None:
    for pattern, sign in known.LETTER_SIGNS.items():
        if re.fullmatch(pattern, f"{before} {letter} {after}"):
            return sign
    return None


class _Lexer:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.tokens: list[Token] = []
        self.qualified = False  # whether a module's name came just before
        # Habits that show in one part of a formula say how to read another.
        self.has_sum = bool(re.search(r"sum|prod|[∑Σ∏]", text, re.IGNORECASE))
        self.has_factorial = bool(re.search("!(?!=)", text))
        self.spaces_signs = bool(re.search(" [-+=] ", text))
        self.del_is_partial = bool(re.search(r"/ ?\(?del\b", text))
        self.has_star = bool(re.search(r"(?<![\^_{])\*", text))  # The star of `x^*` is a mark.
        self.is_r = "%*%" in text

    def run(self) -> list[Token]:
        while match := _TOKEN.search(self.text, self.position):
            spaced = match.start() > self.position
            self.position = match.end()
            if match.lastgroup != "skip":
                for role, text in list(self._read(match.lastgroup, match[0], spaced)):
                    self.tokens.append(Token(role, text, spaced))
                    spaced = False
            self.qualified = match.lastgroup == "module"
        return self.tokens

    def _next(self, count: int = 1) -> str:
        return self.text[self.position : self.position + count]

    def _take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.position)
        self.position = match.end() if match else self.position
        return match[0] if match else ""

    @property
    def _last(self) -> Token:
        return self.tokens[-1] if self.tokens else Token(Role.SIGN, "")

    @property
    def _after_operand(self) -> bool:
        return self._last.role in (*OPERANDS, Role.SUFFIX, Role.METHOD) or self._last.text in set(")]}|!'")

    def _read(self, group: str | None, text: str, spaced: bool) -> Iterator[tuple[Role, str]]:
        if group == "name":
            yield from self._name(text, spaced)
        elif group == "verbatim":
            is_prose = text.startswith((r"\text", r"\mbox", r"\begin", r"\end"))
            yield Role.CONNECTIVE if is_prose else Role.LETTER, text
        elif group == "dots":
            yield Role.LETTER, r"\dots"
        elif group == "scientific":
            mantissa, sign, exponent = re.split("[eE]([-+]?)", text)
            power = f"10^{{{sign.strip('+')}{exponent.lstrip('0') or 0}}}"
            yield Role.NUMBER, power if mantissa == "1" else rf"{mantissa}\times{power}"
        elif group == "number":
            yield Role.NUMBER, ("0" * text.startswith(".") + text).removesuffix(".0")
        elif group == "method":
            yield Role.METHOD, text[1:]
        elif group == "sign":
            yield from self._sign(text, spaced)
        elif group != "module":
            yield self._symbol(text)

    def _sign(self, text: str, spaced: bool) -> Iterator[tuple[Role, str]]:
        if text == "!=" and not spaced and (self.has_factorial or self._next() == " "):
            yield from ((Role.SIGN, "!"), (Role.SIGN, "="))
        elif text == "~" and not self._after_operand:
            yield Role.CONNECTIVE, r"\neg"
        else:
            yield Role.SIGN, known.SIGNS.get(text) or known.SPACED_SIGNS.get(text, text)

    def _symbol(self, text: str) -> tuple[Role, str]:
        """A LaTeX command or a single character."""
        if text == "!" and not self._after_operand and self._last.text not in ("_", "^", r"\exists"):
            return Role.CONNECTIVE, r"\neg"
        if (
            text == "'"
            and self.has_star
            and re.fullmatch("[A-Z]", self._last.text)
            and self._next() not in ("(", "'")
        ):
            return Role.SUFFIX, "transpose"  # as in MATLAB
        if text in _PUNCTUATION:
            return Role.SIGN, text
        latex = _CHARACTERS.get(text) or SYNONYMS.get(text, text)
        if latex in VARIANTS and is_variant(text):
            latex = VARIANTS[latex]
        name = latex[1:] if latex.startswith("\\") else ""
        if latex in INFIX or latex in ("||", "'", r"\|", r"\{", r"\}", "\\\\", r"\choose"):
            return Role.SIGN, latex
        if name in known.BIG or (text == "Σ" and self._next() in ("_", "(")):
            return Role.BIG, known.BIG.get(name, r"\sum")
        if name in known.FUNCTIONS or name in known.PREFIXES or name in ("frac", "binom"):
            return (Role.FUNCTION, name) if self._next() != "[" else (Role.COMMAND, latex)
        if name in known.QUANTIFIERS or name == "neg":
            return Role.CONNECTIVE, latex
        if name and name not in known.SYMBOLS and name != "dots":
            return Role.COMMAND, latex
        return Role.LETTER, self._letter(r"\backslash" if text == "\\" else latex)

    def _letter(self, latex: str) -> str:
        """With its accents, and the digits that follow it as a subscript: `x1`."""
        latex += self._take(_COMBINING)
        index = self._take(_INDEX) if self._last.text != "_" and latex[-1].isalpha() else ""
        return f"{latex}_{{{index}}}" if index[1:] else latex + "_" * len(index) + index

    def _name(self, name: str, spaced: bool) -> Iterator[tuple[Role, str]]:
        if self._last.text == "_" and not spaced:
            yield from self._subscript(name)
        elif meaning := self._numbered(name) or self._known(name, spaced):
            yield meaning
        elif re.fullmatch("[nN]C[kr]", name):
            yield from ((Role.LETTER, name[0]), (Role.SIGN, r"\choose"), (Role.LETTER, name[2]))
        elif self.has_sum and re.fullmatch("[a-cm-z]i", name):
            yield Role.LETTER, f"{name[0]}_i"
        else:
            called = self._next() == "("
            parts = None if self.qualified else split_run(name, called=called)
            # Whoever writes `*` for every product means `pos` as a name.
            is_short_word = (
                (called or self.has_star)
                and re.fullmatch("[^aeiouxyz][aeiou][^xyz]", name)
                and name.islower()
            )
            if parts is None and (self.qualified or is_word(name) or is_short_word) and len(name) > 1:
                yield Role.WORD, self._letter(rf"\mathrm{{{name}}}")
            else:
                yield from self._parts(parts or list(name))

    def _parts(self, parts: list[str]) -> Iterator[tuple[Role, str]]:
        for number, part in enumerate(parts, 1):
            if part in known.ACCENTS:
                yield Role.SUFFIX, part
            elif part in known.FUNCTIONS or part in known.CALLED:
                yield Role.FUNCTION, part
            else:
                latex = known.SYMBOLS.get(part, part)
                yield Role.LETTER, self._letter(latex) if number == len(parts) else latex

    def _numbered(self, name: str) -> tuple[Role, str] | None:
        """A function whose name goes on with digits: `Log10[x]`, `conv2d(x, w)`."""
        if not (rest := _NUMBERED.match(self.text, self.position)):
            return None
        whole = name + rest[0]
        if whole.lower() in known.FUNCTIONS or whole.lower() in known.CALLED:
            meaning = Role.FUNCTION, whole.lower()
        elif name in known.NAMES or (is_word(name) and not is_name(name) and not split_run(name)):
            meaning = Role.WORD, rf"\mathrm{{{whole}}}"
        else:
            return None
        self.position = rest.end()
        return meaning

    def _known(self, name: str, spaced: bool) -> tuple[Role, str] | None:
        """The meaning of a name in the vocabulary, which may depend on its neighbours."""
        last, following = self._last, self._next(2).strip()[:1]
        called = self._next() in ("(", "[", "{")
        # Spreadsheets and Mathematica write their functions with capitals.
        lower = name.lower() if len(name) > 2 or called else name
        if name in known.EVENTS and [token.text for token in self.tokens[-3:-1]] == ["P", "("]:
            return Role.SIGN, known.EVENTS[name]
        operand_follows = following != "" and following not in "=+*/^_)],<>"
        if self._after_operand and not (called and lower in known.CALLED):
            if name in known.INFIX_WORDS and operand_follows and (spaced or name in ("mod", "choose")):
                return Role.SIGN, known.INFIX_WORDS[name]
            if name in known.SUFFIXES and not (name in known.ACCENTS and following.isalpha()):
                return Role.SUFFIX, name
        if spaced and self._next() == " " and (sign := _letter_as_sign(last.text, name, following)):
            return Role.SIGN, sign
        if name == "over" and last.role is Role.BIG:
            return Role.SIGN, "_"
        if name == "mod" and not called:
            return Role.SIGN, r"\bmod"
        if name in known.QUANTIFIERS:
            return Role.CONNECTIVE, known.QUANTIFIERS[name]
        # In `u^2+2as` two letters are a product.
        is_linking = len(name) > 2 or ((spaced or last.role is not Role.NUMBER) and operand_follows)
        if name in known.CONNECTIVES and self._next() in (" ", "") and is_linking:
            return Role.CONNECTIVE, rf"\text{{ {name} }}"
        if name[0] in known.NUMBER_SETS and (
            (name in (name[0], name[0] * 2) and last.text in known.SET_RELATIONS)
            or (name == name[0] * 2 and last.text in (":", r"\to", r"\subset"))
        ):
            return Role.LETTER, rf"\mathbb{{{name[0]}}}"
        if name == "inf" and self._next() == "_":
            return Role.BIG, r"\inf"
        if name == "gamma" and self.qualified:
            return Role.LETTER, r"\Gamma"
        if name in known.SYMBOLS and not (name == "xi" and self.has_sum):
            self.position += 2 * (self._next(2) == "()")
            return Role.LETTER, self._letter(known.SYMBOLS[name])
        if name == "del" and self.del_is_partial:
            return Role.FUNCTION, "partial"
        if name == "t" and called and self.is_r:
            return Role.FUNCTION, "transpose"
        if lower in known.BIG:
            return Role.BIG, known.BIG[lower]
        if lower in known.FUNCTIONS or name in known.PREFIXES:
            return Role.FUNCTION, lower
        if called and (lower in known.CALLED or lower in known.CONSTANTS):
            return Role.FUNCTION, lower
        if name in known.NAMES and (called or len(name) > 2):
            return Role.WORD, rf"\mathrm{{{known.NAMES[name]}}}"
        return None

    def _subscript(self, name: str) -> Iterator[tuple[Role, str]]:
        """`a_ij` and `x_new` have one subscript, where `a_nx^n` and `x_iy_i` go on to another factor."""
        if name in known.SUFFIXES:
            yield Role.SUFFIX, name
        elif name in known.SYMBOLS:
            yield Role.LETTER, known.SYMBOLS[name]
        elif (is_name(name) and len(name) > 2) or is_word(name, shortest=3):
            yield Role.WORD, rf"\mathrm{{{name}}}" if len(name) > 2 else name
        elif len(name) == 1:
            # In `F_n = F_n-1 + F_n-2` the spaces show what belongs to the subscript.
            yield Role.LETTER, name + (self._take(_OFFSET) if self.spaces_signs and name in "ijknt" else "")
        elif self._next() != "_" and _ONE_SUBSCRIPT.fullmatch(name + "^" * (self._next() in ("^", "("))):
            yield Role.LETTER, name
        else:
            length = 2 if re.match("[i-n]{2}.", name) else 1
            self.position -= len(name) - length
            yield Role.LETTER, name[:length]
