"""Whole numbers that a double cannot hold. A cluster keeps them apart, as keywords that sort as they do."""

import math
from typing import Any

from ...filters import Condition, Range
from ...values import MOST_DIGITS

_LIMIT: int = 10**MOST_DIGITS
_ALL_DOUBLES = 1 << 53  # Up to here, every whole number is one.


def is_double(value: object) -> bool:
    return not isinstance(value, int) or float(value) == value


def as_keyword(number: int) -> str:
    return f"{number + _LIMIT:0{MOST_DIGITS + 1}d}"


def from_keyword(keyword: str) -> int:
    return int(keyword) - _LIMIT


def on_doubles(condition: Condition) -> Condition:
    """The same condition for the numbers that are doubles, in terms that a server will not round."""
    ranges = []
    for low, high, with_low, with_high in condition.ranges:
        # No double lies between a bound and the nearest one, so only that one may change sides.
        with_low = with_low if is_double(low) else float(low) > low
        with_high = with_high if is_double(high) else float(high) < high
        ranges.append(Range(_double(low), _double(high), with_low, with_high))
    values = tuple(float(value) for value in condition.values if is_double(value))
    return condition._replace(values=values, ranges=tuple(ranges))


def on_keywords(condition: Condition) -> Condition:
    """The same condition for all the other numbers."""
    ranges = []
    for low, high, with_low, with_high in condition.ranges:
        first = 1 - _LIMIT if low is None else math.ceil(low) if with_low else math.floor(low) + 1
        last = _LIMIT - 1 if high is None else math.floor(high) if with_high else math.ceil(high) - 1
        first, last = max(first, -_LIMIT), min(last, _LIMIT)
        if first <= last and max(-first, last) > _ALL_DOUBLES:
            ranges.append(Range(as_keyword(first), as_keyword(last)))
    values = tuple(as_keyword(value) for value in condition.values if not is_double(value))
    return condition._replace(type="string", values=values, ranges=tuple(ranges))


def _double(bound: Any) -> float | None:
    return None if bound is None else float(bound)
