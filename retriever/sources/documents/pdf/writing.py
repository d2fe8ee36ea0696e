"""A row of boxes as LaTeX."""

import re
from collections.abc import Sequence
from itertools import takewhile

from .....encoders.optree.latex.spelling import SYNONYMS
from .....encoders.optree.latex.text import escape
from .....encoders.optree.notation import TEX_NAMES
from .boxes import BUILT, SMALL_CAPITALS, TEXT_ITALIC, THIN, TIGHT, WORD, Box
from .encodings import BRACE_TIP, LEFT_HOOK, MAPS_TO_BAR, RIGHT_HOOK, UNKNOWN
from .scripts import Atom, atoms_of
from .symbols import ACCENTS, CLOSING, FUNCTIONS, IMPLICATIONS, OPENING, OPERATORS, PUNCTUATION, RELATIONS

Spaced = tuple[float, Atom]  # with the gap before it, in ems

QUAD = 0.8
_OTHER_COMMANDS = r"""ε \varepsilon ϑ \vartheta φ \varphi ϱ \varrho ς \varsigma ϰ \varkappa ⋯ \cdots ′ \prime
″ \prime\prime ‴ \prime\prime\prime √ \surd \ \backslash ~ \sim ⊥ \perp ⇒ \Rightarrow ⇔ \Leftrightarrow
⇐ \Leftarrow ⨀ \bigodot ≀ \wr ⊘ \oslash ⋈ \bowtie ♮ \natural ⌣ \smile ⌢ \frown ▽ \bigtriangledown
⇢ \dashrightarrow""".split()  # noqa: SIM905
_COMMANDS = (
    {text: name for text, name in SYNONYMS.items() if len(text) == 1 and not text.isascii()}
    | {text: "\\" + text for text in "{}#%&$_"}
    | dict.fromkeys([*ACCENTS, BRACE_TIP, LEFT_HOOK, RIGHT_HOOK, MAPS_TO_BAR, UNKNOWN], "")
    | dict(zip(_OTHER_COMMANDS[::2], _OTHER_COMMANDS[1::2], strict=True))
)
_IN_LATEX = {TEXT_ITALIC: "it", SMALL_CAPITALS: "rm"}
_PLAIN_STYLES = ("", "it", *_IN_LATEX)
_INFIX = RELATIONS | OPERATORS
_CONDITIONS = frozenset(["and", "for", "if", "otherwise", "when", "where", "with"])
_ENDS = PUNCTUATION | CLOSING
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_PRIMES = {"′": "'", "″": "''", "‴": "'''", "'": "'"}
_MODULUS = re.compile(r"(?:\\quad ?)?\( ?\\bmod ?((?:[^()]|\([^()]*\))+)\)")
_LIE_ALGEBRA = re.compile(r"\\mathfrak\{([gs])\}\\mathfrak\{([elopu])\}")
_BOLD_DIGIT = re.compile(r"\\mathbf\{(\d)\}")
_DEEPEST = 12  # scripts of scripts


def latex(row: Sequence[Box], depth: int = 0) -> str:
    if not row or depth > _DEEPEST:
        return ""
    return written(atoms_of(row), depth)


def written(atoms: Sequence[Spaced], depth: int = 0) -> str:
    parts: list[str] = []
    at = 0
    while at < len(atoms):
        before, atom = atoms[at]
        if at and before > QUAD and _is_gap(atoms[at - 1][1].symbol, atom.symbol):
            parts.append(r" \quad ")
        elif at and before > THIN and not (atom.symbol.isdigit() and parts[-1][-1:].isdigit()):
            parts.append(" ")
        if (end := _end_of_phrase(atoms, at)) > at:
            words = "".join(" " * (gap > TIGHT) + word.symbol for gap, word in atoms[at:end])
            is_spaced = _gap_before(atoms, end) > THIN
            text, at = rf"\text{{{escape(words if parts else words.lstrip())}{' ' * is_spaced}}}", end
        elif atom.symbol + _symbol_at(atoms, at + 1) == "()" and atom.lower and atom.upper:
            text = rf"\binom{{{latex(atom.upper, depth + 1)}}}{{{latex(atom.lower, depth + 1)}}}"
            text, at = text + _scripts(atoms[at + 1][1], depth), at + 2
        else:
            text, at = _base(atoms, at) + _scripts(atom, depth), at + 1
        if parts and text[:1].isalpha() and _ENDS_IN_COMMAND.search(parts[-1]):
            parts.append(" ")
        parts += [text] * bool(text)
        parts = parts or [""]
    return _LIE_ALGEBRA.sub(r"\\mathfrak{\1\2}", _MODULUS.sub(r"\\pmod{\1}", "".join(parts))).strip()


def spelled(character: str) -> str:
    if character[1:] == "\u0338":
        return r"\not" + spelled(character[0])
    return _COMMANDS.get(character, character)


def _gap_before(atoms: Sequence[Spaced], at: int) -> float:
    return atoms[at][0] if at < len(atoms) else 0


def _symbol_at(atoms: Sequence[Spaced], at: int) -> str:
    return atoms[at][1].symbol if 0 <= at < len(atoms) else ""


def _is_gap(before: str, after: str) -> bool:
    """Whether a wide space between these parts two statements, and does not just align one."""
    if before in IMPLICATIONS or after in IMPLICATIONS or before in PUNCTUATION - {":"}:
        return True
    return not (
        before in _INFIX or before in OPENING or after in CLOSING or (after in _INFIX and after != "−")
    )


def _is_text(atom: Atom, style: str) -> bool:
    """Whether it could be a part of some prose in this style."""
    base = atom.base
    if not base or base.shape is BUILT or atom.lower or atom.upper or base.style != style:
        return False
    is_prose = not base.is_math and (base.text.isalpha() or base.text in "-’,.:")
    return is_prose or (base.shape is WORD and not style)


def _end_of_phrase(atoms: Sequence[Spaced], start: int) -> int:
    """The end of the words of prose that start here. A word alone is prose only between spaces."""
    first = atoms[start][1].base
    if not first or first.style not in _PLAIN_STYLES or first.text in FUNCTIONS or first.text in PUNCTUATION:
        return start
    end = start
    while end < len(atoms) and _is_text(atoms[end][1], first.style):
        gap, word = atoms[end][0], atoms[end][1].symbol
        if (end > start and gap > (TIGHT if word == ":" else QUAD)) or (first.style and len(word) < 2):
            break
        end += 1
    if start < end < len(atoms) and atoms[end][0] < THIN and atoms[end][1].symbol not in _ENDS:
        end -= 1  # The last word is the name of a function.
    while end > start and atoms[end - 1][1].symbol in FUNCTIONS:
        end -= 1
    words = [atom.symbol for _, atom in atoms[start:end] if atom.symbol[0].isalpha()]
    longest = max(map(len, words), default=0)
    if first.style == "it":  # Italic letters may be a product.
        return end if (len(words) > 1 and longest > 3) or _CONDITIONS.intersection(words) else start
    is_after_space = not start or atoms[start][0] > THIN or atoms[start - 1][1].symbol in OPENING
    is_alone = is_after_space and (end == len(atoms) or atoms[end][0] > THIN)
    is_short_form = len(words) > 1 and atoms[start + 1][1].symbol == "."
    return end if is_short_form or (longest > 1 and (len(words) > 1 or is_alone)) else start


def _base(atoms: Sequence[Spaced], at: int) -> str:
    before, (base, lower, upper) = atoms[at]
    after, following = _gap_before(atoms, at + 1), _symbol_at(atoms, at + 1)
    if base is None:
        return "{}"
    text = base.text
    if base.shape is BUILT:
        return text
    if at and text in _PRIMES:  # OpenType fonts have primes that are raised already.
        return _PRIMES[text]
    if base.shape is WORD:
        return _name(base, is_operator=TIGHT < after < THIN + 0.03 and following not in _INFIX)
    if text in "|‖" and at and min(before, after) > 0.22 and not (lower or upper or base.is_centred):
        previous = atoms[at - 1][1].symbol
        if abs(before - after) < 0.08 and not {previous, following} & (_INFIX - {"−"}):
            return r"\mid" if text == "|" else r"\parallel"
    if base.style == "bf" and not text.isascii() and text.isalpha():
        return rf"\boldsymbol{{{spelled(text)}}}"
    if (text.isalpha() and base.style not in _PLAIN_STYLES) or (
        text.isdigit() and base.style in ("bf", "bb")
    ):
        return rf"\math{base.style}{{{spelled(text)}}}"
    return spelled(text)


def _name(word: Box, *, is_operator: bool) -> str:
    text = word.text
    # As variables, these consonants would have been followed by an italic correction.
    is_name = word.is_kerned and len(text) > 3 and set(text) & set("aeiou") and set(text[:-1]) & set("dfgprt")
    if word.style == "it" and not is_name:
        return "".join(f"{spelled(letter)} " if not letter.isascii() else letter for letter in text)
    if word.style == "bf" and len(text) == 2:  # a product of vectors or matrices
        return "".join(rf"\mathbf{{{letter}}}" for letter in text)
    if not text.isalpha():  # In a font of mathematics, its digits would be a factor.
        return rf"\text{'tt' * (word.style == 'tt')}{{{escape(text)}}}"
    if word.style and not (word.style in ("bf", "sf") and text in TEX_NAMES):
        return rf"\math{_IN_LATEX.get(word.style, word.style)}{{{text}}}"
    if text in TEX_NAMES - {"Re", "Im"} or text in ("mod", "varinjlim", "varprojlim"):
        return r"\bmod" if text == "mod" else "\\" + text
    return rf"\operatorname{{{text}}}" if is_operator else rf"\mathrm{{{text}}}"


def _scripts(atom: Atom, depth: int) -> str:
    primes = list(takewhile(lambda box: box.text in _PRIMES, atom.upper if atom.base else ()))
    lower, upper = latex(atom.lower, depth + 1), latex(atom.upper[len(primes) :], depth + 1)
    if atom.base and atom.base.style == "bf":
        lower = _BOLD_DIGIT.sub(r"\1", lower)  # as in `\mathbf{n_1}`
    parts = [f"_{{{lower}}}" * bool(lower), f"^{{{upper}}}" * bool(upper)]
    return "".join([*(_PRIMES[box.text] for box in primes), *(reversed(parts) if primes else parts)])
