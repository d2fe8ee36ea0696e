"""The ways to give a sum, a product, an integral or a limit its range."""

from typing import NamedTuple

from .brackets import Group, Item, is_group, is_sign, split
from .lexer import Role, Token

FROM, OF, AS, FOR = (rf"\text{{ {word} }}" for word in ("from", "of", "as", "for"))
_UP_TO = ("..", r"\to")


class Range(NamedTuple):
    variable: list[Item]
    lower: list[Item]
    upper: list[Item]


def range_of(parts: list[list[Item]], *, is_limit: bool) -> Range | None:
    """The range that these arguments give: `k=1..n`, `k, 1, n`, `(k, 1, n)`, `x -> 0` or just `x`."""
    if len(parts) == 1 and len(parts[0]) == 1 and isinstance(parts[0][0], Group):
        parts = split(parts[0][0].items, ",")
    if is_limit:
        parts = split(parts[0], r"\to", "=") if len(parts) == 1 else parts
        return Range(parts[0], parts[1], []) if len(parts) == 2 else None
    parts = [side for part in parts for side in split(_dots_as_range(part), "=", *_UP_TO)]
    if not all(parts) or len(parts) > 3:
        return None
    if len(parts) == 2:
        return Range([], *parts)
    return Range(parts[0], *(parts[1:] or [[], []])) if len(parts[0]) == 1 else None


def states_range(items: list[Item]) -> bool:
    """Whether these items are a range and no more, as in `sum(k=1..n)`."""
    first = split(items, ",")[0]
    return any(is_sign(item, "=", *_UP_TO) for item in first) and not any(is_sign(i, FOR) for i in first)


def comprehension(items: list[Item]) -> tuple[list[Item], Range] | None:
    """The body and range of Python's `x[i] for i in range(n)`."""
    if len(items) == 1 and isinstance(items[0], Group):
        items = items[0].items
    parts = split(items, FOR)
    if len(parts) != 2:
        return None
    body, clause = parts
    sides = split(clause, r"\in")
    if len(sides) != 2:
        found = range_of([clause], is_limit=False)
        return (body, found) if found else None
    variable, source = sides
    call = source[-1] if len(source) == 2 and source[0] == Token(Role.WORD, r"\mathrm{range}", True) else None
    if not isinstance(call, Group) or not is_group(call, "("):
        return body, Range(clause, [], [])
    *start, stop = split(call.items, ",")[:2]
    one = Token(Role.NUMBER, "1")
    plus_one = (
        len(stop) > 2 and is_sign(stop[-2], "+") and isinstance(stop[-1], Token) and stop[-1].text == "1"
    )
    last = stop[:-2] if plus_one else [*stop, Token(Role.SIGN, "-"), one]
    return body, Range(variable, start[0] if start else [Token(Role.NUMBER, "0")], last)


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
