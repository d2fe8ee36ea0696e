"""A second, simple program that checks what a hit claims. It uses forte's parser, and none of its matching.

The hit's renaming and wildcard values are put into the query. That must give the hit, or the part of it that
is marked. A claim that rests on another notation or arrangement is checked with numbers.
"""

import re
from itertools import combinations
from typing import NamedTuple

from forte import parse
from forte.encoders.optree import Kind

from . import numbers, trees
from .numbers import FALSE, TRUE, UNJUDGED, best

VERDICTS = TRUE, FALSE, UNJUDGED


class Claim(NamedTuple):
    query: str
    formula: str
    match: str
    spans: tuple = ()
    renaming: dict = {}  # noqa: RUF012
    reason: str = ""


def claims_of(query, hits):
    """A `similar` hit claims nothing."""
    hits = [hit for hit in hits if hit.match != "similar"]
    return [Claim(query, hit.latex, hit.match, hit.spans, hit.renaming, hit.reason) for hit in hits]


def judge(claim):
    """One of `VERDICTS`."""
    values = {name[1:]: value for name, value in claim.renaming.items() if name.startswith("?")}
    letters = {old: new for old, new in claim.renaming.items() if not old.startswith("?")}
    query, hit = parse(_with_operators(claim.query, values)).tree, parse(claim.formula).tree
    if letters.keys() & trees.constants(query) or set(letters.values()) & trees.constants(hit):
        return FALSE
    values = {rf"\qvar{{{name}}}": _read_beside(value, hit) for name, value in values.items()}
    if claim.match != "part" and any(node.is_wildcard and node.label not in values for node in query.walk()):
        return FALSE
    renaming = {_read_beside(old, query): _read_beside(new, hit) for old, new in letters.items()}
    if claim.reason or claim.match == "equivalent":
        return _judge_by_numbers(claim, query, hit, renaming, values)
    return TRUE if _holds(claim, query, hit, renaming, values) else FALSE


def _read_beside(value, formula):
    """A value is read beside its formula's letters, which tell θ from ϑ. A script's brackets may count."""
    letters = "+".join({node.label: None for node in formula.walk() if node.kind is Kind.VARIABLE})
    alone, raised = (
        parse(rf"\frac{{{text}}}{{1+{letters}}}").tree.children[0] for text in (value, f"x^{{{value}}}")
    )
    script = raised.children[1] if raised.head == "^" else alone
    return script if script.head == "(…)" and script.children[0].label else alone


def _with_operators(query, values):
    """A value that is only an operator goes into the text, since it changes how the rest is read."""
    for name, value in values.items():
        tree = parse(value).tree
        if value == "-" or all(node.is_empty or node.kind is Kind.FUNCTION for node in tree.walk()):
            spellings = [
                rf"\\qvar\{{{re.escape(name)}\}}",
                *[rf"\?{name}"] * (len(name) == 1 and name.isalpha()),
            ]
            query = f" {value} ".join(re.split("|".join(spellings), query))
    return query


def _holds(claim, query, hit, renaming, values):
    if claim.match == "part":  # The hit is given the query's letters, and looked for in the query.
        back = {new: old for old, new in renaming.items()}
        wanted = trees.filled(hit, back, {})
        orders = trees.contrasts(query) | trees.contrasts(wanted)
        return trees.is_one_to_one(hit, back) and trees.holds(query, wanted, orders)
    if not trees.is_one_to_one(query, renaming) or (claim.match == "exact" and renaming):
        return False
    orders = trees.contrasts(trees.filled(query, renaming, {})) | trees.contrasts(hit)
    parts = trees.marked_parts(hit, claim.spans) if claim.match == "contains" else [hit]
    nested = [
        name for name, value in values.items() if value.head in trees.ASSOCIATIVE - {"+", trees.PRODUCT}
    ]
    choices = (names for count in range(len(nested) + 1) for names in combinations(nested, count))
    fillings = (trees.filled(query, renaming, values, bracketed) for bracketed in choices)
    return any(trees.same(one, part, orders, from_text=bool(values)) for one in fillings for part in parts)


def _judge_by_numbers(claim, query, hit, renaming, values):
    if claim.match != "part" and trees.differ_in_order(trees.filled(query, renaming, values), hit):
        return FALSE
    primes = any(node.head == "'" for tree in (query, hit) for node in tree.walk())

    def plain(tree, whole):
        return numbers.plain(tree, whole, primes)

    renaming = {plain(old, query): plain(new, hit) for old, new in renaming.items()}
    if claim.match == "part":
        wanted = trees.filled(plain(hit, hit), {new: old for old, new in renaming.items()}, {})
        parts = [piece for part in plain(query, query).walk() for piece in numbers.pieces(part)]
        # The part of the query is not marked, so numbers cannot show that none is meant.
        return TRUE if any(numbers.compare(wanted, part) == TRUE for part in parts) else UNJUDGED
    values = {name: plain(value, hit) for name, value in values.items()}
    wanted = trees.filled(plain(query, query), renaming, values)
    if claim.match != "contains":
        return numbers.compare(wanted, plain(hit, hit))
    parts = [trees.less_unmarked_signs(part, claim.spans) for part in trees.marked_parts(hit, claim.spans)]
    parts = [plain(part, hit) for part in parts]
    return best(numbers.compare(wanted, piece) for part in parts for piece in numbers.pieces(part))
