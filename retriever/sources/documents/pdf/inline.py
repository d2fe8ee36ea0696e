"""Which atoms of a paragraph are mathematics, and where each formula starts and ends.

Fonts decide most. Digits, brackets and upright names are shared with prose, and go with a formula when they
touch it or one of its operators needs them.
"""

from collections.abc import Iterator, Sequence
from enum import Enum

from .boxes import BUILT, THIN, TIGHT, WORD
from .habits import Habits
from .scripts import Atom
from .symbols import BARS, BIG, CLOSING, FUNCTIONS, OPENING, OPERATORS, PUNCTUATION, RELATIONS
from .writing import Spaced


class Label(Enum):
    PROSE = 0
    EITHER = 1
    MATH = 2


PROSE, EITHER, MATH = Label
LINE_BREAK = 0.5  # the gap that stands for one
CELL = 2.6  # A wider gap in a line of prose parts the cells of a table.

_INFIX = RELATIONS | OPERATORS
_SHARED = OPENING | CLOSING | PUNCTUATION | set("/|!*…%_")
_TYPED = frozenset("=+<>")
_ENDINGS = frozenset(["th", "st", "nd", "rd", "s"])
_COMMON = frozenset(
    "a A I an as at be by do if in is it no of on or so to we If In It We As By and are for has its let Let "  # noqa: SIM905
    "not the The all any but can its one per see was then that with when where have from each some".split()
)
_LONGEST_BRACKET = 40  # atoms


def labels_of(atoms: Sequence[Spaced], habits: Habits) -> list[Label]:
    has_letters = habits.has_math_letters
    labels = [_label(atom, has_letters) for _, atom in atoms]
    for at, (gap, atom) in enumerate(atoms):
        if atom.symbol in _TYPED and labels[at] is not MATH:
            # Markup and names such as C++ have these too, but with no spaces round them.
            is_spaced = (not at or gap > TIGHT) and at + 1 < len(atoms) and atoms[at + 1][0] > TIGHT
            labels[at] = MATH if is_spaced and atom.base and atom.base.style != "tt" else EITHER
    if not has_letters:
        _label_italics(atoms, labels)
    if MATH in labels:
        for at in [*range(len(atoms)), *reversed(range(len(atoms)))]:
            if labels[at] is PROSE and atoms[at][1].symbol.isalpha() and _is_name(atoms, labels, at):
                labels[at] = MATH
    return labels


def _label(atom: Atom, has_letters: bool) -> Label:
    base = atom.base
    if base is None:
        return MATH if atom.lower or any(box.is_math or box.text in _TYPED for box in atom.upper) else EITHER
    text = base.text
    if base.is_math:
        return EITHER if text in "□■∎" and not (atom.lower or atom.upper) else MATH
    if atom.lower or atom.upper:
        mark = "".join(box.text for box in atom.upper)
        is_note = mark.replace(",", "").isdigit() or mark in ("∗", "†", "‡", "*")
        if not atom.lower and (mark in _ENDINGS or (is_note and text in ".,;:”")):
            return PROSE if base.style != "it" else MATH
        if (
            atom.lower
            or not is_note
            or len(text) == 1
            or text in FUNCTIONS
            or (base.style == "it" and len(text) < 4)
        ):
            return EITHER if text in CLOSING and is_note and not atom.lower else MATH
    if base.shape is WORD:
        return EITHER if text in FUNCTIONS and base.style != "it" else PROSE
    if text.isalpha():
        if "α" <= text <= "ϵ" or (base.style == "it" and not has_letters):
            return MATH
        return EITHER if text.isascii() and (text not in "aAI" or base.style == "bf") else PROSE
    return EITHER if text.isdigit() or text in _SHARED else PROSE


def _label_italics(atoms: Sequence[Spaced], labels: list[Label]) -> None:
    """Where variables are in the text's italics, a short word may be a product, and `a` may be a word."""

    def is_italic_word(at: int, shortest: int = 4) -> bool:
        base = atoms[at][1].base if at < len(atoms) else None
        return bool(
            base
            and base.style == "it"
            and base.shape is WORD
            and (len(base.text) >= shortest or base.text in _COMMON)
        )

    for at, (gap, atom) in enumerate(atoms):
        if not atom.base or atom.base.style != "it" or atom.base.shape is BUILT or atom.lower or atom.upper:
            continue
        following = atoms[at + 1] if at + 1 < len(atoms) else None
        if atom.symbol in ("a", "A", "I") and following and following[0] > THIN and is_italic_word(at + 1, 3):
            labels[at] = EITHER
        elif len(atom.symbol) == 1 and at and gap < TIGHT and atoms[at - 1][1].symbol in ("’", "'"):
            labels[at] = PROSE
        elif atom.base.shape is WORD and not (is_italic_word(at) and atom.base.is_kerned):
            labels[at] = EITHER


def _is_name(atoms: Sequence[Spaced], labels: Sequence[Label], at: int) -> bool:
    """Whether a word is an operand or an operator in a formula, such as `Spec` or `id`."""
    before, atom = atoms[at]
    word, has_next = atom.symbol, at + 1 < len(atoms)
    previous = atoms[at - 1][1].symbol if at and labels[at - 1] is not PROSE else ""
    after, following = (atoms[at + 1][0], atoms[at + 1][1].symbol) if has_next else (1, "")
    if 0.9 < before < CELL and abs(before - after) < 0.2 and has_next and previous and labels[at + 1] is MATH:
        return True  # It stands between quads.
    if word in _ENDINGS or (word in _COMMON and len(word) > 1 and max(before, after) > TIGHT):
        return False
    if previous and labels[at - 1] is MATH and before < CELL:
        if previous in _INFIX and previous not in ":/" and (at > 1 and labels[at - 2] is not PROSE):
            return True
        if before < THIN and previous not in PUNCTUATION and (before > TIGHT or following != "-"):
            return True
        if previous in "," and before < THIN + 0.03:
            return True
    if not has_next or labels[at + 1] is PROSE:
        return False
    if following in _INFIX and labels[at + 1] is MATH:
        # A relation has the same space on both sides. In "degree > 1", the first is that between words.
        return at + 2 < len(atoms) and (
            abs(atoms[at + 2][0] - after) < 0.035 or atoms[at + 2][0] == LINE_BREAK
        )
    if following in OPENING and after < THIN:
        return MATH in labels[at + 1 : at + 5] or (
            previous in OPENING and MATH in labels[max(at - 2, 0) : at]
        )
    if (
        previous in OPENING
        and before < TIGHT
        and at > 1
        and labels[at - 2] is MATH
        and atoms[at - 1][0] < THIN
    ):
        return True
    return labels[at + 1] is MATH and after < THIN and following not in PUNCTUATION


def formulas_in(atoms: Sequence[Spaced], habits: Habits) -> Iterator[tuple[int, int]]:
    """The start and end of each formula."""
    labels = labels_of(atoms, habits)
    if MATH not in labels:
        return
    held = _held_by_brackets(atoms, labels, habits)
    start = 0
    for at in range(1, len(atoms) + 1):
        if at == len(atoms) or not (held[at] or _is_linked(atoms, labels, at, habits)):
            if MATH in labels[start:at]:
                first, last = _trimmed(atoms, start, at, habits)
                if MATH in labels[first:last]:
                    yield first, last
            start = at


def _held_by_brackets(atoms: Sequence[Spaced], labels: Sequence[Label], habits: Habits) -> list[bool]:
    """For each atom, whether a pair of a formula's brackets ties it to the one before."""
    held, opened = [False] * len(atoms), list[int]()
    for at, (_, atom) in enumerate(atoms):
        if atom.symbol in OPENING:
            opened.append(at)
        elif atom.symbol in CLOSING and opened:
            first = opened.pop()
            inside = labels[first + 1 : at]
            is_call = first and labels[first - 1] is MATH and atoms[first][0] < THIN
            if labels[first] is MATH is labels[at] or (is_call and not habits.has_math_brackets):
                is_held = at - first < _LONGEST_BRACKET or PROSE not in inside
            else:
                has_comma = any(
                    atoms[one][1].symbol in ",;" and labels[one] is EITHER for one in range(first, at)
                )
                is_held = not (
                    PROSE in inside or habits.has_math_brackets or (has_comma and habits.has_math_commas)
                )
            if is_held and all(gap < CELL for gap, _ in atoms[first + 1 : at + 1]):
                held[first + 1 : at + 1] = [True] * (at - first)
    return held


def _is_linked(atoms: Sequence[Spaced], labels: Sequence[Label], at: int, habits: Habits) -> bool:
    """Whether this atom and the one before are in one formula, if either is in any."""
    gap, before, after = atoms[at][0], atoms[at - 1][1].symbol, atoms[at][1].symbol
    if PROSE in (labels[at - 1], labels[at]) or gap > CELL:
        return False
    if before in PUNCTUATION and labels[at - 1] is EITHER:
        if before == ":":  # As a relation, it has a space before it too.
            return atoms[at - 1][0] > TIGHT
        return gap < TIGHT or (gap < THIN + 0.04 and (before == ";" or not habits.has_math_commas))
    if gap < THIN or before in _INFIX or after in _INFIX or before in BIG or "…" in (before, after):
        return True
    if before in PUNCTUATION or before in FUNCTIONS or before in BARS or after in BARS or after == "mod":
        return True
    if after == "(" and at + 1 < len(atoms) and atoms[at + 1][1].symbol == "mod":
        return True
    if labels[at - 1] is MATH is labels[at]:
        return gap != LINE_BREAK and gap < 1.2
    if gap < 0.36 and before in CLOSING and at > 1 and labels[at - 2] is MATH is labels[at]:
        return True  # as in `f(x) \; dx`
    if gap < 0.36 and after in OPENING and before.startswith(r"\frac"):
        return True
    return gap < THIN + 0.04 and labels[at - 1] is MATH and after not in OPENING


def _trimmed(atoms: Sequence[Spaced], start: int, end: int, habits: Habits) -> tuple[int, int]:
    """Without the punctuation and the brackets that belong to the sentence, or to tags such as `</mi>`."""
    if end - start > 3 and [atoms[at][1].symbol for at in (start, end - 2, end - 1)] == [">", "<", "/"]:
        start, end = start + 1, end - 2
    while start < end:
        first, last = atoms[start][1], atoms[end - 1][1]
        symbols = [atom.symbol for _, atom in atoms[start:end]]
        excess = sum(symbol in OPENING for symbol in symbols) - sum(symbol in CLOSING for symbol in symbols)
        is_text = [bool(atom.base and not atom.base.is_math) for atom in (first, last)]
        if last.symbol in PUNCTUATION or (
            last.symbol in CLOSING
            and is_text[1]
            and (excess < 0 or habits.has_math_brackets)
            and not (last.lower or last.upper)
        ):
            end -= 1
        elif first.symbol in PUNCTUATION or (
            first.symbol in OPENING and is_text[0] and (excess > 0 or habits.has_math_brackets)
        ):
            start += 1
        else:
            break
    return start, end
