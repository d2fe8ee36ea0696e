"""Chains of relations, such as `a ≤ b = c`, and what each further step says of the first side."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....encoders.optree.latex.spelling import SYNONYMS
from ....encoders.optree.latex.syntax import COMMAND, GROUP, NAMED_COMMAND
from ....encoders.optree.notation import EQUALITY, IFF, INFIX, MAPS, commands

_SYMBOL = rf"{NAMED_COMMAND}|[^\s{{}}]"
# One mark is one token, except that a relation keeps its negation and whatever is written over it.
MARK = re.compile(
    rf"""\\(?:overset|underset|stackrel)\s*(?:{GROUP}|{_SYMBOL})\s*(?:\{{\s*(?P<under>:?=|{_SYMBOL})\s*\}}|(?P<bare>{_SYMBOL}))
      | (?P<arrow>\\x[A-Za-z]*(?:arrow|mapsto))\s*+(?:\[[^\[\]]*\])?\s*{GROUP}
      | \\not\s*(?P<negated>=|{NAMED_COMMAND}) | (?P<defined>(?::|\\vcentcolon)\s*(?:=|\\equiv\b)|=:)
      | \\(?:text(?:rm|normal)?|mbox)\s*(?P<text>{GROUP})
      | {COMMAND} | \S""",
    re.VERBOSE | re.DOTALL,
)
OPERATORS = frozenset(["+", "-", *commands("pm mp times cdot otimes oplus cup cap circ wedge vee right")])
ALIGNMENT = "\x03"  # stands for the `&` between two cells, which is thus told from those of a matrix
SPACES = frozenset([ALIGNMENT, "~", r"\,", r"\;", r"\:", r"\ ", r"\!", r"\quad", r"\qquad", r"\displaystyle"])

_OPENERS = frozenset(["{", "(", "[", r"\{", r"\begin", r"\left", r"\langle"])
_CLOSERS = frozenset(["}", ")", "]", r"\}", r"\end", r"\right", r"\rangle"])
_CONNECTING_TEXT = re.compile(r"\{[\s~(]*(?:if|for|when|where|by|since|as|and|or|with|on|so|then)\b")
_SUBSCRIPT = re.compile(rf"\s*_\s*(?:{GROUP}|{NAMED_COMMAND}{GROUP}|{_SYMBOL})")
_LONGEST_LEFT = 500  # characters; a longer first side is not repeated in every step
_EQUALS = frozenset(["=", r"\coloneqq", r"\eqqcolon", r"\triangleq"])
_CHAINED = commands(
    "le ge ll gg lesssim gtrsim prec succ preceq succeq subset supset subseteq supseteq subsetneq "
    "supsetneq equiv approx sim simeq cong asymp propto"
)
_TRANSITIVE = frozenset(SYNONYMS.get(symbol, symbol) for symbol in ["<", ">", *_CHAINED])
_STRICT = {SYNONYMS.get(weak, weak): strict for weak, strict in [(r"\le", "<"), (r"\ge", ">")]}


class Relation(NamedTuple):
    name: str  # one for all its spellings
    plain: str  # as it is written, less any remark over it
    start: int
    end: int


class Chain(NamedTuple):
    """What the steps so far have shown: `first relation last`."""

    first: str
    relation: Relation | None  # None if nothing follows for the two ends, as in `a < b > c`
    last: str


def relation_name(mark: re.Match[str]) -> str:
    """The relation or implication that a mark stands for, or else the empty string."""
    if mark["defined"] or mark["arrow"]:
        return mark[0] if mark["arrow"] else r"\equiv" if "equiv" in mark[0] else "="
    symbol = mark["under"] or mark["bare"] or mark["negated"] or mark[0]
    symbol = "=" if symbol == ":=" else SYNONYMS.get(symbol, symbol)
    if not IFF <= INFIX.get(symbol, -1) <= EQUALITY or symbol in (":", r"\mid"):
        return ""
    return r"\not" + symbol if mark["negated"] else "=" if symbol in _EQUALS else symbol


def is_implication(name: str) -> bool:
    return INFIX.get(name, MAPS) < MAPS


def outer_marks(row: str) -> Iterator[re.Match[str]]:
    """The marks outside all brackets, and the brackets that open and close at that level."""
    depth = 0
    for mark in MARK.finditer(row):
        before, depth = depth, max(depth + (mark[0] in _OPENERS) - (mark[0] in _CLOSERS), 0)
        if not before or not depth:
            yield mark


def start_chain(row: str) -> Chain | None:
    """The chain that a row leaves open: that of the clause where it is aligned, or else of its last."""
    clauses = [clause for clause in _clauses(row) if clause[2]]
    if not clauses:
        return None
    start, end, relations = next((one for one in clauses if ALIGNMENT in row[one[0] : one[1]]), clauses[-1])
    first = row[start : relations[0].start]
    return _extended(first, relations[0], relations[1:], row[relations[-1].end : end])


def continue_chain(chain: Chain, row: str) -> tuple[str, Chain | None]:
    """A row that opens with a relation as a statement of its step, and the chain after it."""
    _, end, relations = next(_clauses(row))
    if not relations:
        return row, None
    link, first = relations[0], chain.first
    joint = _compose(chain.relation, link) if len(first) <= _LONGEST_LEFT else None
    if joint is None:
        first, joint = chain.last, link
    rest = row[link.start :] if joint is link else f"{joint.plain} {row[link.end :]}"
    return f"{first} {rest}", _extended(first, joint, relations[1:], row[relations[-1].end : end])


def _extended(first: str, relation: Relation | None, further: list[Relation], last: str) -> Chain:
    for step in further:
        relation = _compose(relation, step)
    return Chain(first, relation, last)


def _compose(before: Relation | None, after: Relation) -> Relation | None:
    """The relation between `a` and `c`, given `a before b` and `b after c`."""
    if before is None:
        return None
    if before.name == "=" or (before.name == after.name and after.name.partition("_")[0] in _TRANSITIVE):
        return after
    # A congruence is weaker than equality, and a type theorist's `\equiv` is stronger.
    if (after.name == "=" and before.name != r"\equiv") or _STRICT.get(after.name) == before.name:
        return before
    return after if _STRICT.get(before.name) == after.name else None


def _clauses(row: str) -> Iterator[tuple[int, int, list[Relation]]]:
    """The span and relations of each part that commas, implications, wide spaces or words set apart."""
    start, gap = 0, None
    relations: list[Relation] = []
    waiting = True  # for an operand, so that a wide space is only an indent
    for mark in outer_marks(row):
        text, name = mark[0], relation_name(mark)
        if text in SPACES:
            gap = mark.start() if gap is None and not waiting and text.endswith("quad") else gap
            continue
        if text in (",", ";") or is_implication(name) or _CONNECTING_TEXT.match(mark["text"] or ""):
            yield start, mark.start() if gap is None else gap, relations
            start, relations, gap, waiting = mark.end(), [], None, True
            continue
        if gap is not None and not name and text not in OPERATORS:
            yield start, gap, relations
            start, relations = mark.start(), []
        gap, waiting = None, bool(name) or text in OPERATORS
        if name:
            script = _SUBSCRIPT.match(row, mark.end())
            suffix = "".join(script[0].split()) if script else ""
            plain = mark["under"] or mark["bare"] or text
            end = script.end() if script else mark.end()
            relations.append(Relation(name + suffix * (name != "="), plain + suffix, mark.start(), end))
    yield start, len(row), relations
