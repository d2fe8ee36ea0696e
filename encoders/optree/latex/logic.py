"""Symbols whose precedence depends on whether they join values or statements."""

import re
from itertools import groupby

from ..names import PREDICATE_LETTERS
from ..notation import (
    AND,
    ARROW,
    COMMA,
    EQUALITY,
    FACTOR,
    IFF,
    IMPLIES,
    LISTING,
    MODULO,
    OR,
    PREMISES,
    RELATION,
)
from ..shapes import holds_relation, nucleus
from ..tree import NUMBER, TEXT, VARIABLE
from .items import Item, Role, relates

CONNECTIVE_LEVELS = {r"\vee": OR, r"\wedge": AND, r"\&": AND}
_PROPORTION = re.compile(":+(=:+)+|=+::+")
VALUE_SIGNS = frozenset([r"\parallel", r"\uparrow", r"\upuparrows", r"\Uuparrow"])
CONDITIONALS = frozenset([r"\to", r"\leftrightarrow", r"\implies"])
_PROPOSITIONAL = frozenset(
    ["", r"\neg", r"\equiv", r"\oplus", r"\sim", r"\perp", *CONNECTIVE_LEVELS, *CONDITIONALS]
)


def loosen_connectives(items: list[Item]) -> None:
    """`∧` joins statements in `x < y ∧ y < z` and `x ∈ z ∧ φ(x)`, and values in `a ∧ b = b ∧ a`."""
    for is_clause, group in groupby(items, lambda item: item.level > ARROW):
        run = list(group)
        marks = [item for item in run if item.label in CONNECTIVE_LEVELS]
        if is_clause and marks and _joins_statements(run):
            for mark in marks:
                mark.level = CONNECTIVE_LEVELS[mark.label]


def loosen_equivalence(items: list[Item]) -> None:
    """`≡` is the loosest symbol of `r → s ≡ ¬r ∨ s`, but not of `a ≡ b → b ≡ a`."""
    if not all(item.label in _PROPOSITIONAL for item in items):
        return
    sides = [
        list(side) for arrow, side in groupby(items, lambda item: item.label in CONDITIONALS) if not arrow
    ]
    if not all(any(item.label == r"\equiv" for item in side) for side in sides):
        for item in items:
            if item.label == r"\equiv":
                item.level = IFF


def tighten_conjunctions(items: list[Item]) -> None:
    """The words "and" and "or" join the statements on one side of a lone implication."""
    commas = [at for at, item in enumerate(items) if item.level == COMMA]
    words = {
        at for at, item in enumerate(items) if item.node.kind is TEXT and item.node.label in ("and", "or")
    }
    is_lone = sum(item.level in (IFF, IMPLIES) for item in items) == 1
    if is_lone and all(items[at].start == items[at].end and {at - 1, at + 1} & words for at in commas):
        for at in commas:
            items[at].level = PREMISES


def tighten_double_arrow(items: list[Item]) -> None:
    """In `β : F ⇒ G` the arrow joins two functors, and implies nothing."""
    marks = [item for item in items if item.level <= EQUALITY]
    if [mark.label for mark in marks] == [":", r"\implies"]:
        marks[1].level = ARROW


def tighten_sequent(items: list[Item]) -> None:
    """In `Γ ⊢ A ⇒ B` the implication is what is proved. In `Γ ⊢ A ⇒ Δ ⊢ B` it joins two sequents."""
    marks = [item for item in items if item.level == IMPLIES]
    if (
        len(marks) > 1
        and marks[0].label == r"\vdash"
        and all(mark.label == r"\implies" for mark in marks[1:])
    ):
        for mark in marks[1:]:
            mark.level = PREMISES


def tighten_ratios(items: list[Item]) -> None:
    """The colons of `a : b = c : d` and `P = 1 : 0 : 2` make ratios."""
    marks = [item for item in items if item.level <= EQUALITY]
    if _PROPORTION.fullmatch("".join(mark.label for mark in marks)):
        for mark in marks:
            if mark.label == ":":
                mark.level = LISTING


def tighten_parallel(items: list[Item]) -> None:
    """Beside an equals sign, `∥` and `↑` join values, as they do resistors and Knuth's powers."""
    for is_clause, group in groupby(items, lambda item: item.level >= RELATION or item.label in VALUE_SIGNS):
        run = list(group)
        if is_clause and any(item.label == "=" for item in run):
            for item in run:
                if item.label in VALUE_SIGNS and item.role == Role.INFIX:
                    item.level = MODULO


def tighten_given(items: list[Item]) -> None:
    """In `Y | X, Z ∼ N`, the conditioned variable is the left side."""
    marks = [item for item in items if item.level <= EQUALITY]
    if len(marks) < 2:
        return
    bar, *commas, last = marks
    if (
        bar.level == RELATION
        and (bar.label, last.label) == (r"\mid", r"\sim")
        and all(one.label == "," for one in commas)
    ):
        bar.level = LISTING
        for comma in commas:
            comma.level = MODULO


def _joins_statements(run: list[Item]) -> bool:
    parts = [
        list(part) for mark, part in groupby(run, lambda item: item.label in CONNECTIVE_LEVELS) if not mark
    ]
    if len(parts) < 2 or not relates(run):
        return False
    if relates(parts[0]) and relates(parts[-1]):
        return True
    relations = {item.label for item in run if item.level <= EQUALITY}
    any_letter = relations <= {r"\in", r"\notin"}
    for part in parts:
        if not relates(part):
            if not _is_predicate(part, any_letter):
                return False
        elif not any_letter:
            # The sides of `R(x) = P(x) ∧ Q(x)` are values.
            sides = (
                list(side) for is_side, side in groupby(part, lambda item: item.level > EQUALITY) if is_side
            )
            if any(_is_predicate(side, False) for side in sides):
                return False
    return r"\equiv" not in relations or all(relates(part) or holds_relation(part[-1].node) for part in parts)


def _is_predicate(part: list[Item], any_letter: bool) -> bool:
    """Whether this is a bracketed statement or like `P(x)`, negated or not."""
    rest = [item for item in part if item.label != r"\neg"]
    if len(rest) == 1:
        return holds_relation(rest[0].node)
    if len(rest) != 2 or rest[0].level != FACTOR or rest[0].role not in (Role.OPERAND, Role.NAME):
        return False
    head = nucleus(rest[0].node)
    if rest[1].role != Role.ROUND or head.kind is NUMBER or head.children:
        return False
    return any_letter or head.kind is not VARIABLE or head.label in PREDICATE_LETTERS
