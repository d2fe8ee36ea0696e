"""The ways to give a sum, a product, an integral or a limit its range."""

import re
from typing import NamedTuple

from .brackets import Group, Item, is_group, is_sign, split
from .lexer import Role, Token

FROM, OF, AS, FOR, IF = (rf"\text{{ {word} }}" for word in ("from", "of", "as", "for", "if"))
_UP_TO = ("..", r"\to")
_COMMA = Token(Role.SIGN, ",")
_INTEGER = re.compile(r"([-+]?) ?([0-9]{1,18})")


class Range(NamedTuple):
    variable: list[Item]
    lower: list[Item]
    upper: list[Item]


def ranges_of(parts: list[list[Item]], *, is_limit: bool) -> list[Range]:
    """One range, or one for each of several brackets, as in `(x, 0, 1), (y, 0, 2)`. Outermost first."""
    groups = [part[0] for part in parts if len(part) == 1 and isinstance(part[0], Group)]
    if len(groups) == len(parts) > 1 and all(len(split(group.items, ",")) > 1 for group in groups):
        found = [range_of([part], is_limit=is_limit) for part in parts]
        # Mathematica, which writes braces, starts with the outermost, and SymPy with the innermost.
        found = found if is_group(groups[0], "{") else found[::-1]
    else:
        found = [range_of(parts, is_limit=is_limit)]
    return list(filter(None, found)) if all(found) else []


def range_of(parts: list[list[Item]], *, is_limit: bool) -> Range | None:
    """The range that these arguments give: `k=1..n`, `k, 1, n`, `(k, 1, n)`, `x -> 0` or just `x`."""
    is_braced = False
    if len(parts) == 1 and len(parts[0]) == 1 and isinstance(parts[0][0], Group):
        is_braced, parts = is_group(parts[0][0], "{"), split(parts[0][0].items, ",")
        if is_braced and len(parts) == 2 and not is_limit:  # Mathematica's `{k, n}` starts at 1.
            parts.insert(1, [_number(1)])
    if is_limit:
        parts = split(parts[0], r"\to", "=") if len(parts) == 1 else parts
        return Range(parts[0], parts[1], []) if len(parts) == 2 else None
    is_colons = any(len(split(part, ":")) == 3 for part in parts)
    parts = [side for part in parts for side in split(_dots_as_range(part), "=", *_UP_TO)]
    if (is_colons or is_braced) and all(parts) and len(parts) == 4 and len(parts[0]) == 1:
        # MATLAB's `1:2:n` has the step in the middle.
        variable, first, last, step = (*parts[:2], parts[3], parts[2]) if is_colons else parts
        return _stepped(variable, first, last, step)
    if not all(parts) or len(parts) > 3:
        return None
    if len(parts) == 2:
        return Range([], *parts)
    return Range(parts[0], *(parts[1:] or [[], []])) if len(parts[0]) == 1 else None


def states_range(items: list[Item]) -> bool:
    """Whether these items are a range and no more, as in `sum(k=1..n)`."""
    first = split(items, ",")[0]
    return any(is_sign(item, "=", *_UP_TO) for item in first) and not any(is_sign(i, FOR) for i in first)


def comprehension(items: list[Item]) -> tuple[list[Item], list[Range]] | None:
    """The body of Python's `x[i] for i in range(n)`, and the range of each `for`."""
    if len(items) == 1 and isinstance(items[0], Group):
        items = items[0].items
    body, *clauses = split(items, FOR)
    ranges = []
    for clause, *conditions in (split(clause, IF) for clause in clauses):
        if (found := _loop(clause)) is None:
            return None
        below = [item for condition in conditions for item in (_COMMA, *condition)]
        ranges.append(
            found._replace(lower=found.lower + below)
            if found.lower
            else found._replace(variable=found.variable + below)
        )
    return (body, ranges) if ranges else None


def _loop(clause: list[Item]) -> Range | None:
    sides = split(clause, r"\in")
    if len(sides) != 2:
        return range_of([clause], is_limit=False)
    variable, source = sides
    head, call = source if len(source) == 2 else (None, None)
    is_range = isinstance(head, Token) and head.text in (r"\mathrm{range}", r"\mathrm{arange}")
    bounds = split(call.items, ",") if is_range and isinstance(call, Group) and is_group(call, "(") else []
    if not 0 < len(bounds) <= 3 or not all(bounds):
        return Range(clause, [], [])
    if len(bounds) == 1:
        bounds.insert(0, [_number(0)])
    if len(bounds) == 2:
        bounds.append([_number(1)])
    first, stop, step = bounds
    return _stepped(variable, first, _shifted(stop, 1 if is_sign(step[0], "-") else -1), step)


def _stepped(variable: list[Item], first: list[Item], last: list[Item], step: list[Item]) -> Range:
    """A step shows in the first two values, as in `k = 0, 2, ...`."""
    by = _integer(step)
    if by in (1, -1):
        return Range(variable, first, last) if by == 1 else Range(variable, last, first)
    if by is not None:
        second = _shifted(first, by)
    elif _integer(first) == 0:
        second = step
    else:
        second = [*first, *([] if is_sign(step[0], "-") else [Token(Role.SIGN, "+")]), *step]
    return Range(variable, [*first, _COMMA, *second, _COMMA, Token(Role.LETTER, r"\dots")], last)


def _shifted(items: list[Item], by: int) -> list[Item]:
    """With `by` added to the number that it ends in, if it does: `n+1` less one is `n`."""
    if (value := _integer(items)) is not None:
        items, by = [], by + value
    elif len(items) > 2 and is_sign(items[-2], "+", "-") and (value := _integer(items[-2:])) is not None:
        items, by = items[:-2], by + value
    if not by:
        return items or [_number(0)]
    sign = [Token(Role.SIGN, "-" if by < 0 else "+")] if items or by < 0 else []
    return [*items, *sign, _number(abs(by))]


def _integer(items: list[Item]) -> int | None:
    texts = [item.text if isinstance(item, Token) else "()" for item in items]
    return int(found[1] + found[2]) if (found := _INTEGER.fullmatch(" ".join(texts))) else None


def _number(value: int) -> Token:
    return Token(Role.NUMBER, str(value), spaced=True)


def with_ranges_first(items: list[Item]) -> list[Item]:
    """Move a range that ends a sum, as in `sum 1/n^2 from n=1 to inf`, to just after its operator."""
    moved: list[Item] = []
    operator = None
    position = 0
    while position < len(items):
        item = items[position]
        stop = position + 1
        if isinstance(item, Token) and item.role is Role.BIG:
            operator = None if stop < len(items) and is_sign(items[stop], "_") else len(moved)
        elif operator is not None and is_sign(item, FROM, AS, FOR, ",") and len(moved) > operator + 1:
            end = range_end(items, stop)
            if end is not None:
                moved[operator + 1 : operator + 1] = [Group("(", True, items[stop:end], ")")]
                operator, position = None, end
                continue
        moved.append(item)
        position = stop
    return moved


def range_end(items: list[Item], start: int) -> int | None:
    """Where a range with no brackets ends, if one starts here: `k=1 to n`, `0..1`, `x -> 0`."""
    position = start
    if start + 1 < len(items) and is_sign(items[start + 1], "="):
        position += 2
    position = tight_end(items, position)
    if position >= len(items) or not is_sign(items[position], *_UP_TO):
        return None
    return tight_end(items, position + 1)


def tight_end(items: list[Item], start: int) -> int:
    """The end of the value that starts here and is written with no space."""
    stop = start
    while stop < len(items) and stop - start < _LONGEST_LIMIT and (stop == start or not items[stop].spaced):
        item = items[stop]
        if is_sign(item, "=", ",", "^", *_UP_TO) or (stop > start and _is_body(item, items[stop - 1])):
            break
        stop += 1
    return stop


_LONGEST_LIMIT = 8  # tokens


def _is_body(item: Item, previous: Item) -> bool:
    if isinstance(item, Group):
        return isinstance(previous, Group) or previous.role not in (Role.SIGN, Role.FUNCTION)
    return item.role in (Role.FUNCTION, Role.BIG)


def _dots_as_range(items: list[Item]) -> list[Item]:
    return [
        Token(Role.SIGN, "..") if isinstance(i, Token) and i.text in (r"\dots", ":") else i for i in items
    ]
