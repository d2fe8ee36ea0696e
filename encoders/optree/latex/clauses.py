"""One bracket-free line to a tree: context settles what each ambiguous symbol does, then precedence."""

from ..notation import BIG_FORMS, EXTREMA, GIVEN, QUANTIFIERS, SMALL_FORMS
from ..tree import DOTS, LIST, NUMBER, PRODUCT, SET, TEXT, Node, branch, empty
from .binders import bind_integrals, bind_quantifiers, open_quantifiers
from .breaks import BREAKS, set_off_conditions, set_off_words, settle_breaks, without_leading_number
from .commas import tighten_commas
from .dots import settle_full_stops
from .items import Item, Role, relates
from .joining import join_bars
from .logic import (
    CONDITIONALS,
    CONNECTIVE_LEVELS,
    VALUE_SIGNS,
    loosen_connectives,
    loosen_equivalence,
    tighten_conjunctions,
    tighten_double_arrow,
    tighten_given,
    tighten_parallel,
    tighten_ratios,
    tighten_sequent,
)
from .operators import (
    enlarge_operators,
    join_angles,
    join_limits,
    raise_side,
    raise_stars,
    separate_dots,
    settle_brackets,
    settle_operators,
    shrink_operators,
)
from .precedence import expression
from .scope import widen_scopes
from .vectors import keep_dot_products, tighten_contractions

# A line with none of these labels skips the passes that look for them.
_RARE = frozenset([*BIG_FORMS, *SMALL_FORMS, *QUANTIFIERS, SET, ";", "sup", "inf", DOTS])
_STRUCTURAL = frozenset([",", ":", r"\equiv", r"\sim", r"\vdash", *VALUE_SIGNS, *CONNECTIVE_LEVELS])


def line(items: list[Item], position: int, *, fenced: bool = False) -> Node:
    """The tree of `items`, or an empty node at `position`. `fenced`: they are all that some brackets hold."""
    if len(items) == 1 and items[0].role not in BREAKS:
        return items[0].scripted()
    roles, labels, has_text, has_space = set(), set(), False, False
    for item in items:
        roles.add(item.role)
        labels.add(item.node.label)
        if item.node.kind is TEXT:
            has_text = True
        if item.space:
            has_space = True
    if Role.GAP in roles or Role.NEWLINE in roles:
        items, has_space = settle_breaks(items, fenced), True
        labels.add(",")
    if has_space and not fenced:
        items = without_leading_number(items)
    if r"\mid" in labels:
        items = join_bars(items)
        labels.add(r"\parallel")
    if not items:
        return empty(position)
    if has_space and fenced and _is_cycle(items):
        return branch(LIST, [item.scripted() for item in items], items[0].start, items[-1].end)
    if (has_space or LIST in labels) and Role.ROUND in roles and Role.QUANTIFIER not in roles:
        items = set_off_conditions(items)
    if PRODUCT in labels and Role.ROUND in roles:
        keep_dot_products(items)
    if has_text:
        items = set_off_words(items)
    if not labels.isdisjoint(_RARE):
        items = _settle_rare(items, labels)
        roles = {item.role for item in items}
    if items[-1].label in ("+", "-") and len(items) > 1:
        items = raise_side(items, fenced)
    if Role.FUNCTION in roles and "/" in labels:
        items = join_angles(items)
    if "*" in labels and (fenced or relates(items)):  # not the subscript of `A_{i*}`
        items = raise_stars(items)
    settle_operators(items)
    if "." in labels and Role.QUANTIFIER not in roles:
        items = settle_full_stops(items, _statement)
    if Role.BIG in roles or (Role.FUNCTION in roles and not labels.isdisjoint(EXTREMA)):
        items = bind_integrals(items)
        if "+" in labels or "-" in labels:
            items = widen_scopes(items)
    if Role.QUANTIFIER in roles:
        # A quantifier has the first claim on a full stop.
        items = settle_full_stops(bind_quantifiers(items, _quantified), _statement)
    if fenced and r"\mid" in labels:
        bars = [item for item in items if item.label == r"\mid"]
        if len(bars) == 1:
            bars[0].level = GIVEN
    return expression(items) if labels.isdisjoint(_STRUCTURAL) and not has_text else _statement(items, fenced)


def _settle_rare(items: list[Item], labels: set[str]) -> list[Item]:
    if not labels.isdisjoint(SMALL_FORMS):
        shrink_operators(items)
    if not labels.isdisjoint(BIG_FORMS):
        enlarge_operators(items)
    if not labels.isdisjoint(QUANTIFIERS):
        items = open_quantifiers(items)
    if "lim" in labels:
        items = join_limits(items)
    if SET in labels or ";" in labels:
        settle_brackets(items)
    return separate_dots(items) if DOTS in labels else items


def _quantified(items: list[Item]) -> Node:
    return _statement(settle_full_stops(items, _statement))


def _statement(items: list[Item], fenced: bool = False) -> Node:
    labels = {item.label for item in items}
    if ":" in labels:
        tighten_contractions(items)
    if r"\sim" in labels and r"\mid" in labels:
        tighten_given(items)
    if "=" in labels and not labels.isdisjoint(VALUE_SIGNS):
        tighten_parallel(items)
    if "," in labels:
        tighten_commas(items, fenced)
        if r"\implies" in labels or r"\iff" in labels:
            tighten_conjunctions(items)
    if r"\vdash" in labels and r"\implies" in labels:
        tighten_sequent(items)
    if r"\equiv" in labels and not labels.isdisjoint(CONDITIONALS):
        loosen_equivalence(items)
    if ":" in labels and r"\implies" in labels:
        tighten_double_arrow(items)
    elif ":" in labels and "=" in labels:
        tighten_ratios(items)
    if not labels.isdisjoint(CONNECTIVE_LEVELS):
        loosen_connectives(items)
    return expression(items)


def _is_cycle(items: list[Item]) -> bool:
    """Whether these are numbers that only spaces part, as in the permutation `(1\\,3\\,2)`."""
    return (
        len(items) > 1
        and items[0].node.kind is items[1].node.kind is NUMBER
        and all(item.role == Role.OPERAND and item.sup is None for item in items)
    )
